# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The tools that are measured. "start_TOOL ARGUMENT..." returns once the tool is
# counting. "end_TOOL" ends it, and leaves in $SAW how many packets it saw.
# Both look at $kind.
# shellcheck disable=SC2034,SC2154

TRACING=/sys/kernel/tracing

# The four waits that the peers time: name, first event, last event, key.
# The kernel reads a small datagram without its tracepoint, so they start the
# second and never end it. The first shows that they saw the traffic.
STAGES=(
	"qdisc net/net_dev_queue net/net_dev_start_xmit skbaddr"
	"socket net/netif_receive_skb skb/skb_copy_datagram_iovec skbaddr"
	"softirq irq/softirq_raise irq/softirq_entry common_cpu"
	"poll irq/softirq_entry napi/napi_poll common_cpu"
)

is_drops() {
	[[ $kind == drops ]]
}

# converse COMMAND...: start it, with its input on $to_peer and its output on
# $from_peer. Waits for it block: a counting guest's clock is of no use for a
# time-out, since it leaps when idle.
converse() {
	rm -f "$TMP"/{to,from}
	mkfifo "$TMP"/{to,from}
	"$@" <"$TMP/to" >"$TMP/from" 2>&1 &
	peer=$!
	defer stop $peer
	exec {to_peer}>"$TMP/to" {from_peer}<"$TMP/from"
}

# hear PATTERN
hear() {
	local line said=''

	while read -r -u "$from_peer" line; do
		[[ $line == *"$1"* ]] && return
		said+=$line$'\n'
	done
	fail "the peer starts" "$said"
}

# Leaves the rest of its output in $TMP/said.
hang_up() {
	exec {to_peer}>&-
	cat <&"$from_peer" >"$TMP/said"
	exec {from_peer}<&-
	stop "$peer"
}

start_netdropmon() {
	must load "$@"
}

end_netdropmon() {
	if is_drops; then
		SAW=$(sum drops COUNT CLASS!=noise)
	elif [[ $kind == tcp ]]; then
		SAW=$(sum latency ESTIMATE STAGE=tx_qdisc)
	else
		SAW=$(sum latency ESTIMATE STAGE=rx_socket DEV=b1)
	fi
	must unload
}

# Summary mode, its default and its cheapest.
start_dropwatch() {
	need_command dropwatch && need_kmod drop_monitor || return
	converse stdbuf -oL dropwatch
	echo start >&"$to_peer"
	hear "Issue Ctrl-C"
}

end_dropwatch() {
	local count rest

	# The kernel reports once a second.
	pause 2
	SAW=0
	while ((SAW < SENT)) && read -rt 60 -u "$from_peer" count rest; do
		[[ $rest != "drops at"* ]] || SAW=$((SAW + count))
	done
	kill -INT "$peer"
	echo exit >&"$to_peer"
	hang_up
}

# Raw tracepoints are its cheapest probes.
# shellcheck disable=SC2016
bpftrace_program() {
	echo 'BEGIN { printf("counting"); }'
	if is_drops; then
		echo 'rawtracepoint:kfree_skb { @saw[arg1, arg2] = count(); }'
		return
	fi
	echo '
	rawtracepoint:net_dev_queue { @queued[arg0] = nsecs; }
	rawtracepoint:net_dev_start_xmit {
		$since = @queued[arg0];
		if ($since) { @saw = hist(nsecs - $since); delete(@queued, arg0); }
	}
	rawtracepoint:netif_receive_skb { @received[arg0] = nsecs; }
	rawtracepoint:skb_copy_datagram_iovec {
		$since = @received[arg0];
		if ($since) { @socket = hist(nsecs - $since); delete(@received, arg0); }
	}
	rawtracepoint:softirq_raise /arg0 == 3/ { @raised[cpu] = nsecs; }
	rawtracepoint:softirq_entry /arg0 == 3/ {
		@softirq = hist(nsecs - @raised[cpu]); @entered[cpu] = nsecs;
	}
	rawtracepoint:napi_poll { @poll = hist(nsecs - @entered[cpu]); }'
}

# $BPFTRACE_ROOT may name a root that has a newer bpftrace than the machine.
start_bpftrace() {
	local command=(bpftrace) dir

	if [[ -n ${BPFTRACE_ROOT-} ]]; then
		command=(chroot "$BPFTRACE_ROOT" bpftrace)
		for dir in proc sys dev; do
			mount --rbind /$dir "$BPFTRACE_ROOT/$dir"
		done
	else
		need_command bpftrace || return
	fi
	converse "${command[@]}" -B line -f json -e "$(bpftrace_program)"
	# BEGIN runs first, but is printed only once all are attached.
	hear '"printf"'
}

end_bpftrace() {
	kill "$peer"
	hang_up
	SAW=$(grep '^{' "$TMP/said" |
		jq -s '[.[].data["@saw"]? // empty | .[] | (.count? // .)] | add')
}

# append FILE LINE: a definition in tracefs, until the case ends.
append() {
	echo "$2" >>"$1" || fail "set-up: $2" "$(tail -n 3 "$instance/error_log")" || return
	defer retract "$@"
}

retract() {
	echo "!$2" >>"$1"
}

# trigger EVENT SPECIFICATION
trigger() {
	local filter=''

	[[ $1 != irq/* ]] || filter=' if vec == 3'
	append "$instance/events/$1/trigger" "hist:$2$filter"
}

# time_stage NAME FIRST LAST KEY
time_stage() {
	local event=netdropmon_bench_$1 wait=common_timestamp-\$since_$1

	append $TRACING/synthetic_events "$event u64 wait" &&
		trigger "synthetic/$event" keys=wait.log2 &&
		trigger "$2" "keys=$4:since_$1=common_timestamp" &&
		trigger "$3" "keys=$4:wait_$1=$wait:onmatch(${2/\//.}).trace($event,\$wait_$1)"
}

start_hist() {
	local stage

	[[ -e $TRACING/events/skb/kfree_skb/hist ]] ||
		skip "the kernel has no hist triggers" || return
	instance=$TRACING/instances/netdropmon_bench
	must mkdir $instance && defer rmdir $instance || return
	if is_drops; then
		trigger skb/kfree_skb keys=location,reason
		return
	fi
	for stage in "${STAGES[@]}"; do
		# shellcheck disable=SC2086
		time_stage $stage || return
	done
}

end_hist() {
	local event=synthetic/netdropmon_bench_qdisc

	! is_drops || event=skb/kfree_skb
	SAW=$(awk '$1 == "Hits:" { print $2 }' "$instance/events/$event/hist")
}

# Only the recording: its scripts do their work afterwards.
start_perf() {
	local events=skb:kfree_skb

	need_command perf || return
	is_drops || events=$(printf '%s\n' "${STAGES[@]}" |
		awk '{ print $2; print $3 }' | sort -u | tr / : | paste -sd,)
	converse perf record -a -B -N --no-bpf-event --synth=no -m 16M -D -1 \
		--control fd:0,1 -e "$events" -o "$TMP/perf.data"
	echo enable >&"$to_peer"
	hear ack
}

end_perf() {
	local event=net:net_dev_start_xmit

	! is_drops || event=skb:kfree_skb
	echo stop >&"$to_peer"
	# If its control pipe closes first, perf 6.1 leaves its file unfinished.
	wait "$peer"
	hang_up
	perf report --stats -i "$TMP/perf.data" >>"$TMP/said" 2>&1
	SAW=$(awk -v event=$event '$2 == "stats:" { ours = $1 == event }
		ours && $1 == "SAMPLE" { print $3 }' "$TMP/said")
	rm -f "$TMP/perf.data"
}
