#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A flood is counted by shortcuts, which must let in no drop of another row. Each
# case changes what decides the row in mid-flood, many times over.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

# udp_frame TTL DESTINATION PORT: from 10.0.1.1, in hex.
udp_frame() {
	echo "$(ether 1) 0800 4500 001c 0000 0000 ${1}11 0000 0a000101 $2 0fa0 $3 0008 0000"
}

case_routes_that_refuse() {
	local host

	for ((host = 0; host < 1024; host += 64)); do
		echo "route add blackhole 10.9.$((host / 256)).$((host % 256))/28"
	done | ip_in b && reset_module || return
	traffic frame a1 "$(udp_frame 40 0a090000 0009)" ns=a count=1024 vary=32 ipsum=1
	traffic frame a1 "$(udp_frame 40 0a090000 0009)" ns=a count=500 ipsum=1
	traffic frame a1 "$(udp_frame 40 0a090010 0009)" ns=a count=500 ipsum=1
	want_sum "a black hole" 756 drops COUNT DEV=b1 CLASS=policy
	want_sum "no route" 1268 drops COUNT DEV=b1 CLASS=loss
}

# The ports of traceroute begin at 33434.
case_expired() {
	local round

	reset_module || return
	for ((round = 0; round < 8; round++)); do
		traffic frame a1 "$(udp_frame 01 0a000209 8236)" ns=a count=200 vary=36 ipsum=1
	done
	want_sum "traceroute" 800 drops COUNT DEV=b1 CLASS=stray
	want_sum "the other ports" 800 drops COUNT DEV=b1 CLASS=loss
}

# The listener gets the same FIN by both devices, which TCP takes out of the skb.
case_one_socket_by_two_devices() {
	local fin

	kernel_at_least 6 11 || skip "the kernel does not name the socket" || return
	fin="$(ether 1) 0800 4500 0028 0000 0000 4006 64ce 0a000101 0a000102
		0fa0 1b58 00000001 00000000 5001 0400 6ae8 0000"
	ip_in b <<<"link set b2 address 02:00:00:00:01:02" &&
		daemon listener 7000 ns=b && reset_module || return
	for _ in {1..8}; do
		traffic spread a "$fin" ns=a last=2 each=100
	done
	want_sum "the first" 800 drops COUNT DEV=b1 REASON=TCP_FLAGS
	want_sum "the second" 800 drops COUNT DEV=b2 REASON=TCP_FLAGS
}

# With so few samples, there is a shortcut nearly all the time.
use_module sample=1000
ns_add a b
sysctl_in b net.ipv4.ip_forward=1 net.ipv4.conf.{all,default}.rp_filter=0
wire a b 1
wire a b 2
run_cases
