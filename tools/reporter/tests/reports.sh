#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each report, on a sample whose answers were worked out by hand.
# shellcheck source=lib.sh
source "${0%/*}/lib.sh"

report() { netdropmon "$@" -i "$SAMPLE"; }

out=$(report | words)
says "drops is the default, with namespaces by name" "$out" \
	'^500 1s loss SOCKET_RCVBUFF red eth0 ipv4 udp_queue_rcv_one_skb\+0x2a0$' \
	'^200 .* docker:0123456789ab eth0 ' '^785 drops .*: 505 loss, 250 stray, 30 policy'
says "a reused inode does not take its new owner's name" "$out" '^10 .* 4026532001 veth9\(gone\)'
want "losses come first" "$(report --all | awk '/0x/ { print $1 }' | xargs)" '500 5 30 200 40 10 1000'
awk '{ print } /^ID COUNT/ { for (i = 1000; i < 1030; i++) print i, i, i, 1, 1, "stray R - - - - - ipv6 f+0x1 -" }' \
	"$SAMPLE" >strays
on_terminal() { NO_COLOR=1 script -qec "netdropmon -i strays $*" /dev/null | grep -E ' stray +[A-Z]|smaller'; }
want "on a terminal, strays do not scroll them away" "$(on_terminal | awk '{ print $1 }' | xargs)" \
	"$(echo {1029..1020}) (23"
want "--all, or a pipe, has every row" "$(on_terminal --all | wc -l) $(netdropmon -i strays | grep -c 'stray  *[A-Z]')" '33 33'
omits "noise is hidden" "$out" unix_release_sock
want "--all puts noise last" "$(json '[.drops[].count]' -i "$SAMPLE" --all)" '[500,200,40,30,10,5,1000]'
want "--by, in any case" "$(json '[.drops[] | [.reason, .count, .age_ms]]' -i "$SAMPLE" --by Reason)" \
	'[["SOCKET_RCVBUFF",500,1500],["NO_SOCKET",250,3000],["NETFILTER_DROP",30,20],["NOT_SPECIFIED",5,4000]]'
want "--by netns keeps an inode's owners apart" \
	"$(json '[.drops[] | select(.netns == 4026532001) | [.netns_name, .count]]' -i "$SAMPLE" --by netns)" \
	'[["red",530],[null,10]]'
want "--format perf" "$(report --format perf)" "$(printf '%25s %25s %25s\n' LOCATION OFFSET COUNT \
	__udp4_lib_rcv 32 10 __udp4_lib_rcv 256 240 nft_do_chain 1264 30 udp_destruct_common 144 5 \
	udp_queue_rcv_one_skb 672 500 unix_release_sock 496 1000)"

says flows "$(report flows | words)" '^480 60 1s SOCKET_RCVBUFF red eth0 udp 192.0.2.1:4000 > 192.0.2.2:53$' \
	'tcp \[2001:db8::1\]:5000 > \[2001:db8::2\]:443$' ':9 vlan 7$' ' unknown$'
want "flows --by" "$(json '.flows[0] | [.src, .estimate]' flows --by src -i "$SAMPLE")" '["192.0.2.1",680]'
says "flows say when match limits them" "$(edit 's/^match -/match port=53/' | netdropmon flows -i -)" 'match.*port=53'
says stacks "$(report stacks)" '^about 480 drops on eth0 in red' '^40 drops on eth1 in host' '^    udp_rcv$'
want "stacks --folded" "$(report stacks --folded)" \
	$'ip_rcv;udp_rcv;udp_queue_rcv_one_skb;SOCKET_RCVBUFF 480\nip_rcv;__udp4_lib_rcv;NO_SOCKET 240'

says latency "$(report latency | words)" '^tx_qdisc host eth1 100 100 2.18us 2.18us 19.9ms 20.1ms$' \
	'^2.05us - 4.10us 90 90.0% \|#{50}$' '^16.8ms - 33.6ms 10 10.0% \|#{5}$' '^host eth1 70 900 2$'
says "latency --all" "$(report latency --all)" '^tx_qdisc on eth1 in host$'
want "latency -j" "$(json '.latency[1] | [.stage, .p99_ns, [.buckets[].estimate]]' latency -i "$SAMPLE")" \
	'["tx_qdisc",19922944,[90,10]]'
says "latency says when it is off" "$(edit 's/^latency 1/latency 0/' | netdropmon latency -i -)" 'Timing is off'

want "the receive tree, by an interrupt's name" "$(report times rx dev=input)" '150.000000sec cpu=1
  irq_entry(+0.000msec irq=24:virtio1-input.0)
         |
  softirq_entry(+1.000msec)
         |
         |---netif_receive_skb(+1.100msec skb=a1 len=46)
         |            |
         |      skb_copy_datagram_iovec(+3.000msec 77:dns\x20server)
         |
         |---netif_receive_skb(+1.200msec skb=a2 len=84)
         |            |
         |      kfree_skb(+1.250msec location=__udp4_lib_rcv+0x100)
         |
  napi_poll_exit(+1.300msec eth1)'
says "a chain with no interrupt" "$(report times rx)" '^170.000000sec cpu=0 dev=eth0 netns=red' '\+30.000msec 90:slow'
want "the transmit table" "$(report times tx)" '   dev    len      Qdisc                netdevice             free
   eth1    60    160.000000sec       20.000msec             0.500msec
   eth0  1514    180.000000sec        2.000msec                     - netns=red'
