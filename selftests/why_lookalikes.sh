#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "why" explains the drops that look like others, and gives them the class that
# the module and so the metrics do.
# kernels: 6.12
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/why.sh
source "$SELFTESTS/lib/why.sh"

# agrees CAUSE CLASS COUNT. A link that comes up also brings IPv6 announcements.
agrees() {
	explains "$1" "is(\"$2\"; $3)"
	want "the module has that class too" \
		"$(sum drops COUNT "$(in_ns victim)" "CLASS=$2" PROTO=ipv4)" "$3"
}

# asked_about PORT: until the case ends, so that minor findings are shown.
asked_about() {
	WHY_ARGUMENTS=(--port "$1")
	defer eval 'WHY_ARGUMENTS=()'
}

case_xdp_redirect() {
	victim
	daemon xdp_drop "$DEV" ns=victim verdict=4 || return
	send "$DST" 7000
	agrees xdp-redirect loss 20
}

case_xdp_drop_on_veth() {
	victim
	daemon xdp_drop "$DEV" ns=victim native=1 || return
	send "$DST" 7000
	agrees xdp policy 20
}

case_nfqueue_verdict() {
	need_kmod nft_queue && need_kmod nfnetlink_queue || return
	victim
	firewall victim ip "chain c { type filter hook input priority 0; queue num 0; }" ||
		return
	daemon verdict ns=victim
	send "$DST" 7000
	agrees nfqueue-verdict policy 20
}

case_blackhole() {
	router "route add blackhole FAR" || return
	send "$FAR" 7000
	agrees route-refuses policy 20
}

case_time_wait() {
	has_reasons || skip "looks like a SYN to a closed port" || return
	victim
	sysctl_in victim net.ipv4.tcp_timestamps=0
	must traffic habit reopen_behind "$DST" 7000 ns=src to=victim
	agrees time-wait-refuses loss 1
}

case_late_data() {
	has_reasons || skip "looks like data to a closed port" || return
	victim
	asked_about 7000
	must traffic habit hang_up "$SRC" 7000 ns=victim to=src
	OTHERS=1 explains tcp-late 'is("stray"; 1; 2)'
}

case_bond_backup() {
	need_kmod bonding && need_kmod dummy || return
	victim "link add bond0 up type bond mode active-backup" \
		"link add active master bond0 type dummy" \
		"link set DEV down" "link set DEV master bond0" \
		"link set bond0 address 02:00:00:00:$(printf %02d $((link + 1))):02"
	asked_about 7000
	send "$DST" 7000
	agrees bond-backup stray 20
}

case_dhcp_offer() {
	victim
	asked_about 68
	send "$FAR" 68 sport=67
	agrees dhcp-offer stray 20
}

case_traceroute() {
	router "route add FAR dev out" || return
	asked_about 33434
	send "$FAR" 33434 ttl=1
	agrees traceroute stray 20
}

case_one_datagram_too_big() {
	router "route add FAR dev out" || return
	must traffic udp "$FAR" 7000 ns=src size=1400 df=1 count=1
	explains mtu-learned 'is("stray"; 1)' 'quotes("1280")'
}

begin_why
run_cases
