# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Networks and traffic. The test itself stays in the host's network namespace
# and leaves it alone. All of this is undone when the case ends.
#
# "wire a b N" builds this, with permanent neighbours, so that nothing is sent
# but what the test sends:
#
#	namespace a                         namespace b
#	device aN    <------ veth ------>   device bN
#	10.0.N.1/24  fd00:N::1/64           10.0.N.2/24  fd00:N::2/64
#	02:00:00:00:NN:01                   02:00:00:00:NN:02
#
# 10.0.N.9 has a neighbour entry in a, but is nobody's: b drops what is sent to
# it as another host's. N is from 1 to 99.

TRAFFIC=${NETDROPMON_TRAFFIC:-$SELFTESTS/traffic}
declare -A NETNS	# inode number by name
declare -A ns_has_ipv6

# traffic MODE ARGUMENT... [OPTION=VALUE...]: run it bare for the list.
traffic() {
	"$TRAFFIC" "$@"
}

# daemon MODE ...: a traffic mode that stays. It is ready on return, and its
# process id is in $DAEMON.
daemon() {
	DAEMON=$("$TRAFFIC" "$@") || fail "set-up: traffic $*" || return
	defer stop "$DAEMON"
}

# background COMMAND...: a program, whose process id is then in $DAEMON.
background() {
	"$@" &
	DAEMON=$!
	defer stop $DAEMON
}

has_ended() {
	local state

	! read -r _ _ state _ 2>/dev/null <"/proc/$1/stat" || [[ $state == Z ]]
}

# stop PID: end a process that the test started, and wait until it has ended.
stop() {
	local i

	# Its id may be another's by the time the case ends.
	for i in "${!deferred[@]}"; do
		[[ ${deferred[i]} == "'stop' '$1'" ]] && deferred[i]=:
	done
	kill "$1" 2>/dev/null
	wait "$1" 2>/dev/null
	await has_ended "$1"
}

# inside NS COMMAND...: unlike "ip netns exec", this keeps debugfs in sight.
inside() {
	nsenter --net="/run/netns/$1" "${@:2}"
}

# in_ns NS: the term that picks that namespace's rows.
in_ns() {
	echo "NETNS=${NETNS[$1]}"
}

# ours NS...: the same, but in a guest, where nothing else runs, for all rows.
ours() {
	local name inodes=

	for name; do
		inodes+="|${NETNS[$name]}"
	done
	! in_guest || inodes='|.*'
	echo "NETNS=${inodes#|}"
}

# ns_add [-6] NS...: quiet namespaces with lo up, and with IPv6 only after -6.
ns_add() {
	local ipv6=0 name inode

	[[ $1 == -6 ]] && ipv6=1 && shift
	defer ns_del "$@"
	must traffic netns "$@" ipv6=$ipv6 >"$TMP/inodes" || return
	while read -r name inode; do
		NETNS[$name]=$inode
		ns_has_ipv6[$name]=$ipv6
	done <"$TMP/inodes"
}

# ns_del NS...: those that still exist.
ns_del() {
	local name commands=

	for name; do
		[[ -e /run/netns/$name ]] && commands+="netns del $name"$'\n'
	done
	[[ -z $commands ]] || ip -b - <<<"$commands"
}

# ip_in NS: run the "ip" commands on standard input there.
ip_in() {
	must ip -n "$1" -b -
}

# sysctl_in NS NAME=VALUE...
sysctl_in() {
	must inside "$1" sysctl -qw "${@:2}"
}

# host_sysctl NAME=VALUE: until the case ends, and only after need_guest.
host_sysctl() {
	local name=${1%%=*}

	defer sysctl -qw "$name=$(<"/proc/sys/${name//.//}")"
	must sysctl -qw "$1"
}

# end_commands NS N SIDE: configure one end of link N.
end_commands() {
	local dev=$1$2 other=$((3 - $3)) mac

	printf -v mac 02:00:00:00:%02d "$2"
	echo "link set $dev address $mac:0$3 up"
	echo "addr add 10.0.$2.$3/24 dev $dev"
	echo "neigh add 10.0.$2.$other lladdr $mac:0$other dev $dev"
	echo "neigh add 10.0.$2.9 lladdr $mac:09 dev $dev"
	((ns_has_ipv6[$1])) || return 0
	echo "addr add fd00:$2::$3/64 dev $dev nodad"
	echo "neigh add fd00:$2::$other lladdr $mac:0$other dev $dev"
	echo "neigh add fd00:$2::9 lladdr $mac:09 dev $dev"
}

# Carrier is noticed by a work item, and until then a device drops what it is
# given.
links_ready() {
	must traffic ready "$1$3" ns="$1" && must traffic ready "$2$3" ns="$2"
}

# wire A B N: see the drawing above.
wire() {
	ip_in "$1" <<-END || return
		link add $1$3 type veth peer name $2$3 netns $2
		$(end_commands "$1" "$3" 1)
	END
	ip_in "$2" <<<"$(end_commands "$2" "$3" 2)" && links_ready "$@"
}

# wire_devices A B N DEV_A DEV_B: the same with two devices of the host's.
wire_devices() {
	must ip -b - <<-END || return
		link set $4 netns $1 name $1$3
		link set $5 netns $2 name $2$3
	END
	defer ip -n "$1" link set "$1$3" netns $$ name "$4"
	defer ip -n "$2" link set "$2$3" netns $$ name "$5"
	ip_in "$1" <<<"$(end_commands "$1" "$3" 1)" &&
		ip_in "$2" <<<"$(end_commands "$2" "$3" 2)" && links_ready "$@"
}

# wire_nics A B N: the same with the guest's two NICs, which have interrupts.
wire_nics() {
	need_guest && need_kmod virtio_net && wire_devices "$@" eth0 eth1
}

# qdisc NS DEV KIND...: the device's root qdisc, until the case ends.
qdisc() {
	must tc -n "$1" qdisc add dev "$2" root "${@:3}" &&
		defer tc -n "$1" qdisc del dev "$2" root
}

# firewall NS FAMILY CHAINS: an nftables table, until the case ends.
firewall() {
	need_command nft || return
	must inside "$1" nft "table $2 test { $3"$'\n}' &&
		defer inside "$1" nft delete table "$2" test
}

# link_counter NS DEV NAME: tx_packets or tx_dropped, as the device counts it.
link_counter() {
	local -A column=([tx_packets]=10 [tx_dropped]=12)
	local fields

	while IFS=' :' read -ra fields; do
		[[ ${fields[0]} == "$2" ]] && echo "${fields[column[$3]]}"
	done < <(inside "$1" cat /proc/net/dev)
	return 0
}

# ether N: the addresses of a frame that crosses link N from a to b, in hex.
ether() {
	printf '02000000%02d02 02000000%02d01' "$1" "$1"
}

# mib NS NAME: one of the kernel's own counters, as nstat names it.
mib() {
	local name value

	while read -r name value _; do
		[[ $name == "$2" ]] && echo "$value"
	done < <(inside "$1" nstat -asz "$2")
	return 0
}
