#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# repeat: 7
#
# "why" explains the faults of devices and their queues.
# shellcheck disable=SC2016 # the variables in conditions are jq's
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/why.sh
source "$SELFTESTS/lib/why.sh"

# shape QDISC...: the victim's way back to src, where port 7000 is read.
shape() {
	victim
	daemon reader 7000 ns=src
	must tc -n victim qdisc add dev "$DEV" root "$@"
}

send_back() {
	must traffic udp "$SRC" 7000 ns=victim count=20 "$@"
}

case_qdisc_limit() {
	shape handle 1: netem limit 5 delay 60s
	send_back
	explains qdisc 'is("loss"; 15)' '.dev == $DEV' '.counters.qdisc_drops == 15' \
		'quotes("netem 1:.* 5 packets")' 'quotes("60.0s")'
	reset_module
	must tc -n victim qdisc del dev "$DEV" root
	explains qdisc-reset '.count == 5'
}

case_child_qdisc() {
	need_kmod sch_tbf || return
	shape handle 1: tbf rate 1mbit burst 2000 limit 5000
	must tc -n victim qdisc add dev "$DEV" parent 1:1 handle 2: pfifo limit 0
	send_back
	explains qdisc '.count == 20' 'quotes("pfifo 2:.*1:1")'
}

# fq sends a flow's first packets at once, and holds the rest for its rate.
case_fq_flow_limit() {
	need_kmod sch_fq || return
	shape handle 1: fq flow_limit 5 maxrate 8bit initial_quantum 1 quantum 100
	send_back
	explains qdisc-flow-limit 'is("loss"; 12; 15)' '.count == .counters.qdisc_flow_drops' \
		'quotes("flow_limit of 5 ")' 'runs("fq flow_limit 20$")'
	never_says '10,000'
}

case_htb_without_a_class() {
	need_kmod sch_htb || return
	shape handle 1: htb direct_qlen 0
	send_back
	explains qdisc-unclassified 'is("loss"; 20)' 'quotes("direct_qlen")'
}

case_fq_limit() {
	need_kmod sch_fq || return
	shape handle 1: fq limit 7 maxrate 8bit initial_quantum 1 quantum 100
	send_back
	explains qdisc 'is("loss"; 10; 13)' 'quotes("limit of 7 packets")'
}

# Pacing makes TCP's second flight leave later than a horizon of 1 us.
case_fq_horizon() {
	need_kmod sch_fq || return
	shape handle 1: fq horizon 1us
	daemon server 7001 ns=src
	background "$TRAFFIC" tcp "$SRC" 7001 ns=victim size=10000000 pacing=50000 2>/dev/null
	explains qdisc-horizon '.counters.qdisc_horizon_drops > 0' 'quotes("horizon of 1.0*us")'
}

# below_shaper QDISC...: the first packet leaves, and that qdisc holds the rest.
below_shaper() {
	need_kmod sch_tbf && need_kmod "sch_$1" || return
	shape handle 1: tbf rate 8bit burst 1100 limit 100000
	must tc -n victim qdisc add dev "$DEV" parent 1:1 handle 2: "$@"
	send_back size=1000
}

case_fq_codel_memory() {
	below_shaper fq_codel memory_limit 8192 || return
	[[ $(tc -n victim -s qdisc) == *drop_overmemory* ]] ||
		skip "this fq_codel holds a local sender's packets beyond its memory_limit" || return
	explains qdisc '.counters.qdisc_memory_drops == .count' 'quotes("memory_limit of 8.0KiB")'
}

case_sfq_limit() {
	below_shaper sfq limit 9 depth 4 || return
	OTHERS=1 explains qdisc 'quotes("limit of 9 .* depth of 4 ")'
}

# Without a link monitor, the bond keeps its carrier when its member goes down.
case_bond() {
	need_kmod bonding && need_kmod dummy || return
	victim "link add both type bond miimon 0" "link add member master both type dummy" \
		"link set both arp off up" "route add FAR dev both"
	must traffic ready both ns=victim
	must ip -n victim link set member down
	reset_module
	must traffic udp "$FAR" 7000 ns=victim count=20
	explains bond 'is("loss"; 20)' '.dev == "both" and .harm == "outage"'
}

case_tbf_burst() {
	need_kmod sch_tbf || return
	shape tbf rate 1mbit burst 500 limit 50000
	send_back size=1000
	explains qdisc-burst '.count == 20' 'quotes("\\b500\\b")'
}

case_netem_loss() {
	shape netem loss 100%
	send_back
	explains netem-loss '.count == 20' 'quotes("100%")'
}

has_no_carrier() {
	[[ $(ip -n victim link show "$DEV") == *"state "*DOWN* ]]
}

case_no_carrier() {
	victim
	must ip -n src link set "$NEAR" down
	await has_no_carrier
	must ip -n victim neigh replace "$SRC" lladdr 02:00:00:00:00:01 dev "$DEV"
	reset_module
	send_back
	explains link-down 'is("loss"; 20)' 'quotes("carrier")' 'quotes("\($NEAR).* src")'
}

case_veth_mtu() {
	victim "link set DEV mtu 9000"
	send_back size=4000
	explains veth-mtu 'is("loss"; 20)' 'quotes("\($DEV).* 9000.* \($NEAR).* src.* 1500")'
}

# The segments of one GSO buffer all reach the backlog before it is served.
case_backlog() {
	need_guest && need_command ethtool || return
	victim
	daemon reader 7000 ns=victim
	must inside src ethtool -K "$NEAR" tx-udp-segmentation off >/dev/null
	host_sysctl net.core.netdev_max_backlog=25
	send "$DST" 7000 size=6000 gso=100 count=1
	explains backlog 'is("loss"; 34; 35)' 'quotes("netdev_max_backlog.* 25\\b")'
}

case_other_host() {
	victim
	send "${DST%2}9" 7000
	explains other-host 'is("stray"; 20)'
}

case_unknown_vlan() {
	victim
	send_frames "8100 0063 $(ipv4 17 '9c401b58 00080000')"
	explains other-host '.count == 20' 'quotes($DST)'
}

case_unknown_ethertype() {
	victim
	send_frames 88e1
	explains unknown-ethertype 'is("stray"; 20)' 'quotes("0x88e1")' \
		'.counters.rx_dropped == 20'
}

begin_why
run_cases
