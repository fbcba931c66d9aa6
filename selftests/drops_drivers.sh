#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Some drivers free what they have sent just as they free what they drop. The
# debug kernel has frame pointers, so there no location names the driver.
# kernels: 5.10 6.1 6.12 7 debug
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/classes.sh
source "${0%/*}/lib/classes.sh"

# e1000 reports a link from its registers, before the stack can use it.
driver_sends() {
	traffic udp 10.0.1.9 9 ns=a count=1 && (($(link_counter a a1 tx_packets)))
}

want_driver_healthy() {
	local nics

	need_guest && need_kmod "$1" || return
	defer rmmod "$1"
	nics=("/sys/bus/pci/drivers/$1"/*/net/*)
	ns_add a b
	wire_devices a b 1 "${nics[@]##*/}" || return
	must await driver_sends || return
	mark drops
	must traffic udp 10.0.1.9 9 ns=a count=100 gap_us=1000
	want_min "the driver sent them" "$(link_counter a a1 tx_packets)" 100
	want_no_loss a b
}

case_vmxnet3() {
	want_driver_healthy vmxnet3
}

case_e1000() {
	want_driver_healthy e1000
}

# send_with CLASS NS SETTING...: 20 datagrams, which a socket is there to take.
send_with() {
	local keep=${#deferred[@]}

	testnic "${@:3}"
	mark drops
	must traffic udp 10.0.1.2 7000 ns=a count=20
	want_sum "${*:3}: $1" 20 drops COUNT "$(in_ns "$2")" "CLASS=$1" PROTO=ipv4
	want "${*:3}: nothing else" "$(sum drops COUNT "$(ours a b)" "CLASS!=$1|noise")" 0
	run_deferred "$keep"
}

case_unknown_driver() {
	local irqs_off

	need_testnic || return
	ns_add a b
	wire_testnics a b 1 || return
	daemon reader 7000 ns=b
	for irqs_off in irqs_off={0,1}; do
		send_with noise a kfree_sent=1 "$irqs_off"
		send_with loss a drop_tx=1 "$irqs_off"
		send_with loss b drop_rx=1 "$irqs_off"
	done
	send_with noise a kfree_sent=1 irqs_off=1
}

use_module
run_cases
