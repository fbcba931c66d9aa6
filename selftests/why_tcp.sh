#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: 6.12 5.10 7
#
# "netdropmon why" on TCP's retransmits and resets. A dummy device stands for the
# path beyond this host: what is sent into it is lost without a drop.
# shellcheck disable=SC2016 # $ in single quotes is for jq
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=selftests/lib/why.sh
source "$SELFTESTS/lib/why.sh"

# A victim with a server, and with short timeouts and single segments from src.
server() {
	router "$@" || return
	ip_in src <<-END
		route add $DST dev $NEAR rto_min 20ms
		link set $NEAR gso_max_segs 1
	END
	daemon server 7000 ns=victim name=backend
}

# vanish DIRECTION FILTER...: what the victim's device matches is lost unseen.
vanish() {
	need_kmod act_mirred && need_kmod "cls_$2" || return
	must tc -n victim qdisc add dev "$DEV" clsact &&
		must tc -n victim filter add dev "$DEV" "$1" protocol ip "${@:2}" \
			action mirred egress redirect dev out
}

# client ADDR SIZE: the process "shop" sends that much, and stays.
client() {
	daemon tcp "$1" 7000 ns=src size="$2" stay=1 name=shop
}

only() {
	reports "is the only finding" ".findings | map(.cause) == [\"$1\"]" "${WHY_ARGUMENTS[@]}"
}

# The u32 filters test the IP header's length.
case_black_hole() {
	server && vanish ingress u32 match u16 0x0400 0xfc00 at 2 || return
	client "$DST" 3000
	explains tcp-black-hole '.harm == "outage"' 'has_flow($DST; 7000)' \
		'quotes("shop .pid \($DAEMON).")' 'quotes("1,448 bytes")'
	only tcp-black-hole
}

case_silent_peer() {
	server && vanish ingress u32 match u16 0x0200 0xfe00 at 2 || return
	client "$DST" 600
	explains tcp-stalled '.current' 'quotes("shop .pid \($DAEMON).")' \
		'quotes("round-trip time was .* backed off")' 'quotes("leave by \($NEAR)")'
	never_says MTU
	stop "$DAEMON"
	explains tcp-stalled '.current == false and .age_ms != null'
}

case_scattered_loss() {
	server && need_kmod act_gact || return
	vanish ingress matchall action pass random determ pipe 20 || return
	from_now
	client "$DST" 1500000
	explains retransmits '.class == "loss" and .counted_by == "module"' \
		'quotes("shop .*to \($DST);")' 'quotes("round-trip time")'
	only retransmits
}

case_a_few_among_many() {
	server && need_kmod act_gact || return
	vanish ingress matchall action pass random determ pipe 400 || return
	from_now
	must traffic tcp "$DST" 7000 ns=src size=8000000
	want_min "were retransmitted" "$(sum tcp SEGMENTS EVENT=retransmit)" 10
	reports "and are no finding" '.findings == []' "${WHY_ARGUMENTS[@]}"
}

# How often TCP is misled depends on timing, and a finding takes ten times.
transfer_is_misled() {
	traffic tcp "$DST" 7000 ns=src size=1000000 &&
		(($(largest tcp_flows SEGMENTS EVENT=retransmit "DST=$DST") >= 13))
}

# Every tenth segment takes a longer way, and none is lost.
case_spurious() {
	server || return
	sysctl_in victim net.ipv4.tcp_timestamps=0
	defer inside src sysctl -qw net.ipv4.tcp_max_reordering=300
	sysctl_in src net.ipv4.tcp_max_reordering=3
	qdisc src "$NEAR" netem delay 30ms reorder 90% limit 100000
	PATIENCE=40 must await transfer_is_misled
	# A late copy can outlive its connection, and the listener then drops it.
	OTHERS=1 explains tcp-spurious '.class == "wait"' 'quotes("duplicates")'
}

case_loss_here_is_one_finding() {
	server || return
	qdisc src "$NEAR" netem loss 5%
	client "$DST" 1000000
	# The loss is random, and now and then takes three tries in a row.
	explains netem-loss '[.effects[].cause] - ["tcp-resent", "tcp-stalled"] == []' \
		'.effects[0] | quotes("^shop ")'
	only netem-loss
}

# A namespace in between translates both ends, and the backend's own rule drops.
case_rule_behind_nat() {
	need_kmod nf_conntrack_netlink && router || return
	ns_add pod
	wire victim pod 98
	ip_in src <<<"route add $FAR via $DST rto_min 20ms"
	firewall victim ip "chain in { type nat hook prerouting priority -100
		ip daddr $FAR dnat to 10.0.98.2; }
		chain out { type nat hook postrouting priority 100; masquerade fully-random; }"
	firewall pod ip "chain gate { type filter hook input priority 0; meta length > 500 drop; }"
	daemon server 7000 ns=pod
	client "$FAR" 600
	WHY_ARGUMENTS=(--netns src)
	defer eval 'WHY_ARGUMENTS=()'
	explains firewall '.netns_name == "pod" and .harm == "outage"' \
		'.effects[0] | .cause == "tcp-stalled" and has_flow($FAR; 7000)'
	only firewall
}

case_silent_prefix() {
	local host

	router "route add 10.9.0.0/16 dev out" || return
	for host in 1 2 3; do
		daemon rush "10.9.$link.$host" 443 ns=victim
	done
	pause 3
	ALONE=1 explains tcp-stalled '.count == 3' "quotes(\"10.9.$link.0/24\")" \
		'quotes("beyond this host.*NIC")'
}

# The SYNs come from addresses whose way back leads into the dummy.
case_half_open() {
	server "route add 10.8.0.0/24 dev out" || return
	sysctl_in victim net.ipv4.conf.all.rp_filter=0 "net.ipv4.conf.$DEV.rp_filter=0"
	ip_in src <<<"addr add 10.8.0.1/32 dev $NEAR"
	must traffic syn "$DST" 7000 ns=src from=10.8.0.1 count=12
	explains tcp-half-open '.count >= 12' 'quotes("backend .*port 7000, as 10.8.0.1 ")' \
		'quotes("leave by out")'
}

case_unread_request() {
	router || return
	daemon server 7000 ns=victim name=hasty request=10
	must traffic tcp "$DST" 7000 ns=src count=12 close_last=1
	explains tcp-closed-unread '.count == 12'
	# The kernel's counters in src still have the retransmits of earlier cases.
	reports "is the only finding" \
		'.findings | map(select(.undated | not) | .cause) == ["tcp-closed-unread"]' \
		"${WHY_ARGUMENTS[@]}"
}

case_refusal_here_is_the_closed_ports() {
	router || return
	must traffic syn "$DST" 9 ns=src count=20
	explains closed-port '[.effects[] | [.cause, .count]] == [["tcp-refused", 20]]'
}

begin_why
run_cases
