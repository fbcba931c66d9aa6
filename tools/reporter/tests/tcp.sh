#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# TCP's events in the reports, on saved files of one node:
#
#   web 10.1.0.2 --- vweb  host 192.0.2.1 eth0 --- 192.0.2.254 --- the world
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

COLUMNS_OF_FLOWS="EVENT REASON ESTIMATE SAMPLES SEGMENTS AMONG AGE_MS NETNS DEVID GONE SRC SPORT DST
	DPORT STATE RETRIES RTO_MS RTT_US LEN SENT RESENT SPURIOUS ACKED SACKED WAITING"

# flow [COLUMN=VALUE...]: a row of tcp_flows; by default one that web resent in recovery.
flow() {
	local -A cells=([EVENT]=retransmit [REASON]=RECOVERY [SEGMENTS]=1 [AMONG]=0 [AGE_MS]=1000
		[NETNS]=2 [DEVID]=20 [GONE]=- [SRC]=10.1.0.2 [SPORT]=40000 [DST]=198.51.100.7
		[DPORT]=443 [STATE]=established [RETRIES]=0 [RTO_MS]=240 [RTT_US]=35000 [LEN]=1448
		[SENT]=1000 [SPURIOUS]=0 [ACKED]=900000 [SACKED]=0 [WAITING]=0)
	local setting column

	for setting; do cells[${setting%%=*}]=${setting#*=}; done
	for column in $COLUMNS_OF_FLOWS; do
		printf '%s ' "${cells[$column]:-${cells[SEGMENTS]}}"
	done | sed 's/ $/\n/'
}

stall() { flow REASON=BACKOFF RETRIES=5 RTO_MS=7680 SEGMENTS=3 LEN=100 "$@"; }
reset() { flow EVENT=reset_received REASON=- LEN=- "$@"; }

# times N COMMAND...: a row for each of N client ports.
times() {
	local i

	for ((i = 1; i <= $1; i++)); do "${@:2}" SPORT=$((40000 + i)); done
}

# node FLOWS [LINE...]: writes the file "node". The lines are more sections.
# web has sent $SENT segments, on $OPENS connections each way.
node() {
	cat >node <<-END
		$(saved_header 3600)
		tcp_reset_reasons ${REASONS:-yes}${HISTORY:-}
		[namespaces]
		NETNS KIND PID PATH NAME
		1 host 1 /proc/1/ns/net host
		2 netns - /run/netns/web web
		[netns]
		NETNS DEVID TcpOutSegs TcpRetransSegs TcpOutRsts TcpExtTCPRetransFail
		1 10 500 0 9 0
		2 20 ${SENT:-1000000} 77 0 0
		[links]
		NETNS IFINDEX DEV KIND STATE LINK
		1 2 eth0 - up -
		1 12 vweb veth up 22
		2 22 net0 veth up 12
		[addresses]
		NETNS IFINDEX ADDR
		1 2 192.0.2.1
		2 22 10.1.0.2
		[counters]
		NETNS IFINDEX KEY VALUE
		2 - TcpOutSegs ${SENT:-1000000}
		2 - TcpActiveOpens ${OPENS:-1000}
		2 - TcpPassiveOpens ${OPENS:-1000}
		[routes]
		NETNS ADDR TYPE OIF GATEWAY
		$(awk '!seen[$13]++ { print 2, $13, "unicast 22 10.1.0.1\n" 1, $13, "unicast 2 192.0.2.254" }' <<<"$1")
		[tcp]
		EVENT NETNS DEVID GONE COUNT SEGMENTS AGE_MS
		$(awk '{ n[$1] += $5 } END { for (e in n) print e, 2, 20, "-", n[e], n[e], 1000 }' <<<"$1")
		[tcp_flows]
		${COLUMNS_OF_FLOWS//$'\n\t'/ }
		$1
		[drops]
		ID COUNT AGE_MS CLASS REASON NETNS IFINDEX DEV PROTO LOCATION
	END
	(($# == 1)) || printf '%s\n' "${@:2}" |
		sed '/^\[flows/a ID ESTIMATE SAMPLES L4PROTO SRC SPORT DST DPORT' >>node
	echo "[end of $(grep -c '^\[' node) sections]" >>node
}

causes() { json '[.findings[] | [.cause, .effects[].cause]]' why -i node "$@"; }
text() { netdropmon why -i node | tr -s ' \n' ' '; }

# What is no finding
node "$(flow SEGMENTS=300 SENT=900000 AMONG=800000)"
want "a few among much traffic" "$(causes)" '[]'
want "even to who asks for the namespace" "$(causes --netns web)" '[]'
node "$(times 200 flow SENT=10)"
want "one each in a few of many short connections" "$(causes)" '[]'
node "$(flow SEGMENTS=900 AMONG=1500 SENT=900000)"
want "the burst that ends a slow start" "$(causes)" '[]'
SENT=1000 node "$(flow REASON=LOSS_PROBE SEGMENTS=60 SPURIOUS=59)"
want "needless loss probes" "$(causes)" '[]'
SENT=1000 node "$(flow REASON=PATH_MTU SEGMENTS=200)"
want "path MTU discovery" "$(causes)" '[]'
node "$(stall LEN=0 STATE=last_ack)"
want "a FIN to a peer that has left" "$(causes)" '[]'
node "$(stall SPORT=443 DPORT=40000)"
want "a busy server's one vanished client" "$(causes)" '[]'
OPENS=50 node "$(times 50 reset)"
want "resets that come after the answer" "$(causes)" '[]'
node "$(times 4 reset STATE=syn_sent)"
want "a few refusals among many connections" "$(causes)" '[]'

# Loss beyond this host
node "$(flow SEGMENTS=300 AMONG=9000 SENT=900000000)"
says "a lossy bout of an old connection" "$(text)" \
	'300 segments: .* to 198.51.100.7; .* beyond this host' 'about 9,000 segments' '35.0ms' \
	'by eth0, through the next hop 192.0.2.254' 'NIC may have lost them unseen' ' ethtool -S eth0'
SENT=1000 node "$(flow REASON=LOSS_PROBE SEGMENTS=60)"
want "probes that were needed" "$(causes)" '[["retransmits"]]'
SENT=4000 node "$(times 200 flow SENT=10)"
want "one each in many of the connections" "$(causes)" '[["retransmits"]]'
SENT=1000000000 node "$(times 20 flow SEGMENTS=5 SENT=30)"
want "several each in short connections, on an old host" "$(causes)" '[["retransmits"]]'
node "$(flow SEGMENTS=5000 SENT=90000000)"
says "many that make no finding are not called healthy" "$(text)" '^Nothing found.*5,000 retransmits'
node "$(times 60 reset STATE=syn_sent)"
sed -i 's/Opens 1000$/Opens 90000000/' node
want "many refusals, on an old host" "$(causes)" '[["tcp-refused"]]'
node "$(for host in 7 8 9; do flow SEGMENTS=50 DST=198.51.100.$host; done)"
says "it gathers at a prefix" "$(text)" '^1 finding.* 150 segments: .* to 198.51.100.0/24;'
node "$(for net in 7 8 9; do flow SEGMENTS=50 DST=198.18.$net.1; done)"
says "or at a next hop" "$(text)" '^1 finding.* to the peers behind 192.0.2.254 on eth0;'
node "$(flow SEGMENTS=50 SPURIOUS=45)"
want "spurious" "$(causes)" '[["tcp-spurious"]]'
node "$(flow SEGMENTS=50)" '1 900 5 loss CPU_BACKLOG 1 2 eth0 ipv4 f+0x1'
says "a loss here whose flows are unknown is not ruled out" "$(text)" 'lost packets on eth0 whose flows'
omits "so the path is not blamed" "$(text)" 'probably beyond'

# Peers that do not answer
node "$(stall)"
want "a stall that is over" "$(causes --netns web)" '[["tcp-stalled"]]'
says "is told as such" "$(text)" 'got no answer for a while' 'backed off to 7.68s' 'beyond this host'
node "$(times 4 flow REASON=TIMEOUT STATE=syn_sent LEN=0 RETRIES=2 SEGMENTS=2)"
want "clients that give up early" "$(json '.findings[] | [.cause, .count]' why -i node)" '["tcp-stalled",4]'
node "$(stall; stall DST=203.0.113.9)"
want "two peers are two faults" "$(causes)" '[["tcp-stalled"],["tcp-stalled"]]'
node "$(stall; stall DST=203.0.113.9; stall DST=198.18.0.1)"
says "but three behind one router are one" "$(text)" '^1 finding.*3 connections: .* behind 192.0.2.254'
node "$(stall LEN=1448 SACKED=1)"
want "a black hole" "$(causes)" '[["tcp-black-hole"]]'
node "$(stall LEN=1448 SACKED=1; stall SPORT=40001)"
want "is none if small segments are stuck too" "$(causes)" '[["tcp-stalled"]]'
node "$(stall LEN=1448 ACKED=1)"
says "and is only a guess from one connection" "$(causes) $(text)" '^\[\["tcp-stalled"\]\] .*MTU black hole'
node "$(times 2 stall LEN=1448 ACKED=1)"
want "but not from two" "$(causes)" '[["tcp-black-hole"]]'

# Drops on this host
queue() { printf '%s\n' "1 $1 $2 loss CPU_BACKLOG 1 2 eth0 ipv4 f+0x1" '[flows]' "1 $3"; }
own='tcp 10.1.0.2 40000 198.51.100.7 443'

node "$(flow SEGMENTS=50)" "$(queue 50 900 "50 50 $own")"
want "explain its retransmits" "$(causes --netns web)" '[["backlog","tcp-resent"]]'
node "$(flow SEGMENTS=500)" "$(queue 2 900 "2 2 $own")"
want "unless they are far too few" "$(causes)" '[["retransmits"],["backlog"]]'
node "$(flow SEGMENTS=50)" "$(queue 50 300000 "50 50 $own")"
want "or were over long before" "$(causes)" '[["retransmits"],["backlog"]]'
node "$(flow SEGMENTS=50; flow SEGMENTS=40 DST=203.0.113.9 SPORT=40001)" "$(queue 50 900 "50 50 $own")"
want "nor do they explain another peer's" "$(causes)" '[["backlog","tcp-resent"],["retransmits"]]'
node "$(flow SEGMENTS=40 DST=203.0.113.9 SPORT=40001)" "$(queue 5000 900 "5000 20 $own")"
want "except where their flows are only samples" "$(causes)" '[["backlog","tcp-resent"]]'
node "$(stall)" "$(queue 5 900 '5 5 tcp 198.51.100.7 443 192.0.2.1 40000')"
want "an answer is known behind a masquerade" "$(causes)" '[["backlog","tcp-stalled"]]'
node "$(flow REASON=LOSS_PROBE SEGMENTS=3 SPURIOUS=2)" "$(queue 50 900 "50 50 $own")"
want "needless probes are not their effect" "$(causes)" '[["backlog"]]'
node "$(stall)" '1 30 5 policy TC_INGRESS 1 12 vweb ipv4 f+0x1' '[flows]' '1 9 9 udp 10.1.0.2 9 192.0.2.9 53'
says "a policy's drops that no flow accounts for are not ruled out" "$(text)" 'lost packets on vweb whose'
OPENS=10 node "$(times 5 reset STATE=syn_sent)" "$(queue 50 900 "50 50 $own")"
want "a full queue explains no refusal" "$(causes)" '[["backlog"],["tcp-refused"]]'

# With a history. It has steps of 10 s, and it is 3,600 s after the load.
HISTORY=$(printf '\n%s' 'boottime_ns 3600000000000' 'realtime_ns 1796094600000000000' 'history_bytes 9' \
	history_{start,from,minutes_from,seconds_from,phase}'_ns 0')
step() { echo "${1}000000000 $(($1 + 10))000000000 ${*:2}"; }
past_drops=('[history]' 'FROM_NS TO_NS ID COUNT CLASS REASON NETNS IFINDEX DEV PROTO LOCATION')
past_flows=('[history_tcp]' 'FROM_NS TO_NS EVENT NETNS DEVID GONE COUNT SEGMENTS'
	'[history_tcp_flows]' "FROM_NS TO_NS ${COLUMNS_OF_FLOWS//$'\n\t'/ }")

node "$(flow SEGMENTS=50 AGE_MS=60000)" "$(queue 50 900 "50 50 $own")" "${past_drops[@]}" \
	"$(step 3590 1 50 loss CPU_BACKLOG 1 2 eth0 ipv4 f+0x1)"
want "drops that began later explain nothing" "$(causes)" '[["backlog"],["retransmits"]]'
node "$(stall)" "${past_drops[@]}" "${past_flows[@]}" \
	"$(for at in $(seq 0 10 3590); do step "$at" "$(flow SPORT=40009)"; done; step 3590 "$(stall)")"
omits "a stall is not dated by its service's ordinary retransmits" "$(text)" 'steady background'
says "but by its own" "$(text)" 'When Began'
node "$(stall AGE_MS=50000)" "${past_drops[@]}" "${past_flows[@]}" "$(step 3540 "$(stall)")" '[stalled]' \
	'NETNS L4PROTO SRC SPORT DST DPORT STATE RETRIES OPENED CONNECTIONS' \
	'2 tcp 10.1.0.2 40000 198.51.100.7 443 connected 8 here 1'
says "a stall goes on between its retransmits" "$(text)" 'When Began [^.]*, and goes on'
past=$(netdropmon why -i node --since 2m --until 30s)
says "a period that is over has it" "$past" 'got no answer'
omits "but does not say how it ended" "$past" 'since got through'
unset HISTORY

# Resets
OPENS=10 node "$(times 5 reset WAITING=1)"
says "by the peer" "$(text)" '5 connections: 198.51.100.7 reset them while' 'from beyond this host'
node "$(flow EVENT=reset_sent REASON=TCP_ABORT_ON_MEMORY LEN=- STATE=close)"
says "by this host" "$(text)" '\[loss\] 1 connection: this host reset them' TCP_ABORT_ON_MEMORY
OPENS=0 node "$(for host in {1..30}; do
	flow EVENT=synack_retransmit REASON=- SEGMENTS=3 SPORT=80 DST="203.0.113.$host" LEN=- RETRIES=-
done)"
says "unanswered SYN-ACKs" "$(text)" '90 SYN-ACKs: .* 30 or more addresses .*SYN flood'
sed -i 's/^synack_retransmit 2 20 - 90 90/synack_retransmit 2 20 - 9000 9000/' node
says "of which most were not kept" "$(text)" '\[loss\] about 9,000 SYN-ACKs'

# The tcp command, top and the metrics
node "$(flow SEGMENTS=50; stall SPORT=40001; times 2 reset SRC=10.1.0.2 DST=2001:db8::7 DPORT=80)"
says "tcp" "$(netdropmon tcp -i node | words)" '^53 0 0 2 1s web 1000000 77 0 0$' \
	'^53 0 0 0 5 35.0ms 1s web to 198.51.100.7:443$' '^0 0 0 2 .* to \[2001:db8::7\]:80$'
want "--port leaves only the peers" \
	"$(json '[.namespaces, [.peers[] | .dst, .resets_received]]' tcp --port 80 -i node)" '[[],["2001:db8::7",2]]'
want "--by" "$(json '[.flows[] | .reason, .segments]' tcp --by reason --addr 198.51.100.0/24 -i node)" \
	'["RECOVERY",50,"BACKOFF",3]'
says "--netns" "$(netdropmon tcp --netns host -i node)" '^No TCP retransmits or resets in host'
refuses "--dev" 1 'name no device' tcp --dev eth0 -i node
refuses "an older file" 2 'newer module' tcp -i "$TESTS/format-1.txt"
want "top" "$(json '[.tcp[] | select(.event == "retransmit") | .segments]' top -i node)" '[53]'
says "metrics" "$(netdropmon metrics -i node)" '^netdropmon_tcp_retransmitted_segments_total 53$' \
	'^netdropmon_tcp_events_total\{event="reset_sent"\} 0$' \
	'^netdropmon_netns_tcp_sent_segments_total\{netns="web",devid="20"\} 1000000$'
REASONS=no node "$(flow)"
says "the kernel's count stands beside what is not reported" "$(netdropmon tcp -i node | words)" \
	'^0 0 0 0 - host 500 0 0 9$' 'resets of closed ports'

node "$(flow SEGMENTS=50)"
mv node before
node "$(flow SEGMENTS=3 NETNS=9 DEVID=90 GONE=netns)"
sed -i -e 's/^retransmit 2 20 - 3 3/retransmit * * * 53 53/' -e 's/^monotonic_ns 36/monotonic_ns 37/' node
want "a count that was folded is not new" \
	"$(json '[.namespaces[].retransmitted]' tcp -i node --since before)" '[3]'
