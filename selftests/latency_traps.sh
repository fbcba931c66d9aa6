#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# repeat: 7
# guest: icount
#
# The ways in which following an skb gives a plausible wrong number.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/latency.sh
source "$SELFTESTS/lib/latency.sh"

# Coalescing frees skbs silently, and others then get their addresses.
case_reused_address() {
	reset_module && set_params sample=1
	must traffic deliver 10.0.1.2 7001 ns=a to=b proto=tcp writes=50 size=100 \
		count=3 hold_us=1000
	pause 5
	must traffic churn ns=b count=100
	must traffic deliver 10.0.1.2 7001 ns=a to=b writes=100
	want_short "no five-second sample" "$SECOND" "$(ours a b)"
}

case_what_nobody_reads() {
	reset_module && set_params sample=1
	daemon listener 7002 ns=b backlog=50
	traffic syn 10.0.1.2 7002 ns=a count=10
	traffic udp 10.0.1.2 9 ns=a count=10
	must traffic ping 10.0.1.2 ns=a count=10
	want "SYNs, pings and drops are not reads" \
		"$(sum latency SAMPLES STAGE=rx_socket DEV=b1)" 0

	qdisc a a2 netem limit 10 delay 100ms
	traffic udp 10.0.2.9 9 ns=a count=50
	pause 0.3
	want_delay "a full qdisc's drops are not waits" tx_qdisc a2 $((100 * MS)) 10
}

# Each device on the way has its own wait.
case_stacked_devices() {
	need_kmod 8021q || return
	ip_in a <<-END
		link add link a1 name a1.5 up type vlan id 5
		addr add 10.5.0.1/24 dev a1.5
	END
	ip_in b <<-END
		link add link b1 name b1.5 up type vlan id 5
		addr add 10.5.0.2/24 dev b1.5
	END
	defer ip -n a link del a1.5
	defer ip -n b link del b1.5
	must traffic ping 10.5.0.2 ns=a
	qdisc a a1.5 netem delay 10ms
	qdisc a a1 netem delay 40ms
	reset_module && set_params sample=1
	must traffic deliver 10.5.0.2 7003 ns=a to=b count=10 hold_us=5000
	want_delay "the VLAN" tx_qdisc 'a1[.]5' $((10 * MS)) 10
	want_delay "the device under it" tx_qdisc a1 $((40 * MS)) 10
	want_delay "the socket" rx_socket 'b1.*' $((5 * MS)) 10
}

case_estimate_of_a_flood() {
	reset_module
	traffic udp 10.0.1.9 9 ns=a count=60000
	want_near "is within 15%" "$(sum latency ESTIMATE STAGE=tx_qdisc DEV=a1)" 60000 15
	want "from far fewer samples" "$(sum latency SAMPLES STAGE=tx_qdisc DEV=a1)" 500 10000

	pause 3
	reset_module
	traffic udp 10.0.1.9 9 ns=a count=500
	want_eq "a burst afterwards is measured whole" \
		"$(cells latency "ESTIMATE SAMPLES" STAGE=tx_qdisc DEV=a1)" "500 500"
}

case_fixed_rate() {
	reset_module && set_params sample=10
	traffic udp 10.0.1.9 9 ns=a count=10000
	want_near "one in ten" "$(sum latency SAMPLES STAGE=tx_qdisc DEV=a1)" 1000 15
	want "each stands for ten" "$(sum latency ESTIMATE STAGE=tx_qdisc DEV=a1)" \
		$((10 * $(sum latency SAMPLES STAGE=tx_qdisc DEV=a1)))
}

# A trickle leaves its queue during a flood, and the flood its own in silence.
case_weight_is_fixed_at_the_start() {
	qdisc a a1 netem delay 3s limit 30000
	qdisc a a2 netem delay 1s
	pause 3
	reset_module
	traffic udp 10.0.2.9 9 ns=a count=200 gap_us=2000
	pause 0.4
	traffic udp 10.0.1.9 9 ns=a count=20000 burst=50 gap_us=2000 sndbuf=100000000
	pause 4
	want "the trickle" "$(sum latency ESTIMATE STAGE=tx_qdisc DEV=a2)" 200
	want_near "the flood" "$(sum latency ESTIMATE STAGE=tx_qdisc DEV=a1)" 20000 20

	# By samples these would be far more than 1%, and by weight are half that.
	must tc -n a qdisc change dev a1 root netem delay 9s
	traffic udp 10.0.1.9 9 ns=a count=100
	pause 10
	want_near "P99" "$(cells latency P99_NS STAGE=tx_qdisc DEV=a1)" $((3 * SECOND))
	want_near "the maximum" "$(cells latency MAX_NS STAGE=tx_qdisc DEV=a1)" $((9 * SECOND))
}

