# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The traffic that is timed, on top of the selftests' library. A workload is a
# name in WORKLOAD, followed by @RATE if it does not run back to back.

# The first packets fill caches and use up the sampler's first burst.
WARM=${BENCH_WARM:-20000}
COUNT=${BENCH_COUNT:-40000}
ROUNDS=${BENCH_ROUNDS:-1}
RESULTS_FILE=${BENCH_RESULTS:-/dev/null}
# This many new flows fill the module's table of them, as a lasting scan does.
FULL_OF_FLOWS=4500

# udp_frame DESTINATION PORT [SOURCE]: over link 1, in hex.
udp_frame() {
	tr -d ' \t\n' <<<"$(ether 1) 0800 4500 002e 0000 0000 4011 0000 ${3:-0a000101} $1
		0fa0 $2 001a 0000"
}

FIN=$(tr -d ' \t\n' <<<"$(ether 1) 0800 4500 0028 0000 0000 4006 64ce 0a000101 0a000102
	0fa0 1b58 00000001 00000000 5001 0400 6ae8 0000")

# The arguments of "traffic". XX is another byte in each run.
declare -A WORKLOAD=(
	[flood]="timed 10.0.1.9 9 ns=a"
	[firewall]="timed 127.0.0.1 9 ns=walled"
	[unrouted]="frame a1 $(udp_frame 0a090001 0009) ipsum=1 ns=a"
	[socket]="frame a1 $FIN ns=a"
	[one_flow]="frame a1 $(udp_frame 0a000102 0051) ipsum=1 ns=a"
	[new_flows]="frame a1 $(udp_frame 0a000102 0051 0bXX0000) ipsum=1 vary=28 ns=a"
	[delivered]="timed 10.0.1.2 7000 ns=a to=b"
	[connection]="tcp 10.0.1.2 7001 close_last=1 ns=a"
	[request]="stream 10.0.1.2 7002 reply=100 ns=a"
	[bulk]="stream 10.0.1.2 7003 size=65536 ns=a"
)
# These take longer, and so get this many times fewer rounds.
declare -A FEWER=([connection]=16 [request]=4 [bulk]=8)
# TCP's windows, its sockets in TIME_WAIT and the samplers take over a second to settle.
TCP_WARM_FACTOR=10

set_up_workloads() {
	! module_loaded || skip_all "netdropmon is loaded, and would be in every figure"
	use_module
	must unload
	ns_add a b walled
	wire a b 1
}

# Before any workload of drops but "flood".
set_up_drops() {
	firewall walled ip 'chain out { type filter hook output priority 0; policy drop; }' &&
		firewall b ip 'chain in { type filter hook input priority 0; udp dport 81 drop; }' &&
		sysctl_in b net.ipv4.ip_forward=1 net.ipv4.conf.{all,b1}.rp_filter=0 &&
		daemon listener 7000 ns=b
}

# Before "connection", "request" and "bulk".
set_up_servers() {
	daemon server 7001 request=100 reply=100 ns=b && daemon echo 7002 ns=b &&
		daemon server 7003 ns=b
}

# size_up WORKLOAD: sets $name, $rate, $warm and $count. An emulator is slow to
# sleep and wake, so a low rate has fewer rounds, for at most a minute.
size_up() {
	name=${1%@*} rate=0
	warm=$((WARM / ${FEWER[$name]:-1})) count=$((COUNT / ${FEWER[$name]:-1}))
	[[ ! ${FEWER[$name]-} ]] || warm=$((warm * TCP_WARM_FACTOR))
	[[ $1 == *@* ]] || return 0

	rate=${1#*@}
	warm=$((rate < warm ? rate : warm))
	((rate > 1000)) || count=$((count / 10))
	count=$((count < rate * 60 ? count : rate * 60))
	[[ $name != new_flows ]] || warm=$((warm > FULL_OF_FLOWS ? warm : FULL_OF_FLOWS))
}

# rounds_of WORKLOAD...: how many per_packet sends in all.
rounds_of() {
	local name rate warm count workload all=0

	for workload; do
		size_up "$workload"
		((all += (warm + count) * ROUNDS))
	done
	echo $all
}

# per_packet WORKLOAD [OPTION...]: nanoseconds, as the median of the rounds.
per_packet() {
	local name rate warm count round byte

	size_up "$1"
	for ((round = 0; round < ROUNDS; round++)); do
		printf -v byte %02x $((RANDOM % 256))
		# shellcheck disable=SC2086
		traffic ${WORKLOAD[$name]/XX/$byte} warm=$warm count=$count rate="$rate" "${@:2}"
	done | sort -n | sed -n "$((ROUNDS / 2 + 1))p"
}

# result FIELD...: a line of the results.
result() {
	local IFS=$'\t'

	echo "$*" >>"$RESULTS_FILE"
	diag "$*"
}
