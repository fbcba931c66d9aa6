#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# repeat: 5.10 7
#
# The tcp source, against the kernel's own counters, over IPv4 and IPv6.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

PEERS=(10.0.1.2 fd00:1::2)

# Fresh namespaces, whose counters are 0, and whose timeouts are short.
pair() {
	ns_add -6 a b
	wire a b 1
	ip_in a <<-END
		route add 10.0.1.2 dev a1 rto_min 10ms
		route add fd00:1::2 dev a1 rto_min 10ms
	END
	mark tcp tcp_flows status
}

# events NS EVENT
events() {
	sum tcp COUNT "$(in_ns "$1")" GONE=- "EVENT=$2"
}

# flows NS "COLUMN..." TERM...: the distinct values, on one line.
flows() {
	cells tcp_flows "$2" "$(in_ns "$1")" GONE=- "${@:3}" | sort -u | xargs
}

has_flow() {
	[[ -n $(flows "$1" EVENT "${@:2}") ]]
}

segments_agree() {
	OURS=$(sum tcp SEGMENTS "$(in_ns "$1")" GONE=- 'EVENT=.*retransmit')
	KERNELS=$(($(mib "$1" TcpRetransSegs) - $(mib "$1" TcpExtTCPRetransFail)))
	((OURS == KERNELS))
}

# A connection may go on retransmitting between the readings, so try again.
want_kernels_segments() {
	PATIENCE=5 await segments_agree "$1"
	want "segments, as the kernel counts them" "$OURS" "$KERNELS"
	want_min "and there were some" "$KERNELS" "$2"
}

has_counted() {
	(($(mib "$1" "$2")))
}

has_reset_reasons() {
	grep -q reason /sys/kernel/tracing/events/tcp/tcp_send_reset/format
}

# reset_reason REGEX: that, or what a kernel without reasons gives.
reset_reason() {
	if has_reset_reasons; then echo "$1"; else echo -; fi
}

case_lossy_path() {
	local peer

	pair
	# With batches of 64 KiB, a whole transfer may meet only one loss, or none.
	ip_in a <<<"link set a1 gso_max_segs 4"
	qdisc a a1 netem loss 5%
	daemon server 7000 ns=b addr=::
	for peer in "${PEERS[@]}"; do
		must traffic tcp "$peer" 7000 ns=a size=3000000
	done
	want_kernels_segments a 20
	want_min "a GSO batch is one event" $((OURS - $(events a retransmit))) 1
	want_eq "both ends of both connections" \
		"$(flows a "SRC DST DPORT" REASON=RECOVERY)" \
		"10.0.1.1 10.0.1.2 7000 fd00:1::1 fd00:1::2 7000"
	want "the loss was spread over much of what was sent" \
		"$(sum tcp_flows AMONG "$(in_ns a)" REASON=RECOVERY)" 1000 "$(($(mib a TcpOutSegs) + KERNELS))"
	want "and is not put down to the MTU" "$(rows tcp_flows "$(in_ns a)" REASON=PATH_MTU)" 0
}

case_path_mtu() {
	pair
	ns_add c
	wire b c 2
	sysctl_in b net.ipv4.ip_forward=1
	ip_in a <<<"route add default via 10.0.1.2"
	ip_in b <<<"link set b2 mtu 1400"
	ip_in c <<<"route add default via 10.0.2.1"
	daemon server 7000 ns=c
	must traffic tcp 10.0.2.2 7000 ns=a size=100000
	want_min "what had to get smaller" "$(sum tcp_flows SEGMENTS "$(in_ns a)" REASON=PATH_MTU)" 5
	want "is no recovery from loss" "$(rows tcp_flows "$(in_ns a)" REASON=RECOVERY)" 0
}

case_backoff() {
	local stalled=(REASON=BACKOFF STATE=established)

	pair
	firewall b inet "chain in { type filter hook input priority 0
		meta length > 500 drop; }" || return
	daemon server 7000 ns=b
	daemon tcp 10.0.1.2 7000 ns=a size=700 sport=4000 stay=1
	await has_flow a "${stalled[@]}"
	want_eq "two timeouts come before it" "$(flows a ESTIMATE REASON=TIMEOUT)" 2
	want_match "what the socket held" \
		"$(flows a "SPORT LEN MSS SACKED RETRIES RTT_US" "${stalled[@]}")" \
		'^4000 700 1448 0 ([3-9]|1[0-5]) [0-9]+$'
	[[ -z $own_module ]] ||
		want_match "the summary" "$(<"$DEBUGFS/summary")" "${NETNS[a]} 10.0.1.2:7000"

	firewall a inet "chain out { type filter hook output priority 0; policy drop; }"
	await has_counted a TcpExtTCPRetransFail || fail "a retransmit fails locally"
	want_kernels_segments a 3
}

# The listener is IPv6, so the first client's addresses are mapped ones.
case_synack() {
	local peer

	pair
	firewall b inet "chain in { type filter hook input priority 0
		tcp flags & syn == 0 drop; }" || return
	daemon server 7000 ns=b addr=::
	for peer in "${PEERS[@]}"; do
		daemon tcp "$peer" 7000 ns=a size=0 sport=4000 stay=1
	done
	await reached 2 tcp COUNT "$(in_ns b)" EVENT=synack_retransmit
	want_kernels_segments b 2
	want_eq "the requests' own addresses" \
		"$(flows b "EVENT SRC SPORT DST DPORT STATE RETRIES")" \
		"$(printf 'synack_retransmit %s 7000 %s 4000 syn_recv -\n' \
			10.0.1.2 10.0.1.1 fd00:1::2 fd00:1::1 | xargs)"
}

