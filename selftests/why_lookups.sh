#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "why" tells a closed port from what only looks like one, and follows policy routing.
# kernels: 5.10 6.12 7
# shellcheck disable=SC2016 # the variables in conditions are jq's
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/why.sh
source "$SELFTESTS/lib/why.sh"
# shellcheck source=lib/why_state.sh
source "$SELFTESTS/lib/why_state.sh"

case_answer_from_other_address() {
	victim
	daemon caller "$SRC" 7000 ns=victim sport=40000 name=picky
	reset_module
	send "$DST" 40000 from="${SRC%1}53" sport=7000
	explains unexpected-sender 'is("loss"; 20)' 'quotes("\\.53\\b.* \($SRC)")' \
		'quotes("picky.* \($DAEMON)\\b")'
	reset_module
	send "$DST" 40000 sport=7001
	explains unexpected-sender 'is("loss"; 20)' 'quotes("7001.* 7000")'
}

case_late_answers() {
	victim
	send "$DST" 40000 sport=53
	explains late-answer 'is("stray"; 20)' 'quotes("\($SRC) port 53")'
	never_says 'closed-port|start it'
}

case_connection_is_gone() {
	need_reason_for_ack || return
	victim
	send_ack 40000 7000 1 12
	explains lost-connection 'is("stray"; 12)'
}

case_service_is_down() {
	victim
	daemon listener 7001 ns=victim
	must traffic syn "$DST" 7000 ns=src count=12
	explains closed-port 'is("loss"; 12)' 'quotes("0.0.0.0:7001")'
}

case_socket_on_other_device() {
	victim
	daemon reader 7000 ns=victim dev=lo name=narrow
	send "$DST" 7000
	explains socket-other-device 'is("loss"; 20)' 'quotes("\\blo\\b.* \($DEV)")' \
		'.socket.comm == "narrow"'
}

case_vrf() {
	need_kmod vrf || return
	victim "link add red up type vrf table 7" "link set DEV master red" \
		"addr add FAR dev red"
	must traffic ready "$DEV" ns=victim
	daemon reader 7000 ns=victim
	send "$DST" 7000
	explains socket-other-device 'is("loss"; 20)' 'runs("udp_l3mdev_accept=1")'
	must ip -n victim link set "$DEV" nomaster
	must traffic ready "$DEV" ns=victim
	reset_module
	send "$FAR" 7000
	explains other-vrf 'is("loss"; 20)' 'quotes("VRF red.* \($DEV)")'
}

case_tunnel_port() {
	need_kmod vxlan || return
	victim "link add overlay up type vxlan id 7 dstport 8472"
	send "$DST" 4789
	explains tunnel-port 'is("loss"; 20)' 'quotes("overlay .*8472")'
}

case_mark_and_reverse_path() {
	router "route add 192.0.2.0/24 dev out" "route add default via SRC table 7" \
		"rule add pref 90 fwmark 42 lookup 7" || return
	sysctl_in victim net.ipv4.conf.all.rp_filter=1
	firewall victim ip "chain c { type filter hook prerouting priority mangle;
		meta mark set 42; }" || return
	send "$DST" 7000 from=192.0.2.7
	explains reverse-path-mark 'is("loss"; 20)' 'quotes("90: .*fwmark 0x2a lookup 7")' \
		'runs("conf/\($DEV)/src_valid_mark=1")'
}

case_rule_is_missing() {
	router "route add 192.0.2.0/24 dev out" "route add default via SRC table 7" || return
	sysctl_in victim net.ipv4.conf.all.rp_filter=1
	send "$DST" 7000 from=192.0.2.7
	explains reverse-path '.count == 20' 'quotes("via \($SRC) .*table 7")'
	reset_module
	send "$FAR" 7000
	explains no-route 'is("loss"; 20)' 'quotes("via \($SRC) .*table 7")'
}

case_rule_refuses() {
	router "route add FAR dev out" "rule add pref 90 from SRC prohibit" || return
	send "$FAR" 7000
	explains route-refuses 'is("policy"; 20)' 'quotes("90: from \($SRC).* prohibit")'
}

case_host_route_is_missing() {
	gateway "route add blackhole FAR proto bird"
	must ip -n inner addr add "$FAR" dev inner98
	send "$FAR" 7000
	explains route-refuses 'is("loss"; 20)' 'quotes("blackhole \($FAR)/32 proto bird")' \
		'quotes("inner98")'
}

case_address_has_moved() {
	victim
	sysctl_in victim net.ipv4.ip_forward=0
	send "$FAR" 7000
	explains address-missing 'is("loss"; 20)' 'quotes($FAR)'
	never_says ip_forward=1
}

dad_has_failed() {
	[[ $(ip -n victim -6 addr show dadfailed) ]]
}

case_duplicate_ipv6_address() {
	victim -6
	sysctl_in victim "net.ipv6.conf.$DEV.accept_dad=1" "net.ipv6.conf.$DEV.dad_transmits=1"
	must ip -n src addr add fd07::7/64 dev "$NEAR" nodad
	must ip -n victim addr add fd07::7/64 dev "$DEV"
	must await dad_has_failed
	explains address-unusable '.unit == "address"' 'quotes("fd07::7")' 'quotes($NEAR)'
}

begin_why
run_cases
