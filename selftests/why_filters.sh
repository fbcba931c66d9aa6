#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# repeat: 5.10
#
# "why" explains what firewalls and other filters drop.
# kernels: 5.10 6.12 7
# shellcheck disable=SC2016 # the variables in conditions are jq's
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/why.sh
source "$SELFTESTS/lib/why.sh"

# Open connections cannot be evicted to make room.
case_conntrack_full() {
	need_guest && need_command nft && need_kmod nf_conntrack || return
	# Without this file, as on Ubuntu, only ctnetlink has the counters.
	[[ -e /proc/net/stat/nf_conntrack ]] || need_kmod nf_conntrack_netlink || return
	victim
	rules ip input "ct state invalid drop"
	daemon listener 7000 ns=victim backlog=10
	daemon tcp "$DST" 7000 ns=src stay=1 size=0
	host_sysctl net.netfilter.nf_conntrack_max=1
	send "$DST" 7001
	explains conntrack-full 'is("loss"; 20)' 'quotes("nf_conntrack_max.* 1\\b")' \
		'.counters.conntrack_drop == 20' 'quotes("\($SRC) \\(1\\)")' 'quotes("tcp port 7000")'
	never_says 'nftrace|firewall'
}

# Source NAT has one port, and the first of the senders takes it.
case_nat_out_of_ports() {
	local port

	need_command nft && need_kmod nft_nat || return
	victim
	daemon reader 7000 ns=src
	must inside victim nft "table ip wall { chain c { type nat hook postrouting \
		priority 100; ip protocol udp snat to $DST:5000; }; }"
	for port in 6000 6001 6002; do
		traffic udp "$SRC" 7000 ns=victim sport="$port"
	done
	explains conntrack-clash 'is("loss"; 2)'
}

case_nfqueue() {
	need_command nft && need_kmod nft_queue || return
	victim
	rules ip input "queue num 3"
	send "$DST" 7000
	explains nfqueue '.count == 20'
}

# No skb is ever built, so only the driver's statistics tell.
case_native_xdp() {
	ns_add a victim
	next_link
	wire_nics a victim "$link" || return
	daemon xdp_drop "$DEV" ns=victim native=1
	from_now
	must traffic udp "$DST" 7000 ns=a count=20
	explains xdp 'is("policy"; 20)' '.counters.xdp_drops == 20'
}

case_ipsec_policy() {
	need_kmod xfrm_user || return
	victim "xfrm policy add src SRC dir in tmpl proto esp mode transport"
	daemon reader 7000 ns=victim
	send "$DST" 7000
	explains ipsec-policy 'is("policy"; 20)' '.counters.XfrmInTmplMismatch == 20'
}

case_ipsec_state() {
	need_kmod esp4 || return
	victim
	send_frames "$(ipv4 50 "00001234 $(printf %064d 1)")" ipsum=1
	explains ipsec-state 'is("loss"; 20)' '.counters.XfrmInNoStates == 20'
}

begin_why
run_cases
