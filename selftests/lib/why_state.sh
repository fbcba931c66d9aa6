# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154 # shares variables with why.sh
#
# For faults that involve more namespaces than the victim. Source it after why.sh.

INNER=10.0.98.2

# gateway [IP-COMMAND...]: a victim that forwards to the namespace "inner", which
# has $INNER on link 98.
gateway() {
	victim "$@"
	ns_add inner
	wire victim inner 98
	must ip -n inner route add default via 10.0.98.1
	sysctl_in victim net.ipv4.ip_forward=1
}

# nat HOOK RULE: makes that the victim's only NAT rule on the hook.
nat() {
	must inside victim nft "add table ip translate;
		add chain ip translate $1 { type nat hook $1 priority 0; };
		flush chain ip translate $1; add rule ip translate $1 $2"
}

# lan [BRIDGE-OPTION...]: a victim that has the bridge br0, with 10.1.0.1/24.
lan() {
	victim "link add br0 up type bridge $*" "addr add 10.1.0.1/24 dev br0"
}

# station [-6] NS ADDRESS [IP-COMMAND...]: a namespace whose eth0 leads to the port
# to_NS of br0. It gives up on a neighbour quickly.
station() {
	local ipv6=()

	[[ $1 == -6 ]] && ipv6=(-6) && shift
	ns_add "${ipv6[@]}" "$1"
	must ip -n victim link add "to_$1" up master br0 type veth peer name eth0 netns "$1"
	printf '%s\n' "link set eth0 up" "addr add $2 dev eth0" "${@:3}" | ip_in "$1"
	impatient "$1" eth0
	must traffic ready eth0 ns="$1" && must traffic ready "to_$1" ns=victim
}

# impatient NS DEV
impatient() {
	sysctl_in "$1" "net.ipv4.neigh.$2.retrans_time_ms=100"
}

# send_from NS ADDR [OPTION...]: five datagrams to port 7000.
send_from() {
	must traffic udp "$2" 7000 ns="$1" count=5 "${@:3}"
}

# send_ack SPORT DPORT SEQUENCE [COUNT]: a bare TCP segment from $SRC to $DST, with
# a good checksum.
send_ack() {
	local sum=$((2 * (0x0a00 + (link << 8)) + 1 + 2 + 6 + 20)) header

	((sum += $1 + $2 + ($3 >> 16) + ($3 & 0xffff) + 0x5010 + 0x1000))
	printf -v header '%04x%04x %08x 00000000 50101000 %04x0000' "$1" "$2" "$3" \
		$((0xffff - sum % 0xffff))
	send_frames "$(ipv4 6 "$header")" ipsum=1 count="${4:-1}"
}

# Without a reason, the module cannot tell such a segment from an old duplicate.
need_reason_for_ack() {
	kernel_at_least 5 17 || skip "the kernel gives no reason for a segment with no socket"
}
