#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --addr and --port, and the addresses that a flow has before and after NAT.
# shellcheck source=lib.sh
source "${0%/*}/lib.sh"

# Row 4 of "drops" gets a client's connection to the service 10.96.0.1:80, whose
# server is 10.0.2.2:8080. Each flow is known by its estimate.
connection='10.0.1.1 4000 10.96.0.1 80 10.0.2.1 5000 10.0.2.2 8080'
while read -r estimate proto src sport dst dport icmp ct direction tuples; do
	key="- $proto $src $sport $dst $dport $icmp"
	echo "4 $estimate $estimate 20 policy NETFILTER_DROP 4026532001 - 14 - $key" >>flows
	echo "4 $key $ct $direction $tuples" >>details
done <<EOF
1 tcp 10.0.1.1 4000 10.0.2.2 8080 - new original $connection
2 tcp 10.0.2.2 8080 10.0.2.1 5000 - established reply $connection
3 icmp 10.0.2.9 - 10.0.1.1 - 3/4 related reply $connection
4 icmp 10.0.1.1 - 10.0.3.3 - 8/0 new original 10.0.1.1 7 10.0.3.3 2048 10.0.3.1 9 10.0.3.3 9
6 tcp 2001:db8::1 5000 2001:db8::2 443 - new original 2001:db8::1 5000 fd00::a 443 2001:db8::1 5000 2001:db8::2 443
7 udp ::ffff:198.51.100.1 1 2001:db8::2 2 - none - - - - - - - - -
EOF
header='ID VLAN L4PROTO SRC SPORT DST DPORT ICMP CT CT_DIR'
header+=$(printf ' %s' {ORIG,NAT}_{SRC,SPORT,DST,DPORT})
edit '/^4 30 30 20 policy/d' '/^2 200 200 3000 stray NO_SOCKET 4/r flows' \
	"s/^\[stacks\]/[flow_details]\n$header\n$(sed -z 's/\n/\\n/g; s,/,\\/,g' details)\n&/" >nat

chosen() { want "${*:2}" "$(json '[.flows[].estimate] | sort' flows -i nat "${@:2}")" "$1"; }
chosen '[1,2,3,4,5,6,7,200,480]'
chosen '[480]' --addr 192.0.2.2
chosen '[200,480]' --addr 192.0.2.1
chosen '[200,480]' --addr 192.0.2.3/31
chosen '[]' --addr 192.0.2.4/30
chosen '[1,2,3,4,7,200,480]' --addr 0.0.0.0/0
chosen '[6,7]' --addr ::/0
chosen '[6]' --addr 2001:DB8:0::1
chosen '[6]' --addr '[2001:db8::1]'
chosen '[6,7]' --addr 2001:db8::/33
chosen '[]' --addr 2001:db8:8000::/33
chosen '[480]' --addr ::ffff:192.0.2.2
chosen '[200,480]' --addr ::ffff:c000:200/120
chosen '[7]' --addr 198.51.100.0/24
chosen '[200]' --port 9
chosen '[480]' --port 4000 --addr 192.0.2.1
chosen '[]' --port 0
chosen '[200]' --addr 192.0.2.1 --netns docker:0123456789ab
chosen '[1,2,3]' --addr 10.96.0.1 --port 80
chosen '[1,2,3]' --addr 10.0.2.1
chosen '[6]' --addr fd00::/8
want "a module that has no flow_details" "$(json '[.flows[] | [.estimate, .orig_dst]]' flows --port 53 -i "$SAMPLE")" \
	'[[480,null]]'
want "drops that could not be tested: 20 + 40 + 10 + 5" "$(json .without_flow flows --port 53 -i "$SAMPLE")" 75
says "no match" "$(netdropmon flows --addr 10.1.2.3/8 --port 1 --dev eth0 -i nat)" \
	'^No dropped flows for 10.0.0.0/8 port 1 on eth0 in the' '^The flow of 20 other drops'

