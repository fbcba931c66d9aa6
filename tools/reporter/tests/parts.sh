#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# No part exceeds its whole, no rate passes 100%, and ageing raises no warning.
# shellcheck source=lib.sh
source "${0%/*}/lib.sh"

flow='1500 loss SOCKET_RCVBUFF 4026532001 eth0 11 - - udp 192.0.2.1'
estimates() { json '[.flows[] | select(.id == 1) | [.estimate, .samples]]' flows "$@"; }

# Row 1 has 500 drops. Of these 102 were seen, which leaves 398 to share 3 to 1.
edit "s/^1 480 60 1500 (.*) udp_queue/1 900 60 1500 \1 udp_queue/" \
	"s/^1 480 60 .* udp .*/1 660 60 $flow 1 192.0.2.2 53 -\n1 240 40 $flow 2 192.0.2.2 54 -\n1 2 2 $flow 3 192.0.2.2 55 -/" >over
want "flows share their row's count" "$(estimates -i over)" '[[358,60],[139,40],[2,2]]'
want "a filter changes no estimate" "$(estimates -i over --port 54)" '[[139,40]]'
want "stacks too" "$(json '.stacks[0] | [.id, .estimate]' stacks -i over)" '[1,500]'
# shellcheck disable=SC2016
want "why too" "$(json '[.findings[] | .count as $count | .flows[]? | .estimate <= $count] | unique' why -i over)" '[true]'
want "estimates that fit are left alone" "$(estimates -i "$SAMPLE")" '[[480,60]]'
says "save keeps the module's figures" "$(netdropmon save - -i over)" '^1 660 60 '

later() { edit 's/^monotonic_ns .*/monotonic_ns 210000000000/' "$@" >later; }
later 's/^1 500 500/1 503 503/' 's/^1 480 60 (.* udp )/1 544 65 \1/'
want "in a period" "$(estimates -i later --since "$SAMPLE")" '[[3,3]]'
later 's/^lost_flows 0/lost_flows 103/' 's/^total_flows 785/total_flows 885/' 's/^lost_tracker_full 0/lost_tracker_full 2/'
want "losses of what came before the period" \
	"$(json '[.lost[] | select(.lost > 0) | [.lost, .total, .percent]]' status -i later --since "$SAMPLE")" '[[103,103,100],[2,2,100]]'

edit 's/^lost_flows 0/lost_flows 800/' 's/ 70 900 2$/ 70 900 71/' 's/ 290 290 280$/ 290 290 400/' \
	's/^drop 250 250/drop 450 250/' >skewed
says "in metrics" "$(netdropmon metrics -i skewed)" '^netdropmon_entries_total\{cause="flows"\} 800$' \
	'^netdropmon_napi_exhausted_total 70$' '^netdropmon_remote_buffers_total\{event="drop"\} 290$'
want "a range within another" "$(json '[.iomem[:2][] | [.estimate, .percent]]' mem -i skewed)" '[[290,72.5],[290,72.5]]'

aged() {
	edit 's/^5 10 10 460 .*/8 10 10 460 70000 stray NO_SOCKET * * * * - ipv4 a+0x1 -/' \
		"s/^lost_drop_rows 0/&\naged_drop_rows $1/" "${@:2}"
}
aged 10 >old
want "ageing is no loss" "$(json .lost -i old)" '[]'
says "it explains the * rows" "$(netdropmon -i old)" 'deleted long ago'
omits "and asks for nothing" "$(for report in drops why top status; do netdropmon $report -i old; done)" 'more entries'
says "it has a metric of its own" "$(netdropmon metrics -i old)" \
	'^netdropmon_aged_entries_total\{cause="drop_rows"\} 10$' '^netdropmon_lost_entries_total\{cause="drop_rows"\} 0$'
aged 14 's/^monotonic_ns .*/monotonic_ns 210000000000/' >older
want "a period has its own share of it" "$(json .status.aged_drop_rows status -i older --since old)" 4
