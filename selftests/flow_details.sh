#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The details of a flow, for packets of which we chose every field.
#
#	a ---- link 1 ---- b, a router ---- link 2 ---- c
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

TUPLES="ORIG_SRC ORIG_SPORT ORIG_DST ORIG_DPORT NAT_SRC NAT_SPORT NAT_DST NAT_DPORT"

# want_details WHAT "COLUMN..." TEXT TERM...: of the one flow that matches.
want_details() {
	await reached 1 flows SAMPLES "$(ours a b c)" "${@:4}"
	want_eq "$1" "$(cells flow_details "$2" "$(ours a b c)" "${@:4}")" "$3" ||
		show flow_details "${@:4}"
}

# chain NAME TYPE HOOK PRIORITY RULE...
chain() {
	printf '%s\n' "chain $1 { type $2 hook $3 priority $4" "${@:5}" "}"
}

index_of() {
	ip -n "$1" -o link show "$2" | cut -d: -f1
}

case_headers() {
	local columns="IIF OIF PKTTYPE SMAC DMAC TTL TOS FRAG L4_OFFSET MIN_LEN MAX_LEN CT CGROUP UID"
	local link

	reset_module || return
	link="$(index_of b b1) 0 host 02:00:00:00:01:01 02:00:00:00:01:02"
	firewall b netdev "$(chain arrive filter "ingress device b1" 0 drop)" || return
	traffic udp 10.0.1.2 9 ns=a sport=1 ttl=9 tos=184 df=1 size=10 grow=5 count=3
	traffic udp fd00:1::2 9 ns=a sport=2 ttl=8 tos=32 size=10
	traffic frame a1 "$(ether 1) 0800 4600 002c 0000 2000 0706 0000 0a000101 0a000102
		01010100 0003 0009 00000000 00000000 5029 0000 0000 0000" ns=a pad=70
	traffic udp 10.0.1.2 9 ns=a sport=4 ttl=9
	traffic udp 10.0.1.2 9 ns=a sport=4 ttl=10
	want_details "IPv4" "$columns" "$link 9 184 df 20 38 48 none - -" SPORT=1
	want_details "IPv6" "$columns" "$link 8 32 none 40 58 58 none - -" SPORT=2
	want_details "a padded fragment with options" "FRAG L4_OFFSET MAX_LEN TCP_ALL TCP_ANY" \
		"first 24 44 41 41" SPORT=3
	await reached 2 flows SAMPLES SPORT=4
	want_details "what differs is unknown" "TTL TOS" "- 0" SPORT=4
}

case_nat_and_marks() {
	reset_module || return
	firewall b inet "$(
		chain early filter prerouting raw "udp sport 14 notrack"
		chain translate nat prerouting dstnat \
			"ip daddr 10.0.1.2 udp dport 80 dnat ip to 10.0.2.2:8080" \
			"ip6 daddr fd00:1::2 tcp dport 80 dnat ip6 to [fd00:2::2]:8080"
		chain hide nat postrouting srcnat "udp sport 13 snat ip to 10.0.2.1:5000"
		chain through filter forward 0 "udp sport 13 accept" \
			"meta mark set 4294967295 meta priority set 1:2" "ct mark set 77" drop
		chain late filter postrouting 200 "udp sport 5000 drop"
	)" || return
	traffic udp 10.0.1.2 80 ns=a sport=11 ttl=9
	traffic syn fd00:1::2 80 ns=a sport=12
	traffic udp 10.0.1.2 80 ns=a sport=13
	traffic udp 10.0.2.2 80 ns=a sport=14
	traffic ping 10.0.2.2 ns=a wait=0
	want_details "destination NAT" "$TUPLES" \
		"10.0.1.1 11 10.0.1.2 80 10.0.1.1 11 10.0.2.2 8080" SPORT=11
	want_details "devices and marks" "IIF OIF TTL MARK PRIORITY CT CT_DIR CT_MARK" \
		"$(index_of b b1) $(index_of b b2) 8 4294967295 65538 new original 77" SPORT=11
	want "the status has IPS_DST_NAT" $(($(cells flow_details CT_STATUS SPORT=11) & 48)) 32
	want_details "IPv6" "TCP_ALL $TUPLES" \
		"2 fd00:1::1 12 fd00:1::2 80 fd00:1::1 12 fd00:2::2 8080" SPORT=12
	want_details "both kinds of NAT" "$TUPLES" \
		"10.0.1.1 13 10.0.1.2 80 10.0.2.1 5000 10.0.2.2 8080" SPORT=5000
	want_details "not tracked" "CT CT_DIR ORIG_SRC" "untracked - -" SPORT=14
	want_details "ICMP has no ports" "$TUPLES" "10.0.1.1 - 10.0.2.2 - 10.0.1.1 - 10.0.2.2 -" \
		ICMP=8/0
}

