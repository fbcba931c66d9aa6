#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "why" finds its way through rulesets of the kinds that well-known programs make.
# Each flow has a count of its own, by which its finding is told.
# kernels: 5.10 6.12 7
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/why.sh
source "$SELFTESTS/lib/why.sh"

# restore FILE COMMAND...
restore() {
	must inside victim "${@:2}" < <(sed "s/@SRC@/$SRC/; s/@FAR@/$FAR/; s/@DEV@/$DEV/" \
		"$SELFTESTS/rulesets/programs/$1")
}

# blames WHAT CONDITION...: the victim has a finding for each condition, by rising count.
blames() {
	local all=true i=0 condition

	for condition in "${@:2}"; do
		all+=" and (.[$((i++))] | $condition)"
	done
	reports "$1" "[.findings[] | select(.netns_name == \"victim\" and .cause == \"firewall\")] |
		sort_by(.count) | length == $i and $all" --all
}

case_docker() {
	router "link add docker0 up type dummy" "route add FAR dev docker0" \
		"route add 10.9.$((link + 1)).8 dev out" || return
	restore docker.iptables iptables-nft-restore
	send "$DST" 8053 count=3
	send "$FAR" 54 count=4
	send "10.9.$link.8" 54 count=5
	blames "a user's rule after NAT, a port that is not published, and the policy" \
		'by({chain: "DOCKER-USER", packets: 3}) and quotes(":8053, before NAT")' \
		'by({chain: "DOCKER", number: 2, packets: 4})' \
		'by({chain: "FORWARD", action: "policy"}) and runs("DOCKER-USER")'
}

case_kube_proxy_with_iptables() {
	router "route add FAR dev out" || return
	must inside victim ipset restore <<-END
		create KUBE-CLUSTER-IP hash:ip,port
		create KUBE-IPVS-IPS hash:ip
		add KUBE-CLUSTER-IP $DST,udp:53
		add KUBE-IPVS-IPS $DST
	END
	restore kube-proxy.iptables iptables-nft-restore
	send "$FAR" 53 count=3
	send "$DST" 54 count=4
	blames "a service with no endpoints, and a port that no service has" \
		'by({comment: "shop/dns has no endpoints", packets: 3}) and runs("endpointslices")' \
		'by({chain: "KUBE-IPVS-FILTER", number: 2, packets: 4})'
}

case_kube_proxy_with_nftables() {
	router "route add FAR dev out" || return
	restore kube-proxy.nft nft -f - || return
	send "$FAR" 52 count=3
	send "$FAR" 53 count=4
	send "$FAR" 54 count=5
	blames "each element of the map is a finding" \
		'by({chain: "reject-chain"}) and quotes("shop/cart") and runs("endpointslices")' \
		'by({chain: "reject-chain"}) and quotes("shop/dns")' \
		'by({chain: "cluster-ips-check"})'
}

case_calico() {
	router "link add cali1 up type dummy" "route add FAR dev cali1" || return
	must inside victim ipset create cali40s:web hash:net
	restore calico.iptables iptables-legacy-restore
	send "$FAR" 53 count=3
	send "$FAR" 23 count=4
	blames "rules that decide by marks" \
		'by({comment: "Drop if no policies passed packet", packets: 3})' \
		'by({chain: "cali-pi-web", number: 4, packets: 4})'
}

case_firewalld() {
	victim
	restore firewalld.nft nft -f -
	send "$DST" 53 count=3
	send "$DST" 23 count=4
	blames "the zone's end, and a rich rule" \
		'by({chain: "filter_INPUT_POLICIES", number: 2}) and quotes("192.0.2.0/24") and
			runs("firewall-cmd")' \
		'by({chain: "filter_IN_public_deny"})'
}

case_ufw_and_fail2ban() {
	victim
	must inside victim ipset restore <<-END
		create f2b-sip hash:ip timeout 600
		add f2b-sip $SRC
	END
	restore ufw.iptables iptables-nft-restore
	send "$DST" 53 count=3
	send "$DST" 5061 count=4
	send "$DST" 137 count=5
	send "$DST" 7000 count=6
	blames "two bans, a quiet drop and the policy" \
		'by({chain: "f2b-dns", number: 2, packets: 3}) and runs("fail2ban-client unban")' \
		'by({chain: "INPUT", number: 2, packets: 4})' \
		'by({chain: "ufw-skip-to-policy-input", packets: 5}) and quotes("dport 137")' \
		'by({chain: "INPUT", action: "policy"}) and runs("ufw status")'
}

need_command nft ipset iptables-nft iptables-legacy || finish
for module in ip_set nft_compat iptable_filter; do
	need_kmod $module || finish
done
begin_why
run_cases
