#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest: lockdown
# kernels: 6.12
#
# Secure Boot's lockdown leaves every file and parameter usable. It cannot be
# undone, so this test needs a boot of its own.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

LOCKDOWN=/sys/kernel/security/lockdown

case_files() {
	local file

	traffic udp 10.0.1.9 9 ns=a count=5
	want_sum "drops are counted" 5 drops COUNT DEV=b1
	for file in "$DEBUGFS"/*; do
		want_status "${file##*/} opens" 0 cat "$file"
	done
}

case_parameters() {
	set_params sample=1 slow_us=0 snaplen=64 match=port=9 latency=0 latency=1
	reset_module
	want "reset" "$(sum drops COUNT DEV=b1)" 0
	traffic udp 10.0.1.9 9 ns=a count=5
	traffic udp 10.0.1.9 10 ns=a count=5
	traffic deliver 10.0.1.2 7000 ns=a to=b count=5
	want "snaplen and match" "$(rows packets)" 5
	want "latency" "$(sum latency SAMPLES STAGE=rx_socket DEV=b1)" 5
	want_min "slow_us" "$(rows timeline DEV=b1)" 5
}

in_guest || skip_all "cannot be undone, so runs only in a guest"
[[ -e $LOCKDOWN ]] || mount -t securityfs none "${LOCKDOWN%/*}"
[[ -e $LOCKDOWN ]] || skip_all "the kernel has no lockdown"
use_module
ns_add a b
wire a b 1
echo integrity >$LOCKDOWN
want_match "the kernel is locked down" "$(<$LOCKDOWN)" '\[integrity\]'
run_cases
