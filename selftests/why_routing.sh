#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "why" explains the faults of routers, and damaged packets.
# kernels: 5.10 6.12 7
# shellcheck disable=SC2016 # the variables in conditions are jq's
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/why.sh
source "$SELFTESTS/lib/why.sh"

case_forwarding_off() {
	need_kmod dummy || return
	victim -6 "link add out up type dummy" "route add FAR dev out" \
		"route add FAR6 dev out"
	sysctl_in victim net.ipv4.ip_forward=0 net.ipv6.conf.all.forwarding=0
	send "$FAR" 7000
	explains forwarding-off '.count == 20' 'quotes("\\bout\\b")' \
		'runs("^ip netns exec victim sysctl -w net.ipv4.ip_forward=1$")'
	reset_module
	send "$FAR6" 7000
	explains forwarding-off '.count == 20' 'runs("net.ipv6.conf.all.forwarding=1")'
	never_says ip_forward
}

case_no_route() {
	router -6 || return
	send "$FAR" 7000
	send "$FAR6" 7000
	explains no-route 'is("loss"; 40)' 'has_flow($FAR; 7000)' 'has_flow($FAR6; 7000)'
}

case_refusing_route() {
	router -6 "route add blackhole FAR" "route add prohibit FAR6" || return
	send "$FAR" 7000
	explains route-refuses 'is("policy"; 20)' 'quotes("type blackhole")' \
		'runs("match \($FAR)")'
	reset_module
	send "$FAR6" 7000
	explains route-refuses 'is("policy"; 20)' 'quotes("type prohibit")'
}

case_sender_has_no_route() {
	victim
	from_now
	traffic udp 192.0.2.1 7000 ns=victim count=20 2>/dev/null
	explains send-no-route ".count == $(mib victim IpOutNoRoutes)" '.unit == "attempt"'
}

case_reverse_path() {
	router "route add 192.0.2.0/24 dev out" || return
	sysctl_in victim net.ipv4.conf.all.rp_filter=1
	send "$DST" 7000 from=192.0.2.7
	explains reverse-path 'is("policy"; 20)' 'quotes("\($DEV).* 192.0.2.7.* out\\b")' \
		'runs("net/ipv4/conf/\($DEV)/rp_filter=2")'
}

case_martian() {
	victim
	send "$DST" 7000 from="$DST"
	explains martian '.count == 20' 'quotes($DST)'
	never_says rp_filter
}

case_ttl() {
	router -6 "route add FAR dev out" "route add FAR6 dev out" || return
	send "$FAR" 7000 ttl=1
	send "$FAR6" 7000 ttl=1
	explains ttl-expired 'is("loss"; 40)'
}

case_mtu() {
	router -6 "route add FAR dev out" "route add FAR6 dev out" || return
	send "$FAR" 7000 size=1400 df=1
	explains mtu 'is("loss"; 20)' 'quotes("1,428.* out\\b.* 1280")'
	reset_module
	send "$FAR6" 7000 size=1400 df=1
	explains mtu 'is("loss"; 20)' 'quotes("1280")'
}

case_mtu_errors_are_filtered() {
	router "route add FAR dev out" || return
	sysctl_in victim net.ipv4.icmp_ratemask=0
	firewall src ip "chain in { type filter hook input priority 0; ip protocol icmp drop; }" ||
		return
	send "$FAR" 7000 size=1400 df=1
	explains firewall '.rank == 1 and .netns_name == "src"' 'any(.effects[]; .cause == "mtu")'
}

case_neighbour_failed() {
	victim
	sysctl_in victim "net.ipv4.neigh.$DEV.retrans_time_ms=100"
	must ip -n victim route add default via "${SRC%1}77"
	must traffic udp 192.0.2.1 7000 ns=victim count=5
	explains neighbour-failed 'is("loss"; 5)' "quotes(\"${SRC%1}77\")"
}

# Entries that are younger than five seconds are never collected.
case_neighbour_table() {
	local host

	need_guest || return
	victim
	host_sysctl net.ipv4.neigh.default.gc_thresh3=1
	sysctl_in victim "net.ipv4.neigh.$DEV.retrans_time_ms=60000"
	for host in 71 72 73 74; do
		traffic udp "${SRC%1}$host" 7000 ns=victim 2>/dev/null
	done
	explains neighbour-table 'quotes("gc_thresh3.* 1\\b")' 'quotes("\($DEV) in .*victim")'
	defer ip -n victim link del "$DEV"
}

case_checksums() {
	victim
	daemon reader 7000 ns=victim
	send_frames "$(ipv4 6 '9c401b58 00000001 00000000 5002ffff dead0000')" ipsum=1
	explains checksum 'is("loss"; 20)' '.title | test("TCP")' 'has_flow($DST; 7000)'
	reset_module
	send_frames "$(ipv4 17 '9c401b58 000cdead 00000000')" ipsum=1
	explains checksum 'is("loss"; 20)' '.title | test("UDP")'
	reset_module
	send_frames "$(ipv4 17 '9c401b58 00080000')"
	explains checksum 'is("loss"; 20)' '.title | test("IP header")'
}

case_truncated() {
	local packet

	victim
	packet=$(ipv4 17 "$(printf %0400d 0)")
	send_frames "${packet:0:100}" ipsum=1
	explains truncated 'is("loss"; 20)'
}

case_fragment_timeout() {
	victim
	sysctl_in victim net.ipv4.ipfrag_time=1
	send_frames "$(ipv4 17 '9c401b58 01000000' 2000)" ipsum=1 count=1
	explains fragment-timeout 'is("loss"; 1)'
}

case_fragment_memory() {
	victim
	sysctl_in victim net.ipv4.ipfrag_low_thresh=1000 net.ipv4.ipfrag_high_thresh=2000
	send_frames "$(ipv4 17 '9c401b58 01000000' 2000)" ipsum=1 vary=18
	explains fragment-memory 'quotes("ipfrag_high_thresh.* 2.0KiB")'
}

case_fragment_overlap() {
	victim
	send_frames "$(ipv4 17 "$(printf %064d 0)" 2000)" ipsum=1 count=1
	send_frames "$(ipv4 17 "$(printf %064d 0)" 2002)" ipsum=1 count=1
	OTHERS=1 explains fragment-refused
}

case_ipv6_disabled() {
	victim
	send "$DST6" 7000
	explains ipv6-disabled '.count >= 20 and .count <= 29' \
		'runs("conf/\($DEV)/disable_ipv6")'
}

case_unknown_protocol() {
	victim
	send_frames "$(ipv4 201 00000000)" ipsum=1
	explains unknown-ip-protocol 'is("stray"; 20)'
}

case_multicast_not_joined() {
	victim
	send 239.1.1.1 7000 dev="$NEAR"
	explains multicast-not-joined 'is("stray"; 20)' 'has_flow("239.1.1.1"; 7000)'
}

begin_why
run_cases
