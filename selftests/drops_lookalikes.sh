#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Real losses and deliberate drops that share their reason and their location
# with something else.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/classes.sh
source "${0%/*}/lib/classes.sh"

pair() {
	ns_add "$@" a b
	wire a b 1
}

# overflow BACKLOG: two handshakes are held up, and then race for the last place
# in an accept queue.
overflow() {
	local keep=${#deferred[@]} port=$((7000 + $1))

	daemon listener "$port" ns=b backlog="$1"
	((!$1)) || daemon tcp 10.0.1.2 "$port" ns=a stay=1 size=0 count="$1"
	firewall b ip "chain c { type filter hook input priority 0; tcp flags & syn == 0 drop; }" ||
		return
	daemon tcp 10.0.1.2 "$port" ns=a stay=1 count=2
	mark drops
	must inside b nft flush chain ip test c
	await reached 1 drops COUNT "$(in_ns b)" CLASS=loss
	want_min "is a loss, with a backlog of $1" \
		"$(sum drops COUNT "$(in_ns b)" CLASS=loss)" 1 || show drops
	run_deferred "$keep"
}

# TCP_DEFER_ACCEPT drops the same ACK. With no backlog, SYN cookies are used.
case_ack_to_a_full_accept_queue() {
	pair
	overflow 2
	overflow 0
}

case_syn_refused_by_time_wait() {
	has_reasons || skip "looks like a SYN to a closed port" || return
	pair
	sysctl_in a net.ipv4.tcp_timestamps=0
	mark drops
	must traffic habit reopen_behind 10.0.1.2 7000 ns=a to=b
	want_sum "is a loss" 1 drops COUNT "$(in_ns b)" CLASS=loss
}

case_data_on_a_link_that_is_down() {
	pair
	ip_in b <<<"link set b1 down"
	mark drops
	must traffic udp 10.0.1.2 7000 ns=a count=5
	must traffic udp 239.1.1.1 7000 ns=a dev=a1 count=5
	want_class "is a loss, multicast too" 10 loss a
}

case_arp_that_cannot_be_sent() {
	local arp="ffffffffffff 020000000101 0806 0001 0800 0604 0001"

	arp+=" 020000000101 0a000101 000000000000 0a000107"
	need_kmod vxlan || return
	pair
	ip_in a <<<"link add overlay up type vxlan id 1 dstport 4789"
	qdisc a a1 pfifo limit 0
	mark drops
	traffic frame a1 "$arp" ns=a 2>/dev/null
	traffic frame overlay "$arp" ns=a 2>/dev/null
	want_class "is a loss in a full queue, and in a tunnel" 2 loss a
}

case_routes() {
	local type host=0

	pair -6
	sysctl_in b net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1
	ip_in a <<<$'route add default via 10.0.1.2\nroute add default via fd00:1::2'
	for type in blackhole prohibit unreachable; do
		host=$((host + 1))
		ip_in b <<<"route add $type 10.9.0.$host"$'\n'"route add $type fd09::$host"
		mark drops
		must traffic udp "10.9.0.$host" 7000 ns=a count=2
		must traffic udp "fd09::$host" 7000 ns=a count=2
		want_class "$type is policy" 4 policy b
	done
	mark drops
	must traffic udp 10.9.0.9 7000 ns=a count=2
	must traffic udp fd09::9 7000 ns=a count=2
	want_class "no route is a loss" 4 loss b

	ip_in b <<<"route add default via 10.0.1.1"
	mark drops
	must traffic udp 10.9.0.9 7000 ns=a count=2 ttl=1
	sysctl_in a net.ipv4.ip_default_ttl=1
	must traffic ping 10.9.0.9 ns=a count=2 wait=0
	want_class "so is what expires in a loop" 4 loss b

	sysctl_in b net.ipv4.ip_forward=0
	mark drops
	must traffic udp 10.9.0.9 7000 ns=a count=2
	want_class "and what is not forwarded" 2 loss b

	mark drops
	must traffic udp 10.0.1.2 7000 ns=a count=2 from=10.0.1.2
	want_class "a martian is policy" 2 policy b
}

# xdp CLASS OPTION...
xdp() {
	daemon xdp_drop b1 ns=b "${@:2}" || return
	mark drops
	must traffic udp 10.0.1.2 7000 ns=a count=5
	want_class "${*:2} is $1" 5 "$1" b
	stop "$DAEMON"
}

case_xdp() {
	pair
	xdp policy native=0
	xdp policy native=1
	xdp loss verdict=4 # a redirect to nowhere
}

case_mirred() {
	need_kmod act_mirred && need_kmod act_gact && need_kmod cls_u32 &&
		need_kmod sch_ingress && need_kmod dummy || return
	grep -qs sched_mirred_dev /sys/kernel/btf/vmlinux ||
		skip "the kernel keeps no trace of mirred's target" || return
	pair
	ip_in b <<<"link add sink type dummy"
	must tc -n b -b - <<-END
		qdisc add dev b1 ingress
		filter add dev b1 ingress u32 match ip dport 9 0xffff action drop
		filter add dev b1 ingress u32 match ip dport 7000 0xffff \
			action mirred egress redirect dev sink
	END
	mark drops
	must traffic udp 10.0.1.2 7000 ns=a count=5 cpu=0
	want_class "to a device that is down is a loss" 5 loss b

	ip_in b <<<"link set sink up"
	mark drops
	must traffic udp 10.0.1.2 9 ns=a count=5 cpu=0
	want_class "a filter that drops is policy" 5 policy b
}

case_path_mtu() {
	local address

	ns_add -6 a router b
	wire a router 1
	wire router b 2
	sysctl_in router net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1
	ip_in router <<<"link set router2 mtu 1400"
	ip_in a <<<$'route add default via 10.0.1.2\nroute add default via fd00:1::2'
	ip_in b <<<$'route add default via 10.0.2.1\nroute add default via fd00:2::1'
	daemon server 80 ns=b addr=::
	for address in 10.0.2.2 fd00:2::2; do
		mark drops
		must traffic tcp "$address" 80 ns=a size=50000
		want_only "discovery that works is noise" noise router
	done

	must ip -n a -4 route flush cache
	must ip -n a -6 route flush cache
	firewall a inet "chain c { type filter hook input priority 0;
		meta l4proto { icmp, icmpv6 } drop; }" || return
	for address in 10.0.2.2 fd00:2::2; do
		mark drops
		background "$TRAFFIC" tcp "$address" 80 ns=a size=50000
		await reached 1 drops COUNT "$(in_ns router)" CLASS=loss \
			"PROTO=$([[ $address == *:* ]] && echo ipv6 || echo ipv4)"
		want "discovery that fails is a loss" $? 0 || show drops
	done
}

