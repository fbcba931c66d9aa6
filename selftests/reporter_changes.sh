#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: 6.12
#
# The reporter while the host changes under it, and when it cannot read or write.

# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

json() {
	"$NETDROPMON" -j "${@:2}" | jq -r "$1"
}

stray_since() {
	json '[.drops[] | select(.class == "stray") | .count] | add // 0' --since "$1"
}

case_rename_deletion_and_fold() {
	local i commands=

	need_guest && need_reporter && need_command jq || return
	reload entries=16
	defer reload
	ns_add a b
	wire a b 1
	traffic udp 10.0.1.9 9 ns=a count=500
	"$NETDROPMON" save "$TMP/before"
	"$NETDROPMON" metrics >"$TMP/metrics"
	ip_in b <<<$'link set b1 down\nlink set b1 name renamed'
	want "a rename" "$(stray_since "$TMP/before")" 0

	for i in {1..40}; do
		commands+="link add v$i up type veth peer name w$i"$'\n'"link set w$i up"$'\n'
	done
	ip_in a <<<"link del a1"$'\n'"$commands"
	traffic ready v{1..40} ns=a
	traffic spread v "$(ether 1) 88e1" ns=a last=40 each=1
	want "the deleted device's row has folded" "$(rows drops DEV=renamed)" 0
	want "only the new drops" "$(stray_since "$TMP/before")" 40
	want_eq "no counter fell" "$("$NETDROPMON" metrics | awk '
		NR == FNR { old[$1] = $2; next }
		/^netdropmon_.*_(total|count|bucket|sum)/ && $2 < old[$1]' "$TMP/metrics" -)" ""
	want_match "the footer" "$("$NETDROPMON")" 'drop_rows +[0-9]+ +[0-9]+ +[0-9.]+%.*entries'

	reset_module
	want_status "since a reset" 2 "$NETDROPMON" --since "$TMP/before"
	want_match "its reason" "$OUT" 'reset or reloaded'
}

case_percentiles() {
	local ours='.latency[] | select(.dev == "b1") | [.stage, .p50_ns, .p90_ns, .p99_ns, .max_ns] | join(" ")'

	need_reporter && need_command jq && set_params sample=1 || return
	ns_add a b
	wire a b 1
	"$NETDROPMON" save "$TMP/before"
	traffic deliver 10.0.1.2 7000 ns=a to=b count=200
	want_eq "those of a difference are the module's own" \
		"$(json "$ours" latency --since "$TMP/before" | sort | grep . || echo none)" \
		"$(cells latency "STAGE P50_NS P90_NS P99_NS MAX_NS" DEV=b1 | sort)"
}

case_capture() {
	need_reporter && need_command tcpdump && set_params snaplen=64 || return
	ns_add a b
	wire a b 1
	firewall a ip 'chain out { type filter hook output priority 0; udp dport 7001 drop; }' || return
	traffic udp 10.0.1.2 7001 ns=a count=3
	traffic udp 10.0.1.9 7002 ns=a count=4
	"$NETDROPMON" pcap -w - | tcpdump -qnr - >"$TMP/packets" 2>/dev/null
	want "sent" "$(grep -c '10.0.1.2.7001: UDP, length 18' "$TMP/packets")" 3
	want "received" "$(grep -c '10.0.1.9.7002: UDP, length 18' "$TMP/packets")" 4
}

case_full_disk() {
	need_reporter || return
	must mount -o X-mount.mkdir,size=4k -t tmpfs disk "$TMP/disk" || return
	defer umount "$TMP/disk"
	echo old >"$TMP/disk/file"
	want_status "save" 2 "$NETDROPMON" save "$TMP/disk/file"
	want_match "its message" "$OUT" 'No space left'
	want_eq "the old file" "$(cat "$TMP"/disk/*)" old
}

case_no_access() {
	need_reporter && need_own_module || return
	# By descriptor, since that user may not be able to reach the program.
	want_status "as another user" 2 setpriv --reuid 65534 /proc/self/fd/3 3<"$(type -P "$NETDROPMON")"
	want_match "its message" "$OUT" 'no permission.*sudo'
	# shellcheck disable=SC2016
	want_status "with no debugfs" 2 unshare --mount sh -c 'umount -l /sys/kernel/debug && "$0"' "$NETDROPMON"
	want_match "its message" "$OUT" 'not mounted.*mount -t debugfs'
	must unload
	want_status "with no module" 2 "$NETDROPMON"
	want_match "its message" "$OUT" 'not loaded.*modprobe'
}

use_module
run_cases
