#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# repeat: 7
# guest: numa
# kernels: 6.12 7
#
# Two nodes, with CPU N on node N, and memory that arrives after the module.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/memory.sh
source "$SELFTESTS/lib/memory.sh"

# A head comes from the slab, which may be any node's; the page is as asked.
case_local() {
	reset_module
	send_page cpu=1 node=1
	want_min "pages of node 1" "$(sum numa SAMPLES EVENT=drop DEV=b1 NODE=1)" 100
	want "are not remote to its CPU" "$(sum numa REMOTE EVENT=drop DEV=b1 NODE=1)" 0
}

case_remote() {
	local event

	reset_module
	send_page cpu=0 node=1
	for event in drop rx tx; do
		want "$event: pages of node 1 are remote to CPU 0" \
			"$(sum numa REMOTE EVENT="$event" DEV='[ab]1' NODE=1)" 100 200
	done
	want "and those of node 0 are not" "$(sum numa REMOTE DEV='[ab]1' NODE=0)" 0
}

# steer MASK: the CPUs that receive for b1.
steer() {
	must ip netns exec b sh -c "echo $1 >/sys/class/net/b1/queues/rx-0/rps_cpus"
}

case_steered_to_the_other_node() {
	steer 1
	defer steer 0
	reset_module
	send_page cpu=1 node=1
	want_sum "all arrive" 100 drops COUNT DEV=b1
	want "sent locally" "$(sum numa REMOTE EVENT=tx DEV=a1 NODE=1)" 0
	want "received remotely" "$(sum numa REMOTE EVENT=rx DEV=b1 NODE=1)" 100 200
}

knows_every_range() {
	grep -q virtio_mem /proc/iomem &&
		[[ $(status iomem_ranges) == "$(wc -l </proc/iomem)" ]]
}

# Once it is all online, the kernel prefers it for user pages on node 1.
page_is_in_new_memory() {
	send_page cpu=1 node=1 count=1
	[[ $(ranges_holding "$ADDRESS") == *virtio_mem* ]]
}

case_memory_added() {
	local start

	! grep -q virtio_mem /proc/iomem || skip "the memory is already added" || return
	reset_module
	send_page cpu=0 node=0
	read -r _ start _ < <(ranges_holding "$ADDRESS")
	echo online_movable >/sys/devices/system/memory/auto_online_blocks
	need_kmod virtio_mem || return
	want_status "the map is read again" 0 await knows_every_range
	want_min "earlier counts survive" "$(sum iomem SAMPLES EVENT=tx DEPTH=0 START="$start")" 100

	must await page_is_in_new_memory
	reset_module
	send_page cpu=1 node=1
	want_match "the page is in a nested range" "$(ranges_holding "$ADDRESS")" $'\n1 .*virtio_mem'
	want_page_in_ranges rx
	want "node and zone" "$(sum numa SAMPLES EVENT=rx DEV=b1 NODE=1 ZONE=Movable)" 100
}

in_guest || skip_all "changes the host's memory, so runs only in a guest"
[[ -e /sys/devices/system/node/node1/cpu1 ]] || skip_all "needs CPU 1 on node 1"
use_module sample=1
ns_add a b
wire a b 1
run_cases