case_closed_port() {
	local peer

	pair
	for peer in "${PEERS[@]}"; do
		must traffic syn "$peer" 9 ns=a count=7 sport=4000
	done
	want "the kernel's count" "$(mib b TcpOutRsts)" 14
	want "received" "$(events a reset_received)" "$(mib a TcpAttemptFails)"
	want_eq "as refusals" "$(flows a "DST DPORT STATE ESTIMATE")" \
		"10.0.1.2 9 syn_sent 7 fd00:1::2 9 syn_sent 7"
	if ! has_reset_reasons; then
		want "this kernel does not report them as sent" "$(events b reset_sent)" 0
		want_eq "and status warns of that" "$(status tcp_reset_reasons)" no
		return
	fi
	want "sent" "$(events b reset_sent)" 14
	want_eq "with the local end first" "$(flows b "SRC SPORT DST DPORT STATE REASON")" \
		"10.0.1.2 9 10.0.1.1 4000 - NO_SOCKET fd00:1::2 9 fd00:1::1 4000 - NO_SOCKET"
}

# The server closes without reading all, and has given up its port by the reset.
case_abort() {
	local peer

	pair
	daemon server 7000 ns=b addr=:: request=10
	for peer in "${PEERS[@]}"; do
		must traffic tcp "$peer" 7000 ns=a count=3 close_last=1
	done
	want "sent" "$(events b reset_sent)" "$(mib b TcpExtTCPAbortOnClose)"
	want "received" "$(events a reset_received)" 6
	want_eq "each client was waiting for an answer" "$(flows a WAITING)" 1
	want_eq "the server's end" "$(flows b "SRC SPORT DST" EVENT=reset_sent)" \
		"10.0.1.2 7000 10.0.1.1 fd00:1::2 7000 fd00:1::1"
	want_match "the reason" "$(flows b REASON EVENT=reset_sent)" \
		"^($(reset_reason 'TCP_ABORT_ON_CLOSE|NOT_SPECIFIED'))$"
}

# The reply comes once all that is left of the client is a time-wait socket.
case_time_wait() {
	local server

	pair
	daemon server 7000 ns=b reply=100
	server=$DAEMON
	kill -STOP "$server"
	daemon tcp 10.0.1.2 7000 ns=a sport=4000 stay=1
	stop "$DAEMON"
	pause 0.3 # for the delayed ACK of its FIN
	kill -CONT "$server"
	await has_counted a TcpOutRsts
	want_sum "received" 1 tcp COUNT "$(in_ns b)" EVENT=reset_received
	has_reset_reasons || return 0
	want "sent" "$(events a reset_sent)" "$(mib a TcpOutRsts)"
	want_eq "by a time-wait socket" "$(flows a "SPORT DPORT STATE RETRIES" EVENT=reset_sent)" \
		"4000 7000 time_wait -"
}

case_firewall_reset() {
	pair
	firewall b inet "chain in { type filter hook input priority 0
		tcp dport 9 reject with tcp reset; }" || return
	must traffic syn 10.0.1.2 9 ns=a count=5
	want "is received" "$(events a reset_received)" 5
	want "but neither we nor the kernel count it as sent" \
		$(($(events b reset_sent) + $(mib b TcpOutRsts))) 0
}

case_flood() {
	pair
	set_params sample=10 || return
	must traffic syn 10.0.1.2 9 ns=a count=3000 sport=4000 cpu=0
	want "the count is exact" "$(events a reset_received)" 3000
	want_near "the estimate is near" "$(flows a ESTIMATE)" 3000 20
	want_near "from one event in ten" "$(flows a SAMPLES)" 300 20
}

# Each attempt has a port of its own, so the samples are thinned if they come fast.
case_flood_of_connections() {
	pair
	must traffic syn 10.0.1.2 9 ns=a count=8000 cpu=0
	want "the count is exact" "$(events a reset_received)" 8000
	want_min "and connections are still named" "$(rows tcp_flows EVENT=reset_received)" 100
	pause 2.1 # or the next case would be sampled as this flood is
}

case_deleted_namespace() {
	local id

	pair
	must traffic syn 10.0.1.2 9 ns=a count=4
	id=$(cells tcp DEVID "$(in_ns a)" GONE=-)
	ns_del a
	want_sum "keeps its count" 4 tcp COUNT "DEVID=$id" GONE=netns
	want "and its connections" "$(sum tcp_flows ESTIMATE "DEVID=$id" GONE=netns)" 4
	[[ -z $own_module ]] ||
		want "status adds all up" "$(grown total_tcp_rows)" "$(sum tcp COUNT)"
}

case_switch() {
	pair
	set_params tcp=1 tcp=0 || return
	want_no_match "off, no probe is attached" "$(status probes_attached)" tcp_
	must traffic syn 10.0.1.2 9 ns=a count=3
	must write_param tcp on
	must traffic syn 10.0.1.2 9 ns=a count=2
	want "only what came while it was on is counted" "$(events a reset_received)" 2
	reset_module
	want "a reset empties both files" $(($(rows tcp) + $(rows tcp_flows))) 0
}

# A copy of the module asks for a tracepoint by a name that no kernel has.
case_missing_tracepoint() {
	need_guest && pair || return
	sed 's/tcp_send_reset\x00/tcp_send_RESET\x00/g' "$NETDROPMON_KO" >"$TMP/netdropmon.ko"
	NETDROPMON_KO=$TMP/netdropmon.ko reload || return
	want_match "is listed" "$(status probes_missing)" tcp_send_RESET
	must traffic syn 10.0.1.2 9 ns=a count=3
	want "and stops nothing else" "$(events a reset_received)" 3
}

use_module latency=0
run_cases
