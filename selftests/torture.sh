#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: debug
#
# Everything at once. The guest fails by itself if the kernel warns.

# shellcheck source=selftests/lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=selftests/lib/torture.sh
source "$SELFTESTS/lib/torture.sh"
# shellcheck source=selftests/lib/bypass.sh
source "$SELFTESTS/lib/bypass.sh"

PHASE_SECONDS=$((${TORTURE_SECONDS:-16} / 2))
LOADS=${TORTURE_LOADS:-2}
FLOOD=1000
ODD_FRAMES=40
XDP_FRAMES=30
REFUSALS=20
FILES=(drops totals bypass flows flow_details stacks packets latency histograms napi
	timeline iomem numa status summary history{,_flows,_waits,_tcp,_tcp_flows,_bypass}
	device_events tcp tcp_flows)
SETTINGS=(sample={0,1,7} latency={0,1,1} snaplen={0,64,2048} slow_us={0,1000}
	match={,port=9,dev=b1,nonsense})
declare -A workers
# The jobs that only some kernels can do.
optional_jobs=()

# A job is one round of work, and succeeds only if it did all of it.

# Pinning fails while that CPU is offline, before anything is sent.
job_flood() {
	traffic udp 10.0.1.9 9 ns=a cpu="$1" count="$FLOOD" sport=$((1024 + RANDOM))
}

job_deliver() {
	pick udp tcp
	traffic deliver 10.0.1.2 7000 ns=a to=b proto="$PICKED" count=20 \
		hold_us=$((RANDOM % 3000)) && traffic churn ns=b count=2
}

# Drops with a conntrack entry and a socket, each of which is about to go.
job_firewall() {
	traffic udp 10.0.1.2 80 ns=a count=20 &&
		traffic syn 10.0.1.2 80 ns=a count=5
}

# Drops at a device that is then renamed, moved, and deleted with a full queue.
job_containers() {
	traffic netns box >/dev/null &&
		ip -n a link add out up type veth peer name in netns box &&
		ip -n box link set in up && traffic ready out ns=a &&
		traffic frame out "ffffffffffff 020000000001 a000" ns=a vary=12 \
			count="$ODD_FRAMES" &&
		tc -n a qdisc add dev out root netem delay 200s &&
		traffic frame out "ffffffffffff 020000000001 a000" ns=a count=5 &&
		ip -n box -b - <<-END &&
			link set in down name moved
			link set moved netns b
			netns del box
		END
		ip -n a link del out
}

# Retransmits, an abort, and then refusals in a namespace that goes at once.
job_tcp() {
	traffic tcp 10.0.8.2 7001 ns=a size=200000 &&
		traffic tcp 10.0.1.2 7002 ns=a close_last=1 &&
		traffic netns shut >/dev/null &&
		traffic syn 127.0.0.1 9 ns=shut count="$REFUSALS" && ip netns del shut
}

start_tcp() {
	wire a b 8 && ip_in a <<<"route add 10.0.8.2 dev a8 rto_min 20ms" &&
		qdisc a a8 netem loss 5% && daemon server 7001 ns=b &&
		daemon server 7002 ns=b request=10
}

# Drops whose location is in a module that then goes.
job_modules() {
	modprobe bridge && ip -n b link add br0 up type bridge &&
		traffic frame br0 "ffffffffffff 020000000001 88e1" ns=b count=3 &&
		ip -n b link del br0 && rmmod bridge
}

# Links 2 to 4 each have a program that fails in its own way; see start_xdp.
job_xdp() {
	local link

	for link in 2 3 4; do
		traffic udp "10.0.$link.2" 9 ns=a count="$XDP_FRAMES" || return
	done
}

# Traps whose names are in a driver that then goes.
job_switch() {
	load_netdevsim || return
	switch_add sw && inside sw devlink trap set "$SWITCH" trap tail_drop action trap &&
		run_switch sw
	rmmod netdevsim
}

start_xdp() {
	wire a b 2 && daemon xdp_drop b2 ns=b verdict="$XDP_ABORTED" &&
		wire a b 3 && daemon xdp_drop b3 ns=b verdict="$XDP_ABORTED" native=1 &&
		wire a b 4 && daemon xdp_redirect b4 999 ns=b native=1 && optional_jobs+=(xdp)
}

job_hotplug() {
	local online=/sys/devices/system/cpu/cpu1/online

	pause $((2 + RANDOM % 4))
	echo 0 >"$online" && pause "0.$RANDOM" && echo 1 >"$online"
}

# An open file pins the module, so readers give way once rmmod was refused.
may_read() {
	pause "0.$((RANDOM % 3))1"
	[[ ! -e $TMP/unloading ]] && pick "${FILES[@]}"
}

job_whole_reader() {
	may_read && cat "$DEBUGFS/$PICKED" >/dev/null
}

job_slow_reader() {
	may_read && {
		read -rN $((1 + RANDOM % 300)) _
		pause "0.$RANDOM"
		read -rN 1 _ || :
	} <"$DEBUGFS/$PICKED"
}

job_writer() {
	pause "0.$RANDOM"
	pick "${SETTINGS[@]}"
	write_param "${PICKED%%=*}" "${PICKED#*=}"
}

job_reset() {
	pause "0.$RANDOM"
	write_param tcp $((RANDOM % 3 > 0))
	write_param reset 1
}

