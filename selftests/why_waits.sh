#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "why" explains waits whose length the test chooses, and invents none.
# guest: icount
# kernels: 6.12
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/why.sh
source "$SELFTESTS/lib/why.sh"
# shellcheck source=lib/testnic.sh
source "$SELFTESTS/lib/testnic.sh"

# deliver OPTION...: to a reader in the victim.
deliver() {
	reset_module
	must traffic deliver "$DST" 7000 ns=src to=victim "$@"
}

# slow_nic NAME=VALUE: a victim behind the test NICs.
slow_nic() {
	need_testnic || return
	next_link
	ns_add victim
	wire_testnics src victim "$link" || return
	pause 1 # until IPv6 has fallen silent
	testnic "$1"
}

case_no_waits() {
	victim
	deliver count=100 hold_us=2000
	read_findings
	want_match "one line" "$REPORT" $'^Healthy: no loss and no long waits[^\n]*$'
}

case_slow_qdisc() {
	victim
	qdisc src "$NEAR" netem delay 30ms
	deliver count=20
	explains '\[wait\] 2[0-9] packets: they waited .* in the transmit queue' \
		"namespace src, device $NEAR" 'set to a delay of 30.0ms'
}

case_slow_reader() {
	victim
	daemon reader 7000 ns=victim gap_us=50000 name=dawdler
	send "$DST" 7000
	pause 2
	explains '\[wait\] 19 packets: they waited .* in a socket' \
		"namespace victim, device $DEV" "reader is dawdler \(pid $DAEMON\)"
}

case_busy_cpu() {
	slow_nic hold_ns=20000000 || return
	deliver count=20
	explains '\[wait\] 2[0-9] times: received packets waited .* for a CPU' \
		'one in a hundred (19|2[01])\.[0-9]ms' rx_softirq
}

case_slow_device() {
	slow_nic tx_ns=30000000 || return
	deliver count=120 gap_us=40000
	explains '\[wait\] 1[12][0-9] packets: the device took' \
		"namespace src, device $NEAR"
}

# Its budget is 64, so three polls in four use all of it.
case_poll_budget() {
	slow_nic batch=200 || return
	deliver count=350 writes=200
	explains '\[wait\] 1,05[0-9] polls: the device had more packets' 'out of 1,40[0-9] polls'
}

TIMED=1 begin_why
run_cases
