#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --since and --until with times: what is typed, and which steps it gives.
# shellcheck source=lib.sh
source "${0%/*}/lib.sh"

export TZ=UTC
# One drop a second, so that a count is also the length of its period.
past steady '2026-12-01 08:00:05' <<<'checksum 2592000 0 10'
covered() { json '.period | [.from, .to] | join(" ")' -i "${FILE:-steady}" "$@" 2>&1 | tr -d \"; }
begins() { covered --since "$1" | sed '$s/ .*//'; }

# is START TEXT...: each text begins a period there.
is() {
	local text wrong=''

	for text in "${@:2}"; do
		[[ $(begins "$text") == "$1" ]] || wrong+="$text: $(begins "$text")"$'\n'
	done
	want "$TZ: $2 and its like" "$wrong" ""
}

is 2026-12-01T07:45:00+0000 15m -15m '15 min ago' ' 15 MINUTES  Ago ' 900s 0.25h '14m 60s' $'15m\r\n' \
	07:45 7:45:09 7:45am @1796111100 @1796111109.999 'today 07:45' '07:45 Today' 2026-12-01T07:45Z \
	'2026-12-01 07:45:05.25' 2026-12-01T08:45:00+01:00 '2026-12-01t02:15:00-0530' '16:45 +09' \
	'02:45 -0500' '09:45 UTC+02' '16:45 Asia/Tokyo' 'Dec  1 07:45:01' 'Tue 2026-12-01 07:45:00 UTC' \
	'Tue Dec  1 07:45:00 UTC 2026' 'Tue, 1 Dec 2026 07:45:00 +0000' '2026/12/01 07:45'
is 2026-12-01T06:30:00+0000 1h30m '1 hour 30 minutes ago' 1.5h 90min
is 2026-12-01T00:00:00+0000 today 2026-12-01 12am tuesday
is 2026-11-30T00:00:00+0000 yesterday YESTERDAY Monday 'nov 30'
is 2026-11-30T23:10:00+0000 23:10 '11:10 PM' 'yesterday 23:10'
is 2026-12-01T08:00:00+0000 now 0s 08:00:05
TZ=Asia/Kathmandu is 2026-12-01T03:10:00+0545 03:10 'yesterday 21:25 UTC'

for text in 25:61 03:61 15 15x ' ' 1e3s 'in 5m' 03:10-03:20 01/12/2026 @ @1x '03:10 04:10' 03:10.5 \
	'03:10 JST' '+5m ago' "$(printf '1s%.0s' {1..60})"; do
	refuses "\"${text:0:20}\" is no time" 2 "\"${text/+/\\+}\".*looks like" -i steady --since "$text"
done
refuses "nor after --until" 2 '--until "soon": a time looks like' -i steady --until soon
refuses "a missing file still says so" 2 'before.txt.*No such file' -i steady --since before.txt
refuses "February 30" 2 'no day 30' -i steady --since 2026-02-30
refuses "the wrong weekday" 2 'another day of the week' -i steady --since 'Mon 2026-12-01'
refuses "an unknown zone" 2 'no such time zone' -i steady --since '03:10 Mars/Olympus'
refuses "a huge number" 2 'too many seconds' -i steady --since 99999999999999999999d
refuses "the future" 2 '"\+5m": 2026-12-01 08:05:05 UTC is in the future' -i steady --since +5m
refuses "backwards" 2 'end at 2026-12-01 03:10:00 UTC, before it begins' -i steady --since 03:20 --until 03:10
refuses "before the load" 2 'before the module was loaded or reset at 2026-11-01 08:00:05' \
	-i steady --until 2026-10-01
past old '2026-12-01 08:00:05' -v given_up=1 <<<'checksum 60 0 10'
refuses "before the oldest step" 2 'before the oldest step' -i old --since 40d --until 35d
says "a period that begins too early is cut" "$(netdropmon -i steady --since 40d)" \
	'^Period: 2026-11-01 08:00:05 to 2026-12-01 08:00:05' 'begins later than you asked'
for report in stacks 'pcap -w -' mem times metrics status; do
	# shellcheck disable=SC2086 # the report may have arguments
	refuses "$report has no past" 1 'has no history.*these do: drops, why' $report -i steady --since 15m
done
refuses "nor does save take a period" 1 'keeps the whole history' save copy -i steady --until 15m
refuses "nor a program" 1 'sets the period itself' --until 15m -- true
refuses "a file and a time" 1 'steady is a file' -i steady --since steady --until 15m
refuses "a released module's file" 2 'earlier release' -i "$TESTS/format-1.txt" --since 15m
sed 's/^history_bytes .*/history_bytes 0/' steady >off
refuses "history=0" 2 'off: .*history=0' history -i off
sed 's/^\[history\]/[other]/' steady >stripped
refuses "a released reporter's file" 2 'has no history' -i stripped --since 15m

cp steady 15m
want "a file of that name wins" "$(json '[.difference, .period, .drops]' -i steady --since 15m)" '[true,null,[]]'
rm 15m && mkdir today
is 2026-12-01T00:00:00+0000 today

# counts SINCE UNTIL: the period's count and length.
counts() { json '[.drops[0].count, .span_ns / 1e9]' -i steady --since "$1" --until "$2"; }
want "steps of 10 s" "$(counts 07:45:01 07:45:11)" '[20,20]'
want "an end on an edge takes no more" "$(counts 03:10 03:20)" '[600,600]'
want "steps of a minute" "$(counts 03:10:30 03:20:01)" '[660,660]'
want "steps of an hour" "$(counts '2026-11-20 03:10' '2026-11-20 03:20')" '[3600,3600]'
want "an instant is its step" "$(counts 03:10 03:10)" '[60,60]'
want "over midnight" "$(counts 23:50 00:10)" '[1200,1200]'
want "an end later today is now" "$(counts 07:50 08:10)" '[605,605]'
past midnight '2026-12-01 00:05:05' <<<'checksum 86400 0 10'
want "also after midnight" "$(json '.drops[0].count' -i midnight --since 23:50 --until 00:10)" 905
want "all of it" "$(counts 100d now)" '[2592000,2592000]'
omits "no loss of detail since the load is shown as the period's" "$(netdropmon flows -i steady --since 1m)" '^Lost'

# Berlin's clocks went back at 01:00 UTC on 25 October, and forward on 29 March.
past autumn '2026-10-25 08:00:00' <<<'checksum 86400 0 10'
past spring '2026-03-29 08:00:00' <<<'checksum 86400 0 10'
export TZ=Europe/Berlin
FILE=autumn is 2026-10-25T02:30:00+0200 '02:30 CEST' '2026-10-25 02:30 cest' 2026-10-25T02:30+0200
says "a repeated time is the later, and says so" "$(FILE=autumn begins 02:30)" \
	'came twice.*add CEST' '^2026-10-25T02:30:00\+0100$'
says "that night has an hour more" "$(netdropmon -i autumn --since 01:00 --until 04:00)" \
	'to 04:00:00 CET \(4h00m\)' '^14,400 drops' 'in CEST \(\+0200\); the host was on \+0000'
refuses "a skipped time" 2 '"02:30": that time was skipped' -i spring --since 02:30
want "that night has an hour less" "$(json '.drops[0].count' -i spring --since 01:00 --until 04:00)" 7200
export TZ=UTC

# The clock was set 3.4 s ahead after the load, so no edge is a whole second.
sed 's/^realtime_ns 1796112005000/realtime_ns 1796112008400/' steady >stepped
want "a stepped clock" "$(FILE=stepped covered --since 07:45:03 --until 07:45:20)" \
	'2026-12-01T07:44:54+0000 2026-12-01T07:45:23+0000'
want "the period that it names gives itself" "$(FILE=stepped covered --since 07:44:54 --until 07:45:23)" \
	'2026-12-01T07:44:54+0000 2026-12-01T07:45:23+0000'

past mixed '2026-12-01 08:00:05' <<-END
	buffer 905 305 20 53
	buffer 605 5 5 123
	closed 65 5 10 9
	wait 605 505 50
END
mixed() { json "$@" -i mixed --since 07:50 --until 07:55; }
want "flows of the period" "$(mixed '[.flows[] | [.estimate, .dport, .age_ms]]' flows)" \
	'[[600,53,305000],[150,123,305000]]'
want "with a filter" "$(mixed '[.flows[].estimate]' flows --port 123)" '[150]'
want "a device that lost nothing" "$(mixed .drops --dev eth1)" '[]'
want "waits of the period" "$(mixed '.latency[] | [.estimate, .max_ns, .buckets[].from_ns]' latency)" \
	'[500,50000000,33554432]'
want "and of no other" "$(json .latency latency -i mixed --since 5m)" '[]'
want "rates of the period" "$(mixed '[.drops[].per_second]' top)" '[2.5]'
netdropmon save copy -i mixed
want "save keeps the history" "$(netdropmon history -i - <copy)" "$(netdropmon history -i - <mixed)"
fake_module mixed
want "the module gives what its file does" "$(json '[.drops[].count]' --since 07:50 --until 07:55)" '[750]'
