#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Flows, stacks and packets: who was dropped, by which path, and what it held.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

FLOW="L4PROTO SRC SPORT DST DPORT"
TO_NOBODY="020000000109 020000000101"
TAGGED_UDP="$TO_NOBODY 8100 0063 0800 4500 001c 0000 0000 4011 0000
	0a000101 0a000109 0fa5 0009 0008 0000"
ARP="ffffffffffff 020000000101 0806 0001 0800 0604 0001
	020000000101 0a000101 000000000000 0a000105"

# want_flow WHAT "COLUMN..." TEXT TERM...: exactly one flow matches, and has it.
want_flow() {
	await reached 1 flows SAMPLES "$(ours a b)" "${@:4}"
	want_eq "$1" "$(cells flows "$2" "$(ours a b)" "${@:4}")" "$3" || show flows
}

case_received() {
	reset_module || return
	traffic udp 10.0.1.2 9 ns=a count=11 sport=4001
	traffic udp fd00:1::2 9 ns=a count=12 sport=4002
	traffic syn 10.0.1.9 80 ns=a count=13 sport=4003
	traffic syn fd00:1::2 81 ns=a sport=4004
	traffic ping 10.0.1.9 ns=a count=15 wait=0
	traffic ping fd00:1::9 ns=a count=16 wait=0
	want_flow "UDP" "ESTIMATE SAMPLES $FLOW" \
		"11 11 udp 10.0.1.1 4001 10.0.1.2 9" DEV=b1 SPORT=4001
	want_flow "UDP over IPv6" "SAMPLES $FLOW" \
		"12 udp fd00:1::1 4002 fd00:1::2 9" DEV=b1 SPORT=4002
	want_flow "TCP" "SAMPLES $FLOW" "13 tcp 10.0.1.1 4003 10.0.1.9 80" SPORT=4003
	want_flow "TCP over IPv6" "SAMPLES $FLOW" "1 tcp fd00:1::1 4004 fd00:1::2 81" SPORT=4004
	want_flow "ICMP" "SAMPLES $FLOW ICMP" "15 icmp 10.0.1.1 - 10.0.1.9 - 8/0" \
		DEV=b1 L4PROTO=icmp
	want_flow "ICMPv6" "SAMPLES $FLOW ICMP" "16 icmpv6 fd00:1::1 - fd00:1::9 - 128/0" \
		DST=fd00:1::9
	want "a flow's ID is its drop row's" "$(cells drops COUNT \
		"ID=$(cells flows ID DEV=b1 SPORT=4001)")" 11
}

case_options_and_fragments() {
	local ends="0a000101 0a000109" v6="fd000001000000000000000000000001 fd000001000000000000000000000009"

	reset_module || return
	traffic frame a1 "$TO_NOBODY 0800 4600 0020 0000 0000 4011 0000 $ends 01010100
		0fa6 0009 0008 0000" ns=a
	traffic frame a1 "$TO_NOBODY 86dd 6000 0000 0018 0040 $v6
		3c00 0104 00000000 1100 0104 00000000 0fa7 0009 0008 0000" ns=a
	traffic frame a1 "$TO_NOBODY 0800 4500 001c 0001 0010 4011 0000 0a000107 0a000109
		0fa8 0009 0008 0000" ns=a
	want_flow "IPv4 options" "$FLOW" "udp 10.0.1.1 4006 10.0.1.9 9" SPORT=4006
	want_flow "extension headers" "$FLOW" "udp fd00:1::1 4007 fd00:1::9 9" SPORT=4007
	want_flow "a later fragment has no ports" "$FLOW" "udp 10.0.1.7 - 10.0.1.9 -" SRC=10.0.1.7
}

# Further up, the kernel has forgotten a tag for which it has no device.
case_at_ingress() {
	reset_module || return
	firewall b netdev "chain arrive { type filter hook ingress device b1 priority 0
		policy drop; }" || return
	traffic frame a1 "$TAGGED_UDP" ns=a
	traffic frame a1 "$ARP" ns=a count=2
	want_flow "a VLAN tag" "VLAN $FLOW" "99 udp 10.0.1.1 4005 10.0.1.9 9" SPORT=4005
	want_flow "ARP" "SAMPLES $FLOW" "2 arp 10.0.1.1 - 10.0.1.5 -" L4PROTO=arp
}

