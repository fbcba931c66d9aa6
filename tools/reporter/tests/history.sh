#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "history", and what "why" knows of time, on made-up hosts. selftests/period.sh
# has a real one.
# shellcheck source=lib.sh
source "${0%/*}/lib.sh"

export TZ=UTC
host() { past "$1" '2026-12-01 08:00:05' "${@:2}"; }
episodes() {
	json '[.episodes[] | [.reason // .kind, .trend, (.from_ms, .to_ms | . / 1000 | todate[11:19]), .count]]' \
		history -i "$@"
}
order() { json '[.findings[] | [.cause, .when.trend] | join(" ")] | join(", ")' why -i "$@" | tr -d \"; }
prose() { netdropmon why -i "$@" | tr -s ' \n' ' '; }

host night <<-END
	checksum 2592000 0 10
	noise 2592000 0 900
	buffer 605000 604000 20000 123
	buffer 17405 17105 2000 53
	retransmit 17405 17105 70
	event 17402 mtu eth0
	event 9000 down eth1
END
chart=$(netdropmon history -i night)
says "the chart" "$chart" '^FROM +FOR LOSS +RETRANS$' '^Dec 01 02:00 +2h00m +67k #+ +2100 #+$' \
	'^03:10:00 to 03:15:00: loss SOCKET_RCVBUFF on eth0' '60,000 drops; peak 12,000 in 1m' \
	'steady at about 1 a second' '^05:30:05 in host, eth1 was set down'
want "a line's bar is its rate, whatever its length" \
	"$(grep -E '^[A-Z][a-z]+ [0-9]+ .* (173k|3600) ' <<<"$chart" | tr -dc '#\n' | sort -u | wc -l)" 1
want "the steps add up" "$(json '[.steps[].loss] | add' history -i night)" $((2592000 + 2000000 + 60000))
want "an episode, with the event that came with it" \
	"$(json '.episodes[] | select(.kind == "retransmits") | [.count, .peak_count, .ongoing, .device_event.event]' \
		history -i night)" '[2100,420,false,"mtu"]'
command=$(json '[.episodes[] | select(.count == 60000)][0].command' history -i night | jq -r .)
says "its command explains it" "$(eval "$command" | grep -A8 '^1\.')" '60,000 packets' '192.0.2.2:53'

host all <<-END
	buffer 2592000 0 99999999999
	closed 86400 0 7
	retransmit 7200 0 1
	wait 600 0 10000
	event 599 carrier_off eth0
END
omits "80 columns of ASCII" "$(netdropmon history -i all; netdropmon history -i night --since 6h)" '.{81}|[^ -~]'
host quiet <<<'noise 600 0 5'
says "a quiet host" "$(netdropmon history -i quiet)" '^No drops, retransmits'

host bursts <<-END
	buffer 3005 2985 50
	buffer 2965 2955 50
	buffer 1805 1795 50
	checksum 3605 0 20
	checksum 905 845 900
END
want "short gaps join, long ones part, and a rise stands out" "$(episodes bursts)" \
	'[["UDP_CSUM","new","07:00:00","08:00:05",12610],["SOCKET_RCVBUFF","new","07:10:00","07:10:50",150],'\
'["SOCKET_RCVBUFF","new","07:30:00","07:30:10",50],["UDP_CSUM","risen","07:45:00","07:46:00",5520]]'
want "a period keeps those that overlap it" "$(episodes bursts --since 07:25 --until 07:35 | jq length)" 2
for ((ago = 3305; ago > 0; ago -= 300)); do echo "buffer $ago $((ago - 5)) 500"; done | host cron
says "a list of the same is cut" "$(netdropmon history -i cron)" '^Episodes \(--all adds 9 lesser\)'
host autumn <<<'buffer 27005 26945 50'
sed -i "s/^realtime_ns 1796112005/realtime_ns $(date -d '2026-10-25 08:00:05' +%s)/" autumn
says "a command in the repeated hour has the offset" "$(TZ=Europe/Berlin netdropmon history -i autumn)" \
	'--since 2026-10-25T02:30:00\+0200'

# Ranks
want "this morning, the background, last week" "$(order night)" \
	'socket-buffer new, checksum steady, socket-buffer new'
says "two faults of one row have their own times" "$(prose night)" \
	'1\. \[loss\] 60,000 .* Began in the 1m from 03:10:00, and ended by 03:15:00, 4h45m ago.* 2\. .* and goes on\. It is a steady' \
	'3\. .* Began in the 1h from 2026-11-24 07:00:00' 'MTU of eth0 went from 1500 to 1400, which may be a coincidence'
omits "an event at another time is not mentioned" "$(prose night)" eth1
host young -v kept=125 <<<$'checksum 125 0 5000\nbuffer 15 0 20'
want "two minutes are enough for a background" "$(order young)" 'socket-buffer new, checksum steady'
host risen <<<$'checksum 2592000 0 5000\nbacklog 2592000 0 10\nbacklog 65 0 300'
want "far above its own past" "$(order risen)" 'backlog risen, checksum steady'
host weeks <<<$'checksum 900000 890000 5000\nbacklog 200000 199000 10'
want "the later day comes first" "$(order weeks)" 'backlog new, checksum new'
host slow <<<$'checksum 2592000 0 5000\nwait 125 0 50'
want "a new wait before an old loss" "$(order slow)" 'slow-qdisc new, checksum steady'
host few <<<$'checksum 2592000 0 5000\nbacklog 15 5 3'
want "but not three packets" "$(order few)" 'checksum steady, backlog new'
{ for ((ago = 3305; ago > 0; ago -= 300)); do echo "checksum $ago $((ago - 5)) 5000"; done
	echo 'backlog 305 245 10'; } | host routine
want "what keeps coming is no news" "$(order routine)" 'backlog new, checksum recurring'
want "a period ranks as of its time" "$(order night --since 03:00 --until 04:00)" \
	'socket-buffer new, checksum steady'
host stray <<<'closed 17405 17105 2000 9'
want "and its strays are not too old" "$(order stray; order stray --since 03:00 --until 04:00)" $'\nclosed-port new'

# waits SUM_NS MAX_NS BUCKETS: what "why" makes of a step with 3,000 such waits.
waits() {
	host waits <<<'wait 15 5 1'
	sed -i -E "s/ 1 1 50000000 10000000 25:1\$/ 3000 3000 $2 $1 $3/" waits
	json '[.findings[].count]' why -i waits --since 1m
}
want "a third of them waited 60 ms" "$(waits 60004000000 61000000 0:2000,25:1000)" '[1000]'
says "the short ones share a wide bar" "$(netdropmon latency -i waits --since 1m)" ' 0 - 4.10us +2000 '
want "9 ms is not over 10, though one was" "$(waits 27002000000 11000000 23:3000)" '[]'

# The history had no room for the start of one fault, nor for the flows of another.
host folded <<<$'buffer 3005 2945 50\nchecksum 3005 2945 50'
sed -i -E '0,/^([0-9]+ [0-9]+) 1 (50 50 loss SOCKET_RCVBUFF) .*/ s//\1 * \2 * * * * * * * */' folded
says "a folded start is not given as certain" "$(prose folded)" 'Began at 07:10:10 or earlier' 'Began at 07:10:00, '
says "a period keeps the folded count" "$(netdropmon -i folded --since 1h; netdropmon flows -i folded --since 1h)" \
	'^600 drops' 'history folded small rows' 'has none for 600 drops'

host xdp <<-END
	[bypass]
	COUNT AGE_MS CLASS SOURCE REASON NETNS IFINDEX DEV DEVID GONE
	90 600000 loss xdp ABORTED 1 2 eth0 5 -
	[history_bypass]
	FROM_NS TO_NS COUNT CLASS SOURCE REASON NETNS IFINDEX DEV DEVID GONE
	3455095000000000 3455105000000000 60 loss xdp ABORTED 1 2 eth0 5 -
	3455395000000000 3455405000000000 30 loss xdp ABORTED 1 2 eth0 5 -
END
want "another source's period" "$(json '[.bypass[].count]' -i xdp --since 07:48)" '[30]'
says "its episodes" "$(netdropmon history -i xdp)" '^07:45:00 to 07:45:10: loss xdp ABORTED on eth0'
says "and its findings" "$(prose xdp)" 'Began at 07:50:00, .* come 1 time before'

TCP='EVENT REASON ESTIMATE SAMPLES SEGMENTS NETNS DEVID GONE SRC SPORT DST DPORT STATE RETRIES'
host silent <<-END
	[tcp_flows]
	AGE_MS $TCP
	600000 retransmit - 5 5 5 1 4 - 192.0.2.2 4000 192.0.2.9 80 syn_sent 4
	[history_tcp_flows]
	FROM_NS TO_NS $TCP
	3455385000000000 3455395000000000 retransmit - 3 3 3 1 4 - 192.0.2.2 4000 192.0.2.9 80 syn_sent 2
	3455395000000000 3455405000000000 retransmit - 2 2 2 1 4 - 192.0.2.2 4000 192.0.2.9 80 syn_sent 4
	3455895000000000 3455905000000000 retransmit - 1 1 1 1 4 - 192.0.2.2 4001 192.0.2.9 80 established 0
END
says "a stall has its time, and not a later retransmit's" "$(prose silent)" 'Began at 07:49:50, and ended by 07:50:10'
want "and is found in its period alone" "$(order silent --since 07:45 --until 07:55; order silent --since 07:55)" \
	'tcp-stalled new'

# Today's state
host state <<-END
	buffer 17405 17105 2000 53
	[counters]
	NETNS IFINDEX KEY VALUE
	1 - UdpRcvbufErrors 77777
	1 2 rx_missed_errors 700
	[sockets]
	NETNS PROTO COOKIE INODE STATE ADDR PORT RADDR RPORT DROPS QUEUED LIMIT PID COMM
	1 udp 1 71 - 0.0.0.0 53 - - 66666 4096 8192 7 dnsd
	[stalled]
	NETNS L4PROTO SRC SPORT DST DPORT STATE RETRIES OPENED CONNECTIONS
	1 tcp 192.0.2.2 4000 192.0.2.9 80 connecting 4 here 1
END
says "without a period the host's state is evidence" "$(prose state)" 'dnsd does not read' 77,777 'nic-|700 packets'
then=$(prose state --since 03:00 --until 04:00)
says "in a past one it is today's" "$then" '^Period.* 1 finding' "state is today's" 'Socket now udp' \
	'Now It holds 4.0KiB' 'why has [0-9] such finding'
omits "and no counter is quoted" "$then" '77,777|66,666|700 packets|dnsd does not read|Evidence It holds'
want "a period until now has what is wrong now" "$(order state --since 15m)" 'tcp-stalled '
