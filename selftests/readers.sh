#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: 6.12
#
# Only root reads the files, a reader pays for their memory, and a slow reader
# keeps no other module from loading.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

NOBODY=(setpriv --reuid 65534 --regid 65534 --clear-groups)
# A UDP packet for nobody, whose source port lies at offset 34.
STRAY="020000000109 020000000101 0800 4500002e000040004011 0000 0a000101 0a000109 0400 0009"

# A bind mount takes the place of a debugfs that everyone may enter.
share_files() {
	must chmod 711 "$TMP" && must mount --bind -o X-mount.mkdir "$DEBUGFS" "$TMP/files" &&
		defer umount "$TMP/files"
}

# readable_by COMMAND...: how many files open under that command.
readable_by() {
	# shellcheck disable=SC2016
	"$@" "$BASH" -c 'for file; do true <"$file" && ((++n)); done; echo $((n))' \
		- "$TMP"/files/* 2>/dev/null
}

case_only_root() {
	local files=("$DEBUGFS"/*)

	need_command setpriv unshare && share_files || return
	want "root" "$(readable_by env)" ${#files[@]}
	want "root without capabilities" \
		"$(readable_by setpriv --bounding-set -all --inh-caps -all)" ${#files[@]}
	want "a user who may read any file" "$(readable_by "${NOBODY[@]}" \
		--inh-caps +dac_read_search --ambient-caps +dac_read_search)" ${#files[@]}
	want "another user" "$(readable_by "${NOBODY[@]}")" 0
	"${NOBODY[@]}" unshare -Ur true 2>/dev/null || skip "no user namespaces" || return
	want "root of a user namespace" "$(readable_by "${NOBODY[@]}" unshare -Ur)" 0
}

case_chosen_mode() {
	need_own_module && need_command setpriv && share_files || return
	defer chmod 444 "$DEBUGFS/totals"
	defer chgrp 0 "$DEBUGFS/totals"
	must chgrp 65534 "$DEBUGFS/totals" && must chmod 440 "$DEBUGFS/totals"
	want "gives one file to a group" "$(readable_by "${NOBODY[@]}")" 1
}

# use_cgroup CONTROLLER: a new cgroup, in $GROUP.
use_cgroup() {
	need_guest || return
	mount -t cgroup2 -o X-mount.mkdir none "$TMP/cgroup" || skip "no cgroup2" || return
	defer umount "$TMP/cgroup"
	echo "+$1" >"$TMP/cgroup/cgroup.subtree_control" || skip "no $1 controller" || return
	GROUP=$TMP/cgroup/netdropmon
	must mkdir "$GROUP" && defer rmdir "$GROUP"
}

fill_flows() {
	(($(rows flows) < 1000)) || return 0
	must traffic frame a1 "$STRAY" ns=a count=3000 vary=34 gap_us=300 &&
		want_min "the file is long" "$(rows flows)" 1000
}

# Print how much the cgroup's memory grows by ten open copies of the file.
charge_for() (
	local before fd

	echo "$BASHPID" >"$GROUP/cgroup.procs"
	read -r before <"$GROUP/memory.current"
	# shellcheck disable=SC2034 # only to keep the file open
	for _ in {1..10}; do exec {fd}<"$1"; done
	echo $(($(<"$GROUP/memory.current") - before))
)

case_memory_is_charged() {
	local bytes

	use_cgroup memory && fill_flows || return
	bytes=$(wc -c <"$DEBUGFS/flows")
	want "to the reader" "$(charge_for "$DEBUGFS/flows")" $((8 * bytes)) $((25 * bytes))
}

open_slowly() {
	echo "$BASHPID" >"$GROUP/cgroup.procs"
	true <"$DEBUGFS/flows"
}

is_writing_file() {
	[[ $(<"/proc/$1/stack") == *ndm_show_flows* ]]
} 2>/dev/null

has_begun() {
	is_writing_file "$1" || has_ended "$1"
}

# The reader gets a thousandth of a CPU. Loading dummy also registers a device.
case_load_does_not_wait() {
	local reader loader

	use_cgroup cpu && need_kmod dummy && fill_flows || return
	rmmod dummy || skip "dummy is built in" || return
	echo "1000 50000" >"$GROUP/cpu.max" || skip "no CPU bandwidth control" || return
	background open_slowly
	reader=$DAEMON
	must await has_begun "$reader"
	echo "1000 1000000" >"$GROUP/cpu.max"

	background modprobe dummy numdummies=1
	loader=$DAEMON
	if ! await has_ended "$loader"; then
		fail "the load ends"
	elif is_writing_file "$reader"; then
		want_status "the load has ended before the reader" 0 ip link show dummy0
	else
		skip "this machine is too fast to catch a reader"
	fi
	echo max >"$GROUP/cpu.max"
	wait "$loader" "$reader"
	must rmmod dummy
}

use_module sample=1
ns_add a b
wire a b 1
run_cases