case_sent() {
	reset_module || return
	firewall a inet "chain output { type filter hook output priority 0
		th dport 7002 drop; }" || return
	qdisc a a1 netem loss 100%
	traffic udp 10.0.1.2 7002 ns=a count=3 sport=4010
	traffic syn fd00:1::2 7002 ns=a sport=4011
	traffic udp fd00:1::2 9 ns=a count=5 sport=4012
	traffic frame a1 "$ARP" ns=a count=6
	traffic frame a1 "$TAGGED_UDP" ns=a
	want_flow "at the output hook" "SAMPLES CLASS $FLOW" \
		"3 policy udp 10.0.1.1 4010 10.0.1.2 7002" SPORT=4010
	want_flow "TCP there" "SAMPLES $FLOW" "1 tcp fd00:1::1 4011 fd00:1::2 7002" SPORT=4011
	want_flow "at the qdisc" "SAMPLES DEV $FLOW" "5 a1 udp fd00:1::1 4012 fd00:1::2 9" SPORT=4012
	want_flow "ARP" "SAMPLES $FLOW" "6 arp 10.0.1.1 - 10.0.1.5 -" L4PROTO=arp
	want_flow "a VLAN tag" "VLAN $FLOW" "99 udp 10.0.1.1 4005 10.0.1.9 9" SPORT=4005
}

# spoof COUNT: datagrams to another host, each from a source of its own.
spoof() {
	traffic frame a1 "$TO_NOBODY 0800 4500 001c 0000 0000 4011 0000
		0b000000 0a000109 1234 0009 0008 0000" ns=a count="$1" vary=28
}

case_spoofed_flood() {
	reset_module && set_params sample=1 || return
	traffic udp 10.0.1.2 9 ns=a count=2 sport=4020
	traffic udp 10.0.1.9 9 ns=a count=300 sport=4021
	spoof 5000
	want_flow "another row keeps its light flow" SAMPLES 2 DEV=b1 SPORT=4020
	want_flow "the same row keeps its heavy flow" SAMPLES 300 SPORT=4021
	want_min "what was not kept is reported" "$(status lost_flows)" \
		$((5000 - $(sum flows SAMPLES SPORT=4660)))

	traffic udp 10.0.1.9 9 ns=a count=300 sport=4022
	spoof 1500
	want_near "a heavy flow gets into a full table" \
		"$(sum flows ESTIMATE SPORT=4022)" 300
}

case_trickle_beside_a_flood() {
	reset_module || return
	background "$TRAFFIC" udp 10.0.1.9 9 ns=a cpu=0 count=0 sport=4030 >"$TMP/sent"
	await reached 5000 drops COUNT DEV=b1
	traffic udp 10.0.1.2 9 ns=a cpu=0 count=10 gap_us=20000 sport=4031
	stop "$DAEMON"
	want_flow "the trickle is all there" "ESTIMATE SAMPLES" "10 10" DEV=b1 SPORT=4031
	want_min "and has its stack" "$(sum stacks SAMPLES 'STACK=[_a-z0-9]*udp.*')" 1
	want "the flood is sampled" "$(sum flows SAMPLES SPORT=4030)" 1 $(($(<"$TMP/sent") - 1))
	want_near "and estimated" "$(sum flows ESTIMATE SPORT=4030)" "$(<"$TMP/sent")" 50
}

# Both rules count in one row, whose sampler the flood keeps busy.
case_trickle_beside_a_flood_at_another_rule() {
	reset_module || return
	firewall b inet "chain input { type filter hook input priority 0
		udp dport 7001 drop
		udp dport 7002 drop; }" || return
	background "$TRAFFIC" udp 10.0.1.2 7001 ns=a cpu=0 count=0 >/dev/null
	await reached 5000 drops COUNT DEV=b1
	traffic udp 10.0.1.2 7002 ns=a cpu=0 count=5 gap_us=20000 sport=4032
	traffic udp 10.0.1.2 7001 ns=a cpu=0 count=5 gap_us=20000 sport=4033 from=10.0.1.7
	stop "$DAEMON"
	want_flow "to another port" "ESTIMATE SAMPLES" "5 5" DEV=b1 SPORT=4032
	want_flow "from another source" "ESTIMATE SAMPLES" "5 5" DEV=b1 SPORT=4033
}

# Each ethertype has a row of three drops, but a sample weighs five.
case_no_flow_exceeds_its_row() {
	local i

	set_params sample=5 && reset_module || return
	for ((i = 0; i < 3; i++)); do
		traffic frame a1 "$(ether 1) a000" ns=a count=40 vary=12
	done
	want_min "some were sampled" "$(rows flows DEV=b1)" 1
	want "no estimate passes the three drops of a row" "$(largest flows ESTIMATE DEV=b1)" 1 3
	want "nor that of a stack" "$(largest stacks ESTIMATE 'CLASS!=noise')" 1 3
}

case_stacks() {
	local stack

	set_params "match=dst=10.0.1.2" && reset_module || return
	traffic udp 10.0.1.2 9 ns=a count=7
	await reached 7 drops COUNT DEV=b1
	stack=$(cells stacks STACK "ID=$(cells drops ID DEV=b1 PROTO=ipv4)")
	want_match "begins at the location" "$stack" \
		'^[_a-z0-9]*udp[_a-z0-9]*rcv;.*ip_local_deliver.*;process_backlog;'
	want_no_match "leaves out the task that the softirq interrupted" "$stack" 'sendmsg|sendto'
	want "counts each drop" "$(sum stacks SAMPLES 'STACK=[_a-z0-9]*udp.*')" 7

	qdisc a a1 netem loss 100%
	traffic udp 10.0.1.2 9 ns=a count=3
	traffic frame a1 "$(ether 1) 0800 4500 001c 0000 0000 4011 0000
		0a000101 0a000102" ns=a count=4
	want "one row, by a socket's path" "$(sum stacks SAMPLES 'STACK=.*;udp_sendmsg;.*')" 3
	want "and by another's" "$(sum stacks SAMPLES 'STACK=.*;packet_(snd|sendmsg);.*')" 4
}