case_replies() {
	reset_module || return
	daemon listener 8080 ns=c || return
	firewall b inet "$(
		chain translate nat prerouting dstnat "tcp dport 80 dnat ip to 10.0.2.2:8080"
		chain through filter forward 0 "ct direction reply drop"
	)" || return
	traffic syn 10.0.1.2 80 ns=a sport=21
	traffic udp 10.0.2.2 9 ns=a sport=22
	want_details "keep the connection's direction" "CT CT_DIR TCP_ALL $TUPLES" \
		"established reply 18 10.0.1.1 21 10.0.1.2 80 10.0.1.1 21 10.0.2.2 8080" DPORT=21
	want_details "an error has the tuple that it is about" "CT ORIG_SPORT ORIG_DPORT" \
		"related 22 9" ICMP=3/3
}

case_zones() {
	reset_module || return
	inside b nft -c "table ip probe { chain c { ct zone set 1; }; }" 2>/dev/null ||
		skip "the kernel has no conntrack zones" || return
	firewall b inet "$(
		chain early filter prerouting raw "ct zone set 300" "udp sport 32 drop"
		chain here filter input 0 "ct state new drop"
	)" || return
	traffic udp 10.0.1.2 9 ns=a sport=31
	traffic udp 10.0.1.2 9 ns=a sport=32
	want_details "the entry's" "CT CT_ZONE OIF" "new 300 1" SPORT=31
	want_details "a template is no entry" "CT CT_ZONE ORIG_SRC" "- - -" SPORT=32
}

case_sender() {
	local group=$TMP/cgroups/netdropmon-$$

	reset_module && need_command setpriv || return
	grep -qw cgroup2 /proc/filesystems || skip "the kernel has no cgroups" || return
	must mount -o X-mount.mkdir -t cgroup2 none "$TMP/cgroups" || return
	defer umount "$TMP/cgroups"
	must mkdir "$group" && defer rmdir "$group" || return
	firewall a inet "$(chain out filter output 0 "udp dport 41 meta skuid 1234 drop" \
		"udp dport 42 drop")" || return
	(
		echo "$BASHPID" >"$group/cgroup.procs"
		inside a setpriv --reuid 1234 bash -c 'echo >/dev/udp/10.0.1.2/41' 2>/dev/null
	)
	traffic udp 10.0.1.2 42 ns=a mark=5 size=3000 gso=1000
	want_details "its user and cgroup" "IIF OIF SMAC UID CGROUP" \
		"0 $(index_of a a1) - 1234 $(stat -c %i "$group")" DPORT=41
	want_details "root's GSO packet" "UID MARK GSO_SIZE MAX_LEN" "0 5 1000 3028" DPORT=42
}

case_needs_no_conntrack() {
	need_own_module || return
	want_eq "the module depends on no other" \
		"$(modinfo -F depends "${NETDROPMON_KO:-netdropmon}" && echo none)" $'\nnone'
}

use_module
ns_add -6 a b c
wire a b 1
wire b c 2
sysctl_in b net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1
ip_in a <<<$'route add default via 10.0.1.2\nroute add default via fd00:1::2'
ip_in c <<<"route add default via 10.0.2.1"
run_cases
