#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "why" finds the faults of NAT and IPVS, wherever their packets are dropped.
# kernels: 5.10 6.12 7
# shellcheck disable=SC2016 # the variables in conditions are jq's
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/why.sh
source "$SELFTESTS/lib/why.sh"
# shellcheck source=lib/why_state.sh
source "$SELFTESTS/lib/why_state.sh"

need_nat() {
	need_command nft && need_kmod nft_nat
}

need_ipvs() {
	need_command ipvsadm && need_kmod ip_vs && need_kmod ip_vs_rr
}

# ipvs RULE...: in the victim.
ipvs() {
	printf '%s\n' "$@" | must inside victim ipvsadm -R
}

case_stale_entry() {
	need_nat || return
	gateway
	nat prerouting "udp dport 7000 dnat to $INNER:7001"
	send "$FAR" 7000 sport=5000
	explains nat-closed-port 'is("loss"; 20)' 'quotes("\($FAR):7000.* 10.0.98.2:7001")'
	nat prerouting "udp dport 7000 dnat to $INNER:7002"
	reset_module
	send "$FAR" 7000 sport=5000
	explains nat-stale-entry 'is("loss"; 20)' '.netns_name == "inner"' \
		'quotes("10.0.98.2:7002")' 'runs("^ip netns exec victim conntrack -D .*\($FAR)")'
}

case_entry_older_than_rule() {
	need_command iptables-legacy && need_kmod iptable_nat || return
	gateway
	must inside victim iptables-legacy -t nat -A POSTROUTING -o none -j MASQUERADE
	send "$DST" 7000 sport=5000
	must inside victim iptables-legacy -t nat -A PREROUTING -p udp --dport 7000 \
		-m addrtype --dst-type LOCAL -j DNAT --to "$INNER:7001"
	explains nat-stale-entry 'is("loss"; 20)' 'quotes("10.0.98.2:7001")'
}

# The reset deletes the entry, so only the rule tells where these were sent.
case_refused_behind_nat() {
	need_nat || return
	gateway
	nat prerouting "tcp dport 80 dnat to $INNER:8080"
	daemon listener 8000 ns=inner
	must traffic syn "$FAR" 80 ns=src count=5
	explains nat-closed-port 'is("loss"; 5)' 'quotes("translate prerouting")' \
		'quotes("0.0.0.0:8000")'
}

# One of four sequence numbers that are evenly spread is beyond any window.
case_out_of_window() {
	local quarter

	need_nat && need_reason_for_ack || return
	gateway
	nat postrouting "snat to $DST"
	daemon listener 7000 ns=src
	daemon tcp "$SRC" 7000 ns=inner sport=5000 stay=1 size=0
	for quarter in 0 1 2 3; do
		send_ack 7000 5000 $((quarter << 30))
	done
	explains nat-invalid 'is("loss"; 1; 4)' 'quotes("10.0.98.2:5000.* \($DST):5000")' \
		'runs("be_liberal=1")'
}

case_answers_bypass_nat() {
	need_nat || return
	gateway
	wire src inner 97
	must ip -n inner route add "$SRC" via 10.0.97.1
	sysctl_in inner net.ipv4.conf.{all,inner98}.rp_filter=0
	sysctl_in src net.ipv4.conf.{all,src97}.rp_filter=0
	nat prerouting "tcp dport 80 dnat to $INNER:8080"
	daemon listener 8080 ns=inner backlog=10
	must traffic syn "$FAR" 80 ns=src count=5
	explains nat-bypassed '.class == "loss" and .netns_name == "src"' \
		'quotes("\($FAR):80.* victim")'
}

case_untracked_answers() {
	need_nat || return
	gateway
	nat postrouting "snat to $DST"
	firewall victim ip "chain raw { type filter hook prerouting priority raw;
		udp sport 7000 notrack; }"
	daemon reader 7000 ns=src addr="$SRC"
	daemon caller "$SRC" 7000 ns=inner sport=5000
	must traffic frame "$NEAR" "$ETHER $(ipv4 17 '1b581388 00080000')" ns=src count=20 ipsum=1
	explains nat-not-applied 'is("loss"; 20)' 'quotes("10.0.98.2:5000")'
}

