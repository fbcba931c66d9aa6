# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The small network of "make demo" and "make shell". Neighbours are permanent
# and IPv6 is off, so that it carries nothing but what is sent on purpose.
#
#	namespace client                  namespace server
#	uplink 192.0.2.1  <--- veth --->  eth0 192.0.2.2

# inside NAMESPACE COMMAND...: unlike "ip netns exec", leaves /sys as it is.
inside() { nsenter --net="/run/netns/$1" "${@:2}"; }

# configure NAMESPACE DEVICE HOST-NUMBER PEER-NUMBER
configure() {
	ip -n "$1" -b - <<-END
		link set lo up
		link set $2 address 02:00:00:00:00:0$3 up
		address add 192.0.2.$3/24 dev $2
		neighbour add 192.0.2.$4 lladdr 02:00:00:00:00:0$4 dev $2
	END
}

make_network() {
	local name

	for name in client server; do
		ip netns add $name
		inside $name sysctl -qw net.ipv6.conf.{all,default}.disable_ipv6=1
	done
	ip link add uplink netns client type veth peer name eth0 netns server
	configure client uplink 1 2
	configure server eth0 2 1
	selftests/traffic ready uplink ns=client
	selftests/traffic ready eth0 ns=server
}