case_slow_queue_beside_a_fast_flow() {
	qdisc a a2 netem delay 500ms
	reset_module && set_params sample=1
	traffic udp 10.0.2.9 9 ns=a count=100
	must traffic deliver 10.0.1.2 7004 ns=a to=b proto=tcp writes=20 count=250
	pause 1
	want_delay "the tail survives" tx_qdisc a2 $((500 * MS)) 100
}

case_full_tracker() {
	local count=$(($(status tracker_size) + 500)) samples

	qdisc a a2 netem delay 2s limit "$count"
	reset_module && set_params sample=1
	traffic udp 10.0.2.9 9 ns=a count="$count" sndbuf=100000000
	pause 3
	samples=$(sum latency SAMPLES STAGE=tx_qdisc DEV=a2)
	want_delay "what was followed is right" tx_qdisc a2 $((2 * SECOND))
	want_min "the rest is reported" "$(status lost_tracker_full)" $((count - samples))
}

# check_segmented SHORTEST: ten buffers of twenty segments, which the device
# cannot take whole, and each of which waits at least that long.
check_segmented() {
	local sent long

	need_command ethtool || return
	must inside a ethtool -K a2 tx-udp-segmentation off tso off
	sent=$(link_counter a a2 tx_packets)
	reset_module && set_params sample=1
	traffic udp 10.0.2.9 9 ns=a count=10 size=20000 gso=1000 sndbuf=10000000
	pause 2
	want "the kernel sent segments" $(($(link_counter a a2 tx_packets) - sent)) 200
	long=$(cells histograms "TO_NS SAMPLES" STAGE=tx_qdisc DEV=a2 |
		awk -v shortest="$1" '$1 > shortest { n += $2 } END { print n + 0 }')
	want "no sample hides the wait" "$(sum latency SAMPLES STAGE=tx_qdisc DEV=a2)" "$long"
	want_min "it shows, or is reported lost" $((long + $(status lost_segmented))) 10
}

case_segmented_after_the_qdisc() {
	qdisc a a2 netem delay 50ms
	check_segmented $((50 * MS))

	# TCP's segments can be told from their sequence numbers.
	reset_module
	must traffic deliver 10.0.2.2 7007 ns=a to=b proto=tcp count=20 size=2800
	want_delay "TCP's wait shows" tx_qdisc a2 $((50 * MS))
	want_min "for every buffer" "$(sum latency SAMPLES STAGE=tx_qdisc DEV=a2)" 20
	pause 1 # the connection closes before the next case counts packets
}

# At a megabit, a segment takes 8 ms.
case_segmented_before_the_qdisc() {
	qdisc a a2 tbf rate 1mbit burst 2000 limit 1000000
	check_segmented "$MS"
}

case_switched_off() {
	set_params sample=1 latency=0 && reset_module
	must traffic deliver 10.0.1.2 7005 ns=a to=b count=10
	want "nothing is timed" "$(rows latency)" 0
	want_no_match "no probe is on the way" "$(status probes_attached)" 'net_dev|netif|irq|consume'
	traffic udp 10.0.1.9 9 ns=a count=3
	want_sum "drops are still counted" 3 drops COUNT DEV=b1
}

# Packets begin a stage while it is on, and end it unseen.
case_switched_in_mid_flight() {
	qdisc a a1 netem delay 20ms
	reset_module && set_params sample=1
	background "$TRAFFIC" deliver 10.0.1.2 7006 ns=a to=b count=0 writes=10 \
		hold_us=20000 >/dev/null
	for _ in {1..4}; do
		pause 0.13
		write_param latency 0
		pause 1
		write_param latency 1
	done
	stop "$DAEMON"
	want_short "no stale sample" $((100 * MS)) "$(ours a b)"
}

use_own_module
ns_add a b
wire a b 1
wire a b 2
run_cases
