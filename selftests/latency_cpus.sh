#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Packets that begin a stage on one CPU and end it on another.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/latency.sh
source "$SELFTESTS/lib/latency.sh"

# Newer kernels leave the free to the sender's CPU, for its next NET_RX.
case_deferred_free() {
	need_testnic || return
	wire_testnics a b 2
	testnic tx_cpu=1 tx_ns=$((200 * MS))
	reset_module
	traffic udp 10.0.2.9 9 ns=a cpu=0 count=10
	pause 3
	traffic udp 10.0.1.9 9 ns=a cpu=0
	want "is no slow device" \
		"$(largest latency MAX_NS STAGE=tx_device DEV=a2)" 0 $((2 * SECOND))
	want "each is a sample, or reported lost" 10 \
		$(($(sum latency SAMPLES STAGE=tx_device DEV=a2) + $(status lost_deferred_free)))
}

case_reader_on_another_cpu() {
	daemon reader 7000 ns=b cpu=1
	reset_module
	traffic udp 10.0.1.2 7000 ns=a cpu=0 count=50 gap_us=1000
	want_sum "each read is seen once" 50 latency SAMPLES STAGE=rx_socket DEV=b1
}

use_own_module sample=1
need_two_cpus || finish
ns_add a b
wire a b 1
run_cases
