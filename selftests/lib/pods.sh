# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Commands for "ip -b" that route to many pods, from the node's 10.0.0.1. Pod N
# is the namespace podN, behind the device hN. See also "traffic pods".

# pod_address N: sets $ADDRESS.
pod_address() {
	ADDRESS=10.64.$(($1 >> 8)).$(($1 & 255))
}

# pod_links FIRST LAST: the neighbours are permanent, as the kernel's table is small.
pod_links() {
	local i mac=02:00:00:00:00:02

	for ((i = $1; i <= $2; i++)); do
		pod_address $i
		echo "link add name h$i up type veth peer name eth0 address $mac netns pod$i"
		echo "route add $ADDRESS dev h$i src 10.0.0.1"
		echo "neigh add $ADDRESS lladdr $mac dev h$i"
	done
}
