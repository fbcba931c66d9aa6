#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What "why" makes of the firewall's verdicts in a saved file: droppers that no guest
# has, and odd names. The verdicts themselves are tested in selftests/why_rules*.sh.
# shellcheck disable=SC2016 # the dollar signs are meant
# shellcheck source=lib.sh
source "${0%/*}/lib.sh"

KEY='VLAN L4PROTO SRC SPORT DST DPORT ICMP'
REQUEST='- udp 192.0.2.1 50000 192.0.2.2 53 -'

# dropped LOCATION FLOW [VERDICT [RULE...]]: writes the file "saved".
dropped() {
	cat >saved <<-END
		$(saved_header 9)
		[namespaces]
		NETNS KIND PID PATH NAME
		1 host 1 /proc/1/ns/net host
		[drops]
		ID COUNT AGE_MS CLASS REASON NETNS IFINDEX DEV PROTO LOCATION
		1 9 5 policy NETFILTER_DROP 1 2 eth0 ipv4 $1+0x1
		[flows]
		ID ESTIMATE SAMPLES AGE_MS $KEY
		1 9 9 5 $2
		[stacks]
		ID ESTIMATE SAMPLES STACK
		1 9 9 $1;ip_local_deliver
		[chains]
		NETNS FAMILY TABLE CHAIN HOOK POLICY
		1 inet wall bystander input accept
		[firewall_verdicts]
		ID $KEY EXPLAINS RULES NR_RULES DOUBT OTHERS
		${3:+1 $2 $3}
		[firewall_rules]
		RULE TOOL FAMILY TABLE CHAIN NUMBER HANDLE ACTION PACKETS COMMENT
		$(printf '%s\n' "${@:4}")
	END
	sed -i '/^$/d' saved
	echo "[end of $(grep -c '^\[' saved) sections]" >>saved
}

finding() { json ".findings[0] | $1" why -i saved; }
traced() { finding '.commands[] | capture("ndm_trace c (?<it>.*) meta nftrace").it'; }

dropped nft_do_chain "$REQUEST"
want "a trace picks the server of a request" "$(traced)" '"ip daddr 192.0.2.2 udp dport 53"'
dropped nft_do_chain '- udp 192.0.2.1 53 192.0.2.2 50000 -'
want "and of an answer" "$(traced)" '"ip saddr 192.0.2.1 udp sport 53"'
dropped nft_do_chain '- udp 192.0.2.1 50001 192.0.2.2 50000 -'
want "and never a client's port" "$(traced)" '"ip daddr 192.0.2.2"'

dropped nf_hook_slow "$REQUEST"
omits "with no verdict, nftables is not blamed for what any module drops" "$(finding .)" bystander
dropped nf_hook_slow "$REQUEST" 'no - 0 - selinux bpf'
says "with no rule, the others are listed" "$(finding '[.cause, .evidence]')" \
	'"netfilter-other".*SELinux.*BPF'
omits "and only they" "$(finding '[.evidence, .commands]')" 'bystander|IPVS|conntrack|AppArmor'

dropped nf_hook_slow "$REQUEST" 'maybe 1 1 - ipvs' '1 iptables-legacy ip filter INPUT 4 - drop 9 -'
says "a rule that has a rival is a guess" "$(finding '[.title, .evidence]')" 'perhaps by rule 4.*ipvs'
dropped nft_do_chain "$REQUEST" 'yes 1 1 - -' '1 nft ip t c 1 7 drop 2 -'
says "a rule that has counted too little may be new" "$(finding .evidence)" 'only 2.*newer'

dropped nft_do_chain "$REQUEST" 'yes 1 1 - -' '1 iptables-nft ip filter $(id) 1 7 drop 9 a\x20\x1b[2J'
want "a chain's name is one word of a command" "$(finding .commands)" \
	"[\"iptables-nft -t filter -L '\$(id)' -vn --line-numbers\"]"
says "a comment stays text" "$(netdropmon why -i saved)" '"a \\x1b\[2J"'
for rule in 'iptables-nft ip filter --modprobe=x' 'nft ip t -fx' 'reboot ip filter INPUT'; do
	dropped nft_do_chain "$REQUEST" 'yes 1 1 - -' "1 $rule 1 7 drop 9 -"
	want "no command is made of: $rule" "$(finding '[(.rules | length), .commands]')" '[1,[]]'
done