blamed() { json '[.findings[].count]' why --all -i nat "$@"; }
want "why --port" "$(blamed --port 9)" '[200]'
want "why --addr, before NAT" "$(blamed --addr 10.96.0.1)" '[6]'
want "why, for other traffic" "$(blamed --addr 203.0.113.1)" '[]'

says "each flow shows the other side of NAT" "$(netdropmon flows -i nat)" \
	' tcp 10.0.1.1:4000 > 10.0.2.2:8080 \(before NAT: to 10.96.0.1:80; after NAT: from 10.0.2.1:5000\)$' \
	' tcp 10.0.2.2:8080 > 10.0.2.1:5000 \(after NAT: from 10.96.0.1:80 to 10.0.1.1:4000\)$' \
	' type 3/4 \(connection 10.0.1.1:4000 > 10.96.0.1:80, after NAT 10.0.2.1:5000 > 10.0.2.2:8080\)$' \
	' type 8/0 \(after NAT: from 10.0.3.1\)$' '443 \(before NAT: to \[fd00::a\]:443\)$' '> \[2001:db8::2\]:2$'
want "in JSON" "$(json '.flows[] | select(.estimate == 2) | [.ct_dir, .orig_dst, .orig_dport, .nat_src, .nat_sport]' flows -i nat)" \
	'["reply","10.96.0.1",80,"10.0.2.1",5000]'
want "--by a service" "$(json '.flows[] | select(.orig_dport == 80) | [.orig_dst, .estimate]' flows --by orig_dst,orig_dport -i nat)" \
	'["10.96.0.1",6]'

# tcpdump is the judge of what a captured packet's headers say.
ether=020000000002020000000001 udp=0fa0003500080000
ipv4() { echo "4${1}00003000000${2}40110000c0000201c0000202"; }
ipv6() { echo "600000000020${1}4020010db800000000000000000000000120010db8000000000000000000000002"; }
sed 's/^/9 150000000002 0 1 /' >packets <<EOF
0x8100 ether 60 ${ether}810000070800$(ipv4 5 000)$udp
0x0800 none 60 $(ipv4 6 000)01010101$udp
0x0800 none 60 $(ipv4 5 001)$udp
0x0800 none 60 $(ipv4 5 000)0f
0x86dd none 72 $(ipv6 00)2c000104000000001100000100000001$udp
0x86dd none 72 $(ipv6 2c)1100000800000001$udp
0x0806 ether 42 ${ether}08060001080006040001020000000001c0000201000000000000c0000209
EOF
sed '/^SEQ TIME_NS/r packets' nat >captured
decoded() { netdropmon pcap -w - -i captured "$@" 2>/dev/null | tcpdump -qnr - 2>/dev/null; }
while read -r option value count pattern; do
	out=$(decoded "$option" "$value")
	want "pcap $option $value" "$(grep -c . <<<"$out") $out" "$count $(decoded | grep -E "$pattern")"
done <<'EOF'
--port 53 4 [.]53:|4000 > 53
--addr 192.0.2.2 5 > 192.0.2.2
--addr 192.0.2.9 1 who-has
--addr 2001:db8::/32 3 IP6
--addr fd00::a 1 [.]443:
EOF

refuses "a name" 1 '--addr: "example.com" is not an IP address' flows --addr example.com
refuses "a short address" 1 '"10.1/16" is not an IP address' flows --addr 10.1/16
refuses "an address with a port" 1 'give its port with --port' flows --addr 192.0.2.1:53
refuses "an IPv6 address with a port" 1 'give its port with --port' flows --addr '[::1]:53'
refuses "an address with a zone" 1 'give its device with --dev' flows --addr fe80::1%eth0
for prefix in 192.0.2.0/{33,,-1,255.255.255.0}; do
	refuses "the prefix $prefix" 1 'must be from 0 to 32' flows --addr "$prefix"
done
refuses "a long IPv6 prefix" 1 'must be from 0 to 128' flows --addr ::/129
for port in 65536 -1 http 80,443; do
	refuses "the port $port" 1 'is not a number from 0 to 65535' flows --port "$port"
done
refuses "a report that has no flows" 1 'drops cannot choose traffic by --port; these can: why, flows, tcp, pcap' --port 53
