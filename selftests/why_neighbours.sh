#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "why" finds what keeps a neighbour from answering, and whose a MAC address is.
# kernels: 5.10 6.12 7
# shellcheck disable=SC2016 # the variables in conditions are jq's
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/why.sh
source "$SELFTESTS/lib/why.sh"
# shellcheck source=lib/why_state.sh
source "$SELFTESTS/lib/why_state.sh"

case_bridge_ports() {
	need_kmod bridge && need_command bridge || return
	lan vlan_filtering 1
	station one 10.1.0.11/24
	station two 10.1.0.12/24
	must bridge -n victim -b - <<-END
		link set dev to_one isolated on
		link set dev to_two isolated on
	END
	send_from one 10.1.0.12
	explains neighbour-cut-off 'is("loss"; 5)' 'quotes("to_one.* to_two.* isolated")'

	must bridge -n victim -b - <<-END
		link set dev to_two isolated off
		vlan del dev to_two vid 1
		vlan add dev to_two vid 20 pvid untagged
	END
	explains neighbour-cut-off 'quotes("to_two.* VLAN 1\\b")' 'quotes("VLANs: 20")'

	must ip -n victim link set to_two nomaster
	explains neighbour-other-link 'quotes("veth to_two")'
}

case_address_on_bridge_port() {
	need_kmod bridge || return
	victim "link add br0 up type bridge" "link set DEV master br0"
	impatient victim "$DEV"
	send_from victim "${SRC%1}77"
	explains neighbour-cut-off 'is("loss"; 5)' 'quotes("\($DEV).* br0")'
}

case_macvlan_and_parent() {
	need_kmod macvlan || return
	victim
	ns_add guest
	must ip -n victim link add child link "$DEV" netns guest type macvlan mode bridge
	ip_in guest <<-END
		link set child up
		addr add ${SRC%1}77/24 dev child
	END
	impatient victim "$DEV"
	send_from victim "${SRC%1}77"
	explains neighbour-cut-off 'is("loss"; 5)' 'quotes("macvlan child.* \($DEV)")'
}

case_holder_refuses() {
	need_kmod bridge || return
	lan
	station one 10.1.0.11/24 "addr add 10.1.0.77/32 dev lo"
	impatient victim br0
	sysctl_in one net.ipv4.conf.all.arp_ignore=1
	send_from victim 10.1.0.77
	explains neighbour-refuses 'is("loss"; 5)' 'quotes("arp_ignore is 1")' \
		'quotes("\\blo\\b.* one\\b")'

	sysctl_in one net.ipv4.conf.all.arp_ignore=0 net.ipv4.conf.all.rp_filter=1
	must ip -n one route add blackhole 10.1.0.1
	reset_module
	send_from victim 10.1.0.11
	explains neighbour-refuses 'is("loss"; 5)' 'quotes("rp_filter.* 10.1.0.1\\b")'
}

case_local_rule_is_missing() {
	need_kmod bridge || return
	lan
	station one 10.1.0.11/24 "rule del pref 0" "rule add pref 9 to 10.1.0.11 prohibit"
	impatient victim br0
	send_from victim 10.1.0.11
	explains neighbour-refuses 'is("loss"; 5)' 'runs("^ip netns exec one ip rule")'
}

case_slow_neighbour() {
	need_kmod bridge || return
	lan
	station one 10.1.0.11/24
	sysctl_in victim net.ipv4.neigh.br0.{unres_qlen_bytes=1,retrans_time_ms=60000}
	send_from victim 10.1.0.77
	must ip -n victim neigh change 10.1.0.77 lladdr 02:00:00:00:00:77 nud stale dev br0
	explains neighbour-queue 'is("loss"; 4)' 'runs("br0/unres_qlen_bytes")'
}

bridge_is_down() {
	[[ $(ip -n victim link show br0) == *"state DOWN"* ]]
}

case_unused_bridge() {
	need_kmod bridge || return
	lan
	must ip -n victim link add port master br0 type veth
	must await bridge_is_down
	must ip -n victim route add default via "$SRC"
	impatient victim br0
	send_from victim 10.1.0.77
	explains neighbour-cut-off 'is("loss"; 5)' 'quotes("default via \($SRC)")'
}

case_overlapping_subnet() {
	need_kmod bridge || return
	lan
	station one 10.1.0.11/24
	must ip -n victim route add default via "$SRC"
	impatient victim br0
	send_from victim 10.1.0.77
	explains neighbour-failed 'is("loss"; 5)' 'quotes("default via \($SRC)")' \
		'quotes("10.1.0.11")'
}

# As a routed container is set up.
# shellcheck disable=SC2119 # it needs no more commands
case_proxy_arp() {
	gateway
	must ip -n inner route replace default via 169.254.1.1 dev inner98 onlink
	sysctl_in victim net.ipv4.conf.victim98.proxy_arp=1
	impatient inner inner98
	send_from inner "$SRC"
	explains neighbour-proxy 'is("loss"; 5)' 'quotes("169.254.1.1.* no route")' \
		'quotes("victim98")'
}

case_two_hosts_one_address() {
	need_kmod bridge || return
	lan
	station one 10.1.0.11/24 "link set eth0 address 02:00:00:00:01:11"
	station two 10.1.0.11/24
	must ip -n victim neigh replace 10.1.0.11 lladdr 02:00:00:00:01:11 dev br0
	daemon reader 7000 ns=two
	send_from victim 10.1.0.11
	explains address-conflict 'is("loss"; 5)' '.netns_name == "one"' 'quotes("\\btwo\\b")'
}

case_stale_mac() {
	victim "link set DEV address 02:00:00:00:00:77"
	send "$DST" 7000
	explains stale-mac 'is("loss"; 20)' 'quotes(":02\\b.* 02:00:00:00:00:77")' \
		'runs("^ip netns exec src ip neigh replace \($DST) lladdr 02:00:00:00:00:77")'
}

case_cloned_tunnel_mac() {
	local overlay="link add overlay up address 02:00:00:00:00:77 type vxlan id 7 dstport 4789"

	need_kmod vxlan || return
	victim "$overlay remote SRC"
	ip_in src <<-END
		$overlay remote $DST
		addr add 10.1.0.1/24 dev overlay
		neigh add 10.1.0.2 lladdr 02:00:00:00:00:78 dev overlay
	END
	defer ip -n src link del overlay
	send 10.1.0.2 7000
	explains vxlan-same-mac 'is("loss"; 20; 29)' 'quotes("src.* 02:00:00:00:00:77")'
}

# A container reaches itself through the address of a service.
case_hairpin() {
	need_command nft && need_kmod nft_nat && need_kmod br_netfilter || return
	lan
	sysctl_in victim net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1
	station pod 10.1.0.2/24 "route add default via 10.1.0.1"
	nat prerouting "ip daddr 10.96.0.5 dnat to 10.1.0.2"
	must traffic udp 10.1.0.2 7000 ns=victim count=1
	reset_module
	must traffic udp 10.96.0.5 7000 ns=pod count=20
	explains bridge-hairpin 'is("loss"; 20)' 'runs("dev to_pod hairpin on")'
}

begin_why
run_cases
