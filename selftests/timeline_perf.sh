#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# guest: icount
# kernels: 6.12
#
# The timeline against perf, chain by chain, as both record the same traffic.
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/latency.sh
source "$SELFTESTS/lib/latency.sh"

EVENTS=(
	irq:irq_handler_{entry,exit} irq:softirq_{raise,entry,exit} napi:napi_poll
	net:{netif_rx,netif_receive_skb,net_dev_queue,net_dev_start_xmit}
	skb:{consume_skb,kfree_skb,skb_copy_datagram_iovec}
)

# A timer interrupt may come between our probe and perf's. The shortest delay
# that the driver adds is twice this.
SLACK_NS=50000

# Reads and drops over the NIC and veth, then three packets in one poll.
write_workload() {
	cat >"$TMP/workload" <<-END
		echo 1 >$PARAMETERS/reset
		for link in 3 1; do
			"$TRAFFIC" deliver 10.0.\$link.2 7000 ns=a to=b count=5 \
				size=\${link}00 gap_us=1000
			"$TRAFFIC" udp 10.0.\$link.9 9 ns=a count=3 gap_us=1000
		done
		"$TRAFFIC" deliver 10.0.2.2 7000 ns=a to=b count=2 writes=3 gap_us=9000
		sleep 0.1
		cat $DEBUGFS/timeline >"$TMP/timeline"
	END
}

case_same_chains() {
	need_command perf && need_testnic && wire_nics a b 3 || return
	wire_testnics a b 2
	testnic batch=3 irq_ns=$((100 * US)) poll_ns=$((300 * US)) tx_ns=$((2 * MS))
	write_workload
	must perf record -q -a -k CLOCK_MONOTONIC --synth=no -B -N --no-bpf-event \
		-o "$TMP/perf.data" "${EVENTS[@]/#/-e}" sh "$TMP/workload"
	perf script -i "$TMP/perf.data" --ns -F time,event,trace >"$TMP/perf" 2>/dev/null
	cells "$TMP/timeline" "CHAIN KIND TIME_NS EVENT DEV SKB LEN WORK IRQ LOCATION" \
		>"$TMP/ours"
	want_match "events, devices, lengths, fates and times" \
		"$(awk -v SLACK_NS="$SLACK_NS" -f "$SELFTESTS/lib/chains.awk" "$TMP"/{perf,ours})" \
		'^(1[89]|2[0-9]) rx and 22 tx chains agree$'
}

in_guest || skip_all "needs the only CPU of a silent host"
use_own_module sample=1 slow_us=0
ns_add a b
wire a b 1
run_cases
