#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# repeat: 5.10 7
# guest: icount
#
# Each stage against a known delay, which must show there and nowhere else.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/latency.sh
source "$SELFTESTS/lib/latency.sh"

# deliver LINK [OPTION...]
deliver() {
	must traffic deliver "10.0.$1.2" 7000 ns=a to=b "${@:2}"
}

# Twenty milliseconds in the qdisc, then thirty in the socket.
check_qdisc_and_socket() {
	local link=$1 proto address port=7000

	qdisc a "a$link" netem delay 20ms
	for proto in udp tcp; do
		for address in "10.0.$link.2" "fd00:$link::2"; do
			reset_module
			must traffic deliver "$address" $((++port)) ns=a to=b \
				proto="$proto" count=20 hold_us=30000
			want_delay "$proto to $address: tx_qdisc" tx_qdisc "a$link" $((20 * MS))
			want_delay "$proto to $address: rx_socket" rx_socket "b$link" $((30 * MS)) 20
		done
	done
}

case_veth() {
	check_qdisc_and_socket 1
	want "no tx_device" "$(rows latency STAGE=tx_device DEV='[ab]1')" 0
	want_short "rx_backlog stays short" "$MS" STAGE=rx_backlog DEV=b1
}

case_nic() {
	wire_nics a b 3 || return
	check_qdisc_and_socket 3

	reset_module
	deliver 3 count=100
	want "tx_device" "$(sum latency SAMPLES STAGE=tx_device DEV=a3)" 90 105
	want "rx_poll" "$(sum latency SAMPLES STAGE=rx_poll DEV=b3)" 100 300
	want "rx_softirq" "$(sum latency SAMPLES STAGE=rx_softirq DEV=-)" 100 400
	is_realtime || want "rx_irq" "$(sum latency SAMPLES STAGE=rx_irq DEV=-)" 100 400
	want "NAPI's work" "$(sum napi WORK DEV=b3)" 100 105
}

case_up_to_a_minute() {
	local us

	need_guest || return
	for us in 500 7000 1000000 60000000; do
		reset_module
		deliver 1 hold_us="$us"
		want_delay "$us us in a socket" rx_socket b1 $((us * US)) 1
	done
	qdisc a a1 netem delay 60s
	reset_module
	deliver 1
	want_delay "a minute in a qdisc" tx_qdisc a1 $((60 * SECOND))
}

case_percentiles() {
	local p50 p90 p99 max total

	reset_module
	deliver 1 count=80 hold_us=1000
	deliver 1 count=15 hold_us=10000
	deliver 1 count=4 hold_us=100000
	deliver 1 count=1 hold_us=700000
	read -r p50 p90 p99 max total < <(cells latency \
		"P50_NS P90_NS P99_NS MAX_NS SUM_NS" STAGE=rx_socket DEV=b1)
	want_near P50 "$p50" "$MS"
	want_near P90 "$p90" $((10 * MS))
	want_near P99 "$p99" $((100 * MS))
	want_near "the maximum" "$max" $((700 * MS)) 1
	want_near "the sum" "$total" $((1330 * MS)) 2
	want "the histogram's buckets" "$(cells histograms "FROM_NS TO_NS SAMPLES" \
		STAGE=rx_socket DEV=b1 | awk '$1 < 11e6 && $2 > 10e6 { n += $3 }
		END { print n }')" 15
}

# want_only STAGE DEV NANOSECONDS SETTING...: with the test NIC set like that.
want_only() {
	local stage=$1 dev=$2 delay=$3

	testnic "${@:4}" || return
	reset_module
	deliver 2 count=10 gap_us=$((2 * delay / US + 1000))
	pause 0.2
	want_delay "$stage of $delay ns" "$stage" "$dev" "$delay"
}

# The call of the handler and the probes themselves add about 150 instructions.
case_one_microsecond() {
	testnic irq_ns="$US" || return
	reset_module
	deliver 2 count=10 gap_us=1000
	want "rx_irq" "$(cells latency P50_NS STAGE=rx_irq)" 1000 1300
}

case_rx_irq() {
	local ns

	for ns in $((5 * US)) $((200 * US)) $((3 * MS)); do
		want_only rx_irq - "$ns" irq_ns="$ns" || return
	done
	want_short "the poll stays short" $((200 * US)) STAGE=rx_poll DEV=b2
}

# Softirqs are off for 50 ms, at whose end a second interrupt raises NET_RX.
case_rx_softirq() {
	testnic hold_ns=$((50 * MS)) || return
	reset_module
	deliver 2
	want "both interrupts came" "$(sum latency SAMPLES STAGE=rx_irq)" 2
	want_delay "is timed from the first" rx_softirq - $((50 * MS)) 1
	want_short "the handlers stay short" $((200 * US)) STAGE=rx_irq
}

case_rx_poll() {
	want_only rx_poll b2 $((2 * MS)) poll_ns=$((2 * MS)) || return
	want_short "the softirq starts at once" $((200 * US)) STAGE=rx_softirq
}

# The second poll of a softirq is not charged with the first.
case_second_poll() {
	want_only rx_poll b2 $((2 * MS)) poll_ns=$((2 * MS)) hold_ns=$((20 * US)) || return
	want_short "the idle NIC's poll" $((200 * US)) STAGE=rx_poll DEV=a2
}

case_rx_backlog() {
	want_only rx_backlog b2 $((2 * MS)) use_backlog=1 hold_ns=$((2 * MS)) || return
	want_short "the socket is read at once" $((200 * US)) STAGE=rx_socket
}

case_tx_device() {
	want_only tx_device a2 $((40 * MS)) tx_ns=$((40 * MS)) || return
	want_short "the qdisc stays short" $((200 * US)) STAGE=tx_qdisc DEV=a2
}

case_busy_driver() {
	want_only tx_qdisc a2 "$MS" refuse_ns="$MS" || return
	want "a refusal is no sample" "$(sum latency SAMPLES STAGE=tx_qdisc DEV=a2)" 10
	want_short "nor the start of tx_device" $((200 * US)) STAGE=tx_device DEV=a2
}

# The NIC's budget is 64.
case_napi() {
	testnic batch=200 || return
	reset_module
	deliver 2 writes=200
	want_eq "polls, work and exhausted budgets" \
		"$(cells napi "POLLS WORK EXHAUSTED" DEV=b2)" "4 200 3"
}

use_own_module sample=1
ns_add -6 a b
wire a b 1
wire_testnics a b 2
pause 1 # until IPv6 has fallen silent
run_cases
