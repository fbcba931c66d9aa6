#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A file that format 1's first release saved must open, whole, for ever. Never
# change it. On Linux 6.12, in an emulated guest, the namespace "client" sent:
#
#   120 datagrams to a socket in "web" that had room for 7 and did not read
#    12 SYNs to port 5432 of "db", whose firewall dropped them
#     7 IPv6 datagrams to a closed port of "web"
#     4 datagrams through a 20 ms netem, to a reader that waited 40 ms
# shellcheck source=lib.sh
source "${0%/*}/lib.sh"

file=$TESTS/format-1.txt
old() { json "$@" -i "$file"; }
content() { grep -v '^\[\|^netdropmon-snapshot' | words; }

want drops "$(old '[.drops[] | [.count, .reason, .netns_name]]')" \
	'[[113,"SOCKET_RCVBUFF","web"],[12,"NETFILTER_DROP","db"],[7,"NO_SOCKET","web"]]'
want flows "$(old '[.flows[] | [.estimate, .dst, .dport]]' flows)" \
	'[[113,"10.0.1.2",53],[12,"10.0.2.2",5432],[7,"fd00:1::2",9]]'
says stacks "$(netdropmon stacks --folded -i "$file")" 'ip_local_deliver;.*nft_do_chain;NETFILTER_DROP 12$'
want latency "$(old '.latency[] | select(.stage == "rx_socket" and .dev == "web1") | [.samples, (.p50_ns / 1e6 | round)]' latency)" \
	'[4,40]'
want times "$(netdropmon times tx -i "$file" | grep -c ' 20\.0..msec')" 4
want mem "$(old '[.iomem[] | select(.event == "drop") | [.name, .percent]]' mem)" '[["System RAM",100]]'
want pcap "$(netdropmon pcap -w - -i "$file" | tcpdump -nr - 'tcp dst port 5432' 2>/dev/null | wc -l)" 12
want metrics "$(netdropmon metrics -i "$file" | promtool check metrics 2>&1; echo $?)" 0
says "why, from the saved evidence" "$(netdropmon why -i "$file")" 'dnsd' 'SO_RCVBUF' 'ip test in'
want "no row is lost on the way in" "$(netdropmon save - --payloads -i "$file" | content | cksum)" \
	"$(content <"$file" | cksum)"
omits "the picture is made of text alone" "$("$TESTS/../picture" 2>/dev/null | tee picture.svg)" $'\e'
want "and is XML" "$(python3 -c 'import sys, xml.etree.ElementTree as x
print("dnsd" in "".join(x.parse(sys.stdin).getroot().itertext()))' <picture.svg)" True
