#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# repeat: 5.10 6.1 7
#
# What XDP refuses or fails to send, against the packets sent and the drivers'
# own counters. Each packet is other than noise in exactly one file.

# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/bypass.sh
source "$SELFTESTS/lib/bypass.sh"

# The program's frames come in by b1, and may go out by b2 to c.
line() {
	ns_add a b c && wire a b 1 && wire b c 2 && mark bypass drops
}

send() {
	must traffic udp 10.0.1.2 9 ns=a count=20
}

# burst FULL: that many long frames and a short one, all in one run of the softirq.
burst() {
	must traffic udp 10.0.1.2 9 ns=a cpu=0 gso=300 size=$(($1 * 300 + 10))
}

# counted IN_BYPASS IN_DROPS: other than as noise, in b and c.
counted() {
	local here=("NETNS=${NETNS[b]}|${NETNS[c]-}" 'CLASS!=noise')

	want_sum "in bypass" "$1" bypass COUNT "${here[@]}"
	want_sum "in drops" "$2" drops COUNT "${here[@]}"
}

# has WHAT NUMBER TERM...
has() {
	want_sum "$1" "$2" bypass COUNT SOURCE=xdp "${@:3}"
}

ifindex() {
	ip -n "$1" -o link show "$2" | cut -d: -f1
}

case_generic() {
	line
	daemon xdp_drop b1 ns=b verdict="$XDP_ABORTED" program=fifteen_letters || return
	send
	has "aborted" 20 "$(in_ns b)" DEV=b1 REASON=XDP_ABORTED PROG_NAME=fifteen_letters \
		"PROG=$(ip -n b link show b1 | sed -n 's/.*prog.* id \([0-9]*\).*/\1/p')"
	stop "$DAEMON"
	daemon xdp_redirect b1 999 ns=b || return
	send
	has "not redirected" 20 "$(in_ns b)" REASON=XDP_REDIRECT_FAILED ERROR=EINVAL TO_IFINDEX=999
	counted 0 40
}

case_veth_skbs() {
	line
	daemon xdp_drop b1 ns=b native=1 verdict="$XDP_ABORTED" || return
	send
	has "aborted" 20 "$(in_ns b)" DEV=b1 REASON=XDP_ABORTED
	want "as the driver says" "$(driver_count b b1 'rx_queue_.*_xdp_drops')" 20
	counted 0 20
}

# The same program on the same driver, but now with no skb to free.
case_veth_frames() {
	line
	daemon xdp_drop c2 ns=c native=1 verdict="$XDP_ABORTED" || return
	daemon xdp_redirect b1 b2 ns=b native=1 || return
	send
	has "aborted" 20 "$(in_ns c)" DEV=c2 REASON=XDP_ABORTED CLASS=loss
	want "as the driver says" "$(driver_count c c2 'rx_queue_.*_xdp_drops')" 20
	counted 20 0
}

# The free of the short frame directly follows a failure that was not its own.
case_failure_then_drop() {
	line
	daemon xdp_redirect b1 999 ns=b native=1 least=200 program=steer || return
	burst 5
	has "not redirected" 5 "$(in_ns b)" REASON=XDP_REDIRECT_FAILED ERROR=EINVAL TARGET=dev \
		TO_IFINDEX=999 PROG_NAME=steer CLASS=loss
	want "as the driver says" "$(driver_count b b1 'rx_queue_[0-9]*_drops')" 5
	counted 5 1
}

case_nic() {
	local before

	ns_add a b
	wire_nics a b 1 || return
	daemon xdp_drop b1 ns=b native=1 verdict="$XDP_ABORTED" program=guard || return
	before=$(driver_count b b1 'rx(_queue_)?[0-9]+_xdp_drops')
	reset_module
	send
	has "aborted" 20 DEV=b1 REASON=XDP_ABORTED PROG_NAME=guard CLASS=loss
	want "as the driver says" $(($(driver_count b b1 'rx(_queue_)?[0-9]+_xdp_drops') - before)) 20
	counted 20 0
	want_match "the summary" "$(<"$DEBUGFS/summary")" ' 20 .* loss .* b1 +XDP_ABORTED guard'
	want_no_match "and no all-clear" "$(<"$DEBUGFS/summary")" 'No packet was seen'
}

