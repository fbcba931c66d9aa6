# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The traffic that is timed, on top of the selftests' library.

# The first packets fill caches and use up the sampler's first burst.
WARM=${BENCH_WARM:-20000}
COUNT=${BENCH_COUNT:-40000}
ROUNDS=${BENCH_ROUNDS:-1}
SENT=$(((WARM + COUNT) * ROUNDS))
RESULTS_FILE=${BENCH_RESULTS:-/dev/null}

declare -A WORKLOAD=(
	[flood]="a 10.0.1.9 9"
	[firewall]="walled 127.0.0.1 9"
	[delivered]="a 10.0.1.2 7000 to=b"
)

set_up_workloads() {
	! module_loaded || skip_all "netdropmon is loaded, and would be in every figure"
	use_module
	must unload
	ns_add a b walled
	wire a b 1
}

# Before the workload "firewall".
raise_firewall() {
	firewall walled ip 'chain out { type filter hook output priority 0; policy drop; }'
}

# per_packet WORKLOAD: nanoseconds, as the median of the rounds.
per_packet() {
	local ns arguments round

	read -r ns arguments <<<"${WORKLOAD[$1]}"
	for ((round = 0; round < ROUNDS; round++)); do
		# shellcheck disable=SC2086
		traffic timed $arguments ns="$ns" warm="$WARM" count="$COUNT"
	done | sort -n | sed -n "$((ROUNDS / 2 + 1))p"
}

# result FIELD...: a line of the results.
result() {
	local IFS=$'\t'

	echo "$*" >>"$RESULTS_FILE"
	diag "$*"
}