case_nfqueue() {
	need_kmod nft_queue && need_kmod nfnetlink_queue || return
	pair
	firewall b ip "chain c { type filter hook input priority 0; queue num 0; }" || return
	mark drops
	must traffic udp 10.0.1.2 7000 ns=a count=5
	want_class "nobody listens: a loss" 5 loss b

	daemon verdict ns=b
	mark drops
	must traffic udp 10.0.1.2 7000 ns=a count=5
	want_class "a verdict is policy" 5 policy b
	stop "$DAEMON"

	daemon verdict ns=b stuck=1
	mark drops
	must traffic udp 10.0.1.2 7000 ns=a count=5
	stop "$DAEMON"
	want_class "what a program dies with is a loss" 5 loss b
}

# An open connection cannot be evicted to make room.
case_conntrack_full() {
	need_guest && need_kmod nf_conntrack || return
	pair
	firewall b ip "chain early { type filter hook prerouting priority -300; udp dport 9 drop; }
		chain c { type filter hook input priority 0; ct state invalid drop; }" || return
	daemon listener 7000 ns=b backlog=10
	daemon tcp 10.0.1.2 7000 ns=a stay=1 size=0
	host_sysctl net.netfilter.nf_conntrack_max=1
	mark drops
	must traffic udp 10.0.1.2 7001 ns=a count=5 cpu=0
	want_class "is a loss" 5 loss b

	reload # as someone does who comes during the incident
	must traffic udp 10.0.1.2 9 ns=a count=5 cpu=0
	want_class "a rule beside it is policy" 5 policy b
	mark drops
	must traffic udp 10.0.1.2 7001 ns=a count=3000 cpu=0
	want_class "a flood is all a loss" 3000 loss b
}

# Source NAT has one port, and the first of the senders takes it.
case_conntrack_clash() {
	local port

	need_kmod nft_nat || return
	pair
	daemon reader 7000 ns=b
	firewall a ip "chain c { type nat hook postrouting priority 100;
		ip protocol udp snat to 10.0.1.1:5000; }" || return
	must traffic udp 10.0.1.2 7000 ns=a sport=6000
	mark drops
	for port in 6001 6002; do
		traffic udp 10.0.1.2 7000 ns=a "sport=$port" 2>/dev/null
	done
	want_class "is a loss" 2 loss a
}

case_bridge_port() {
	need_kmod bridge || return
	pair
	ip_in b <<-END
		link add br0 up type bridge stp_state 1 forward_delay 3000 mcast_snooping 0
		link set b1 master br0
	END
	mark drops
	must traffic udp 10.0.1.2 7000 ns=a count=5
	want_class "that STP holds back is policy" 5 policy b
	mark drops
	must traffic frame a1 "020000000102 010000000001 88b5" ns=a count=5
	want_class "a bad source address is a loss" 5 loss b
}

use_module
run_cases
