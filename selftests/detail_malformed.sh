#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: 5.10 6.12 debug
#
# Hostile headers are counted, never given a wrong flow, and never read out of
# bounds, which the debug kernel's KASAN would report.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

NOBODY="020000000109 020000000101"
V4="0a000101 0a000109"
V6="fd000001000000000000000000000001 fd000001000000000000000000000009"
UDP="0fa1 0009 000c 0000 01020304"
TCP="0fa1 0009 00000001 00000000 5002 ffff 0000 0000"
OPTIONS="3c00 0104 00000000"

repeat() {
	local spaces

	printf -v spaces "%$1s" ""
	echo "${spaces// /$2 }"
}

# Each is from port 4001 to port 9, as far as it goes.
SOUND=(
	"$NOBODY 0800 4500 0020 0000 0000 4011 0000 $V4 $UDP"
	"$NOBODY 0800 4f00 0050 0000 0000 4006 0000 $V4 $(repeat 10 01010101) $TCP"
	"$NOBODY 86dd 6000 0000 0014 0640 $V6 $TCP"
	"$NOBODY 86dd 6000 0000 001c 3c40 $V6 2c00 0104 00000000 1100 0001 00000001 $UDP"
)
TAGGED="$NOBODY 88a8 0005 8100 0063 0800 4500 0020 0000 0000 4011 0000 $V4 $UDP"

want_no_wrong_flow() {
	local terms=('DEV=[ab][12]' "$(ours a b)")

	want_eq "no flow is made up" "$(cells flows "SRC SPORT DST DPORT" "${terms[@]}" |
		grep -Ev '^(-|10.0.1.1|fd00:1::1) (-|4001) (-|10.0.1.9|fd00:1::9) (-|9)$')" ""
}

case_truncated() {
	local sent

	sent=$(traffic mangle a1 "${SOUND[@]}" ns=a)
	want_sum "every length is counted" "$sent" drops COUNT DEV=b1
	want "and sampled" "$(sum flows SAMPLES DEV=b1)" "$sent"
	want_no_wrong_flow
	want_min "the shortest have no flow" "$(sum flows SAMPLES DEV=b1 SRC=-)" $((2 * 20 + 2 * 40))
}

case_lying_lengths() {
	local frame

	reset_module
	for frame in \
		"0800 4000 0020 0000 0000 4011 0000 $V4 $UDP" \
		"0800 4400 0020 0000 0000 4011 0000 $V4 $UDP" \
		"0800 4f00 0020 0000 0000 4011 0000 $V4 $UDP" \
		"0800 6500 0020 0000 0000 4011 0000 $V4 $UDP" \
		"0800 4500 0014 0000 0000 4011 0000 $V4 $UDP" \
		"86dd 4000 0000 000c 1140 $V6 $UDP" \
		"86dd 6000 0000 0014 3c40 $V6 11ff 0104 00000000 $UDP"; do
		traffic frame a1 "$NOBODY $frame" ns=a
	done
	want_sum "are counted" 7 drops COUNT DEV=b1
	want "and show no ports" "$(sum flows SAMPLES DEV=b1 SPORT=- DPORT=-)" 7 || show flows
	want_no_wrong_flow
}

case_deep_nesting() {
	reset_module
	traffic frame a1 "$NOBODY 86dd 6000 0000 04c4 3c40 $V6 $(repeat 150 "$OPTIONS")
		1100 0104 00000000 $UDP" ns=a
	traffic frame a1 "$NOBODY $(repeat 200 "8100 0063")
		0800 4500 0020 0000 0000 4011 0000 $V4 $UDP" ns=a
	want_sum "is counted" 2 drops COUNT DEV=b1
	want_no_wrong_flow
}

# The receiver drops these after it has pulled headers, the qdisc before.
case_random_damage() {
	local sent

	reset_module
	traffic mangle a1 "${SOUND[@]//$NOBODY/$(ether 1)}" ns=a damaged=100 >/dev/null
	qdisc a a1 netem loss 100%
	mark drops
	sent=$(traffic mangle a1 "${SOUND[@]}" "$TAGGED" ns=a damaged=100)
	want_sum "is counted" "$sent" drops COUNT DEV=a1
}

case_headers_in_fragments() {
	local head sent=0

	need_testnic || return
	wire_testnics a b 2
	reset_module
	for head in 14 15 34 36 55; do
		testnic head_bytes="$head"
		sent=$((sent + $(traffic mangle a2 "${SOUND[@]}" ns=a)))
	done
	want_sum "are counted" "$sent" drops COUNT DEV=b2
	want_no_wrong_flow

	reset_module
	testnic head_bytes=14
	traffic frame a2 "${SOUND[0]}" ns=a pad=0
	await reached 1 drops COUNT DEV=b2
	want_eq "and captured whole" "$(cells packets DATA ETHERTYPE=0x0800)" "${SOUND[0]// /}"
}

use_module sample=1 snaplen=2048
need_own_module || finish
ns_add a b
wire a b 1
run_cases