# repeat SEED JOB [ARGUMENT]: until the storm ends, and for one success at
# least. Prints how many there were.
repeat() {
	local rounds=0 tries=0

	RANDOM=$1
	# Or each load would get a tenth of a CPU. Every job still runs during one.
	renice -n 10 -p "$BASHPID" >/dev/null
	while [[ ! -e $TMP/calm ]] || ((!rounds && tries++ < 20)); do
		if "job_$2" "${@:3}"; then rounds=$((rounds + 1)); else pause 0.1; fi
	done
	echo "$rounds"
}

start_storm() {
	local job seed

	rm -f "$TMP/calm"
	workers=()
	for job in flood_{0,1} deliver firewall tcp containers modules hotplug \
		{whole,slow}_reader writer "${optional_jobs[@]}" "$@"; do
		seed=$RANDOM
		# shellcheck disable=SC2086 # a flood's CPU is its argument
		repeat $seed ${job/flood_/flood } >"$TMP/$job" 2>"$TMP/$job.errors" &
		workers[$job]=$!
	done
}

rounds_of() {
	echo "$(<"$TMP/$1")"
}

end_storm() {
	local job idle='' summary=rounds:

	: >"$TMP/calm"
	wait "${workers[@]}"
	for job in "${!workers[@]}"; do
		summary+=" $job=$(rounds_of "$job")"
		(($(rounds_of "$job"))) || idle+="$job: $(tail -n 3 "$TMP/$job.errors") "
	done
	diag "$summary"
	want_eq "every job did its work" "$idle" ""
	want_eq "no device or module failed to come or go" \
		"$(head -qn 3 "$TMP"/{containers,modules}.errors)" ""
}

# Reads the exact counts over and over. Prints each that fell, then "read".
watch_counts() {
	renice -n 10 -p "$BASHPID" >/dev/null
	awk -v dir="$DEBUGFS" -v calm="$TMP/calm" '
	function check(file, keys,   path, at, key, n, i, name, line) {
		path = dir "/" file
		if ((getline <path) <= 0)
			print "cannot read " file
		for (i = 1; i <= NF; i++)
			at[$i] = i
		n = split(keys, key)
		while ((getline <path) > 0) {
			name = file
			for (i = 1; i <= n; i++)
				name = name " " $at[key[i]]
			if ($at["COUNT"] + 0 < last[name])
				print name " fell from " last[name] " to " $at["COUNT"]
			last[name] = $at["COUNT"] + 0
		}
		close(path)
	}
	BEGIN {
		do {
			check("totals", "CLASS REASON")
			check("drops", "ID")
			check("tcp", "EVENT DEVID")
			check("bypass", "CLASS REASON DEVID")
		} while ((getline <calm) < 0)
		print "read"
	}'
}

case_exact() {
	local watcher flooded

	reload entries=16 history=256 || return
	start_storm
	watch_counts >"$TMP/falls" &
	watcher=$!
	pause "$PHASE_SECONDS"
	end_storm
	wait "$watcher"
	want_eq "no count ever fell" "$(<"$TMP/falls")" read

	flooded=$((($(rounds_of flood_0) + $(rounds_of flood_1)) * FLOOD))
	want_sum "every drop of the floods" "$flooded" totals COUNT REASON=OTHERHOST
	want_sum "and in the rows" "$flooded" drops COUNT REASON=OTHERHOST
	want_sum "and in the history" "$flooded" history COUNT REASON=OTHERHOST
	want_sum "every drop at the devices that went" \
		$(($(rounds_of containers) * ODD_FRAMES)) \
		drops COUNT REASON=UNHANDLED_PROTO
	want_sum "every refusal in the namespaces that went" $(($(rounds_of tcp) * REFUSALS)) \
		tcp COUNT EVENT=reset_received "NETNS!=${NETNS[a]}|${NETNS[b]}"

	[[ -e $TMP/xdp ]] || return 0
	want_sum "every abort, as one that drops has too" $((2 * $(rounds_of xdp) * XDP_FRAMES)) \
		bypass COUNT REASON=XDP_ABORTED CLASS=noise
	want_sum "every failed redirect, as a loss" $(($(rounds_of xdp) * XDP_FRAMES)) \
		bypass COUNT SOURCE=xdp CLASS=loss
}

unload_in_storm() {
	rmmod netdropmon 2>/dev/null && return
	: >"$TMP/unloading"
	PATIENCE=120 await unload 2>/dev/null || return
	rm "$TMP/unloading"
}

case_reloads() {
	local loads=0 end=$((SECONDS + PHASE_SECONDS))

	module_loaded || must load || return
	start_storm reset
	while ((loads < LOADS || SECONDS < end)); do
		pick entries={16,2048} history={0,256} latency=0 tcp=0 sample=1 snaplen=128
		must unload_in_storm || break
		must load "$PICKED" || break
		((++loads % 20)) || diag "$loads loads after $SECONDS s"
		pause "0.$RANDOM"
	done
	end_storm
	want_min "loads" "$loads" "$LOADS"
	want_still_exact
}

case_leaks() {
	want_nothing_left
}

use_module
ns_add a b
wire a b 1
firewall a ip "chain translate { type nat hook output priority -100
	th dport 80 dnat to 10.0.1.3; }
	chain leave { type filter hook postrouting priority 0
	ip daddr 10.0.1.3 drop; }"
start_tcp
if [[ -e /proc/sys/kernel/unprivileged_bpf_disabled ]]; then
	start_xdp
else
	skip "the kernel has no XDP programs"
fi
need_netdevsim && rmmod netdevsim && ns_add sw && optional_jobs+=(switch)
run_cases
