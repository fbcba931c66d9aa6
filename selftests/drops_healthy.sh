#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# repeat: 5.10 6.1 7
#
# A healthy host calls kfree_skb all the time, and must show no loss.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/classes.sh
source "${0%/*}/lib/classes.sh"

case_local_sockets() {
	ns_add a
	mark drops
	must traffic churn ns=a count=50
	want "nothing but noise" "$(sum drops COUNT "$(ours a)" CLASS!=noise)" 0 ||
		show drops
	want_min "which is still listed" "$(sum drops COUNT CLASS=noise)" 50
}

# Unlike "wire", this leaves ARP, neighbour discovery and the rest switched on.
join_lan() {
	sysctl_in "$1" net.ipv6.conf.default.{accept_dad=1,router_solicitations=3}
	ip_in lan <<<"link add $1 up master br0 type veth peer name eth0 netns $1"
	ip_in "$1" <<-END
		link set eth0 up
		addr add 10.0.1.$2/24 dev eth0
		addr add fd00:1::$2/64 dev eth0 nodad
	END
}

case_dual_stack_lan() {
	local address

	need_kmod bridge || return
	ns_add -6 web user
	ns_add lan
	ip_in lan <<<"link add br0 up type bridge"
	join_lan web 1
	join_lan user 2
	must traffic ready br0 web user ns=lan
	must traffic ready eth0 ns=web && must traffic ready eth0 ns=user
	daemon server 80 ns=web addr=:: request=100 reply=300000
	daemon server 81 ns=web addr=::

	mark drops
	for address in 10.0.1.1 fd00:1::1; do
		must traffic ping "$address" ns=user count=3
		must traffic tcp "$address" 80 ns=user count=5 close_last=1
		must traffic tcp "$address" 80 ns=user count=5
		must traffic tcp "$address" 81 ns=user count=5 size=100000
	done
	pause 2 # for router solicitations, listener reports and late ACKs
	want_no_loss web user lan
}

# habits NAME...: over IPv4 and IPv6, from namespace a to b.
habits() {
	local name address port=7000

	for name; do
		mark drops
		for address in 10.0.1.2 fd00:1::2; do
			must traffic habit "$name" "$address" $((port++)) ns=a to=b
		done
		want "$name is no loss" "$(sum drops COUNT "$(ours a b)" CLASS=loss)" 0 ||
			show drops CLASS=loss
	done
}

case_socket_habits() {
	ns_add -6 a b
	wire a b 1
	sysctl_in b net.ipv4.tcp_fastopen=3
	habits defer_accept fast_open hang_up unread_stream keepalive reopen \
		unread_timestamps unread_error unread_copies fragments
	want_min "the kernel deferred ACKs" "$(mib b TcpExtTCPDeferAcceptDrop)" 6
	! has_reasons || habits packet_options
	[[ ! -d /proc/sys/net/mptcp ]] || habits unread_mptcp
}

# As a container host's is, until the first container starts.
case_bridge_with_no_port() {
	need_kmod bridge || return
	ns_add a
	ip_in a <<-END
		link add br0 up type bridge
		addr add 10.0.1.1/24 dev br0
	END
	mark drops
	traffic udp 10.0.1.255 9 ns=a count=5
	want_no_loss a
}

case_duplicated_segments() {
	ns_add -6 a b
	wire a b 1
	qdisc a a1 netem duplicate 100%
	daemon server 80 ns=b addr=:: request=20000 reply=100
	mark drops
	must traffic tcp 10.0.1.2 80 ns=a count=3 size=20000 close_last=1
	must traffic tcp fd00:1::2 80 ns=a count=3 size=20000 close_last=1
	want_min "the kernel saw duplicates" "$(mib b TcpExtDelayedACKLost)" 1
	# Before TCP had reasons for them, it freed most duplicates without a trace.
	has_reason TCP_OLD_DATA || return 0
	want_min "as noise" "$(sum drops COUNT "$(ours b)" CLASS=noise 'REASON=TCP_.*')" 1
	# A duplicate that another CPU overtook fails the checks for a foreign segment.
	want "and no loss" "$(sum drops COUNT "$(ours a b)" CLASS=loss \
		'REASON!=TCP_RFC7323_PAWS|TCP_INVALID_SEQUENCE')" 0 || show drops CLASS=loss
}

case_real_nics() {
	ns_add -6 a b
	wire_nics a b 1 || return
	daemon server 80 ns=b addr=:: request=100 reply=300000
	mark drops
	must traffic tcp 10.0.1.2 80 ns=a count=3 close_last=1
	must traffic tcp fd00:1::2 80 ns=a count=3
	must traffic deliver 10.0.1.2 7000 ns=a to=b count=100
	want_no_loss a b
}

use_module
run_cases
