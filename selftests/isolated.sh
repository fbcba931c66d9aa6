#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest: isolated
# kernels: 6.12 7
#
# The collector's timer leaves an isolated CPU alone, and its counts stay exact
# and keep their time.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

TRACE=/sys/kernel/tracing/instances/netdropmon
CALLS=events/csd/csd_function_entry

# drains CPU: how often the kernel has seen that CPU hand its rows over.
drains() {
	grep -c 'func=copy_chunk' "$TRACE/per_cpu/cpu$1/trace"
}

case_timer() {
	must mkdir "$TRACE" && defer rmdir "$TRACE" || return
	[[ -d $TRACE/$CALLS ]] || skip "the kernel does not trace calls to other CPUs" || return
	ns_add a b
	wire a b 1
	wire a b 2
	reset_module
	echo 1 >"$TRACE/$CALLS/enable"
	traffic udp 10.0.1.9 9 ns=a cpu=1 count=25
	traffic udp 10.0.2.9 9 ns=a cpu=1 count=30 sport=4000
	traffic udp 10.0.1.9 9 ns=b cpu=0
	ip_in a <<<"link del a1"
	# That is long enough for the registry to forget a device without rows.
	pause 12
	traffic udp 10.0.2.9 9 ns=a cpu=1 count=4 sport=4000
	want_min "drains the other CPU" "$(drains 0)" 1
	want "but not the isolated one" "$(drains 1)" 0
	want "a reader gets its count, under the right name" \
		"$(sum drops COUNT DEV=b1 PROTO=ipv4)" 25
	want_min "by draining it" "$(drains 1)" 1
	want_eq "the history has each burst once, and in a step of its own" \
		"$(cells history COUNT DEV=b2 PROTO=ipv4 | xargs)" "30 4"
	want_eq "and their flow" "$(cells history_flows ESTIMATE DEV=b2 DPORT=9 | xargs)" "30 4"
}

in_guest || skip_all "needs a guest with an isolated CPU"
[[ $(</sys/devices/system/cpu/isolated) == 1 ]] || skip_all "CPU 1 is not isolated"
use_module
run_cases
