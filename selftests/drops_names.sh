#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Devices are renamed, moved and deleted, and modules unloaded. No count ever
# moves to another name.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

FRAME="ffffffffffff 020000000001 88b5"

# add_pair NAME: what is sent on "out" in a is dropped on NAME.
add_pair() {
	must ip -n a link add out up type veth peer name "$1" &&
		must ip -n a link set dev "$1" up &&
		must traffic ready out ns=a
}

# send COUNT
send() {
	must traffic ready out ns=a && must traffic frame out "$FRAME" ns=a count="$1"
}

# want_frames WHAT NUMBER NS TERM...
want_frames() {
	want_sum "$1" "$2" drops COUNT "$(in_ns "$3")" PROTO=0x88b5 "${@:4}"
}

case_rename() {
	local ids

	ns_add a
	mark drops
	add_pair before
	send 3
	want_frames "first name" 3 a DEV=before
	ids=$(cells drops "ID DEVID" "$(in_ns a)" DEV=before IFINDEX!=-)
	ip_in a <<-END
		link set before down
		link set before name after up
	END
	send 4
	want_frames "one row has it all" 7 a DEV=after
	want_eq "with the same IDs" \
		"$(cells drops "ID DEVID" "$(in_ns a)" DEV=after IFINDEX!=-)" "${ids:-none}"
}

case_move_and_delete() {
	ns_add a b
	mark drops
	add_pair mover
	send 5
	ip_in a <<<"link set mover netns b"
	ip_in b <<<"link set mover up"
	send 6
	want_frames "old drops stay behind" 5 a DEV=mover IFINDEX=-
	want_frames "new ones are in the new namespace" 6 b DEV=mover IFINDEX!=-
	ip_in b <<<"link del mover"
	want_frames "a deleted device keeps its name" 6 b DEV=mover IFINDEX=-

	add_pair mover
	send 7
	want_frames "and does not share with its namesake" 7 a DEV=mover IFINDEX!=-
	ns_del a
	want_frames "rows outlive their namespace" 12 a DEV=mover IFINDEX=-
}

# Its queue is freed after the notifier has seen the device go.
case_delete_with_packets_queued() {
	ns_add a
	add_pair peer
	must tc -n a qdisc add dev out root netem delay 100s
	mark drops
	send 25
	ip_in a <<<"link del out"
	want_sum "all are counted" 25 drops COUNT PROTO=0x88b5
	want "none on another device" "$(sum drops COUNT PROTO=0x88b5 'DEV!=out|-')" 0
}

case_odd_names() {
	local -A shown=(
		[$'e"\e[1m\xff']='e"\x1b[1m\xff'
		['a\b']='a\x5cb'
		['-']='\x2d'
		['*']='\x2a'
		[fifteen-letters]=fifteen-letters
	)
	local name

	ns_add a
	for name in "${!shown[@]}"; do
		add_pair "$name"
		send 1
		want_eq "${shown[$name]}" "$(cells drops DEV "$(in_ns a)" \
			IFINDEX!=- PROTO=0x88b5)" "${shown[$name]}"
		ip_in a <<<"link del out"
	done
}

# The next module to be loaded takes the addresses of the last.
case_module_unload() {
	local row=(MODULE=bridge 'LOCATION=br_[_a-z]*(\.[.a-z0-9]*)?[+]0x[0-9a-f]+')

	need_guest && need_kmod bridge || return
	[[ -e /sys/module/bridge/initstate ]] || skip "bridge is built in" || return
	ns_add a
	add_pair port
	ip_in a <<-END
		link add br0 up type bridge vlan_filtering 1 mcast_snooping 0
		link set port master br0
	END
	mark drops
	must traffic ready port br0 ns=a
	traffic frame out "020000000099 020000000001 8100 0063 88b5" ns=a count=45
	ip_in a <<<"link del br0"
	must rmmod bridge
	need_kmod 8021q
	want_sum "named, though not read until it was gone" 45 drops COUNT "${row[@]}" DEV=port
}

use_module
run_cases
