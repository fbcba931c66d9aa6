#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# repeat: 5.10
#
# "why" names the firewall rule that dropped a flow.
# kernels: 5.10 6.12 7
# shellcheck disable=SC2016 # the variables in conditions are jq's
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/why.sh
source "$SELFTESTS/lib/why.sh"

state_of_netfilter() {
	cut -d' ' -f1 /proc/modules
	inside victim cat /proc/net/ip_tables_names
	inside victim iptables-legacy-save -c | grep -v '^#'
}

# This comes first, while nf_tables is not loaded.
case_reading_changes_nothing() {
	local before

	need_guest && need_command iptables-legacy && need_kmod iptable_filter || return
	victim
	must inside victim iptables-legacy -A INPUT -p udp -j DROP
	send "$DST" 7001
	before=$(state_of_netfilter)
	explains firewall 'by({tool: "iptables-legacy", packets: 20})'
	want_eq "modules, tables and counters" "$(state_of_netfilter)" "$before"
}

case_two_rules_and_a_policy() {
	router "route add FAR dev out" || return
	must inside victim nft -f - <<-END
		table inet wall {
			chain deep {
				udp dport 7000 drop comment "innocent"
				udp dport 7001 counter drop comment "first one"
				udp dport 7002 reject
			}
			chain zone { ip saddr $SRC jump deep; }
			chain in { type filter hook input priority 0; iifname vmap { $DEV: goto zone }; }
			chain through {
				type filter hook forward priority 0; policy drop
				ip saddr 192.0.2.1 udp dport 7003 accept
			}
		}
	END
	send "$DST" 7001 count=10
	send "$DST" 7002
	send "$FAR" 7003 count=30
	OTHERS=2 explains firewall 'is("policy"; 10)' 'has_flow($DST; 7001; 10)' \
		'by({chain: "deep", number: 2, packets: 10, comment: "first one"})' \
		'quotes("in > zone > deep")' '.rules[0].words | test("^udp dport 7001 counter")'
	OTHERS=2 explains firewall 'is("policy"; 20)' 'by({number: 3, action: "reject"})'
	OTHERS=2 explains firewall 'is("policy"; 30)' 'by({chain: "through", action: "policy"})' \
		'quotes("source address.*192.0.2.1 udp dport 7003 accept")'
	must "$NETDROPMON" save "$TMP/saved"
	must inside victim nft flush ruleset
	WHY_ARGUMENTS=(-i "$TMP/saved")
	OTHERS=2 explains firewall 'is("policy"; 10)' 'by({chain: "deep", number: 2})'
	WHY_ARGUMENTS=()
	OTHERS=1 explains firewall '.rules == []' 'quotes("ruleset has changed")'
}

# by_iptables TOOL ADDRESS MODULE: an innocent chain of nftables is on the same hook.
by_iptables() {
	need_command "$1" && need_kmod "$3" || return
	rules inet input "udp dport 23 drop"
	must inside victim "$1-restore" <<-END
		*filter
		:SITE -
		:LOGDROP -
		-A INPUT -j SITE
		-A SITE -p udp --dport 22 -m comment --comment innocent -j DROP
		-A SITE -p udp --dport 7000:7100 -m comment --comment "closed for audit" -j LOGDROP
		-A LOGDROP -j DROP
		COMMIT
	END
	send "$2" 7001
	explains firewall 'is("policy"; 20)' 'quotes("SITE, rule 2: .*7000:7100.*closed for audit")' \
		"by({tool: \"$1\", chain: \"LOGDROP\", packets: 20, words: \"-A LOGDROP -j DROP\"})"
	never_says 'inet wall|on_input'
}

case_iptables_nft() {
	victim
	by_iptables iptables-nft "$DST" nft_compat
}

case_ip6tables_legacy() {
	victim -6
	by_iptables ip6tables-legacy "$DST6" ip6table_filter
}

case_below_ip() {
	victim "link add br0 up type bridge"
	rules netdev "ingress device $DEV" "udp dport 7000 drop"
	rules arp input "arp daddr ip $DST drop"
	rules bridge prerouting "ether type 0x88b6 drop; ether type 0x88b5 drop"
	send "$DST" 7000
	send_frames "0806 0001 0800 0604 0001 020000000001 $(printf \
		'0a00%02x01 000000000000 0a00%02x02' "$link" "$link")" count=10
	must ip -n victim link set "$DEV" master br0
	send_frames 88b5 count=30
	OTHERS=3 explains firewall 'is("policy"; 20)' 'by({family: "netdev", number: 1})'
	OTHERS=3 explains firewall 'is("policy"; 10)' 'by({family: "arp", number: 1})'
	OTHERS=3 explains firewall 'is("policy"; 30)' 'by({family: "bridge", number: 2})'
}