# From here on the entries are read through ctnetlink, which conntrack loads.
case_entry_flushed() {
	need_nat && need_command conntrack || return
	gateway
	nat postrouting "snat to $DST"
	daemon caller "$SRC" 7000 ns=inner sport=5000 name=waiter
	must inside victim conntrack -F 2>/dev/null
	reset_module
	send "$DST" 5000 sport=7000
	explains nat-forgotten 'is("loss"; 20)' 'quotes("waiter.* \($DAEMON)\\b")' \
		'quotes("nf_conntrack_udp_timeout")'
}

case_no_port_left() {
	local port

	need_nat || return
	gateway
	nat postrouting "ip protocol udp snat to $DST:5000-5003"
	daemon reader 7000 ns=src
	for port in {6000..6006}; do
		must traffic udp "$SRC" 7000 ns=inner sport="$port"
	done
	explains nat-ports 'is("loss"; 3)' 'quotes("\\b4 .* 5000 .* 5003")' \
		'quotes("10.0.98.2 \\(4\\)")'
}

case_nat_to_loopback() {
	need_nat || return
	victim
	nat prerouting "udp dport 7000 dnat to 127.0.0.1"
	send "$DST" 7000
	explains martian 'is("loss"; 20)' 'runs("conf/\($DEV)/route_localnet=1")' \
		'warns("127.0.0.1")'
}

# shellcheck disable=SC2119 # the bridge needs no options
case_no_hairpin() {
	need_guest && need_nat && need_kmod br_netfilter || return
	lan
	station one 10.1.0.11/24
	sysctl_in victim net.ipv4.ip_forward=1
	nat prerouting "udp dport 7000 dnat to 10.1.0.11"
	must traffic ping 10.1.0.11 ns=victim
	send_from one 10.1.0.1
	explains bridge-hairpin 'is("loss"; 5)' 'runs("dev to_one hairpin on")'
}

case_ipvs_server_leaves() {
	local service

	need_ipvs || return
	gateway "addr add FAR dev lo"
	service="-u $FAR:7000"
	ipvs "-A $service -s rr" "-a $service -r $INNER:7001 -m"
	send "$FAR" 7000 sport=5000
	explains nat-closed-port 'is("loss"; 20)' 'quotes("IPVS.* \($FAR):7000")'

	ipvs "-a $service -r $INNER:7002 -m" "-e $service -r $INNER:7001 -m -w 0"
	explains ipvs-stale-entry 'is("loss"; 20)' 'quotes("10.0.98.2:7002")'

	ipvs "-d $service -r $INNER:7001"
	reset_module
	send "$FAR" 7000 sport=5000
	explains ipvs-removed-server 'is("loss"; 20)' 'quotes("10.0.98.2:7001")' \
		'runs("expire_nodest_conn=1")'

	ipvs "-d $service -r $INNER:7002"
	reset_module
	send "$FAR" 7000 sport=5001
	explains ipvs-no-server 'is("loss"; 20)' 'quotes("\($FAR):7000")'
}

case_ipvs_has_no_entry() {
	need_ipvs && need_reason_for_ack || return
	gateway
	ipvs "-A -t $DST:7000 -s rr" "-a -t $DST:7000 -r $INNER -m"
	send_ack 5000 7000 1
	explains ipvs-forgotten 'is("loss"; 1)' 'quotes("\($DST):7000")'
}

case_ipvs_has_no_route() {
	need_ipvs || return
	victim
	ipvs "-A -u $DST:7000 -s rr" "-a -u $DST:7000 -r $FAR -m"
	send "$DST" 7000
	explains ipvs-transmit 'is("loss"; 20)' 'quotes($FAR)'
}

case_ipvs_server_lacks_address() {
	need_ipvs || return
	gateway "addr add FAR dev lo"
	sysctl_in inner net.ipv4.ip_forward=0
	ipvs "-A -u $FAR:7000 -s rr" "-a -u $FAR:7000 -r $INNER -g"
	send "$FAR" 7000
	explains address-missing 'is("loss"; 20)' '.netns_name == "inner"' \
		'quotes("IPVS.* victim.* \($FAR):7000")'
	never_says ip_forward=1
}

begin_why
run_cases