says "times debug" "$(report times debug)" '^xmit:remain:3 overflow:9$' '^receive:remain:1 overflow:4$'
refuses "dev= that matches nothing" 2 'dev=slow.*: eth0, eth1, virtio1-input.0$' times dev=slow -j -i "$SAMPLE"

want "the iomem tree" "$(report mem | head -n 8)" 'Event: drop
Memory type                                   count percentage
---------------------------------------- ---------- ----------
100000000-17fffffff : virtio0                   290       72.5
  108000000-10fffffff : System RAM (b)          250       62.5
  100000000-107ffffff : System RAM (a)           40       10.0
00100000-7fffffff : System RAM                  100       25.0
unresolved                                       10        2.5'
says "mostly remote" "$(report mem | xargs)" 'Most drop buffers on eth0 in red \(72%\).*affinity.*RPS'
omits "half is not most" "$(report mem)" 'Most.*eth1'
says "mem says why it has no ranges" "$(edit 's/^iomem ok/iomem all zeros/' | netdropmon mem -i -)" 'iomem: all zeros'

says "top, on a file" "$(report top | words)" '^5.0 500 loss SOCKET_RCVBUFF' '^3.0 rx_socket red eth0 900ns'
want "status -j" "$(json '.status | [.epoch, .memory_bytes, .probes_attached, .probes_missing]' status -i "$SAMPLE")" \
	'["1234567890123456",3145728,["kfree_skb","napi_poll"],[]]'

edit 's/^lost_drop_rows 0/lost_drop_rows 357/' >lossy
says "the footer" "$(netdropmon -i lossy | words)" '^drop_rows 357 1785 20.00% .*entries'
want "the footer in JSON" "$(json '.lost[] | [.cause, .lost, .total, .percent]' -i lossy)" '["drop_rows",357,1785,20]'
omits "no footer with no loss" "$(report)" 'Lost entries'
omits "no footer for another report's loss" "$(netdropmon latency -i lossy)" 'Lost entries'
says "the footer under -v" "$(report latency -v | words)" '^drop_rows 0 1785 0.00%'
omits "the footer stays out of a fixed format" "$(netdropmon --format perf -i lossy 2>/dev/null)" 'Lost'

want "--dev" "$(json '[[.drops[].count], .left_out]' -i "$SAMPLE" --dev eth0)" '[[500,200],35]'
want "--netns" "$(json '[[.drops[].count], .left_out]' -i "$SAMPLE" --netns red)" '[[500,30],5]'
want "both" "$(json '[[.drops[].count], .left_out]' -i "$SAMPLE" --netns host --dev eth1)" '[[40],5]'
want "--netns by inode" "$(json '[.drops[].count]' -i "$SAMPLE" --netns 4026532001)" '[500,30,10]'
says "what a filter left out" "$(report --dev eth0)" 'left out 35 drops'
want "stacks follow a filter" "$(json '[.stacks[].id]' stacks -i "$SAMPLE" --dev eth1)" '[3]'
want "chains stay whole under a filter" "$(json '[.chains[].events | length]' times -i "$SAMPLE" --dev eth1)" '[10,3]'
refuses "an unknown device" 2 'eth7.*: eth0, eth1, veth9$' -i "$SAMPLE" --dev eth7
refuses "a device of another namespace" 2 'eth1.*: eth0$' -i "$SAMPLE" --dev eth1 --netns red
refuses "an unknown namespace" 2 'blue.*: docker:0123456789ab, host, red$' -i "$SAMPLE" --netns blue

report pcap -w capture
want "tcpdump reads both kinds of packet" "$(tcpdump -qttnr - <capture 2>/dev/null | awk 'NR < 3 { print $1, $5, $7 }')" \
	$'1700000050.000000 192.0.2.1.4000 192.0.2.2.53:\n1700000060.000000 2001:db8::1.5000 2001:db8::2.443:'
want "tshark reads the comments" \
	"$(tshark -nr capture -T fields -e frame.time_epoch -e ip.len -e frame.comment 2>/dev/null | head -n 1)" \
	$'1700000050.000000001\t46\tSOCKET_RCVBUFF (loss) at udp_queue_rcv_one_skb+0x2a0 on eth0 in red'
# packet_types SED-SCRIPT...: as tshark reads them from the edited sample.
packet_types() {
	edit "$@" | netdropmon pcap -w - -i - |
		tshark -nr - -T fields -e sll.pkttype 2>/dev/null | head -n 2 | xargs
}
want "an older module's packets get a valid type" \
	"$(packet_types 's/ ether 60 020000000002/ ether 60 ffffffffffff/')" "1 0"
want "the module's type is used" "$(packet_types 's/ LINK LEN / LINK PKTTYPE LEN /' \
	's/ ether 60 / ether otherhost 60 /' 's/ none 60 / none outgoing 60 /')" "3 4"
want "a capture is private" "$(stat -c %a capture)" 600
edit '/ (ether|none) 60 /d' 's/^snaplen 64/snaplen 0/' | netdropmon pcap -w - -i - 2>note | tcpdump -nr - 2>/dev/null
says "an empty capture is valid, and explained" "${PIPESTATUS[*]} $(<note)" '^0 0 0 .*snaplen is 0'

for command in drops why top flows stacks pcap latency times mem metrics status; do
	want "$command -j is one document" "$(report $command -j --netns red | jq -cs 'map(.report)')" "[\"$command\"]"
done
for command in drops latency times mem status; do
	omits "$command fits 100 columns" "$(report $command)" '.{101}'
done
