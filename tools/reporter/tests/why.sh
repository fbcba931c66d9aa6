#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "why" on saved files: faults that no guest can have, and odd input. The real
# faults are in selftests/why_*.sh.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

DROPS='ID COUNT PACKETS BYTES AGE_MS CLASS REASON NETNS IFINDEX DEV PROTO LOCATION MODULE'
FLOWS='ID ESTIMATE SAMPLES VLAN L4PROTO SRC SPORT DST DPORT ICMP'

# host FILE SECONDS: a host with one NIC, and the sections on standard input.
host() {
	cat - >"$1.more"
	cat - "$1.more" >"$1" <<-END
		$(saved_header "$2")
		[namespaces]
		NETNS KIND PID PATH NAME
		1 ${NETNS:-host 1 /proc/1/ns/net host}
		[links]
		NETNS IFINDEX DEV KIND STATE MTU RP_FILTER
		1 1 lo loopback up 65536 0
		1 2 ${NIC:-eth0} - up 1500 1
		[places]
		NETNS IFINDEX DEV
		1 - -
		1 1 lo
		1 2 ${NIC:-eth0}
	END
	grep -qF '[drops]' "$1" || printf '[drops]\n%s\n' "$DROPS" >>"$1"
	echo "[end of $(grep -c '^\[' "$1") sections]" >>"$1"
}

# counters FILE SECONDS [IFINDEX NAME VALUE]...
counters() {
	{
		printf '[counters]\nNETNS IFINDEX KEY VALUE\n'
		printf '1 %s %s %s\n' "${@:3}"
	} | host "$1" "$2"
}

# drops FILE ROW... [-- FLOW...]
drops() {
	printf '%s\n' '[drops]' "$DROPS" "${@:2}" |
		sed "s/^--\$/[flows]\n$FLOWS/" | host "$1" 3600
}

findings() { json '[.findings[] | [.cause, .count]]' why "$@"; }

# The kernel's own counters
counters old 100 2 rx_packets 1000000 2 rx_missed_errors 700 2 rx_fifo_errors 700
counters new 110 2 rx_packets 2000000 2 rx_missed_errors 740 2 rx_fifo_errors 740
want "overlapping counters are not added" "$(findings -i old)" '[["nic-overrun",700]]'
says "an undated count says so" "$(netdropmon why -i old)" \
	'none is known to be a current loss' '700 packets since boot or creation' 'ethtool -g eth0'
want "a difference dates it" \
	"$(json '.findings[] | [.count, .undated]' why -i new --since old)" '[40,false]'
want "--dev leaves other devices out" "$(findings -i old --dev lo)" '[]'

counters rare 100 2 rx_packets 900000000 2 rx_crc_errors 3
want "three bad frames in a billion are healthy" "$(netdropmon why -i rare)" \
	'Healthy: no loss and no long waits in the 1m40s since load or reset (--all adds 1 minor).'
want "--all shows them" "$(findings -i rare --all)" '[["nic-damaged",3]]'

counters nic 110 2 rx_packets 1000100 2 rx_missed_errors 700 2 rx_dropped 50 2 tx_errors 9
want "what only the driver counts" "$(findings -i nic --since old)" \
	'[["nic-dropped",50],["nic-transmit",9]]'
counters far 100 - TcpOutSegs 10000 - TcpRetransSegs 900
want "loss elsewhere" "$(findings -i far)" '[["retransmits",900]]'
counters tcp 100 - TcpInSegs 10000 - TcpExtTCPRcvQDrop 70
want "TCP out of memory" "$(findings -i tcp)" '[["tcp-memory",70]]'

# Reasons and ranks
drops future '1 7 7 700 5 loss WARP_CORE_BREACH 1 2 eth0 ipv4 warp_rcv+0x10 warp' \
	'2 3 3 300 5 loss 0x70005 1 2 eth0 ipv4 warp_xmit+0x10 warp' \
	'3 2 2 200 5 loss - 1 2 eth0 ipv4 warp_poll.cold+0x10 warp'
says "an unknown reason is still a finding" "$(netdropmon why -i future)" \
	'7 packets: .* for WARP_CORE_BREACH' '3 packets: .* for 0x70005' \
	'2 packets: .* in warp_poll, and gave no reason' 'in the module warp'

