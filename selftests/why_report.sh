#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What "why" promises of any report: quiet when all is well, the same from a
# file, harmless, and frank about what it could not read.
# shellcheck disable=SC2016 # the variables in conditions are jq's
# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"
# shellcheck source=lib/why.sh
source "$SELFTESTS/lib/why.sh"

case_healthy() {
	victim -6
	daemon server 7000 ns=victim addr=:: request=100 reply=100000
	must traffic tcp "$DST" 7000 ns=src count=3
	must traffic tcp "$DST6" 7000 ns=src count=3 close_last=1
	must traffic ping "$DST" ns=src count=3
	must traffic churn ns=victim count=5
	send 10.0.99.2 "$BYSTANDER_PORT"
	reports "no finding" '.findings == [] and .gaps == []'
	want_match "one short line" "$("$NETDROPMON" why)" $'^Healthy: [^\n]{1,91}$'
}

# IPv6 is left out, since new links chatter in it.
host_state() {
	cut -d' ' -f1 /proc/modules
	inside victim nstat -asz | grep -v '^[A-Za-z]*6'
}

# What needs no socket's details must not load the modules that give them.
case_changes_nothing() {
	local before

	router "route add blackhole FAR" || return
	send "$FAR" 7000
	before=$(host_state)
	mark drops
	explains route-refuses
	want "causes no drop" "$(sum drops COUNT CLASS!=noise PROTO!=ipv6)" 0
	want_eq "no module, no counter" "$(host_state)" "$before"
}

two_faults() {
	victim
	daemon deaf 7000 ns=victim rcvbuf=2048 name="$1"
	send "$DST" 7000 size=8000 count=1
	send "$DST" 7000 count=5
	must traffic udp "$SRC" 7001 ns=victim count=50
}

case_ranking_and_filters() {
	two_faults sleepy
	explains socket-buffer '.rank == 1' 'is("loss"; 5)'
	OTHERS=1 explains closed-port '.rank == 2' '.count == 50 and .netns_name == "src"'
	reports "--netns has both ends" '[.findings[].count] == [5, 50]' --netns src
	reports "--dev too" '[.findings[].count] == [5, 50]' --dev "$DEV"
	reports "but not a bystander" '.findings == [] and .gaps == []' --netns bystander
	reports "a program" '[.findings[] | [.count, .counters]] ==
		[[3, {socket_drops: 3, UdpRcvbufErrors: 3}]]' \
		-- "$TRAFFIC" udp "$DST" 7000 ns=src count=3
}

# The drops are in the victim, which only routes for src.
case_victims_side() {
	router "route add blackhole FAR" || return
	send "$FAR" 7000
	reports "the sender sees them" '[.findings[] | [.netns_name, .count]] == [["victim", 20]]' \
		--netns src
	reports "and so does its veth" '[.findings[].count] == [20]' --dev "$NEAR"
	reports "its other veth does not" '.findings == []' --dev src99
}

# dial ADDR: a process of the victim's that tries to connect.
dial() {
	background "$TRAFFIC" tcp "$1" 7000 ns=victim 2>/dev/null
	pause 3 # for its third timeout, or most of the way there
}

# A dummy device swallows what it sends, as a lossy path would.
case_stalled_connection() {
	router "route add FAR dev out" || return
	dial "$FAR"
	ALONE=1 explains tcp-stalled '.count == 1 and .harm == "outage"' 'has_flow($FAR; 7000)' \
		'quotes("pid \($DAEMON)\\b")'
}

case_stall_follows_from_its_drops() {
	router "route add FAR dev out" || return
	must tc -n victim qdisc add dev out root netem loss 100%
	dial "$FAR"
	explains netem-loss '.harm == "outage"' '[.effects[].cause] == ["tcp-stalled"]'
}

