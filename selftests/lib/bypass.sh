# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # sets variables for the tests
#
# XDP's verdicts, drivers' statistics, and a simulated switch.

XDP_ABORTED=0 XDP_DROP=1 XDP_PASS=2 XDP_TX=3

first_file NETDEVSIM_KO "${NETDROPMON_KO%/*}/netdevsim.ko"

# driver_count NS DEV REGEX: the sum of those lines of "ethtool -S".
driver_count() {
	inside "$1" ethtool -S "$2" | awk -v name="^($3):" '$1 ~ name { n += $2 } END { print n }'
}

load_netdevsim() {
	if [[ -n $NETDEVSIM_KO ]]; then
		modprobe psample && insmod "$NETDEVSIM_KO"
	else
		modprobe netdevsim
	fi
}

need_netdevsim() {
	need_guest && need_command devlink || return
	[[ -n $NETDEVSIM_KO ]] || modinfo netdevsim &>/dev/null ||
		skip "the kernel has no netdevsim" || return
	must load_netdevsim && defer unload_netdevsim
}

unload_netdevsim() {
	[[ ! -d /sys/module/netdevsim ]] || must rmmod netdevsim
}

# switch_add NS: the devlink device $SWITCH, whose one port $PORT is down. While
# it is up, it makes up ten packets a second for each trap that reports.
switch_add() {
	SWITCH=netdevsim/netdevsim7 PORT=swp1
	must inside "$1" sh -c 'echo 7 1 >/sys/bus/netdevsim/new_device' &&
		must ip -n "$1" link set eth0 name $PORT
}

# trap_count NS TRAP: the packets that the kernel says the trap has reported.
trap_count() {
	inside "$1" devlink -js trap show "$SWITCH" trap "$2" | jq '.trap[][].stats.rx.packets'
}

# run_switch NS: until each trap has reported a few packets.
run_switch() {
	must ip -n "$1" link set "$PORT" up
	pause 0.5
	must ip -n "$1" link set "$PORT" down
}
