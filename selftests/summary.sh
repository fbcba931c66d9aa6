#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: 5.10 6.12
#
# The summary file: its figures are the tables', and it fits a terminal.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

# lines REGEX: the lines of the summary that match, with single spaces.
lines() {
	sed -E 's/ +/ /g; s/^ //' "$DEBUGFS/summary" | grep -E "$1"
}

case_drops() {
	local ns=${NETNS[b]} type

	need_guest && reset_module || return
	want "nothing at first" "$(lines '^No packet was' | wc -l)" 1
	firewall b inet "chain input { type filter hook input priority 0
		udp dport 7 drop; }" || return
	traffic udp 10.0.1.2 7 ns=a count=13
	for type in 1 2 3 4; do
		traffic frame a1 "ffffffffffff 020000000101 a00$type" ns=a count=$((100 * type))
	done
	await reached 1013 drops COUNT DEV=b1
	want_match "a rule is not hidden by larger rows" "$(lines policy)" \
		"^13 [0-9]+s policy $ns b1 (NETFILTER_DROP|in nf_hook_slow)$"
	want_eq "the largest strays, and the sum of the others" \
		"$(lines stray | cut -d' ' -f1 | xargs) $(lines stray | grep -o 'in . other rows')" \
		"400 300 300 in 2 other rows"
}

# The reader holds each datagram for 200 ms.
case_waits() {
	local figures

	need_guest && set_params sample=1 && reset_module || return
	traffic deliver 10.0.1.2 7000 ns=a to=b count=3 hold_us=200000
	figures=$(cells latency "ESTIMATE MAX_NS" STAGE=rx_socket DEV=b1)
	want_min "the wait was timed" "${figures#* }" 200000000
	want_match "and is shown as the table has it" "$(lines ' b1 rx_socket$')" \
		"^3 [0-9]+ms [0-9]+ms $((${figures#* } / 1000000))ms ${NETNS[b]} b1 rx_socket$"
	want_match "a stage with no device has dashes" "$(lines ' rx_poll$')" ' - - rx_poll$'
}

case_odd_name() {
	local name=$'\e[31m\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff'

	need_guest && reset_module || return
	wire a b 2
	traffic udp 10.0.2.2 9 ns=a count=3
	await reached 3 drops COUNT DEV=b2
	must ip -n b link set b2 down && must ip -n b link set b2 name "$name"
	want_match "is escaped and cut" "$(lines '^3 .* stray')" ' \\x1b\[31m\\xff\.\.\. '
	want "and the widest line fits" "$(wc -L <"$DEBUGFS/summary")" 50 80
	must ip -n a link del a2
	want_match "a deleted device is marked" "$(lines '^3 .* stray')" 'stray \(gone\) '
}

use_module
ns_add a b
wire a b 1
run_cases
