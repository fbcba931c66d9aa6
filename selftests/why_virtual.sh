#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "why" explains the faults of bridges and tunnels.
# kernels: 5.10 6.12 7
# shellcheck disable=SC2016 # the variables in conditions are jq's
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/why.sh
source "$SELFTESTS/lib/why.sh"

# switch BRIDGE-OPTIONS [IP-COMMAND...]
switch() {
	need_kmod bridge && need_kmod dummy || return
	victim "link add br0 up type bridge mcast_snooping 0 $1" \
		"link set DEV master br0" \
		"link add out up master br0 mtu 1280 type dummy" "${@:2}"
	ETHER="020000000099 ${ETHER#* }"
	# Its IPv6 start-up chatter would be counted with the test's frames.
	sysctl_in src "net.ipv6.conf.$NEAR.disable_ipv6=1"
	reset_module
}

case_bridge_vlan() {
	switch "vlan_filtering 1" || return
	must bridge -n victim vlan add dev "$DEV" vid 10-12
	send_frames "8100 0063 88b5"
	explains bridge-vlan '.count == 20' 'quotes("VLAN 99")' \
		'quotes("\($DEV).* br0.* 1,10-12\\.")' \
		'runs("bridge vlan add dev \($DEV) vid 99")'
}

case_bridge_stp() {
	switch "stp_state 1 forward_delay 3000" || return
	send_frames 88b5
	explains bridge-stp 'is("policy"; 20)' 'quotes("\($DEV).* br0.* listening")'
}

case_bridge_mtu() {
	switch "" || return
	send_frames 88b5 pad=1400
	explains bridge-mtu 'is("loss"; 20)' 'quotes("\\bout\\b.* 1280")'
}

case_bridge_has_no_port() {
	switch "" "link set out down" || return
	send_frames 88b5
	explains bridge-no-port '.count == 20'
}

case_bridge_source() {
	switch "" || return
	ETHER="020000000099 010000000001" send_frames 88b5
	explains bridge-source '.count == 20'
}

case_bridge_firewall() {
	need_command nft && switch "" || return
	must inside victim nft \
		'table bridge wall { chain c { type filter hook forward priority 0; drop; }; }'
	send_frames 88b5
	explains firewall '.count == 20' 'quotes("bridge forward")' 'by({family: "bridge", chain: "c"})'
}

# tunnel KIND...: a device "tnl" of the victim, which is its way to 192.0.2.0/24.
tunnel() {
	need_kmod "$1" || return
	victim "link add tnl type $*" "link set tnl arp off up" \
		"route add 192.0.2.0/24 dev tnl"
}

send_into() {
	traffic udp 192.0.2.1 7000 ns=victim count=20 "$@"
}

case_tun() {
	need_kmod tun || return
	victim "tuntap add tnl mode tun" "link set tnl up txqueuelen 5" \
		"route add 192.0.2.0/24 dev tnl"
	send_into
	explains link-down '.count == 20 and .dev == "tnl"' 'quotes("carrier")'
	daemon deaf_tun tnl ns=victim
	must traffic ready tnl ns=victim
	reset_module
	send_into
	explains tun-ring 'is("loss"; 15)' 'quotes("\\b5 packets")'
}

case_tunnel_has_no_route() {
	tunnel ipip remote 198.51.100.1 || return
	send_into
	explains tunnel-no-route 'is("loss"; 20)' '.dev == "tnl"'
}

case_tunnel_loop() {
	tunnel ipip remote 192.0.2.99 || return
	send_into
	explains tunnel-transmit 'is("loss"; 20)' '.counters.collisions == 20'
}

case_no_such_tunnel() {
	tunnel ipip remote 198.51.100.1 || return
	send_frames "$(ipv4 4 "$(printf 45%062d 0)")" ipsum=1
	explains tunnel-unknown '.count == 20'
}

case_vxlan() {
	tunnel vxlan id 5 dstport 4789 || return
	send_into
	explains vxlan-no-remote 'is("loss"; 20)' 'runs("fdb show dev tnl")'
	reset_module
	send_frames "$(ipv4 17 "9c4012b5 00200000 08000000 00000900 $(printf %032d 0)")" ipsum=1
	explains vxlan-vni 'is("loss"; 20)'
}

case_openvswitch() {
	need_ovs_reasons || return
	victim
	must traffic ovs switch ns=victim count=9
	explains openvswitch '.count == 9 and .dev == "switch"'
}

case_wireguard() {
	local ours theirs

	need_command wg && tunnel wireguard || return
	(umask 077; wg genkey >"$TMP/ours"; wg genkey >"$TMP/theirs")
	ours=$(wg pubkey <"$TMP/ours") theirs=$(wg pubkey <"$TMP/theirs")
	send_into count=1 2>/dev/null
	explains wireguard-no-peer 'is("loss"; 1)' 'runs("wg show tnl allowed-ips")'

	must inside victim wg set tnl private-key "$TMP/ours" listen-port 5000 \
		peer "$theirs" allowed-ips 192.0.2.0/24
	ip_in src <<-END
		link add tnl up type wireguard
		addr add 198.51.100.1/24 dev tnl
	END
	defer ip -n src link del tnl
	must inside src wg set tnl private-key "$TMP/theirs" \
		peer "$ours" allowed-ips 198.51.100.0/24 endpoint "$DST:5000"
	from_now
	send 198.51.100.2 7000
	explains wireguard-source 'is("loss"; 20)' \
		'.netns_name == "victim" and .dev == "tnl"'

	# It holds 128 packets for a peer that does not answer, and one more.
	must inside victim wg set tnl peer "$theirs" remove \
		peer "$(wg genkey | wg pubkey)" \
		allowed-ips 192.0.2.0/24 endpoint "${SRC%1}9:5000"
	from_now
	send_into count=149
	explains wireguard-handshake 'is("loss"; 20)'
}

begin_why
run_cases