case_ebtables() {
	need_command ebtables-nft || return
	victim "link add br0 up type bridge" "link set DEV master br0"
	must inside victim ebtables-nft -A INPUT -p ARP -j DROP
	must inside victim ebtables-nft -A INPUT -i "$DEV" -p 0x88b5 -j DROP
	send_frames 88b5
	explains firewall 'by({tool: "ebtables-nft", number: 2, packets: 20})' \
		'.rules[0].words | test("^-A INPUT .*88b5")'
}

traces_the_rule() {
	send "$DST" 7001 count=1
	[[ $(<"$TMP/trace") == *"udp dport 7001 drop"* ]]
}

# The third rule cannot be evaluated either, but its counter clears it.
case_one_of_these() {
	local command monitors=0

	need_kmod nft_quota || return
	victim
	rules ip input "udp dport 7001 limit rate 1/hour burst 5 packets counter drop
		udp dport 7002 drop; quota over 9 mbytes counter drop; udp dport 7001 drop"
	send "$DST" 7001 sport=50000
	explains firewall 'is("policy"; 20)' '[.rules[] | [.number, .packets]] == [[1, 5], [4, null]]'
	: >"$TMP/trace"
	while read -r command; do
		if [[ $command != *monitor* ]]; then
			must eval "$command"
			continue
		fi
		background bash -c "exec $command >$TMP/trace"
		want_status "the trace shows the rule" 0 await traces_the_rule
		stop "$DAEMON"
		monitors=$((monitors + 1))
	done < <(jq -r '.commands[]' <<<"$FINDING")
	want_min "commands that monitor" "$monitors" 1
	want_eq "nothing is left" "$(inside victim nft list tables)" "table ip wall"
}

# A SYN-ACK from port 443 to 50000, whose SYN went another way.
case_invalid_is_a_symptom() {
	victim
	rules ip input "ct state established accept; ct state invalid drop; udp dport 7000 drop"
	sysctl_in victim net.netfilter.nf_conntrack_checksum=0
	send_frames "$(ipv4 6 "01bbc350 00000001 00000001 50120100 00000000")" ipsum=1
	explains firewall-invalid '.count == 20' 'by({number: 2})' 'quotes("SYN.*asymmetric")'
}

# The router sees a SYN and then ACKs, but not the SYN-ACK between them.
case_one_direction_only() {
	local packet far

	need_kmod nf_conntrack_netlink && router "route add FAR dev out" || return
	rules ip forward "ct state invalid drop"
	sysctl_in victim net.netfilter.nf_conntrack_checksum=0
	printf -v far 0a09%02x09 "$link"
	packet=$(ipv4 6 "c35001bb 00000001 00000000 50020100 00000000")
	send_frames "${packet/0a00??02/$far}" ipsum=1 count=1
	packet=$(ipv4 6 "c35001bb 00000002 00000001 50100100 00000000")
	send_frames "${packet/0a00??02/$far}" ipsum=1
	explains firewall-invalid '.count == 20' '.harm == "outage"' 'quotes("never seen an answer")'
}

# The device has no address to redirect to. The rule for port 23 is a bystander.
case_nat_is_no_rule() {
	need_kmod nft_redir || return
	victim "address flush dev DEV"
	rules ip prerouting "udp dport 23 drop"
	must inside victim nft "table ip nat { chain c { type nat hook prerouting priority -100;
		udp dport 7000 redirect to 7001; }; }"
	send "$DST" 7000
	explains netfilter-other '.count == 20' '.rules == []' 'quotes("NAT")'
	never_says 'on_prerouting'
}

case_midstream_is_a_symptom() {
	victim
	rules ip input "policy drop; ct state established accept; ct state invalid drop"
	sysctl_in victim net.netfilter.nf_conntrack_checksum=0
	send_frames "$(ipv4 6 "01bbc350 00000001 00000001 50100100 00000000")" ipsum=1
	explains firewall-midstream '.count == 20' 'by({action: "policy"})'
}

# The sender is another host. A port that no one uses is no outage, nor is a ban.
case_a_blocked_service_is_an_outage() {
	local port packet

	victim "route add 192.0.2.1 via SRC"
	daemon reader 7000 ns=victim
	daemon reader 7002 ns=victim
	rules ip input "udp dport 7000 drop; udp dport 7001 drop; ip saddr 192.0.2.1 drop"
	for port in 7000 7001 7002; do
		packet=$(ipv4 17 "9c40 $(printf %04x "$port") 0008 0000")
		send_frames "${packet/0a00??01/c0000201}" ipsum=1
	done
	OTHERS=2 explains firewall 'by({number: 1})' '.harm == "outage"' 'quotes("listens")'
	OTHERS=2 explains firewall 'by({number: 2})' '.harm != "outage"'
	OTHERS=2 explains firewall 'by({number: 3})' '.harm != "outage"'
}

need_command nft || finish
begin_why
run_cases