drops ranks '1 9000 9000 0 5 stray NO_SOCKET 1 2 eth0 ipv4 udp_rcv+0x1 -' \
	'2 800 800 0 3000000 loss UDP_CSUM 1 2 eth0 ipv4 udp_rcv+0x2 -' \
	'3 70 70 0 5 policy TC_INGRESS 1 2 eth0 ipv4 f+0x1 -' \
	'4 1 40 0 5 loss CPU_BACKLOG 1 2 eth0 ipv4 f+0x2 -' \
	'5 99999 99999 0 5 noise TCP_OLD_DATA 1 2 eth0 ipv4 f+0x3 -'
want "fresh loss first, and GSO segments counted" "$(findings -i ranks)" \
	'[["backlog",40],["tc-ingress",70],["checksum",800],["closed-port",9000]]'

drops chatter '1 9000 9000 0 3000000 stray NO_SOCKET 1 2 eth0 ipv4 udp_rcv+0x1 -' \
	'2 4 4 0 5 stray UNHANDLED_PROTO 1 2 eth0 0x88cc f+0x1 -'
says "old and rare strays are healthy" "$(netdropmon why -i chatter)" '^Healthy.*2 minor'

row='1 1000 1000 0 5 loss SOCKET_RCVBUFF 1 2 eth0 ipv4 udp_rcv+0x1 -'
drops shared "$row" -- '1 690 69 - udp 192.0.2.1 9 192.0.2.2 53 -' \
	'1 230 23 - udp 192.0.2.1 9 192.0.2.2 123 -'
want "sampled flows divide the exact count" \
	"$(json '[.findings[] | [.count, .estimated]]' why -i shared)" '[[750,true],[250,true]]'
drops few "$row" -- '1 20 2 - udp 192.0.2.1 9 192.0.2.2 53 -' \
	'1 10 1 - udp 192.0.2.1 9 192.0.2.2 123 -'
want "light flows are not blamed for the rest" \
	"$(json '[.findings[].count]' why -i few)" '[970,20,10]'

mapfile -t rows < <(seq -f '%g 5 5 0 5 loss - 1 2 eth0 ipv4 f+0x1 -' 30 |
	sed -E 's/^([0-9]+)(.*) f\+/\1\2 f\1+/')
drops many "${rows[@]}"
says "a long list is cut" "$(netdropmon why -i many)" '^20\. ' '^--all adds 10 more'
want "but not in JSON" "$(json '.findings | length' why -i many)" 30

# Causes that are hard to stage, from the rows that the kernel would give.
drops tcp_rows '1 40 40 0 5 loss SOCKET_BACKLOG 1 2 eth0 ipv4 tcp_v4_rcv+0x1 -' \
	'2 30 30 0 5 loss TCP_ZEROWINDOW 1 2 eth0 ipv4 tcp_data_queue+0x1 -' \
	'3 20 20 0 5 loss TCP_RFC7323_PAWS 1 2 eth0 ipv4 tcp_validate_incoming+0x1 -' \
	'4 10 10 0 5 loss NOMEM 1 2 eth0 ipv4 tun_get_user+0x1 tun' \
	'5 5 5 0 5 loss NOT_SPECIFIED 1 2 eth0 ipv4 bond_start_xmit+0x1 bonding'
want "rare drops" "$(json '[.findings[].cause] | join(" ")' why -i tcp_rows)" \
	'"bond socket-backlog tcp-zero-window tcp-out-of-place out-of-memory"'

# Bystanders and old counts
SOCKETS='NETNS PROTO COOKIE INODE STATE ADDR PORT RADDR RPORT DROPS QUEUED LIMIT PID COMM'

