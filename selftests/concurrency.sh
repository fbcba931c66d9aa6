#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# repeat: 7
#
# Everything at once, on every CPU: counts stay exact, and nothing crashes.
# The runner fails a guest whose kernel logs a warning.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

floods=()

# Each CPU drops in its own task (at the qdisc) and in a softirq (on receipt).
start_floods() {
	local cpu

	floods=()
	for ((cpu = 0; cpu < CPUS; cpu++)); do
		background "$TRAFFIC" udp 10.0.1.9 9 ns=a cpu="$cpu" count=0 \
			burst=30 gap_us=30000 >"$TMP/received.$cpu"
		floods+=("$DAEMON")
		background "$TRAFFIC" udp 10.0.2.2 9 ns=a cpu="$cpu" count=0 \
			burst=30 gap_us=30000 >"$TMP/sent.$cpu"
		floods+=("$DAEMON")
	done
	background "$TRAFFIC" deliver 10.0.1.2 7000 ns=a to=b count=0 \
		gap_us=20000 >/dev/null
	floods+=("$DAEMON")
}

stop_floods() {
	local pid

	for pid in "${floods[@]}"; do
		stop "$pid"
	done
}

# flood_size received|sent
flood_size() {
	awk '{ n += $1 } END { print n }' "$TMP/$1".*
}

# Devices whose rows have to be folded to make room for the next ones.
churn_devices() {
	local i

	for i in {1..6}; do
		echo "link add out$i up group 1 type veth peer name in$i"
		echo "link set in$i up"
	done | ip -n b -b -
	traffic spread out "ffffffffffff 020000000001 88b5" ns=b last=6
	ip -n b link del group 1
}

case_exact_during_reads_and_folds() {
	local falls=0 last=0 now

	! in_guest || reload entries=16
	mark drops totals
	start_floods
	for _ in {1..4}; do
		churn_devices
		now=$(sum totals COUNT)
		((now >= last)) || falls=$((falls + 1))
		last=$now
	done
	stop_floods
	want "the total never fell" "$falls" 0
	want_min "there was a flood" "$(flood_size sent)" 500
	want_flood received 'OTHERHOST' 'ip_rcv.*'
	want_flood sent 'QDISC_.*' 'kfree_skb_list.*'
}

# want_flood NAME REASON LOCATION: the location serves where reasons do not.
want_flood() {
	if ! in_guest; then
		want_sum "exact: $1" "$(flood_size "$1")" drops COUNT \
			"$(ours a b)" PROTO=ipv4 "DEV=$([[ $1 == sent ]] && echo a2 || echo b1)"
	elif has_reasons; then
		want_sum "exact: $1" "$(flood_size "$1")" totals COUNT "REASON=$2"
	else
		want_sum "exact: $1" "$(flood_size "$1")" drops COUNT "LOCATION=$3"
	fi
}

case_parameters_change_in_a_flood() {
	local setting

	need_own_module || return
	reload
	start_floods
	for _ in {1..2}; do
		for setting in sample=1 latency=0 snaplen=64 match=port=9 latency=1 \
			reset=1 slow_us=0 snaplen=2048 sample=0 match= snaplen=0; do
			must write_param "${setting%%=*}" "${setting#*=}"
			pause 0.01
		done
		must cat "$DEBUGFS"/* >/dev/null
	done
	stop_floods
	reset_module
	traffic udp 10.0.1.9 9 ns=a count=123
	want_sum "it counts on" 123 drops COUNT DEV=b1
	want "and follows packets" "$(sum latency SAMPLES STAGE=tx_qdisc DEV=a1)" 123
}

case_unload_in_a_flood() {
	local loads=0

	need_own_module || return
	start_floods
	for _ in {1..2}; do
		reload sample=1 snaplen=128 slow_us=0 &&
			await reached 1 drops COUNT DEV=b1 && loads=$((loads + 1))
	done
	want "every load saw drops" "$loads" 2
}

case_unload_with_a_file_open() {
	local fd header

	need_own_module || return
	exec {fd}<"$DEBUGFS/drops"
	read -r -u "$fd" header
	# Refusing is safe, and so is failing the next read.
	rmmod netdropmon 2>/dev/null
	cat <&"$fd" &>/dev/null
	exec {fd}<&-
	want_match "the file was read" "$header" COUNT
	want_status "it unloads once the file is closed" 0 unload
	must load
}

case_cpu_goes_offline() {
	local online=/sys/devices/system/cpu/cpu1/online

	need_guest && need_two_cpus || return
	[[ -w $online ]] || skip "needs CPU hotplug" || return
	mark drops
	traffic udp 10.0.1.9 9 ns=a cpu=1 count=40
	echo 0 >"$online"
	want_sum "its counts remain" 40 drops COUNT DEV=b1
	reload
	echo 1 >"$online"
	traffic udp 10.0.1.9 9 ns=a cpu=1 count=30
	want_sum "one that was offline at load counts" 30 drops COUNT DEV=b1
}

CPUS=$(nproc)
((CPUS <= 4)) || CPUS=4
use_module
ns_add a b
wire a b 1
wire a b 2
qdisc a a2 netem loss 100%
run_cases
