#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --since: only what is new, whatever became of the rows meanwhile.
# shellcheck source=lib.sh
source "${0%/*}/lib.sh"

# later SED-SCRIPT...: the sample ten seconds on, with those changes.
later() { edit 's/^monotonic_ns .*/monotonic_ns 210000000000/' "$@" >later; }
change() { json "$@" -i later --since "$SAMPLE"; }
drops() { change '[.drops[] | [.count, .dev, .location]]'; }
star='stray NO_SOCKET * * * * - ipv4'

later
want "nothing new" "$(change '[.drops, .span_ns, .difference]' --all)" '[[],10000000000,true]'
want "no old flow, stack, wait, chain, buffer or packet" \
	"$(change .flows flows; change .stacks stacks; change '.latency + .napi' latency
	change .chains times; change '.iomem + .numa' mem; change .packets pcap)" "$(printf '[]\n%.0s' {1..6})"

later 's/^1 500 500 23000/1 513 513 23598/'
want "new drops" "$(change '.drops[] | [.count, .packets, .bytes]')" '[13,13,598]'
want "their rate" "$(change '.drops[].per_second' top)" 1.3

later 's/eth1 13/wan0 13/'
want "a rename" "$(drops; change .latency latency)" $'[]\n[]'
later 's/ 3 eth1 13 -/ - eth1 13 dev/'
want "a deletion" "$(drops; change .latency latency)" $'[]\n[]'
later 's/eth1 13/wan0 13/' 's/^3 40 40 1840/3 42 42 1932/'
want "--dev takes the new name" "$(change '[.drops[].count]' --dev wan0)" '[2]'

later "s/^5 10 10 460 .*/8 10 10 460 70000 $star __udp4_lib_rcv+0x20 -/"
want "a fold" "$(drops)" '[]'
later "s/^5 10 10 460 .*/8 17 17 782 0 $star __udp4_lib_rcv+0x20 -/" 's/^2 200 200 9200/2 203 203 9338/'
want "drops just before a fold" "$(drops)" '[[7,"*","__udp4_lib_rcv+0x20"],[3,"eth0","__udp4_lib_rcv+0x100"]]'
later "s/^5 10 10 460 .*/8 11 11 506 0 $star __udp4_lib_rcv+0x20 -/" \
	"s/^3 40 40 1840 .*/9 44 44 2024 0 $star __udp4_lib_rcv+0x100 -/"
want "two folds, which cannot be told apart" "$(drops)" '[[5,"*","*"]]'
later "/^5 10 10/a 8 2 2 92 0 $star a+0x1 -\n9 1 1 46 0 $star b+0x1 -"
want "overflow rows with no fold stay apart" "$(drops)" '[[2,"*","a+0x1"],[1,"*","b+0x1"]]'

later 's/2048 2304 90 90 2300 198000/2048 2304 91 91 2300 200200/' 's/20971520 10 10 20100000 200000000/20971520 19 19 20100000 380000000/'
want "percentiles of the new waits alone" "$(change '.latency[] | [.samples, .p50_ns, .sum_ns]' latency)" \
	'[10,19922944,180002200]'
later 's/^tx_qdisc 4026531840 3 eth1 13/tx_qdisc * * * */' 's/^4026531840 3 eth1 13 - 70/* * * * - 71/'
want "folded waits are not new" "$(change '[.latency, [.napi[].polls]]' latency)" '[[],[1]]'
later 's/^1 480 60 (.*udp 192)/1 8 1 \1/'
want "a flow that was given up and came back" "$(change '[.flows[].estimate]' flows)" '[8]'
later 's/^17 4 tx 180002/17 4 tx 200002/'
want "a chain that ended meanwhile" "$(change '[.chains[] | [.chain, (.events | length)]]' times)" '[[4,2]]'
later 's/^drop 250 250 11500 1 108000000 10fffffff/drop 253 253 11638 1 108000000 117ffffff/' \
	's/^drop 290 290 13340/drop 293 293 13478/'
want "a range that hotplug grew" "$(change '[.iomem[] | [.estimate, .["end"]]]' mem)" '[[3,"17fffffff"],[3,"117ffffff"]]'
later '/^4026532002 container/d' 's/^2 200 200 9200 (.*) 2 eth0 12 -/2 204 204 9384 \1 - eth0 12 netns/'
want "a namespace that ended meanwhile" "$(change '[.drops[].count]' --netns docker:0123456789ab)" '[4]'
later 's/^lost_drop_rows 0/lost_drop_rows 5/' 's/^total_drop_rows 1785/total_drop_rows 1795/'
want "lost entries of the period" "$(change '.lost[] | [.lost, .total]')" '[5,10]'

later 's/^epoch .*/epoch 99/'
refuses "another epoch" 2 'reset or reloaded' -i later --since "$SAMPLE"
later 's/^1 500 500 23000/1 513 513 23598/'
refuses "the wrong way round" 2 'swap' -i "$SAMPLE" --since later
netdropmon save change -i later --since "$SAMPLE"
want "a saved difference" "$(netdropmon -i change)" "$(netdropmon -i later --since "$SAMPLE")"
refuses "a difference of a difference" 2 'holds a change' -i later --since change
netdropmon save part -i "$SAMPLE" --dev eth1
refuses "since part of the counts" 2 'only part' -i later --since part