# evidence FILE SECONDS LINE...: a "[section]" gets its header.
evidence() {
	printf '%s\n' "${@:3}" | sed "
		/^\[drops/a $DROPS
		/^\[flows/a $FLOWS
		/^\[sockets/a $SOCKETS
		/^\[counters/a NETNS IFINDEX KEY VALUE
		/^\[settings/a NETNS KEY VALUE
		/^\[unread/a NETNS WHAT ERROR
		/^\[qdiscs/a NETNS IFINDEX HANDLE PARENT KIND DROPS QLEN LIMIT
		/^\[latency/a STAGE NETNS IFINDEX DEV DEVID ESTIMATE SAMPLES
		/^\[histograms/a STAGE NETNS IFINDEX DEV DEVID FROM_NS TO_NS ESTIMATE SAMPLES
		/^\[timeline/a CHAIN KIND TIME_NS EVENT NETNS DEV DEVID SKB" | host "$1" "$2"
}

blamed() { json '[.findings[] | [.cause, .count, .socket.comm]]' why "$@"; }

# port_53 REASON FLOW-COUNT SOCKET-DROPS: a row of 1000 drops.
port_53() {
	evidence port 100 '[drops]' "${row/SOCKET_RCVBUFF/$1}" \
		'[flows]' "1 $2 $2 - udp 192.0.2.1 9 192.0.2.2 53 -" \
		'[sockets]' "1 udp 1 71 - 0.0.0.0 53 - - $3 0 8192 7 dnsd"
	blamed -i port
}
want "a port's new owner is not blamed" "$(port_53 SOCKET_RCVBUFF 1000 0)" \
	'[["socket-buffer",1000,null]]'
want "nor for a filter" "$(port_53 SOCKET_FILTER 1000 0)" '[["socket-filter",1000,null]]'
want "one light flow does not give its socket the row" "$(port_53 SOCKET_RCVBUFF 13 13)" \
	'[["socket-buffer",987,null],["socket-buffer",13,"dnsd"]]'
want "unless the socket's own count agrees" "$(port_53 SOCKET_RCVBUFF 13 1000)" \
	'[["socket-buffer",1000,"dnsd"]]'

# listeners COUNTER BGPD-QUEUED NGINX-DROPS: the counter is 3.
listeners() {
	evidence listeners 100 '[counters]' "1 - TcpExt$1 3" '[sockets]' \
		"1 tcp 1 71 listen 0.0.0.0 179 - - 5000 $2 128 7 bgpd" \
		"1 tcp 2 72 listen 0.0.0.0 80 - - $3 0 128 8 nginx"
	blamed -i listeners
}
want "a listener's other drops are no overflows" "$(listeners ListenOverflows 0 3)" \
	'[["accept-queue",3,"nginx"]]'
want "nor a full SYN queue" "$(listeners TCPReqQFullDrop 0 3)" '[["syn-queue",3,"nginx"]]'
want "the namespace stands in" "$(listeners ListenOverflows 0 0)" '[["accept-queue",3,null]]'
want "a full listener gets only the overflows" "$(listeners ListenOverflows 129 0)" \
	'[["accept-queue",3,"bgpd"]]'

# tracked FILE ENTRIES
tracked() {
	evidence "$1" 100 '[drops]' '1 12 12 0 5 policy NETFILTER_DROP 1 2 eth0 ipv4 nf_hook_slow+0x1 -' \
		'[stacks]' 'ID ESTIMATE SAMPLES STACK' '1 12 12 nf_hook_slow;ip_rcv' \
		'[counters]' '1 - conntrack_drop 50' '[settings]' \
		"1 net.netfilter.nf_conntrack_count $2" '1 net.netfilter.nf_conntrack_max 262144'
}
tracked roomy 3
tracked crowded 200000
evidence quiet 90 '[counters]' '[sockets]' '[stacks]' 'ID ESTIMATE SAMPLES STACK'
says "an old conntrack_drop is only evidence" "$(json '.findings[]' why -i roomy)" \
	'"cause":"firewall".*Connection tracking has dropped 50'
want "but the cause, if the table is crowded" "$(findings -i crowded)" '[["conntrack-full",12]]'
want "or if it is new" "$(findings -i roomy --since quiet)" '[["conntrack-full",12]]'

evidence capture 110 '[sockets]' '1 packet 71 71 - - - - - 88888 4096 4096 7 sniffer'
evidence listed 90 '[sockets]' '[settings]' '1 listed_packet_sockets 1'
want "a socket's old drops are not new" "$(findings -i capture --since quiet)" '[]'
want "those since it was listed are" "$(findings -i capture --since listed)" \
	'[["socket-buffer",88888]]'
sed '/^1 2 eth0/d' quiet >elsewhere
want "a NIC that moves in brings no new loss" "$(findings -i new --since elsewhere)" '[]'
evidence denied 90 '[counters]' '[unread]' \
	'1 counters,\x20sockets\x20and\x20settings Permission denied'
evidence allowed 100 '[counters]' '1 - TcpExtTCPRcvQDrop 70' '[unread]'
says "nor does a namespace that was unread" "$(netdropmon why -i allowed --since denied)" \
	'^Nothing found' 'Could not read some counters at the start'

# waits PACKETS SECONDS: of so many in ten days, 500,000 waited 500 ms, the
# last ten at that time.
waits() {
	local i events=()

	for i in {1..10}; do
		events+=("$i tx ${2}000000000 net_dev_queue 1 eth0 5 $i"
			 "$i tx ${2}500000000 net_dev_start_xmit 1 eth0 5 $i")
	done
	evidence waits 864000 '[latency]' "tx_qdisc 1 2 eth0 5 $1 $1" '[histograms]' \
		'tx_qdisc 1 2 eth0 5 500000000 510000000 500000 500000' '[timeline]' "${events[@]}"
	json '[.findings[] | [.cause, .undated]]' why -i waits
}
want "an old wait is undated" "$(waits 600000 100)" '[["slow-qdisc",true]]'
says "and says so" "$(netdropmon why -i waits)" 'packets since load or reset' 'may be long over'
want "a recent one is not" "$(waits 600000 863990)" '[["slow-qdisc",false]]'
want "ten good days do not hide it" "$(waits 100000000 863990)" '[["slow-qdisc",false]]'
want "but outweigh an old one" "$(waits 100000000 100)" '[]'

want "a part of the host does not clear all of it" "$(findings -i far --netns host)" '[]'
counters near 100 - TcpOutSegs 10000 - TcpRetransSegs 900 2 rx_missed_errors 700
want "an overrun is a drop on this host" "$(findings -i near)" '[["nic-overrun",700]]'
counters slight 100 - TcpOutSegs 10000 - TcpRetransSegs 900 2 rx_packets 900000000 2 rx_crc_errors 3
want "a minor loss explains no retransmits" "$(findings -i slight)" '[["retransmits",900]]'

# A search of the qdiscs or sockets for each flow would take many minutes.
lots() { seq 10000 | sed "s/.*/$1/"; }
evidence big 100 '[drops]' '1 10000 10000 0 5 loss QDISC_DROP 1 2 eth0 ipv4 f+0x1 -' \
	'2 10000 10000 0 5 loss SOCKET_RCVBUFF 1 2 eth0 ipv4 udp_rcv+0x1 -' \
	'[flows]' "$(lots '1 1 1 - udp 192.0.2.1 & 192.0.2.2 9 -')" \
	"$(lots '2 1 1 - udp 192.0.2.1 9 fd00::& 53 -')" \
	'[qdiscs]' "$(lots '1 2 &: 1:& pfifo 1 0 10')" \
	'[sockets]' "$(lots '1 udp & & - :: 53 - - & 0 8192 7 dnsd')"
want "many flows, qdiscs and sockets" "$(ulimit -t 20; findings -i big)" \
	'[["qdisc",10000],["socket-buffer",10000]]'

# Names that others chose. Each command runs with its programs replaced.
# shellcheck disable=SC2016 # nothing may expand them
NIC='$(>pwned)\x1b;"' NETNS='netns - /run/netns/x `>pwned`\x20x' drops odd \
	'1 9 9 0 5 policy IP_RPFILTER 1 2 $(>pwned)\x1b;" ipv4 f+0x1 -' \
	'2 9 9 0 5 policy TC_EGRESS 1 2 $(>pwned)\x1b;" ipv4 f+0x2 -' \
	'3 9 9 0 5 policy NETFILTER_DROP 1 2 - ipv4 f+0x3 -' -- \
	'1 9 9 - udp ;>pwned 9 ;>pwned 53 -' '3 9 9 - udp 1.1.1.1 9 ;>pwned 53 -'
said=$(ip() { printf '<%s>' "$@"; }; eval "$(netdropmon why -j -i odd | jq -r '.findings[].commands[]')")
# shellcheck disable=SC2016
says "names arrive as one word" "$said" '<exec><`>pwned` x><tc>' '<dev><\$\(>pwned\)'
want "and run nothing" "$(ls pwned 2>/dev/null)" ""
omits "nor reach the terminal" "$(netdropmon why -i odd)" '[^ -~]'
