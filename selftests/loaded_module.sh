#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: 6.12
#
# On a user's host, the suite leaves alone a module that is already loaded: its
# counters may be the only evidence of an incident.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

RUNS=(
	abi concurrency detail detail_malformed "drops closed_port firewall"
	drops_limits "drops_names rename" latency_cpus
	latency_stages latency_traps lockdown memory_iomem memory_numa parameters
	timeline timeline_perf
)

state() {
	status epoch
	cat "$PARAMETERS"/{entries,sample,latency,slow_us,snaplen,match}
	ip -o link
}

case_is_left_alone() {
	local before run words

	ns_add a b
	wire a b 1
	traffic frame a1 "$(ether 1) 88b9" ns=a count=17
	before=$(state)
	for run in "${RUNS[@]}"; do
		read -ra words <<<"$run"
		OUT=$(NETDROPMON_GUEST='' "$SELFTESTS/${words[0]}.sh" "${words[@]:1}" 2>&1)
		want_match "${words[0]} passes or skips" $? '^[04]$' || diag "$OUT"
	done
	want_eq "its epoch and parameters, and the host's links" "$(state)" "$before"
	want "its counts" "$(sum drops COUNT PROTO=0x88b9)" 17
}

in_guest || skip_all "plays the user, so runs only in a guest"
use_module sample=3 snaplen=40 match=port=1
run_cases
