#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On a large host "why" leaves quiet namespaces unread, and still finds each fault
# that has no drop row. A saved file has every namespace, and must say the same.
# kernels: 5.10 6.12 7
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/pods.sh
source "$SELFTESTS/lib/pods.sh"

NR_PODS=140

many_pods() {
	local i names=()

	for ((i = 2; i <= NR_PODS; i++)); do names+=("pod$i"); done
	ns_add node "${names[@]}"
	ns_add -6 pod1
	ip_in node < <(echo "addr add 10.0.0.1/32 dev lo"; pod_links 1 $NR_PODS)
	must traffic pods pod 1 $NR_PODS
	must traffic ready h{1..9} h$NR_PODS ns=node
}

# findings ARGUMENT...: "CAUSE NAMESPACE" for each, in one sorted line.
findings() {
	"$NETDROPMON" why --json "$@" |
		jq -r '[.findings[] | "\(.cause) \(.netns_name)"] | sort | join(", ")'
}

has_failed_dad() {
	[[ $(ip -n pod1 addr show dadfailed) ]]
}

is_stalled() {
	[[ $(inside pod7 ss -Htno) =~ ,[3-9]\) ]]
}

make_faults() {
	# A dummy device swallows what it sends, and leaves no row.
	ip_in pod7 <<<$'link set eth0 down\nlink add out up type dummy\nroute add default dev out'
	daemon rush 10.9.9.9 80 ns=pod7

	must ip -n node link add twin up type veth peer name eth1 netns pod1
	sysctl_in pod1 net.ipv6.conf.eth1.accept_dad=1 net.ipv6.conf.eth1.dad_transmits=1
	sysctl_in node net.ipv6.conf.twin.disable_ipv6=0
	must ip -n node addr add fd07::7/64 dev twin nodad
	ip_in pod1 <<<$'link set eth0 down\nlink set eth1 up\naddr add fd07::7/64 dev eth1'
	must await has_failed_dad

	daemon listener 7000 ns=pod2
	daemon rush 10.64.0.2 7000 ns=node count=2
	must traffic syn 10.64.0.2 7000 ns=node count=20

	for _ in {1..12}; do traffic udp 192.0.2.1 9 ns=pod3 2>/dev/null; done

	daemon deaf_raw 17 ns=pod4
	daemon deaf_raw 0 ns=pod5
	daemon xdp_drop eth0 ns=pod6 native=1
	for pod in 4 5 6; do
		daemon reader 7000 ns="pod$pod"
		must traffic udp "10.64.0.$pod" 7000 ns=node count=300 size=1000
	done
	PATIENCE=20 must await is_stalled
}

case_faults_without_rows() {
	local found

	need_kmod dummy || return
	make_faults
	# This takes away any row that they did leave.
	reset_module
	found=$(findings)
	want_match "each is found" "$found" 'address-unusable pod1' 'accept-queue pod2' \
		'[a-z-]+ pod3' 'socket-buffer pod4' 'socket-buffer pod5' 'xdp pod6' 'tcp-stalled pod7'
	must "$NETDROPMON" save "$TMP/saved"
	want_eq "as when all are read" "$found" "$(findings -i "$TMP/saved")"
}

case_strays_everywhere() {
	local pid open='open udp ports here are: 0.0.0.0:7001'

	for pid in $(traffic pods pod 9 12 busy=1); do defer stop "$pid"; done
	reset_module
	daemon reader 7001 ns=pod8
	must traffic strays 8 8 ns=node
	pause 0.1
	must traffic strays 9 "$NR_PODS" ns=node
	want_match "the report says what it left out" "$("$NETDROPMON" why)" \
		'Not examined: 69 namespaces with only older strays'
	want_no_match "which --all reads" "$("$NETDROPMON" why --all)" 'Not examined'
	must traffic udp 10.64.0.8 9 ns=node count=20
	pause 0.1
	must traffic strays 9 "$NR_PODS" ns=node
	want_match "and so does --netns" "$("$NETDROPMON" why --netns pod8)" "$open"
}

need_reporter || finish
need_command jq || finish
use_module latency=0
need_own_module || finish
many_pods
run_cases
