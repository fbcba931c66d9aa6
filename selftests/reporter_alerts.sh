#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: 6.12
# except: arm64
# guest: spoilt
#
# The shipped alert rules, on the metrics of real faults. Each unit's command runs
# with only the capabilities that the unit gives it. promtool is slow to start, so
# the cases only collect, and the last one judges them all. The arm64 guest has no
# promtool.

# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

first_file ALERTS "$SELFTESTS"/{../tools/packaging/monitoring/,}alerts.yml
EXPECTED=()

# run_unit NAME
run_unit() {
	local unit=${ALERTS%/*}/netdropmon-$1.service command capabilities

	read -ra command < <(sed -En "s#^ExecStart=\S*##; T; s# /\S*/# $TMP/#g; p" "$unit")
	capabilities=$(sed -n 's/^CapabilityBoundingSet=/ /; T; s/ CAP_/,+/gp' "$unit")
	must setpriv --bounding-set "-all${capabilities,,}" "$NETDROPMON" "${command[@]}"
}

# scrape FILE: what node_exporter would serve now.
scrape() {
	run_unit metrics && run_unit findings && grep -hv "^${HIDDEN:-$}" "$TMP"/*.prom >"$TMP/$1"
}

# The host's own namespace is h, and a is its client. p stands for a pod.
begin() {
	ns_add a p && wire a p 1 && wire a h 2 && defer ip link del h2 && scrape before
}

# fires [ALERT:NETNS...]: those alerts, and no others.
fires() {
	local name=${FUNCNAME[1]#case_} alert

	scrape after || return
	want "why lacked nothing" "$(sed -n 's/^netdropmon_findings_gaps //p' "$TMP/after")" 0
	awk -v instance="$name" -f "$SELFTESTS/lib/alerts.awk" "$TMP"/{before,after} >>"$TMP/series"
	for alert; do
		EXPECTED+=("{instance=\"$name\",alertname=\"Netdropmon${alert%:*}\",netns=\"${alert#*:}\"}")
	done
}

# overflow NS ADDRESS COUNT
overflow() {
	daemon listener 7000 ns="$1" backlog=1 &&
		daemon tcp "$2" 7000 ns=a count=2 stay=1 size=0 &&
		must traffic syn "$2" 7000 ns=a count="$3"
}

# overrun COUNT: the NIC's ring fills before it has enough for an interrupt.
overrun() {
	testnic ring=4 batch=8 && must traffic udp 10.0.3.2 7001 ns=a count=$(($1 + 4))
}

# Nobody has 10.0.1.9, so each connection sends its SYN again after a second.
stall() {
	daemon rush 10.0.1.9 7000 ns=a count="$1" && pause 1.5
}

fill_conntrack() {
	firewall "$1" ip "chain in { type filter hook input priority 0; ct state invalid drop; }" &&
		daemon listener 7000 ns="$1" backlog=10 &&
		daemon tcp "$2" 7000 ns=a count=4 stay=1 size=0 &&
		host_sysctl net.netfilter.nf_conntrack_max=4 &&
		must traffic syn "$2" 7000 ns=a count=30
}

case_healthy() {
	begin || return
	daemon server 7000 ns=p && daemon server 7000 ns=h
	must traffic tcp 10.0.1.2 7000 ns=a count=20 size=200000
	must traffic tcp 10.0.2.2 7000 ns=a count=20 size=200000
	must traffic udp 10.0.2.2 9 ns=a count=500
	fires
}

case_handful() {
	need_testnic && begin && wire_testnics a h 3 && scrape before || return
	overflow h 10.0.2.2 3 && overflow p 10.0.1.2 3 && overrun 3 && stall 3 && fires
}

case_accept_queue() {
	begin && overflow h 10.0.2.2 30 && overflow p 10.0.1.2 30 &&
		fires AcceptQueueOverflow:{h,p}
}

# The frequent run is enough for that, though it enters no namespace.
case_accept_queue_without_findings() {
	begin && overflow p 10.0.1.2 30 && HIDDEN=netdropmon_finding_events fires AcceptQueueOverflow:p
}

case_overrun() {
	need_testnic && begin && wire_testnics a h 3 && scrape before &&
		overrun 100 && fires NicOverruns:h
}

case_overrun_in_pod() {
	need_testnic && begin && wire_testnics a p 3 && scrape before &&
		overrun 1200 && fires NicOverruns:p
}

# The findings would add an outage, since these connections also fail.
case_retransmits() {
	begin && stall 800 && HIDDEN=netdropmon_finding_events fires RetransmitStorm:a
}

case_xdp() {
	begin && daemon xdp_redirect p1 999 ns=p native=1 &&
		must traffic udp 10.0.1.2 9 ns=a count=100 && fires PacketLoss:
}

case_conntrack_in_pod() {
	need_kmod nf_conntrack && begin && fill_conntrack p 10.0.1.2 && fires ConntrackFull:p
}

# The host's table outlasts the case, so this is the last fault.
case_conntrack() {
	need_kmod nf_conntrack && begin && fill_conntrack h 10.0.2.2 && fires ConntrackFull:h
}

case_rules() {
	cat - "$TMP/series" >"$TMP/test.yml" <<-END
		rule_files: [$ALERTS]
		evaluation_interval: 1m
		tests:
		  - interval: 1m
		    promql_expr_test:
		      - expr: group by (instance, alertname, netns) (ALERTS{alertstate="firing"})
		        eval_time: 45m
		        exp_samples: [$(printf "{labels: '%s', value: 1}, " "${EXPECTED[@]/,netns=\"\"/}")]
		    input_series:
	END
	want_status "${#EXPECTED[@]} alerts fire, and no other" 0 promtool test rules "$TMP/test.yml"
}

need_guest || finish
need_reporter || finish
need_command promtool setpriv || finish
[[ -n $ALERTS ]] || skip_all "alerts.yml is not there"
# A busy emulator makes real waits.
use_module latency=0
must ip netns attach h $$
ns_has_ipv6[h]=0
defer ip netns del h
run_cases
