#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: 6.12
#
# devlink's traps, against the kernel's own statistics of a simulated switch.

# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/bypass.sh
source "$SELFTESTS/lib/bypass.sh"

# agrees TRAP CLASS
agrees() {
	local truth

	truth=$(trap_count sw "$1")
	want_min "the kernel saw $1" "$truth" 1
	want_sum "so did we, as $2" "$truth" bypass COUNT SOURCE=devlink "REASON=$1" "CLASS=$2" \
		"$(in_ns sw)" "DEV=$PORT"
}

case_traps() {
	local name tail_drops

	need_command jq && need_netdevsim || return
	ns_add sw
	switch_add sw || return
	for name in tail_drop blackhole_route port_list_is_empty; do
		must inside sw devlink trap set "$SWITCH" trap "$name" action trap
	done
	run_switch sw
	agrees tail_drop loss
	agrees blackhole_route policy
	agrees port_list_is_empty stray
	agrees ttl_value_is_too_small noise
	want "a silent trap has no row" "$(rows bypass REASON=ingress_vlan_filter)" 0
	want_min "the kernel saw a control trap" "$(trap_count sw igmp_query)" 1
	want "which is no drop" "$(rows bypass REASON=igmp_query)" 0
	want "nothing is in drops too" "$(sum drops COUNT "$(in_ns sw)" 'CLASS!=noise')" 0

	# These packets are still in the CPUs' tables when their driver goes.
	tail_drops=$(trap_count sw tail_drop)
	must ip -n sw link set "$PORT" up
	pause 0.3
	unload_netdevsim
	want_min "names outlive the driver" "$(sum bypass COUNT REASON=tail_drop GONE=dev)" \
		$((tail_drops + 1))
	want "all of them" "$(rows bypass 'REASON=[*]')" 0
}

use_module latency=0
run_cases
