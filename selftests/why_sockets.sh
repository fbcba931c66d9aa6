#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# repeat: 5.10
#
# "why" explains the faults of sockets, and names their owners.
# shellcheck disable=SC2016 # the variables in conditions are jq's
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/why.sh
source "$SELFTESTS/lib/why.sh"

# An empty socket takes one datagram of any size, and is then full.
case_small_buffer() {
	victim
	daemon reader "$BYSTANDER_PORT" ns=victim name=innocent
	daemon deaf 7000 ns=victim rcvbuf=2048 name=sleepy
	send "$DST" 7000 size=8000 count=1
	send "$DST" "$BYSTANDER_PORT"
	send "$DST" 7000
	explains socket-buffer 'is("loss"; 20)' '.netns_name == "victim" and .dev == $DEV' \
		'.socket | [.proto, .addr, .port, .comm, .pid] == ["udp", "0.0.0.0", 7000, "sleepy", $DAEMON]' \
		'has_flow($DST; 7000; 20)' '.flows[0].src == $SRC' 'quotes("4.0KiB")' \
		'quotes("SO_RCVBUF")'
	never_says 'rmem_max|rmem_default'
}

case_default_buffer() {
	victim -6
	daemon deaf 7000 ns=victim addr=:: name=sleepy
	kill -STOP "$DAEMON"
	defer kill -CONT "$DAEMON"
	send "$DST6" 7000 size=1400 count=200
	explains socket-buffer "is(\"loss\"; $(mib victim Udp6RcvbufErrors))" \
		'.socket | [.addr, .port, .comm] == ["::", 7000, "sleepy"]' \
		'quotes("stopped")' 'runs("sysctl -w net.core.rmem_default=")'
	never_says rmem_max
}

case_capped_buffer() {
	need_guest || return
	host_sysctl net.core.rmem_max=16384
	victim
	daemon greedy 7000 ns=victim name=greedy
	send "$DST" 7000 size=1400 count=50
	explains socket-buffer '.socket.comm == "greedy"' 'quotes("rmem_max.*16.0KiB")'
}

case_two_sockets() {
	victim
	daemon deaf 7000 ns=victim rcvbuf=2048 name=first
	daemon deaf 7001 ns=victim rcvbuf=2048 name=second
	send "$DST" 7000 size=8000 count=1
	send "$DST" 7001 size=8000 count=1
	send "$DST" 7000 count=7
	send "$DST" 7001 count=30
	OTHERS=1 explains socket-buffer '.rank == 1' 'is("loss"; 30)' \
		'.socket.comm == "second"'
	never_says '"first"|port":7000'
	OTHERS=1 explains socket-buffer '.rank == 2' 'is("loss"; 7)' \
		'.socket.comm == "first"'
}

case_socket_filter() {
	victim
	daemon refuser 7000 ns=victim name=picky
	send "$DST" 7000
	explains socket-filter 'is("policy"; 20)' '.socket.comm == "picky"'
	never_says 'buffer'
}

case_closed_unread() {
	victim
	daemon deaf 7016 ns=victim
	send "$DST" 7016
	stop "$DAEMON"
	explains closed-unread 'is("loss"; 20)' 'has_flow($DST; 7016)'
}

case_tcp_closed_unread() {
	victim
	daemon server 7000 ns=victim request=1
	from_now
	for _ in {1..10}; do
		traffic tcp "$DST" 7000 ns=src 2>/dev/null
	done
	OTHERS=1 explains tcp-closed-unread '.count == 10 and .unit == "connection"'
}

case_closed_port() {
	victim
	send "$DST" 7000
	must traffic syn "$DST" 7001 ns=src count=5
	explains closed-port 'is("stray"; 25)' 'has_flow($DST; 7000; 20)' \
		'has_flow($DST; 7001; 5)'
}

case_wrong_address() {
	victim
	daemon listener 7000 ns=victim addr=127.0.0.1 name=shy
	must traffic syn "$DST" 7000 ns=src count=5
	explains wrong-address '.count == 5' 'quotes("7000.* \($DST).* 127.0.0.1")' \
		'quotes("shy.* \($DAEMON)\\b")'
}

# fill_listener BACKLOG: its queue holds one more than it is allowed to.
fill_listener() {
	daemon listener "$BYSTANDER_PORT" ns=victim name=innocent
	daemon listener 7000 ns=victim backlog="$1" name=busy
	daemon tcp "$DST" 7000 ns=src stay=1 size=0
	daemon tcp "$DST" 7000 ns=src stay=1 size=0
}

case_accept_queue() {
	victim
	fill_listener 1
	must traffic syn "$DST" 7000 ns=src count=20
	explains accept-queue 'is("loss"; 20)' '.undated and .current' \
		'.socket | [.proto, .port, .comm] == ["tcp", 7000, "busy"]' \
		'quotes("listen\\(\\)")'
	never_says somaxconn
	from_now
	must traffic syn "$DST" 7000 ns=src count=6
	explains accept-queue 'is("loss"; 6)' '.counters.TcpExtListenOverflows == 6'
}

case_somaxconn() {
	victim
	sysctl_in victim net.core.somaxconn=1
	fill_listener 500
	must traffic syn "$DST" 7000 ns=src count=20
	explains accept-queue 'runs("^ip netns exec victim sysctl -w net.core.somaxconn=")'
}

# Nobody answers for 10.0.N.9, so its handshakes never finish.
case_syn_queue() {
	victim
	sysctl_in victim net.ipv4.tcp_syncookies=0
	daemon listener 7000 ns=victim backlog=2 name=flooded
	from_now
	must traffic syn "$DST" 7000 ns=src count=20 from="${SRC%1}9"
	explains syn-queue "is(\"loss\"; $(mib victim TcpExtTCPReqQFullDrop))" \
		'.socket.comm == "flooded"' 'runs("tcp_syncookies=1")'
}

case_no_route_to_the_client() {
	victim
	daemon listener 7000 ns=victim name=cut_off
	must traffic syn "$DST" 7000 ns=src count=5 from=172.17.0.2
	explains syn-no-route 'is("loss"; 5)' '.socket.comm == "cut_off"'
}

case_tcp_signature() {
	victim
	daemon strict 179 ns=victim md5="$SRC" name=bgpd
	must traffic syn "$DST" 179 ns=src count=5
	explains tcp-signature 'is("policy"; 5)' '.socket.comm == "bgpd"'
}

case_tcp_min_ttl() {
	victim
	daemon strict 179 ns=victim min_ttl=255 name=bgpd
	must traffic syn "$DST" 179 ns=src count=5
	explains tcp-min-ttl 'is("policy"; 5)' '.socket.comm == "bgpd"'
}

case_capture_socket() {
	victim
	daemon reader 7000 ns=victim
	daemon deaf_raw 0 ns=victim name=sniffer
	send "$DST" 7000 size=1000
	explains socket-buffer '.socket.proto == "packet" and .socket.comm == "sniffer"'
}

case_raw_socket() {
	victim
	daemon deaf_raw 89 ns=victim name=ospfd
	send_frames "$(ipv4 89 00000000)" ipsum=1 count=40
	OTHERS=1 explains socket-buffer '.socket.proto == "raw" and .socket.comm == "ospfd"'
}

begin_why
run_cases
