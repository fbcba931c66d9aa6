#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The reporter on the live module: each report shows a known number of packets.

# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

json() {
	"$NETDROPMON" -j "${@:2}" | jq -r "$1"
}

case_drops() {
	need_reporter && need_command jq || return
	ns_add a b
	wire a b 1
	traffic udp 10.0.1.2 9 ns=a count=30
	"$NETDROPMON" save "$TMP/before"
	want_match "only while the program ran, by name" \
		"$("$NETDROPMON" --netns b -- "$TRAFFIC" udp 10.0.1.2 9 ns=a count=13)" \
		$'\n +13 [^\n]* stray [^\n]* b +b1 +ipv4 +[a-z0-9_]*udp'
	want "since a saved file" "$(json '[.drops[].count] | add' --netns b --since "$TMP/before")" 13
	want "in a saved file" "$(json '[.drops[].count] | add' --netns b -i "$TMP/before")" 30
	want_eq "flows" "$(json '.flows[0] | "\(.src) \(.dport)"' flows --netns b)" "10.0.1.1 9"
	want_match "stacks" "$("$NETDROPMON" stacks --folded --netns b)" 'ip_local_deliver.*udp.* [0-9]+'
	want_match "metrics" "$("$NETDROPMON" metrics --netns b)" \
		'device_drops_total\{netns="b",dev="b1",[^}]*\} 43'
}

# ip mounts a new /sys, which has no debugfs.
case_under_ip_netns_exec() {
	local where='[.drops[] | select(.dev == "a7" or .dev == "b7") | "\(.netns_name) \(.count)"] | join(",")'

	need_reporter && need_command jq || return
	ns_add a b
	wire a b 7
	traffic udp 10.0.7.2 77 ns=a count=30
	want_eq "drops" "$(ip netns exec a "$NETDROPMON" -j | jq -r "$where")" "b 30"
	# shellcheck disable=SC2016
	want_eq "from a shell within" "$(ip netns exec b bash -c '"$0" -j; true' "$NETDROPMON" | jq -r "$where")" "b 30"
	want_eq "the host keeps its name" \
		"$(ip netns exec a "$NETDROPMON" save - | awk '$2 == "host" && $NF == "host" { print $1 }')" \
		"$(stat -Lc %i /proc/1/ns/net)"
	want_eq "why" "$(ip netns exec a "$NETDROPMON" why -j --port 77 | jq -c '[.findings[] | [.cause, .count]]')" \
		'[["closed-port",30]]'
}

case_waits() {
	need_reporter && need_command jq && set_params sample=1 slow_us=0 || return
	ns_add a b
	wire a b 1
	traffic deliver 10.0.1.2 7000 ns=a to=b count=5
	want "latency" "$(json '.latency[] | select(.stage == "rx_socket") | .samples' latency --dev b1)" 5
	want_match "times" "$("$NETDROPMON" times dev=1)" \
		'netif_receive_skb\(\+[0-9.]+msec skb=[0-9a-fx]+ len=46\)' '[0-9]+:traffic\)' ' a1 +60 .*sec'
	want "mem agrees with the file" \
		"$(json '[.numa[] | select(.event == "rx") | .samples] | add' mem --dev b1)" \
		"$(sum numa SAMPLES EVENT=rx DEV=b1)"
}

use_module
run_cases
