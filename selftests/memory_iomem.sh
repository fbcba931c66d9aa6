#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Buffers land in the ranges of /proc/iomem that hold them, whatever state that
# file is in.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/memory.sh
source "$SELFTESTS/lib/memory.sh"

# A spliced datagram is a head and a fragment, but Debian's 6.1 copies the page
# into the head.
BUFFERS=200
kernel_at_least 6 1 && ! kernel_at_least 6 5 && BUFFERS=100

case_each_event() {
	local event

	reset_module
	send_page
	for event in drop rx tx; do
		want "$event: each buffer is a sample" \
			"$(sum numa SAMPLES EVENT="$event" DEV='[ab]1')" "$BUFFERS"
	done
	want_page_in_ranges drop
	want "the ranges have them all" "$(sum iomem SAMPLES EVENT=tx DEPTH=0)" "$BUFFERS"
	want "and their bytes" "$(sum iomem BYTES EVENT=tx DEPTH=0)" $((100 * 1042))
	want_eq "status" "$(status iomem), $(status iomem_ranges)" "ok, $(wc -l </proc/iomem)"
}

case_thinned_by_default() {
	set_params sample=0 && reset_module || return
	traffic udp 10.0.1.9 9 ns=a cpu=0 count=100
	want_sum "the first hundred are all there" 100 numa SAMPLES EVENT=drop DEV=b1
	reset_module
	traffic udp 10.0.1.9 9 ns=a cpu=0 count=900
	want_sum "then one in 16 is" 150 numa SAMPLES EVENT=drop DEV=b1
	want "and stands for the rest" "$(sum numa ESTIMATE EVENT=drop DEV=b1)" 900
}

case_nested_range() {
	local depth start

	((BUFFERS == 200)) || skip "this kernel does not splice pages into UDP" || return
	reset_module
	send_page zero=1
	read -r depth start _ < <(ranges_holding "$ADDRESS" | tail -n 1)
	((depth > 0)) || skip "the zero page is in no nested range" || return
	want_page_in_ranges tx
	want "the innermost has only the fragments" \
		"$(sum iomem BYTES EVENT=tx DEPTH="$depth" START="$start")" 100000
	want "and the top counts them once" "$(sum iomem SAMPLES EVENT=tx DEPTH=0)" "$BUFFERS"
}

# load_with_iomem FILE: it hides /proc/iomem only in this mount namespace.
load_with_iomem() {
	must mount --bind "$1" /proc/iomem || return
	reload sample=1
	must umount /proc/iomem
}

want_unresolved() {
	send_page
	want_sum "drops are counted" 100 drops COUNT DEV=b1
	want "buffers are unresolved" "$(sum iomem SAMPLES EVENT=tx NAME=unresolved)" "$BUFFERS"
	want_no_match "status says why" "$(status iomem)" '^ok'
}

case_masked() {
	load_with_iomem /dev/null
	want_unresolved
}

case_all_zeros() {
	sed 's/[0-9a-f]*-[0-9a-f]* :/00000000-00000000 :/' /proc/iomem >"$TMP/iomem"
	load_with_iomem "$TMP/iomem"
	want_unresolved
}

case_missing() {
	must unload
	must mount -t tmpfs none /proc || return
	must load sample=1
	must umount /proc
	want_unresolved
}

case_odd_name() {
	printf '00000000-ffffffffffff : a \e[1m\\ b\n' >"$TMP/iomem"
	load_with_iomem "$TMP/iomem"
	send_page
	want_eq "stays text" "$(cells iomem NAME EVENT=tx)" 'a \x1b[1m\x5c b'
}

case_too_many_ranges() {
	awk 'BEGIN { for (i = 0; i < 8200; i++)
		printf "%08x-%08x : range\n", 16 * i, 16 * i + 15 }' >"$TMP/iomem"
	load_with_iomem "$TMP/iomem"
	want "the excess is reported" "$(status lost_iomem_ranges)" 8
	send_page
	want "an address in no range is unresolved" \
		"$(sum iomem SAMPLES EVENT=tx NAME=unresolved)" "$BUFFERS"
}

in_guest || skip_all "other traffic would be counted in the same ranges"
use_module sample=1
ns_add a b
wire a b 1
run_cases