# A veth cannot take a frame unless it has a program or GRO.
case_tx() {
	line
	daemon xdp_drop b1 ns=b native=1 verdict="$XDP_TX" || return
	send
	has "not sent back" 20 "$(in_ns b)" DEV=b1 REASON=XDP_TX_FAILED ERROR=ENXIO
	want "as the driver says" "$(driver_count b b1 'rx_queue_.*_xdp_tx_errors')" 20
	counted 20 0
}

# Newer kernels refuse such a target at once, and older ones when they send the batch.
case_device_map() {
	line
	daemon xdp_redirect b1 b2 ns=b native=1 map=dev || return
	send
	has "not taken" 20 "$(in_ns b)" DEV=b1 'REASON=XDP_(REDIRECT|XMIT)_FAILED' \
		'ERROR=EOPNOTSUPP|ENXIO' "TO_IFINDEX=$(ifindex b b2)"
	counted 20 0
}

case_program_of_map() {
	line
	daemon xdp_drop c2 ns=c native=1 verdict="$XDP_PASS" || return
	daemon xdp_redirect b1 b2 ns=b native=1 map=dev then="$XDP_ABORTED" || return
	burst 29
	has "aborted" 30 "$(in_ns b)" DEV=b2 REASON=XDP_ABORTED PROG_NAME=of_map
	counted 30 0
	stop "$DAEMON"

	kernel_at_least 5 15 || skip "generic XDP runs no program of a map" || return
	daemon xdp_redirect b1 b2 ns=b map=dev then="$XDP_ABORTED" || return
	send
	has "aborted on an skb" 20 "$(in_ns b)" DEV=b2 REASON=XDP_ABORTED CLASS=noise
	counted 30 20
}

# The queue's thread is on the sender's CPU, so it cannot run during the burst.
case_cpu_map() {
	line
	daemon xdp_redirect b1 4 ns=b native=1 map=cpu || return
	burst 29
	want_sum "what fitted in the queue" 4 drops COUNT "$(in_ns b)" 'CLASS!=noise'
	has "the rest" 26 REASON=XDP_CPUMAP_FULL TARGET=cpu
	stop "$DAEMON"

	kernel_at_least 5 15 || skip "generic XDP cannot redirect to a CPU" || return
	must inside a ethtool -K a1 tx-udp-segmentation off
	daemon xdp_redirect b1 4 ns=b map=cpu || return
	burst 29
	has "generic" 26 "$(in_ns b)" REASON=XDP_REDIRECT_FAILED ERROR=ENOSPC TARGET=cpu
	has "is not a full queue as well" 26 REASON=XDP_CPUMAP_FULL
	counted 0 34
}

case_gone() {
	line
	daemon xdp_redirect b1 999 ns=b native=1 || return
	send
	stop "$DAEMON"
	ip_in b <<<"link del b1"
	has "the row outlives its device" 20 "$(in_ns b)" DEV=b1 GONE=dev
	reset_module && want "and not a reset" "$(rows bypass)" 0
}

case_status() {
	local probe state

	for probe in xdp/xdp_{exception,redirect_err,bulk_tx,devmap_xmit,cpumap_{enqueue,kthread}} \
		devlink/devlink_trap_report; do
		state=missing
		[[ ! -d /sys/kernel/tracing/events/$probe ]] || state=attached
		want_match "$probe is $state" "$(status "probes_$state")" "\\b${probe#*/}\\b"
	done
}

need_command ethtool || finish
use_module latency=0
run_cases
