#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# XDP's and devices' drops in saved files: drivers that no guest has, folded rows
# and odd names. The real faults are in selftests/why_bypass.sh.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

ETH0='1 2 eth0 7 -'

# host FILE SECONDS ROW...: a host with one NIC, and those rows of bypass. $DROPS,
# $COUNTERS and $TRAPS are rows of those tables.
host() {
	cat >"$1" <<-END
		$(saved_header "$2")
		[namespaces]
		NETNS KIND PID PATH NAME
		1 host 1 /proc/1/ns/net host
		[links]
		NETNS IFINDEX DEV KIND STATE MTU XDP
		1 1 lo loopback up 65536 -
		1 2 eth0 - up 1500 40
		[places]
		NETNS IFINDEX DEV
		1 - -
		1 2 eth0
		[drops]
		ID COUNT AGE_MS CLASS REASON NETNS IFINDEX DEV DEVID GONE LOCATION
		${DROPS-}
		[counters]
		NETNS IFINDEX KEY VALUE
		${COUNTERS-}
		[traps]
		NETNS DEVLINK TRAP ACTION DROPPED
		${TRAPS-}
		[bypass]
		COUNT AGE_MS CLASS SOURCE REASON NETNS IFINDEX DEV DEVID GONE PROG PROG_NAME ERROR TARGET TO_IFINDEX
		$(printf '%s\n' "${@:3}")
	END
	echo "[end of $(grep -c '^\[' "$1") sections]" >>"$1"
}

findings() { json '[.findings[] | [.cause, .class, .count]]' why "$@"; }
why() { netdropmon why "$@" | tr -s ' \n' ' '; }

DROPS="1 5 0 policy - $ETH0 do_xdp_generic+0x1" host both 100 \
	"30 0 loss xdp XDP_TX_FAILED $ETH0 40 guard - - -" "5 0 noise xdp XDP_ABORTED $ETH0 40 guard - - -"
says "drops has each packet once" "$(netdropmon -i both | words)" \
	'^30 0s loss XDP_TX_FAILED host eth0 guard$' 'failed to pass on 5;' '^35 drops .*: 30 loss, 5 policy\.$'
want "its JSON keeps them apart" "$(json '[[.classes[].count], [.bypass[] | [.count, .prog_name]]]' -i both)" \
	'[[5],[[30,"guard"]]]'
want "a file that has no such counts says so" "$(json .bypass -i "$SAMPLE")" null
says "also to people" "$(netdropmon -v -i "$SAMPLE")" 'no counts of what XDP'
says top "$(netdropmon top -i both | words)" ': 0\.3 loss' '^0\.3 30 loss XDP_TX_FAILED host eth0 - guard$'
want "and its JSON" "$(json '[.bypass[] | [.count, .per_second * 100]]' top -i both)" '[[30,30]]'
want why "$(findings -i both)" '[["xdp-redirect","loss",30],["xdp-aborted","loss",5]]'
says "a filter on traffic owns up to them" "$(why -i both --port 53)" 'No flow was sampled for 35 '

DROPS="1 50 0 policy - $ETH0 do_xdp_generic+0x1" host mixed 100 "5 0 noise xdp XDP_ABORTED $ETH0 40 guard - - -"
want "a few aborts do not make a filter a loss" "$(findings -i mixed)" '[["xdp","policy",50]]'
says "but are told" "$(why -i mixed)" 'For 5 on this device, its verdict was XDP_ABORTED'

COUNTERS='1 2 xdp_drops 900' host early 100 "20 0 loss xdp XDP_ABORTED $ETH0 40 guard - - -"
COUNTERS='1 2 xdp_drops 1903' host late 110 "1020 0 loss xdp XDP_ABORTED $ETH0 41 guard - - -"
want "the driver's count since boot is no second fault" "$(findings -i early)" '[["xdp-aborted","loss",20]]'
says "though it is not hidden" "$(why -i early)" 'counted 880 more'
want "nor is what came between two reads" "$(findings -i late --since early)" '[["xdp-aborted","loss",1000]]'

host folded 120 "1024 0 loss xdp XDP_ABORTED * * * * * * * * * *"
want "a fold brings no old count along" "$(json '[.bypass[].count]' -i folded --since late)" '[4]'
want "and a filter says what it left out" "$(json .left_out -i folded --dev eth0)" 1024
says "the metrics keep it" "$(netdropmon metrics -i folded)" \
	'^netdropmon_bypass_drops_total\{class="loss",source="xdp",reason="XDP_ABORTED"\} 1024$' \
	'reason="XDP_CPUMAP_FULL"\} 0$'
omits "an older module exports no zeroes" "$(netdropmon metrics -i "$SAMPLE")" bypass_drops

while read -r reason error target words; do
	host failed 100 "9 0 loss xdp $reason $ETH0 40 guard $error $target -"
	says "$reason $error $target" "$(why -i failed)" guard "$words"
done <<-END
	XDP_REDIRECT_FAILED EMSGSIZE dev MTU
	XDP_REDIRECT_FAILED EINVAL socket not bound
	XDP_REDIRECT_FAILED ENOBUFS socket receive ring
	XDP_REDIRECT_FAILED ENOSPC cpu CPU map was full
	XDP_REDIRECT_FAILED 524 dev failed with 524
	XDP_XMIT_FAILED - dev Either the target's transmit ring
	XDP_INVALID_ACTION - - not valid there
END

host odd 100 "9 0 loss xdp XDP_ABORTED $ETH0 40 \\x1b[2J\"\$(id) - - -"
omits "a program's name stays text" "$(netdropmon -i odd; netdropmon why -i odd)" $'\e'
want "in the metrics too" "$(netdropmon metrics -i odd | promtool check metrics 2>&1; echo $?)" 0

DROPS="1 12 0 loss NOT_SPECIFIED $ETH0 mlx5e_trap_handle_rx_cqe+0x1" \
	TRAPS='1 pci/0000:01:00.0 ingress_vlan_filter trap -' \
	host mlx5 100 "12 0 noise devlink ingress_vlan_filter $ETH0 - - - - -"
want "a trap that its driver frees as a drop" "$(findings -i mlx5)" '[["devlink-trap","policy",12]]'

TRAPS=$'1 pci/1 tail_drop drop 70\n1 pci/1 non_ip drop 4000\n1 pci/1 early_drop drop -' host quiet 100
TRAPS=$'1 pci/1 tail_drop drop 75\n1 pci/1 non_ip drop 9000\n1 pci/1 early_drop drop -' host louder 110
want "a silent trap's count in a period" "$(findings -i louder --since quiet)" '[["devlink-silent","loss",5]]'
want "is unknown without a baseline" "$(findings -i louder --since early)" '[]'
