#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How "why" chooses, joins and orders findings, on saved files of one node:
#
#   web 10.1.0.2 --- vweb  host 192.0.2.1 eth0 --- the world
#   db  10.2.0.2 --- vdb   10.1.0.1 10.2.0.1
#   idle 10.3.0.2 -- vidle 10.3.0.1
#   twin 10.1.0.2, which is wired to nothing
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# node LINE...: writes the file "node". A "[section]" gets its header.
node() {
	cat >node <<-END
		$(saved_header 3600)
		[namespaces]
		NETNS KIND PID PATH NAME
		1 host 1 /proc/1/ns/net host
		2 netns - /run/netns/web web
		3 netns - /run/netns/db db
		4 netns - /run/netns/idle idle
		5 netns - /run/netns/twin twin
		[links]
		NETNS IFINDEX DEV KIND STATE LINK
		1 2 eth0 - up -
		1 12 vweb veth up 22
		1 13 vdb veth up 23
		1 14 vidle veth up 24
		2 22 net0 veth up 12
		3 23 net0 veth up 13
		4 24 net0 veth up 14
		5 25 dummy0 dummy up -
		[addresses]
		NETNS IFINDEX ADDR
		1 2 192.0.2.1
		1 12 10.1.0.1
		1 13 10.2.0.1
		1 14 10.3.0.1
		2 22 10.1.0.2
		3 23 10.2.0.2
		4 24 10.3.0.2
		5 25 10.1.0.2
	END
	printf '%s\n' '[drops]' "$@" | sed '
		/^\[drops/a ID COUNT AGE_MS CLASS REASON NETNS IFINDEX DEV PROTO LOCATION
		/^\[flows/a ID ESTIMATE SAMPLES L4PROTO SRC SPORT DST DPORT
		/^\[flow_details/a ID L4PROTO SRC SPORT DST DPORT OIF TCP_ALL ORIG_SRC ORIG_DST
		/^\[sockets/a NETNS PROTO COOKIE INODE STATE ADDR PORT DROPS QUEUED LIMIT
		/^\[counters/a NETNS IFINDEX KEY VALUE
		/^\[unread/a NETNS WHAT ERROR
		/^\[stalled/a NETNS L4PROTO SRC SPORT DST DPORT STATE RETRIES OPENED CONNECTIONS' >>node
	echo "[end of $(grep -c '^\[' node) sections]" >>node
}

counts() { json '[.findings[].count]' why -i node "$@"; }
causes() { json '[.findings[] | [.cause, .effects[].cause]]' why -i node "$@"; }
text() { netdropmon why -i node "$@"; }

# The victim's side
node '1 30 5 policy TC_INGRESS 1 12 vweb ipv4 f+0x1' '[flows]' \
	'1 20 20 udp 10.1.0.2 9 10.2.0.2 53' '1 10 10 udp 10.1.0.2 9 198.51.100.7 53'
want "the sender sees what the host dropped" "$(counts --netns web)" '[30]'
want "the receiver sees its own part" "$(counts --netns db)" '[20]'
want "and so does its veth" "$(counts --dev vdb)" '[20]'
want "--addr chooses flows" "$(counts --addr 198.51.100.0/24)" '[10]'
says "and may find none" "$(text --port 80)" '^Healthy'
says "a bystander is healthy" "$(text --netns idle)" '^Healthy'
says "and so is its veth" "$(text --dev vidle)" '^Healthy'
says "the same address elsewhere is not the victim" "$(text --netns twin)" '^Healthy'

node '1 7 5 policy TC_INGRESS 1 12 vweb 0x88b5 f+0x1'
want "what has no address belongs to the veth's other end" "$(counts --netns web)" '[7]'

node '1 8 5 loss QDISC_DROP 1 13 vdb ipv4 f+0x1' '[flows]' '1 8 8 udp 10.2.0.1 9 10.2.0.9 53' \
	'[flow_details]' '1 udp 10.2.0.1 9 10.2.0.9 53 2 - 10.1.0.2 10.96.0.10'
want "a sender is found by its address before NAT" "$(counts --netns web)" '[8]'
want "and so is a service" "$(counts --addr 10.96.0.10)" '[8]'
want "and a device by the way out" "$(counts --dev eth0)" '[8]'

node '1 2 5 stray OTHERHOST 3 23 net0 ipv4 f+0x1' '[flows]' '1 2 2 udp 10.1.0.2 9 10.2.0.9 53'
says "two strays are minor on a host" "$(text)" '^Healthy.*1 minor'
want "but not to their sender" "$(counts --netns web)" '[2]'
want "nor to who asks for their port" "$(counts --port 53)" '[2]'

node '1 1000 5 loss CPU_BACKLOG 1 2 eth0 ipv4 f+0x1' '[flows]' \
	'1 100 1 udp 198.51.100.7 9 10.2.0.2 53'
says "drops without a flow may be the victim's" "$(text --netns web)" \
	'^Nothing found' 'No flow was sampled for 900 other drops'
node '[sockets]' '3 tcp 1 71 listen 0.0.0.0 5432 9 129 128' \
	'[counters]' '3 - TcpExtListenOverflows 9'
want "a wildcard listener has its namespace's addresses" "$(counts --addr 10.2.0.2)" '[9]'
says "and any client may be its victim" "$(text --addr 10.1.0.2)" \
	'^Nothing found' 'left out 1 finding'
says "but not on another port" "$(text --addr 10.1.0.2 --port 80)" '^Healthy'
node '[unread]' '2 qdiscs Permission\x20denied'
says "what could not be read is named" "$(text)" '^Nothing found' 'qdiscs in namespace web'

# Harm
node '1 5000 5 stray NO_SOCKET 1 2 eth0 ipv4 udp_rcv+0x1' \
	'2 900 5 policy TC_INGRESS 1 2 eth0 ipv4 f+0x2' \
	'3 1 5 loss UDP_CSUM 1 2 eth0 ipv4 f+0x3' \
	'4 4 5 policy TC_EGRESS 1 13 vdb ipv4 f+0x4' \
	'5 50 5 loss CPU_BACKLOG 1 2 eth0 ipv4 f+0x5' \
	'6 2 5 loss QDISC_DROP 1 2 eth0 ipv4 f+0x6' \
	'7 7000 600000 loss NOMEM 1 2 eth0 ipv4 f+0x7' \
	'[flows]' '4 4 4 tcp 10.1.0.2 9 10.2.0.2 5432' '6 2 2 tcp 10.1.0.2 9 198.51.100.7 443' \
	'[flow_details]' '6 tcp 10.1.0.2 9 198.51.100.7 443 2 2 - -'
want "a failed connection comes first, and what goes on before what ended" \
	"$(json '[.findings[] | "\(.count) \(.harm)"] | join(", ")' why -i node)" \
	'"2 outage, 50 loss, 4 blocking, 7000 loss, 900 policy, 1 slight, 5000 stray"'
says "a single packet gets a single line" "$(text)" '^ - \[loss\] 1 packet: .*checksum'
says "unless all is asked for" "$(text --all)" '^6\. \[loss\] 1 packet: .*checksum'

node '1 2 5 policy TC_EGRESS 2 22 net0 ipv6 f+0x1' '[flows]' '1 2 2 icmpv6 fe80::1 - ff02::16 -'
says "a new link's chatter is minor" "$(text)" '^Healthy.*1 minor'

# One fault, one finding
stalled() { echo "2 tcp 10.1.0.2 40000 $1 $2 connecting 4 ${3:-here} ${4:-1}"; }
blocked=('1 5 5 policy TC_INGRESS 1 12 vweb ipv4 f+0x1' '[flows]')

node '[stalled]' "$(stalled 198.51.100.7 443)"
want "a connection in backoff is not healthy" "$(causes --netns web)" '[["tcp-stalled"]]'
says "but its neighbours are" "$(text --netns db)" '^Healthy'
node '[stalled]' "$(stalled 198.51.100.7 443 there 500)"
says "and so is a busy server that lost one client" "$(text)" '^Healthy.*1 minor'
node "${blocked[@]}" '1 5 5 tcp 10.1.0.2 40000 10.2.0.2 5432' '[stalled]' "$(stalled 10.2.0.2 5432)"
want "a stall follows from its drops" "$(causes)" '[["tc-ingress","tcp-stalled"]]'
want "which makes them an outage" "$(json '.findings[0].harm' why -i node)" '"outage"'
node "${blocked[@]}" '1 5 5 tcp 10.2.0.2 5432 10.1.0.2 40000' '[stalled]' "$(stalled 10.2.0.2 5432)"
want "or from those of its answers" "$(causes)" '[["tc-ingress","tcp-stalled"]]'
node "${blocked[@]}" '1 5 5 tcp 10.1.0.2 40001 10.2.0.2 80' '[stalled]' "$(stalled 10.2.0.2 5432)"
want "but not from another service's" "$(causes)" '[["tcp-stalled"],["tc-ingress"]]'

# Counts
node '1 10 5 loss CPU_BACKLOG 1 2 eth0 ipv4 f+0x1' '[flows]' \
	'1 64 1 udp 198.51.100.7 9 10.2.0.2 53' '1 64 1 udp 198.51.100.8 9 10.2.0.2 53'
want "flows never add up to more than their finding" \
	"$(json '.findings[] | [.count, .flows[].estimate]' why -i node)" '[10,5,5]'

# random_rows SEED: drop rows, and flows that account for more or less of each.
random_rows() {
	awk -v seed="$1" '
		function pick(list, words) { return words[1 + int(rand() * split(list, words, ","))] }
		BEGIN {
			srand(seed)
			hosts = "10.1.0.2,10.2.0.2,10.3.0.2,192.0.2.1,198.51.100.7,224.0.0.1"
			for (id = 1; id <= 40; id++) {
				count = 1 + int(rand() ^ 4 * 5000)
				print id, count, int(rand() ^ 6 * 2000000),
				      pick("loss SOCKET_RCVBUFF,loss NEIGH_FAILED,loss QDISC_DROP," \
					   "loss FRAG_REASM_TIMEOUT,policy TC_INGRESS,stray NO_SOCKET"),
				      pick("1 2 eth0,1 12 vweb,1 13 vdb,2 22 net0,3 23 net0"), "ipv4 f+" id
				for (n = int(rand() * 4); n; n--)
					flows = flows "\n" id " " 1 + int(rand() * count) " 1 " \
						pick("tcp,udp,arp") " " pick(hosts) " " n " " \
						pick(hosts) " " pick("53,443")
			}
			print "[flows]" flows
		}'
}

for seed in 1 2 3 4 5; do
	node "$(random_rows $seed)"
	want "every drop is in just one finding (seed $seed)" \
		"$(json '[.findings[] | recurse(.effects[])] |
			[(map(.count) | add), all(.count >= ([0, .flows[].estimate] | add))]' \
			why --all -i node)" \
		"[$(awk '/ ipv4 f\+/ { sum += $2 } END { print sum }' node),true]"
done

# A general cause must not come before the particular ones that share its function.
node '1 20 5 loss NOT_SPECIFIED 1 12 vweb ipv4 br_handle_frame+0x1' \
	'2 10 5 policy NOT_SPECIFIED 1 13 vdb ipv4 br_flood+0x1'
want "a bridge's refusal on arrival is not for want of a port" "$(causes)" \
	'[["bridge-source"],["bridge-no-port"]]'