# Only the times may differ.
case_saved_file() {
	local live ages

	ages='s/the last [0-9]+s|the [0-9.ms]+ since//; /^   When/,/^   Socket|^   Flows/ {/^   [SF]/!d}'
	two_faults $'a\e[2J$(b)'
	live=$("$NETDROPMON" why)
	must "$NETDROPMON" save "$TMP/saved"
	stop "$DAEMON"
	ns_del victim
	want_eq "the same without the host" \
		"$("$NETDROPMON" why -i "$TMP/saved" | sed -E "$ages")" \
		"$(sed -E "$ages" <<<"$live")"
	want_match "a name stays text" "$live" 'held by a\\x1b\[2J'
}

# An overflow that is over, counted before the module was reset.
case_old_counts() {
	local listener

	victim
	daemon listener 7000 ns=victim backlog=0
	listener=$DAEMON
	daemon tcp "$DST" 7000 ns=src stay=1 size=0
	must traffic syn "$DST" 7000 ns=src count=20
	stop "$listener"
	reset_module
	explains accept-queue '.count == 20' '.undated and (.current | not)'
	reports "nothing over an interval" '.findings == []' -- true
}

# The names that this kernel and its subsystems have for their reasons.
kernel_reasons() {
	local module

	grep -hosE '"[A-Z][A-Z0-9_]+"' \
		/sys/kernel/{,debug/}tracing/events/skb/kfree_skb/format | tr -d '"'
	grep -hosE '"[A-Z][A-Z0-9_]+"' /sys/kernel/tracing/events/qdisc/qdisc_drop/format |
		tr -d '"' | sed 's/^\(QDISC_DROP_\)\?/QDISC_DROP_/'
	for module in openvswitch mac80211; do
		module=$(modinfo -n "$module" 2>/dev/null) && [[ $module == *.ko ]] &&
			grep -aoE '(OVS|RX)_DROP_[A-Z0-9_]+' "$module"
	done
}

case_every_reason_has_words() {
	local names

	has_reasons || { pass "this kernel has no reasons"; return; }
	names=$(kernel_reasons | sort -u | grep -vE '(^|_)(MAX|UNSPEC)$|^NOT_')
	want_min "reasons were found" "$(wc -l <<<"$names")" 20
	cat >"$TMP/reasons" <<-END
		netdropmon-snapshot 1
		[host]
		KEY VALUE
		[status]
		KEY VALUE
		format 1
		[drops]
		ID COUNT CLASS REASON NETNS DEV LOCATION
		$(awk '{ print NR, 1, "loss", $1, NR, "-", "f+0x1" }' <<<"$names")
		[end of 3 sections]
	END
	reports "each is a finding, and none is unknown" \
		"([.findings[].drops[]] | length) == $(wc -l <<<"$names") and
		 all(.findings[]; .title | test(\"does not know\") | not)" --all -i "$TMP/reasons"
}

case_flood_is_counted_exactly() {
	victim
	daemon deaf 7000 ns=victim rcvbuf=2048
	send "$DST" 7000 size=8000 count=1
	set_params sample=50 || return
	send "$DST" 7000 count=3000
	explains socket-buffer 'is("loss"; 3000)'
}

case_unreadable() {
	need_command setpriv || return
	victim
	send "$DST" 7000
	REPORT=$(setpriv --bounding-set -sys_admin "$NETDROPMON" why --json)
	want "finds the drops" "$(query '.findings[0].count')" 20
	want_match "says what it could not read" "$(query '.gaps[]')" \
		'Could not read counters, sockets and settings in [0-9]+ namespaces'
}

case_vanishing() {
	local i failures=0

	# shellcheck disable=SC2016 # for the inner shell
	background bash -c 'while :; do unshare -n sleep 0.02; done'
	for i in {1..10}; do
		read_findings && [[ $REPORT == *'"gaps": []'* ]] && continue
		failures=$((failures + 1))
		diag "$i: $REPORT"
	done
	want "what vanishes is skipped" "$failures" 0
}

begin_why
run_cases
