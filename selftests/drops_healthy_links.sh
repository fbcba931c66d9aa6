#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Links come up and go down, and announce themselves on the way. Nothing that
# anyone wanted is lost.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/classes.sh
source "${0%/*}/lib/classes.sh"

# chatty NS...: namespaces that send all that IPv6 normally does, only sooner.
chatty() {
	local ns

	ns_add -6 "$@"
	for ns; do
		sysctl_in "$ns" net.ipv6.conf.default.{accept_dad=1,router_solicitations=3} \
			net.ipv6.conf.default.router_solicitation_delay=0 \
			net.ipv4.conf.all.arp_notify=1
	done
}

# pod NAME NUMBER: on the bridge of namespace "node".
pod() {
	ip_in node <<<"link add $1 up master br0 type veth peer name eth0 netns $1"
	ip_in "$1" <<-END
		addr add 10.0.1.$2/24 dev eth0
		addr add fd00:1::$2/64 dev eth0
		link set eth0 up
	END
}

case_pods_come_and_go() {
	need_kmod bridge || return
	chatty node one two
	ns_add three
	mark drops
	ip_in node <<-END
		link add br0 up type bridge mcast_querier 1
		addr add 10.0.1.1/24 dev br0
		addr add fd00:1::1/64 dev br0
	END
	pod one 2
	pod two 3
	ip_in node <<<"link add three up master br0 type veth peer name eth0 netns three"
	ip_in three <<<"link set eth0 up"
	ip_in one <<<$'link set eth0 down\nlink set eth0 up'
	ns_del two
	pause 1.5
	want_only "all is noise" noise node one two three
}

# Each of these has no one to give multicast to.
case_tunnels_announce_themselves() {
	need_kmod vxlan && need_kmod geneve && need_kmod ip_gre && need_kmod ipvlan &&
		need_kmod macvlan && need_kmod tun || return
	chatty a b
	wire a b 1
	mark drops
	ip_in a <<-END
		link add overlay up type vxlan id 1 dstport 8472 nolearning
		link add metadata up type vxlan dstport 4789 external
		link add gnv up type geneve external
		link add mesh type gre local 10.0.1.1 key 1
		link set mesh up multicast on
		link add routed up link a1 type ipvlan mode l3
		tuntap add vm mode tap
		link set vm up
	END
	ip_in b <<-END
		link add mac up link b1 type macvlan mode bridge
		link add idle link b1 type macvlan mode bridge
	END
	pause 1.5
	want_only "all is noise" noise a b
}

case_bond() {
	need_kmod bonding && need_kmod bridge || return
	chatty a
	ns_add b
	mark drops
	ip_in a <<-END
		link add bond0 up type bond mode active-backup miimon 100
		link add first type veth peer name first netns b
		link add backup type veth peer name backup netns b
		link set first master bond0
		link set backup master bond0
		link set bond0 address 02:00:00:00:01:01
		addr add 10.0.1.1/24 dev bond0
	END
	ip_in b <<<"link set first up"
	must traffic ready bond0 ns=a
	ip_in b <<-END
		link set backup up
		addr add 10.0.1.2/24 dev backup
		neigh add 10.0.1.1 lladdr 02:00:00:00:01:01 dev backup
	END
	must traffic ready backup ns=b
	must traffic udp 10.0.1.1 7000 ns=b count=5
	must traffic udp 10.0.1.255 7000 ns=b count=5
	want_sum "what comes to the backup port is stray" 10 drops COUNT "$(in_ns a)" \
		DEV=backup PROTO=ipv4 CLASS=stray
	want_no_loss a b
}

