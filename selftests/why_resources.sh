#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# repeat: 5.10
#
# "why" names the limit that a socket ran into, and who uses it up.
# shellcheck disable=SC2016 # the variables in conditions are jq's
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/why.sh
source "$SELFTESTS/lib/why.sh"

# The limits here are the whole host's, so no traffic beside them is healthy.
ALONE=1

# The kernel notices these limits only after a megabyte or so on each CPU.
case_udp_memory() {
	need_guest || return
	victim
	ns_add hoarder
	daemon deaf 7411 ns=hoarder rcvbuf=100000000 name=archiver
	must traffic udp 127.0.0.1 7411 ns=hoarder size=60000 count=150
	daemon deaf 7000 ns=victim rcvbuf=1000000 name=sufferer
	host_sysctl net.ipv4.udp_mem="300 70000 90000"
	must traffic udp 127.0.0.1 7000 ns=victim size=20000 count=20
	explains protocol-memory "is(\"loss\"; $(mib victim UdpInErrors))" \
		'quotes("udp_mem.* 300\\b")' 'quotes("archiver.*hoarder.*:7411")'
	never_says 'rmem_max|SO_RCVBUF|sufferer'
}

case_tcp_memory() {
	need_guest || return
	victim
	ns_add hoarder
	daemon listener 7411 ns=hoarder backlog=100
	daemon tcp 127.0.0.1 7411 ns=hoarder stay=1 size=1000000 sndbuf=2000000 count=12 name=spooler
	daemon listener 7000 ns=victim
	from_now
	host_sysctl net.ipv4.tcp_mem="100 200 300"
	background traffic tcp "$DST" 7000 ns=src size=1000000 2>/dev/null
	OTHERS=1 explains tcp-memory '.class == "loss"' 'quotes("tcp_mem.* 200\\b")' \
		'quotes("spooler.* 12 ")'
}

# From 6.1 on, and on RHEL 9, a packet that arrives is charged even beyond the limit.
case_cgroup_memory() {
	add_cgroup small.service || return
	victim
	echo 8M >"$CGROUPS/small.service/memory.max"
	in_cgroup small.service daemon deaf 7000 ns=victim rcvbuf=100000000 name=glutton
	must traffic udp 127.0.0.1 7000 ns=victim size=60000 count=200
	(($(mib victim UdpInErrors))) || skip "a cgroup's limit refuses no packet" || return
	explains cgroup-memory "is(\"loss\"; $(mib victim UdpInErrors))" \
		'quotes("small.service")' 'quotes("8.0MiB")' 'quotes("glutton.*:7000")'
	never_says udp_mem
}

case_frozen_reader() {
	add_cgroup paused.scope || return
	victim
	in_cgroup paused.scope daemon reader 7000 ns=victim rcvbuf=2048
	echo 1 >"$CGROUPS/paused.scope/cgroup.freeze"
	defer eval 'echo 0 >"$CGROUPS/paused.scope/cgroup.freeze"'
	must await grep -q 'frozen 1' "$CGROUPS/paused.scope/cgroup.events"
	send "$DST" 7000 size=1400
	explains socket-buffer 'quotes("paused.scope.* frozen")'
}

# Every SYN is answered before the first ACK comes, and the queue holds three.
case_accept_queue_behind_cookies() {
	need_kmod sch_netem || return
	victim
	sysctl_in victim net.ipv4.tcp_syncookies=2
	daemon listener 7000 ns=victim backlog=2 name=swamped
	must tc -n src qdisc add dev "$NEAR" root netem delay 1s
	daemon rush "$DST" 7000 ns=src count=10
	explains accept-queue 'is("loss"; 7; 14)' '.socket.comm == "swamped"' '.rank == 1'
}

case_listener_out_of_files() {
	victim
	daemon listener 7000 ns=victim backlog=1 name=leaky
	must prlimit --pid "$DAEMON" --nofile=4:4
	daemon rush "$DST" 7000 ns=src count=2
	must traffic syn "$DST" 7000 ns=src count=20
	explains accept-queue '.title | test("leaky.* file")' 'runs("prlimit --pid [0-9]+ ")'
}

begin_why
run_cases
