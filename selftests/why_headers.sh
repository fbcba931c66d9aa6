#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "why" explains packets that break a rule of their protocol, and loss elsewhere.
# kernels: 6.12
# shellcheck disable=SC2016 # the variables in conditions are jq's
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/why.sh
source "$SELFTESTS/lib/why.sh"

# checksummed PSEUDO-HEADER MESSAGE: the message, with its checksum for "SUM.".
checksummed() {
	local hex="$1${2/SUM./0000}" total=0 i

	hex=${hex// /}
	for ((i = 0; i < ${#hex}; i += 4)); do
		total=$((total + 0x${hex:i:4}))
	done
	printf -v total %04x $((0xffff - total % 0xffff))
	echo "${2/SUM./$total}"
}

# The bytes of $SRC6 for 1, and of $DST6 for 2.
address6() {
	printf 'fd00%04d%020d%04d' "$link" 0 "$1"
}

# solicit HOP-LIMIT CODE: 20 neighbour solicitations for the victim's address.
solicit() {
	local ends

	ends="$(address6 1) $(address6 2)"
	send_frames "86dd 60000000 00183a$1 $ends $(checksummed "$ends 0018 003a" \
		"87$2 SUM. 00000000 $(address6 2)")"
}

case_neighbour_discovery() {
	kernel_at_least 6 3 || skip "these drops have no reason yet" || return
	victim -6
	solicit 40 00
	explains bad-neighbour-discovery 'is("loss"; 20)' 'quotes("255")'
	reset_module
	solicit ff 01
	explains bad-neighbour-discovery 'is("loss"; 20)' 'quotes("code")'
	never_says 255
}

case_unknown_icmp_type() {
	has_reasons || skip "these drops have no reason yet" || return
	victim
	send_frames "$(ipv4 1 "$(checksummed "" "6300 SUM. 00000000")")" ipsum=1
	explains unknown-header '.count == 20' 'quotes("ICMP")'
	never_says ethertype
}

case_syn_in_open_connection() {
	local ends

	has_reasons || skip "these drops have no reason yet" || return
	victim
	daemon listener 7000 ns=victim
	daemon tcp "$DST" 7000 ns=src sport=40000 stay=1
	printf -v ends '0a00%02x01 0a00%02x02' "$link" "$link"
	send_frames "$(ipv4 6 "$(checksummed "$ends 0006 0014" \
		'9c401b58 00000001 00000000 5002ffff SUM.0000')")" ipsum=1
	explains tcp-out-of-place '.count == 20' '.drops[0].reason == "TCP_INVALID_SYN"' \
		'has_flow($DST; 7000)'
}

# Every tenth packet goes into a dummy device, which no drop records.
case_loss_on_the_path() {
	need_kmod dummy && need_kmod act_mirred && need_kmod cls_matchall || return
	victim "link add sink up type dummy"
	sysctl_in src "net.ipv6.conf.$NEAR.disable_ipv6=1"
	must tc -n victim qdisc add dev "$DEV" clsact
	must tc -n victim filter add dev "$DEV" ingress matchall \
		action pass random determ pipe 10 action mirred egress redirect dev sink
	daemon server 7000 ns=victim
	from_now
	must traffic tcp "$DST" 7000 ns=src size=3000000
	# A FIN that was lost is left out.
	explains retransmits '.netns_name == "src"' "$(mib src TcpRetransSegs) - .count | . >= 0 and . <= 2"
}

begin_why
run_cases
