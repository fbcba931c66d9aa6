#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "why" explains waits whose length the test chooses, and invents none.
# guest: icount
# kernels: 6.12
# shellcheck disable=SC2016 # the variables in conditions are jq's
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
	want_match "one line" "$("$NETDROPMON" why)" $'^Healthy: no loss and no long waits[^\n]*$'
}

case_slow_qdisc() {
	victim
	qdisc src "$NEAR" netem delay 30ms
	deliver count=20
	explains slow-qdisc 'is("wait"; 20; 29)' '.netns_name == "src" and .dev == $NEAR' \
		'quotes("delay.* 30.0ms")'
}

case_slow_reader() {
	victim
	daemon reader 7000 ns=victim gap_us=50000 name=dawdler
	send "$DST" 7000
	pause 2
	explains slow-reader 'is("wait"; 19)' '.netns_name == "victim" and .dev == $DEV' \
		'quotes("dawdler.* \($DAEMON)\\b")'
}

case_busy_cpu() {
	slow_nic hold_ns=20000000 || return
	deliver count=20
	explains slow-softirq 'is("wait"; 20; 29)' \
		'quotes("(19|2[01])\\.[0-9]ms .rx_softirq")'
}

case_slow_device() {
	slow_nic tx_ns=30000000 || return
	deliver count=120 gap_us=40000
	explains slow-device 'is("wait"; 110; 129)' '.netns_name == "src" and .dev == $NEAR'
}

# Its budget is 64, so three polls in four use all of it.
case_poll_budget() {
	slow_nic batch=200 || return
	deliver count=350 writes=200
	explains poll-budget 'is("wait"; 1050; 1059)' '.unit == "poll"' 'quotes("1,40[0-9]")'
}

TIMED=1 begin_why
run_cases
