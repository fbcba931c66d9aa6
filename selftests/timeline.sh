#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest: icount
#
# The timeline keeps whole chains, and the worst ones.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/latency.sh
source "$SELFTESTS/lib/latency.sh"

# events TERM...: those of the matching rows, on one line.
events() {
	cells timeline EVENT "$@" | tr '\n' ' '
}

# gap FROM TO TERM...: the nanoseconds between two events.
gap() {
	cells timeline "EVENT TIME_NS" "${@:3}" |
		awk -v from="$1" -v to="$2" '{ at[$1] = $2 }
		END { printf "%.0f\n", at[to] - at[from] }'
}

case_threshold() {
	reset_module && set_params slow_us=5000
	must traffic deliver 10.0.1.2 7000 ns=a to=b count=10 hold_us=4000
	want "faster chains are not kept" "$(rows timeline DEV='[ab]1')" 0
	must traffic deliver 10.0.1.2 7000 ns=a to=b count=3 hold_us=6000
	want "slower ones are" "$(rows timeline EVENT=read)" 3
	want_near "with the wait" "$(gap netif_receive_skb read KIND=rx)" $((6 * MS))
	want "and the reader" "$(rows timeline EVENT=read NAME=traffic)" 3
}

case_transmit_chain() {
	testnic tx_ns=$((30 * MS)) || return
	qdisc a a2 netem delay 20ms
	reset_module
	traffic udp 10.0.2.9 9 ns=a size=100
	pause 0.2
	want_eq "events" "$(events KIND=tx DEV=a2 LEN=142)" \
		"net_dev_queue net_dev_start_xmit consume_skb "
	want_near "queued" "$(gap net_dev_queue net_dev_start_xmit KIND=tx)" $((20 * MS))
	want_near "freed" "$(gap net_dev_start_xmit consume_skb KIND=tx)" $((30 * MS))
}

case_receive_chain() {
	testnic use_backlog=1 irq_ns=$((2 * MS)) || return
	reset_module
	traffic udp 10.0.2.9 9 ns=a
	pause 0.2
	want_eq "events" "$(events KIND=rx EVENT!=softirq_raise)" \
		"irq_entry netif_rx irq_exit softirq_entry netif_receive_skb kfree_skb napi_poll softirq_exit "
	want_eq "the interrupt's name is text" "$(cells timeline NAME EVENT=irq_entry)" 'test\x20nic'
	want_match "the drop's location" "$(cells timeline LOCATION EVENT=kfree_skb KIND=rx)" \
		'^ip_rcv[_a-z.0-9]*[+]0x'
}

case_long_chain() {
	testnic batch=30 poll_ns=$((2 * MS)) || return
	reset_module
	traffic udp 10.0.2.9 9 ns=a count=30
	pause 0.2
	want_min "says what it left out" "$(sum timeline MORE EVENT=omitted)" \
		$((30 - $(rows timeline EVENT=netif_receive_skb)))
	want_eq "and still ends" "$(events 'EVENT=napi_poll|softirq_exit')" "napi_poll softirq_exit "
}

case_worst_are_kept() {
	qdisc a a1 netem delay 50ms
	reset_module
	traffic udp 10.0.1.9 9 ns=a count=5 size=500
	pause 0.1
	must tc -n a qdisc change dev a1 root netem delay 2ms
	traffic udp 10.0.1.9 9 ns=a count=600 gap_us=100
	pause 0.1
	must tc -n a qdisc change dev a1 root netem delay 60ms
	traffic udp 10.0.1.9 9 ns=a count=4 size=600
	pause 0.1
	want "old ones" "$(rows timeline EVENT=net_dev_queue LEN=542)" 5
	want "new ones" "$(rows timeline EVENT=net_dev_queue LEN=642)" 4
	want "the others are counted" \
		$(($(status timeline_tx_kept) + $(status timeline_tx_overflow))) 609
}

case_slow_readers_push_nothing_out() {
	testnic poll_ns=$((2 * MS)) || return
	reset_module
	traffic udp 10.0.2.9 9 ns=a count=3 gap_us=10000
	must traffic deliver 10.0.1.2 7000 ns=a to=b count=200 hold_us=20000
	want "the slow polls remain" "$(rows timeline EVENT=napi_poll DEV=b2)" 3
}

in_guest || skip_all "other traffic would compete for the timeline"
use_own_module sample=1
ns_add a b
wire a b 1
wire_testnics a b 2
run_cases
