#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# repeat: 5.10 6.1 7
#
# Everyday drops: a known number of each lands in the right row and class.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

# want_drops WHAT NUMBER TERM...: b dropped that many on b1 since the mark.
want_drops() {
	want_sum "$1" "$2" drops COUNT "$(in_ns b)" DEV=b1 "${@:3}"
}

# send_ipv4 COUNT HEADER-AND-PAYLOAD [OPTION...]
send_ipv4() {
	must traffic frame a1 "$(ether 1) 0800 $2" ns=a count="$1" "${@:3}"
}

# queue_is_empty NS DEV
queue_is_empty() {
	[[ $(tc -n "$1" -s qdisc show dev "$2" root) == *"backlog 0b 0p"* ]]
}

case_closed_port() {
	local where='LOCATION=[_a-z0-9]*udp[_a-z0-9]*rcv[+]0x[0-9a-f]+'

	mark drops totals
	traffic udp 10.0.1.2 9 ns=a count=100 size=100
	traffic udp fd00:1::2 9 ns=a count=70
	want_drops "IPv6" 70 "$(reason NO_SOCKET)" PROTO=ipv6 "$where"
	want_drops "IPv4" 100 "$(reason NO_SOCKET)" PROTO=ipv4 "$where" MODULE=-
	want "the kernel agrees" "$(mib b UdpNoPorts)" 100

	# The IP header has been pulled by then, and the UDP header not.
	want_eq "the whole row" \
		"$(cells drops "COUNT PACKETS BYTES IFINDEX" "$(in_ns b)" \
			DEV=b1 IFINDEX!=- PROTO=ipv4 "$where")" \
		"100 100 10800 $(ip -n b -o link show b1 | cut -d: -f1)"
	has_reasons || return 0
	want_drops "is stray" 170 REASON=NO_SOCKET CLASS=stray
	want_min "totals" "$(sum totals COUNT CLASS=stray REASON=NO_SOCKET)" 170
}

case_age() {
	local row=("$(in_ns b)" "IFINDEX!=-" "PROTO=0x88b6") start elapsed age

	traffic frame a1 "$(ether 1) 88b6" ns=a
	await reached 1 drops COUNT "${row[@]}"
	pause 1
	want_min "grows while nothing is read" "$(cells drops AGE_MS "${row[@]}")" 980

	start=${EPOCHREALTIME/./}
	traffic frame a1 "$(ether 1) 88b6" ns=a
	await reached 2 drops COUNT "${row[@]}"
	age=$(cells drops AGE_MS "${row[@]}")
	elapsed=$(((${EPOCHREALTIME/./} - start) / 1000))
	want "is that of the last drop" "$age" 0 $((elapsed + 20))
}

case_same_name_in_two_namespaces() {
	local ns

	ns_add red blue
	for ns in red blue; do
		ip_in a <<<"link add $ns up type veth peer name eth0 netns $ns"
		ip_in "$ns" <<<"link set eth0 up"
	done
	must traffic ready red blue ns=a
	mark drops
	traffic frame red "ffffffffffff 020000000001 88b5" ns=a count=30
	traffic frame blue "ffffffffffff 020000000001 88b5" ns=a count=70
	want_sum "red" 30 drops COUNT "$(in_ns red)" DEV=eth0 PROTO=0x88b5
	want_sum "blue" 70 drops COUNT "$(in_ns blue)" DEV=eth0 PROTO=0x88b5
}

case_not_for_this_host() {
	local class=CLASS=stray

	has_reasons || class='CLASS=stray|loss'
	mark drops
	traffic udp 10.0.1.9 9 ns=a count=21
	traffic frame a1 "$(ether 1) 88e1" ns=a count=22
	want_drops "another host's" 21 "$(reason OTHERHOST)" PROTO=ipv4 "$class"
	want_drops "unknown ethertype" 22 "$(reason UNHANDLED_PROTO)" \
		PROTO=0x88e1 "$class"
}