# A path that is known again is not unwound, and must not be taken for another.
case_a_rare_path_beside_a_known_one() {
	reset_module && qdisc a a1 netem loss 100% || return
	traffic udp 10.0.1.2 9 ns=a cpu=0 count=400
	traffic frame a1 "$(ether 1) 0800 4500 001c" ns=a cpu=0
	await reached 401 drops COUNT DEV=a1
	traffic udp 10.0.1.2 9 ns=a cpu=0 count=400
	traffic syn 10.0.1.2 9 ns=a cpu=0 count=2
	want_sum "the common path" 800 stacks SAMPLES 'STACK=.*;udp_sendmsg;.*'
	want "one packet's" "$(sum stacks SAMPLES 'STACK=.*;packet_(snd|sendmsg);.*')" 1
	want "and two packets'" "$(sum stacks SAMPLES 'STACK=.*;tcp_connect;.*')" 2
}

case_packets() {
	local body frame

	printf -v body '%02x' {1..100}
	frame=$(ether 1)88b5$body
	frame=${frame// /}
	set_params match=dev=b1 && reset_module || return
	traffic frame a1 "$frame" ns=a
	want "none is kept by default" "$(rows packets)" 0

	set_params snaplen=200
	traffic frame a1 "$frame" ns=a
	want_eq "byte for byte" "$(cells packets "LINK PKTTYPE LEN DATA" ETHERTYPE=0x88b5)" \
		"ether host 114 $frame"
	set_params snaplen=20
	traffic frame a1 "$frame" ns=a
	want_eq "cut at snaplen" "$(cells packets "LEN DATA" ETHERTYPE=0x88b5 | tail -n 1)" \
		"114 ${frame:0:40}"

	set_params snaplen=64 sample=1
	traffic frame a1 "$(ether 1) 88b6 0001" ns=a cpu=0 count=600 vary=14
	want_match "the most recent are kept, in order" \
		"$(cells packets DATA ETHERTYPE=0x88b6 | tail -n 2)" \
		'88b60257.*88b60258'
	want "and no more than 512" "$(rows packets)" 500 512
	set_params snaplen=0
	want "switching it off forgets them" "$(rows packets)" 0
}

case_packet_with_no_link_header() {
	set_params snaplen=100 match=sport=4040 && reset_module || return
	firewall a inet "chain output { type filter hook output priority 0
		udp dport 7002 drop; }" || return
	traffic udp 10.0.1.2 7002 ns=a sport=4040 size=10
	want_match "starts at the network header" \
		"$(cells packets "LINK PKTTYPE LEN DATA" ETHERTYPE=0x0800)" \
		'^none outgoing 38 45000026.{16}0a0001010a0001020fc81b5a0012.{4}0{20}$'
}

# want_matched FILTER PORTS: the source ports of the flows that pass it.
want_matched() {
	must write_param match "$1"
	reset_module
	traffic udp 10.0.1.9 53 ns=a sport=1
	traffic udp fd00:1::9 443 ns=a sport=2
	traffic syn 10.0.1.1 443 ns=b sport=3
	want_eq "${1//$'\r'/}" "$(cells flows SPORT 'SPORT=[123]' | sort | tr -d '\n')" "$2"
}

case_match() {
	set_params match= || return
	want_matched "port=443" 23
	want_matched $'PROTO=UDP,Addr=FD00:1::/32\r' 2
	want_matched "dev=b1 dst=10.0.1.8/30" 1
	want_matched "netns=${NETNS[a]} src=10.0.1.2 proto=tcp" 3
	want "counts are not filtered" "$(sum drops COUNT DEV=b1 "$(reason OTHERHOST)" PROTO=ipv4)" 1
	want_matched "" 123
}

case_match_in_a_flood() {
	set_params match=sport=4050 snaplen=64 && reset_module || return
	background "$TRAFFIC" udp 10.0.1.9 9 ns=a cpu=0 count=0 >/dev/null
	await reached 3000 drops COUNT DEV=b1
	traffic udp 10.0.1.9 9 ns=a cpu=0 count=20 gap_us=5000 sport=4050
	stop "$DAEMON"
	want_flow "finds every packet of one flow" "ESTIMATE SAMPLES SPORT" "20 20 4050" DEV=b1
	want "and keeps only those" "$(rows packets)" 20
}

use_module
ns_add -6 a b
wire a b 1
run_cases