case_broadcast_that_is_not_for_us() {
	need_kmod bridge && need_kmod 8021q && need_kmod ipvlan || return
	ns_add a b
	wire a b 1
	wire a b 2
	wire a b 3
	ip_in b <<-END
		link add br0 up type bridge vlan_filtering 1 mcast_snooping 0
		link set b1 master br0
		link add unused link b2 type vlan id 5
		link add child link b3 type ipvlan mode l2
	END
	must bridge -n b vlan add dev b1 vid 20 pvid untagged
	mark drops
	must traffic udp 10.0.1.255 7000 ns=a count=5
	must traffic frame a2 "ffffffffffff 020000000201 8100 0005 0806" ns=a count=5
	must traffic udp 10.0.3.255 7000 ns=a count=5
	await reached 15 drops COUNT "$(in_ns b)" 'PROTO=ipv4|arp'
	want_only "is stray or noise" 'stray|noise' a b
}

# A client reads its offer from a packet socket, before it has the address.
case_dhcp_offer() {
	ns_add a b
	wire a b 1
	ip_in a <<<"neigh add 10.0.1.50 lladdr 02:00:00:00:01:02 dev a1"
	mark drops
	must traffic udp 10.0.1.50 68 ns=a sport=67 count=2
	want_class "is stray" 2 stray b
}

case_multicast_for_this_host_alone() {
	ns_add -6 a b
	wire a b 1
	mark drops
	must traffic udp ff01::1 7000 ns=a dev=a1 count=5
	want_only "is no loss" 'stray|noise' a b
}

# Two sites, whose gateways must carry the large segments of a download.
two_sites() {
	ns_add a left right b
	wire a left 1
	wire left right 2
	wire right b 3
	sysctl_in left net.ipv4.ip_forward=1
	sysctl_in right net.ipv4.ip_forward=1
	ip_in a <<<"route add default via 10.0.1.2"
	ip_in b <<<"route add default via 10.0.3.1"
	ip_in right <<<"route add default via 10.0.2.1"
	daemon server 80 ns=b
}

want_download_healthy() {
	mark drops
	must traffic tcp 10.0.3.2 80 ns=a size=200000
	want_only "$1: the segments that were too big are noise" noise left
	want_no_loss a left right b
}

case_tunnels_with_a_smaller_mtu() {
	local kind

	need_kmod ip_gre && need_kmod ipip && need_kmod vxlan || return
	two_sites
	for kind in gre ipip "vxlan id 1 dstport 4789"; do
		ip_in right <<-END
			link add site up mtu 1400 type $kind local 10.0.2.2 remote 10.0.2.1
			addr add 10.8.0.2/24 dev site
		END
		ip_in left <<-END
			link add site up mtu 1400 type $kind local 10.0.2.1 remote 10.0.2.2
			addr add 10.8.0.1/24 dev site
			route add default via 10.8.0.2
		END
		sysctl_in right net.ipv4.conf.{all,site}.rp_filter=0
		want_download_healthy "${kind%% *}"
		ip_in left <<<"link del site"
		ip_in right <<<"link del site"
		must ip -n a -4 route flush cache
	done
}

case_ipsec() {
	local ends="src 10.0.2.1 dst 10.0.2.2 proto esp"
	local sites="src 10.0.1.0/24 dst 10.0.3.0/24"
	local cipher="aead rfc4106(gcm(aes)) twenty-bytes-of-key. 128"
	local state="xfrm state add $ends spi 1 mode tunnel $cipher"

	need_kmod esp4 && need_kmod xfrm_user || return
	two_sites
	ip_in right <<<"$state"$'\n'"xfrm policy add $sites dir fwd tmpl $ends mode tunnel"
	ip_in left <<-END
		$state
		xfrm policy add $sites dir out tmpl $ends mode tunnel
		route add default via 10.0.2.2
	END
	want_download_healthy esp
}

case_traceroute() {
	ns_add -6 a router b
	wire a router 1
	wire router b 2
	sysctl_in router net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1
	ip_in a <<<$'route add default via 10.0.1.2\nroute add default via fd00:1::2'
	sysctl_in a net.ipv4.ip_default_ttl=1
	mark drops
	must traffic udp 10.0.2.2 33434 ns=a count=3
	must traffic udp fd00:2::2 33440 ns=a count=3 ttl=1
	must traffic ping 10.0.2.2 ns=a count=3 wait=0
	want_class "is stray" 9 stray router
}

use_module
run_cases
