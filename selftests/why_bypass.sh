#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# repeat: 5.10
#
# What the reporter says of XDP and of devlink's traps. One fault is one finding,
# whichever of the module's files and the driver's counters have it.

# shellcheck disable=SC2016 # jq's variables
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/why.sh
source "$SELFTESTS/lib/why.sh"
# shellcheck source=lib/bypass.sh
source "$SELFTESTS/lib/bypass.sh"

# A new link chatters in IPv6, and these programs would count that too.
quiet_victim() {
	victim "$@" && sysctl_in src "net.ipv6.conf.$NEAR.disable_ipv6=1" && reset_module
}

nic_victim() {
	ns_add a victim
	next_link
	wire_nics a victim "$link" && reset_module
}

# send_to_nic VERDICT COUNT
send_to_nic() {
	daemon xdp_drop "$DEV" ns=victim native=1 verdict="$1" program=guard
	must traffic udp "$DST" 7000 ns=a count="$2"
}

case_abort_on_skbs() {
	local native

	for native in 0 1; do
		((!native)) || ns_del victim
		quiet_victim
		daemon xdp_drop "$DEV" ns=victim native="$native" verdict="$XDP_ABORTED" program=guard
		send "$DST" 7000
		explains xdp-aborted 'is("loss"; 20)' 'quotes("guard.*XDP_ABORTED")' 'has_flow($DST; 7000)'
		reports "also in a period" '[.findings[].cause] == ["xdp-aborted"]' --since 5m --netns victim
	done
}

case_abort_in_nic() {
	nic_victim || return
	send_to_nic "$XDP_ABORTED" 20
	explains xdp-aborted 'is("loss"; 20)' 'quotes("guard.*XDP_ABORTED")' '.dev == $DEV' \
		'.counted_by == "module"' 'runs("prog show id [0-9]+")'
	want_match "drops shows them" "$("$NETDROPMON")" "20 .* loss +XDP_ABORTED +victim +$DEV +guard" \
		'20 loss'

	reports "a period has them too" '[.findings[] | [.cause, .count]] == [["xdp-aborted", 20]]' \
		--since 5m --netns victim

	# The driver has one counter for both verdicts.
	from_now
	must traffic udp "$DST" 7000 ns=a count=20
	stop "$DAEMON"
	send_to_nic "$XDP_DROP" 7
	OTHERS=1 explains xdp 'is("policy"; 7)' '.counters.xdp_drops == 27'
	OTHERS=1 explains xdp-aborted 'is("loss"; 20)'
}

case_missing_target() {
	local native

	for native in 0 1; do
		((!native)) || ns_del victim
		quiet_victim
		daemon xdp_redirect "$DEV" 999 ns=victim native="$native" program=steer
		send "$DST" 7000
		explains xdp-redirect 'is("loss"; 20)' 'quotes("steer.*EINVAL")' 'quotes("999")'
	done
}

case_target_down() {
	quiet_victim "link add spare type veth peer name other"
	daemon xdp_redirect "$DEV" spare ns=victim program=steer
	send "$DST" 7000
	explains xdp-redirect 'is("loss"; 20)' 'quotes("steer.*ENETDOWN")' 'quotes("spare, which is down")'
}

case_cpu_queue() {
	quiet_victim
	daemon xdp_redirect "$DEV" 4 ns=victim native=1 map=cpu
	daemon reader 7000 ns=victim
	must traffic udp "$DST" 7000 ns=src cpu=0 gso=300 size=9000
	explains xdp-cpu-queue 'is("loss"; 26)'
}

# The simulated switch raises its counts of silent drops whenever they are read.
case_traps() {
	need_netdevsim || return
	ns_add victim
	switch_add victim || return
	must inside victim devlink trap set "$SWITCH" trap tail_drop action trap
	reset_module
	run_switch victim
	OTHERS=3 explains devlink-trap "is(\"loss\"; $(trap_count victim tail_drop))" \
		'quotes("tail_drop")' ".dev == \"$PORT\"" 'runs("trap tail_drop action drop")'
	OTHERS=3 explains devlink-silent '.class == "policy"' 'quotes("blackhole_route has dropped [1-9]")' \
		"runs(\"devlink trap set $SWITCH trap blackhole_route action trap\")" 'warns("CPU")'
	never_says tail_drop
}

begin_why
run_cases
