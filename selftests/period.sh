#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: 6.12
#
# The reporter's periods on a real history. tools/reporter/tests/history.sh has
# the days and weeks that no guest can wait for.
# shellcheck disable=SC2016 # the variables in conditions are jq's
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/why.sh
source "$SELFTESTS/lib/why.sh"

# Sleeps until the next step has begun, whose start it leaves in $EDGE.
next_step() {
	EDGE=$((($(date +%s) / 10 + 1) * 10))
	while (($(date +%s) <= EDGE)); do
		pause 0.2
	done
}

ports() { "$NETDROPMON" why -j "$@" | jq -c '[.findings[] | [.flows[].dport, .count, .rules[].comment]]'; }

# Both rules drop into one row.
case_two_rules() {
	local first second

	victim
	rules ip input 'udp dport 5432 drop comment "old"; udp dport 6379 drop comment "new"' || return
	send "$DST" 5432 count=30
	next_step
	ip_in victim <<<"link set $DEV mtu 1400"
	send "$DST" 6379 count=50
	first=(--until "@$EDGE") second=(--since "@$EDGE")
	want_eq "before the edge" "$(ports "${first[@]}")" '[[5432,30,"old"]]'
	want_eq "after it" "$(ports "${second[@]}")" '[[6379,50,"new"]]'
	reports "each has its own start" "[.findings[].when.from_ms >= ${EDGE}000] == [true, false]"
	reports "and the later one its event" '[.findings[].when.device_event.mtu] == [1400, null]'
	want_eq "the chart's steps" \
		"$("$NETDROPMON" history -j | jq -c '[.steps[].policy | select(. > 0)] | [add, last]')" \
		'[80,50]'

	# A copy of the module's files stands for one that has given up that flow.
	must cp -r /sys/kernel/debug/netdropmon "$TMP/module"
	must sed -i '/ 5432 /d' "$TMP"/module/flow{s,_details}
	NETDROPMON_DIR=$TMP/module must "$NETDROPMON" save "$TMP/saved"
	ns_del victim
	want_eq "a saved file names the rule of a flow that was given up" \
		"$(ports -i "$TMP/saved" "${first[@]}")" '[[5432,30,"old"]]'
}

begin_why
run_cases
