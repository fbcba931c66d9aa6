#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: 6.12
#
# More devices come and go than the tables hold. The live ones keep their rows,
# and what is folded is reported as aged, never as lost.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/pairs.sh
source "$SELFTESTS/lib/pairs.sh"

PAIRS=100
SENT=$((PAIRS * (PAIRS + 1) / 2))

case_live_device() {
	want "keeps its drops" "$(sum drops COUNT DEV=b1 PROTO=ipv4)" 7
	want "its flows" "$(sum flows SAMPLES DEV=b1 DPORT=9)" 7
	want "its stacks" "$(sum stacks SAMPLES "ID=$(cells drops ID DEV=b1 PROTO=ipv4)")" 7
	want "and its waits" "$(sum latency SAMPLES STAGE=rx_socket DEV=b1)" 5
}

case_new_drop() {
	traffic frame a1 "$(ether 1) 88b5" ns=a count=3
	want_sum "gets a row" 3 drops COUNT DEV=b1 PROTO=0x88b5
}

case_nothing_is_missing() {
	want "drops" "$(sum drops COUNT CLASS=stray 'DEV=in[0-9]+|[*]')" "$SENT"
	want "waits" "$(sum latency SAMPLES STAGE=tx_qdisc 'DEV=out[0-9]+|[*]')" "$SENT"
}

case_status() {
	local key

	want "aged drops" "$(status aged_drop_rows)" "$(sum drops COUNT 'DEV=[*]')"
	want "aged waits" "$(status aged_latency_rows)" "$(sum latency SAMPLES 'DEV=[*]')"
	for key in drop_rows flows stacks latency_rows; do
		want "aged_$key" "$(status "aged_$key")" 1 "$(status "total_$key")"
		want "lost_$key" "$(status "lost_$key")" 0
	done
}

case_reporter() {
	need_reporter || return
	want_no_match "gives no advice" "$("$NETDROPMON" drops 2>&1 && "$NETDROPMON" latency 2>&1)" \
		"load with more"
}

use_module sample=1 entries=40 latency_entries=1024
need_guest || finish
need_two_cpus || finish
ns_add a b
wire a b 1
traffic udp 10.0.1.9 9 ns=a count=7
traffic deliver 10.0.1.2 7000 ns=a to=b count=5
churn $PAIRS 5
run_cases
