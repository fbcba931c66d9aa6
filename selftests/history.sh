#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: 6.12 7
#
# Known packets, sent at known times, are in the history's steps of those times.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/bypass.sh
source "$SELFTESTS/lib/bypass.sh"

SECOND=1000000000
STEP=$((10 * SECOND))

# CLOCK_BOOTTIME by the kernel's own account, in $NOW.
look_at_clock() {
	read -r NOW _ </proc/uptime
	NOW=$((10#${NOW/./} * SECOND / 100))
}

sleep_until() {
	while look_at_clock && ((NOW < $1)); do
		pause 0.05
	done
}

want_history_adds_up() {
	local low all high

	low=$(status drop_events) all=$(sum history COUNT) high=$(status drop_events)
	want "the steps add up to drop_events" "$all" "$low" "$high"
}

# Both bursts are of one row and flow, and nobody reads between them. So only the
# collector's timer can tell them apart.
case_steps() {
	local edge phase late before

	ns_add a b
	wire a b 1
	firewall b ip "chain in { type filter hook input priority 0
		udp dport 5432 meta mark set 7 drop; }" || return
	reset_module || return
	phase=$(status history_phase_ns)
	look_at_clock
	edge=$(((NOW + 4 * SECOND + phase) / STEP * STEP + STEP - phase))

	sleep_until $((edge - 4 * SECOND))
	must traffic udp 10.0.1.2 5432 ns=a count=200 sport=4000
	look_at_clock
	late=$((NOW >= edge))
	sleep_until $((edge + 3 * SECOND / 2))
	must traffic udp 10.0.1.2 5432 ns=a count=90 sport=4000
	look_at_clock
	((!late && NOW < edge + STEP)) || skip "the host is too slow to send in time" || return

	before=$((edge > STEP ? edge - STEP : 0))
	want_eq "each burst is in its step" \
		"$(cells history "FROM_NS TO_NS COUNT" DEV=b1 CLASS=policy)" \
		"$before $edge 200"$'\n'"$edge $((edge + STEP)) 90"
	want_eq "with its flow, and what a rule tests" \
		"$(cells history_flows "TO_NS ESTIMATE SRC SPORT MARK" DPORT=5432)" \
		"$edge 200 10.0.1.1 4000 7"$'\n'"$((edge + STEP)) 90 10.0.1.1 4000 7"
	want_eq "under the row's own names" \
		"$(cells history "ID REASON NETNS DEVID PROTO LOCATION MODULE" CLASS=policy | uniq)" \
		"$(cells drops "ID REASON NETNS DEVID PROTO LOCATION MODULE" CLASS=policy)"
	want "bytes" "$(sum history BYTES CLASS=policy)" "$(sum drops BYTES CLASS=policy)"
	want_history_adds_up
}

case_scan() {
	local udp="0800 4500001c 00000000 40110000 0a000101 0a000102 1000 0009 0008 0000"

	ns_add a b
	wire a b 1
	reset_module || return
	must traffic udp 10.0.1.2 9 ns=a count=50 sport=4000
	must traffic frame a1 "$(ether 1) $udp" ns=a vary=34 ipsum=1 count=600 gap_us=1500
	want_sum "every drop" 650 history COUNT DEV=b1 PROTO=ipv4
	want "the one real flow stays" "$(sum history_flows ESTIMATE SPORT=4000)" 50
	want_min "others are left out" "$(status lost_history_flows)" 1
	want "and counted" $(($(sum history_flows SAMPLES) + $(status lost_history_flows))) \
		"$(status total_history_flows)"
}

case_waits() {
	local queue=(STAGE=tx_qdisc DEV=a1) column

	need_kmod sch_netem && set_params sample=1 || return
	ns_add a b
	wire a b 1
	qdisc a a1 netem delay 300ms
	reset_module
	must traffic udp 10.0.1.9 9 ns=a count=20
	want_sum "every wait" 20 history_waits ESTIMATE "${queue[@]}"
	want_match "is in the bucket from 2^28 ns, or later" \
		"$(cells history_waits BUCKETS "${queue[@]}")" '^(28|29|30):'
	for column in SAMPLES SUM_NS; do
		want "$column" "$(sum history_waits "$column" "${queue[@]}")" \
			"$(sum latency "$column" "${queue[@]}")"
	done
	want "the longest" "$(largest history_waits MAX_NS "${queue[@]}")" \
		"$(largest latency MAX_NS "${queue[@]}")"
}

case_tcp() {
	local ends="EVENT NETNS SRC DST DPORT"

	ns_add a b
	wire a b 1
	reset_module || return
	must traffic syn 10.0.1.2 81 ns=a count=7
	want_sum "the resets of a closed port" 7 history_tcp COUNT "$(in_ns b)" EVENT=reset_sent
	want "as the kernel counts them" "$(mib b TcpOutRsts)" 7
	want "their connections" "$(sum history_tcp_flows ESTIMATE EVENT=reset_sent SPORT=81)" 7
	want_eq "named as in tcp_flows" "$(cells history_tcp_flows "$ends" | sort -u)" \
		"$(cells tcp_flows "$ends" | sort -u)"
}

case_bypass() {
	local naming="CLASS SOURCE REASON DEVID PROG PROG_NAME ERROR TARGET TO_IFINDEX"

	[[ -e /proc/sys/kernel/unprivileged_bpf_disabled ]] || skip "the kernel has no bpf()" || return
	ns_add a b
	wire a b 1
	reset_module && daemon xdp_redirect b1 999 ns=b || return
	must traffic udp 10.0.1.2 9 ns=a count=20
	want_sum "failed redirects" 20 history_bypass COUNT DEV=b1 TO_IFINDEX=999
	want_eq "named as in bypass" "$(cells history_bypass "$naming" | uniq)" \
		"$(cells bypass "$naming")"
}

case_what_is_gone() {
	local i

	need_own_module && reload entries=16 || return
	defer reload
	ns_add a b
	wire a b 1
	must traffic udp 10.0.1.9 9 ns=a count=30
	want_sum "a device has its drops" 30 drops COUNT DEV=b1 PROTO=ipv4
	ip_in a <<<"link del a1"
	wire a b 2
	for ((i = 0; i < 2; i++)); do
		must traffic frame a2 "$(ether 2) a000" ns=a vary=12 count=40
		must traffic frame b2 "ffffffffffff 020000000001 a000" ns=b vary=12 count=40
	done
	want_sum "others come after it" 160 totals COUNT "$(reason UNHANDLED_PROTO)" CLASS!=noise
	want "and take its row" "$(rows drops DEV=b1 PROTO=ipv4)" 0
	want "but not its past" "$(sum history COUNT DEV=b1 GONE=dev PROTO=ipv4 'LOCATION=.*rcv.*')" 30
	want_history_adds_up
}

events_of() {
	cells device_events EVENT "$(in_ns "$1")" "DEV=$2" | xargs
}

has_event() {
	[[ $(events_of "$1" "$2") == *"$3" ]]
}

case_device_events() {
	local start

	need_own_module || return
	ns_add a b
	wire a b 1
	reload
	want "a load is no event" "$(rows device_events)" 0

	look_at_clock
	start=$NOW
	ip_in a <<<"link set a1 mtu 1400"$'\n'"link set a1 down"
	await has_event b b1 carrier_off
	ip_in a <<<"link set a1 up"
	await has_event b b1 carrier_on
	ip_in b <<<"link set b1 alias nothing"$'\n'"link set b1 arp off"
	look_at_clock
	want_eq "of the device" "$(events_of a a1)" "mtu down up"
	want_eq "of its peer" "$(events_of b b1)" "carrier_off carrier_on"
	want_eq "the MTUs" "$(cells device_events "OLD_MTU MTU" EVENT=mtu)" "1500 1400"
	want "the time" "$(cells device_events TIME_NS EVENT=mtu)" "$start" $((NOW + SECOND / 100))

	ip_in a <<<"link set a1 netns b name moved"
	want_eq "a move ends one device" \
		"$(cells device_events "DEV GONE" EVENT=removed)" "a1 dev"
	want "and adds another" "$(rows device_events EVENT=added "$(in_ns b)" GONE=-)" 1
}

step_clock() {
	date -s "$1 seconds" >/dev/null
}

case_wall_clock() {
	local before offset

	need_guest || return
	ns_add a b
	wire a b 1
	reset_module
	must traffic udp 10.0.1.9 9 ns=a count=10
	want_sum "drops" 10 history COUNT DEV=b1 PROTO=ipv4
	cp "$DEBUGFS/status" "$TMP/status"
	offset=$(($(status realtime_ns "$TMP/status") - $(status boottime_ns "$TMP/status")))
	want "steps end with the clock's hours" \
		$(((offset - $(status history_phase_ns)) % (3600 * SECOND))) 0

	before=$(cells history "FROM_NS TO_NS COUNT" DEV=b1 PROTO=ipv4)
	must step_clock 172807 && defer step_clock -172807
	want_eq "setting it moves no step" \
		"$(cells history "FROM_NS TO_NS COUNT" DEV=b1 PROTO=ipv4)" "$before"
	want "status has the new time" $(($(status realtime_ns) / SECOND - EPOCHSECONDS)) -5 0
}

case_reset() {
	local start

	ns_add a b
	wire a b 1
	must traffic udp 10.0.1.9 9 ns=a count=10
	look_at_clock
	start=$NOW
	ip_in a <<<"link set a1 mtu 1400"
	reset_module || return
	want "empties the history" "$(rows history DEV=b1 PROTO=ipv4)" 0
	want "its flows" "$(rows history_flows DPORT=9)" 0
	want "and the events" "$(rows device_events EVENT=mtu)" 0
	want_min "which starts again" "$(status history_from_ns)" "$start"
	want_history_adds_up
}

case_off() {
	local with

	need_own_module || return
	with=$(status memory_bytes)
	reload history=0 || return
	defer reload
	want "history=0 frees its memory, in KiB" $(((with - $(status memory_bytes)) / 1024)) \
		1240 1536
	ns_add a b
	wire a b 1
	must traffic udp 10.0.1.9 9 ns=a count=10
	want_sum "drops are counted" 10 drops COUNT DEV=b1 PROTO=ipv4
	want "but no file has a past" \
		"$(awk 'FNR > 1' "$DEBUGFS"/{history*,device_events} | wc -l)" 0
	want "and status says so" "$(status history_bytes)" 0
	must unload
	want_status "too small a size is refused" 1 load history=255
}

use_module
run_cases