# Several of these share a location, and even a reason, with harmless frees.
case_damaged_packets_are_loss() {
	local to_b="0a000101 0a000102" tcp="9c40 1b5c 00000001 00000000"
	local v6="fd000001000000000000000000000001 fd000001000000000000000000000002"

	mark drops
	send_ipv4 11 "4500 0028 0000 4000 4006 0000 $to_b $tcp 5002 ffff dead 0000" ipsum=1
	want_drops "TCP checksum" 11 CLASS=loss "$(reason TCP_CSUM)" 'LOCATION=tcp_v4_rcv.*'
	send_ipv4 12 "4500 0028 0000 4000 4006 0000 $to_b $tcp 5011 ffff dead 0000" ipsum=1
	want_drops "TCP checksum, on a FIN" 23 CLASS=loss 'LOCATION=tcp_v4_rcv.*'
	send_ipv4 13 "4500 0028 0000 4000 4006 0000 $to_b $tcp 1002 ffff 0000 0000" ipsum=1
	want_drops "TCP header too short" 36 CLASS=loss 'LOCATION=tcp_v4_rcv.*'
	send_ipv4 14 "4500 001c 0000 4000 4011 dead $to_b 9c40 0009 0008 0000"
	want_drops "IP checksum" 14 CLASS=loss "$(reason IP_CSUM)" 'LOCATION=ip_rcv.*'
	send_ipv4 15 "4500 001c 0000 4000 4011 0000 $to_b 9c40 0009 0008 dead" ipsum=1
	want_drops "UDP checksum" 15 CLASS=loss "$(reason UDP_CSUM)" 'LOCATION=.*udp.*'
	send_ipv4 16 "4500 001c 0000 4000 4001 0000 $to_b 0800 dead 0000 0000" ipsum=1
	want_drops "ICMP checksum" 16 CLASS=loss "$(reason ICMP_CSUM)" 'LOCATION=icmp_rcv.*'
	traffic frame a1 "$(ether 1) 86dd 6000 0000 0008 3a40 $v6 8000 dead 0000 0000" \
		ns=a count=17
	want_drops "ICMPv6 checksum" 17 CLASS=loss "$(reason ICMP_CSUM)" 'LOCATION=icmpv6_rcv.*'
}

case_router() {
	sysctl_in b net.ipv4.ip_forward=1
	defer sysctl_in b net.ipv4.ip_forward=0
	ip_in a <<<"route add 10.9.0.0/16 via 10.0.1.2"
	ip_in b <<<"route add 10.9.1.0/24 dev b1"
	mark drops
	traffic udp 10.9.1.1 9 ns=a count=18 ttl=1
	want_drops "TTL exceeded" 18 CLASS=loss 'LOCATION=ip_forward.*'
	traffic udp 10.9.2.1 9 ns=a count=19
	want_drops "no route" 19 CLASS=loss "$(reason IP_INNOROUTES)" 'LOCATION=ip_error.*'
}

case_reverse_path_filter() {
	has_reasons || skip "needs drop reasons" || return
	sysctl_in b net.ipv4.conf.b1.rp_filter=1
	defer sysctl_in b net.ipv4.conf.b1.rp_filter=0
	mark drops
	traffic udp 10.0.1.2 9 ns=a count=20 from=10.8.0.1
	want_drops "is policy" 20 CLASS=policy REASON=IP_RPFILTER
}

case_firewall() {
	local policy=(CLASS=policy "$(reason NETFILTER_DROP)")

	firewall b inet "
		chain input { type filter hook input priority 0; udp dport 7001 drop; }
		chain output { type filter hook output priority 0; udp dport 7002 drop; }
	" || return
	mark drops
	traffic udp 10.0.1.2 7001 ns=a count=10
	want_drops "input" 10 "${policy[@]}"

	# Here the skb has no device yet.
	traffic udp 10.0.1.1 7002 ns=b count=20
	traffic udp fd00:1::1 7002 ns=b count=5
	want_drops "output, IPv4" 30 "${policy[@]}" PROTO=ipv4
	want_drops "output, IPv6" 5 "${policy[@]}" PROTO=ipv6

	mark drops
	traffic udp 10.0.1.1 7002 ns=b size=40000 gso=1000
	want_drops "a GSO buffer is one event" 1 "${policy[@]}"
	want "of 40 packets" "$(sum drops PACKETS "$(in_ns b)" CLASS=policy)" 40
	want "and its bytes" "$(sum drops BYTES "$(in_ns b)" CLASS=policy)" 40028
}

case_full_socket() {
	daemon deaf 7003 ns=b rcvbuf=2048
	mark drops
	traffic udp 10.0.1.2 7003 ns=a count=60 size=1000
	await reached 50 drops COUNT "$(in_ns b)" CLASS=loss
	want_drops "as many as the kernel counted" "$(mib b UdpRcvbufErrors)" \
		CLASS=loss "$(reason SOCKET_RCVBUFF)"
}

case_full_qdisc() {
	qdisc a a1 netem limit 10 delay 100s
	mark drops
	traffic udp 10.0.1.2 9 ns=a count=100
	want_sum "100 into a queue of 10" 90 drops COUNT "$(in_ns a)" DEV=a1 \
		PROTO=ipv4 CLASS=loss "$(reason 'QDISC_.*')"
}

# CoDel drops at dequeue, for which 7.3 has reasons in a subsystem of their own.
case_nested_qdisc() {
	local dropped

	need_command jq && need_kmod sch_tbf && need_kmod sch_fq_codel || return
	qdisc a a1 handle 1: tbf rate 400kbit burst 2000 limit 1000000
	must tc -n a qdisc add dev a1 parent 1:1 fq_codel target 1ms interval 5ms
	mark drops
	traffic udp 10.0.1.2 9 ns=a count=60 size=1000
	await queue_is_empty a a1
	dropped=$(tc -n a -s -j qdisc show dev a1 parent 1:1 | jq '.[0].drops')
	want_min "the qdisc dropped some" "$dropped" 5
	want_sum "and each has a named reason" "$dropped" drops COUNT "$(in_ns a)" \
		DEV=a1 CLASS=loss "$(reason '[A-Z_]+')"
}

# The queue keeps the datagram's size where its device was.
case_unread_at_close() {
	local row=('LOCATION=udp_destruct.*' CLASS=loss NETNS=- DEV=- PROTO=ipv4)

	need_guest || return
	daemon deaf 7004 ns=b rcvbuf=4000000
	traffic udp 10.0.1.2 7004 ns=a count=200 size=1 grow=7
	mark drops
	stop "$DAEMON"
	want_sum "are loss, in no namespace" 200 drops COUNT "${row[@]}"
	want "200 sizes share a row" "$(rows drops 'LOCATION=udp_destruct.*')" 0 1
}

# The out-of-order queue keeps a tree link where the device was.
case_pruned_tcp_queue() {
	has_reason TCP_OFO_QUEUE_PRUNE || skip "this kernel prunes silently" || return
	daemon listener 7005 ns=b addr=:: rcvbuf=65536
	mark drops
	must traffic gaps fd00:1::2 7005 ns=a count=400
	want_min "the kernel pruned" "$(mib b TcpExtOfoPruned)" 1
	want_min "and it is loss" "$(sum drops COUNT "$(in_ns b)" DEV=b1 \
		CLASS=loss REASON=TCP_OFO_QUEUE_PRUNE)" 10 || show drops
	want "in few rows" "$(rows drops REASON=TCP_OFO_QUEUE_PRUNE)" 1 4
}

case_reassembled_datagrams() {
	mark drops
	must traffic deliver 10.0.1.2 7006 ns=a to=b count=20 size=8000
	must traffic deliver fd00:1::2 7006 ns=a to=b count=20 size=8000
	want "delivered, lose nothing" \
		"$(sum drops COUNT "$(ours a b)" CLASS!=noise)" 0 || show drops

	traffic udp 10.0.1.2 9 ns=a count=20 size=8000
	want_drops "dropped, count once" 20 CLASS!=noise
	want "and so do their bytes" \
		"$(sum drops BYTES "$(ours b)" NETNS!="${NETNS[a]}" CLASS!=noise)" \
		$((20 * 8008)) || show drops
}

case_subsystem_reason() {
	need_guest && need_ovs_reasons || return
	mark drops totals
	must traffic ovs switch ns=b count=9
	want_sum "is named" 9 drops COUNT REASON=OVS_DROP_LAST_ACTION \
		MODULE=openvswitch "$(in_ns b)" DEV=switch
	want_sum "in totals too" 9 totals COUNT REASON=OVS_DROP_LAST_ACTION
}

case_files_agree() {
	local column

	need_guest || return
	await snapshot_at_rest || fail "the guest comes to rest" || return
	want "rows add up to drop_events" "$(sum "$TMP/mark.drops" COUNT)" \
		"$(status drop_events "$TMP/mark.status")"
	for column in COUNT PACKETS BYTES; do
		want "$column adds up to totals" "$(sum "$TMP/mark.drops" "$column")" \
			"$(sum "$TMP/mark.totals" "$column")"
	done
	want "sorted by count, noise last" "$(cells drops "CLASS COUNT" | awk '
		{ noise = $1 == "noise" }
		NR > 1 && (noise < was || (noise == was && $2 > count)) { wrong++ }
		{ was = noise; count = $2 }
		END { print wrong + 0 }')" 0
	want "no ID twice" "$(cells drops ID | sort | uniq -d | wc -l)" 0
	want_no_match "no kernel address" "$(cat "$DEBUGFS"/*)" 'ffff[0-9a-f]{12}'
}

snapshot_at_rest() {
	local before

	before=$(status drop_events)
	mark drops totals status
	[[ $before == "$(status drop_events "$TMP/mark.status")" ]]
}

use_module
ns_add -6 a b
wire a b 1
run_cases
