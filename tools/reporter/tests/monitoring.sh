#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Metrics, alert rules, and the chain through node_exporter and Prometheus.
# shellcheck source=lib.sh
source "${0%/*}/lib.sh"

monitoring=$TOP/tools/packaging/monitoring
metrics() { netdropmon metrics -i "$1"; }

want "promtool check metrics" "$(metrics "$SAMPLE" | promtool check metrics 2>&1; echo $?)" 0
says "the histogram" "$(metrics "$SAMPLE")" '_bucket\{stage="tx_qdisc",le="0.000001024"\} 0$' \
	'_bucket\{stage="tx_qdisc",le="0.016777216"\} 90$' '_bucket\{stage="tx_qdisc",le="0.067108864"\} 100$' \
	'_sum\{stage="tx_qdisc"\} 0.200198000$' '_count\{stage="rx_irq"\} 0$'

says "no process name is a label" "$(edit 's/ container 812 / process 812 /' | metrics -)" 'netns="4026532002",dev="eth0"'

# eth1 is deleted, one of its rows folds, and another eth1 takes its place.
edit 's/^3 40 40 1840 .*/8 40 40 1840 0 stray NO_SOCKET * * * * - ipv4 a+0x1 -\n9 1 1 46 0 stray NO_SOCKET 4026531840 4 eth1 20 - ipv4 a+0x1 -/' \
	's/^(tx_qdisc )?4026531840 3 eth1 13/\1* * * */' 's/^stray NO_SOCKET 250/stray NO_SOCKET 251/' >churned
want "no counter falls, and no series comes twice" "$(awk '
	/^#/ { next }
	NR == FNR { old[$1] = $2; next }
	$2 < old[$1] || seen[$1]++' <(metrics "$SAMPLE") <(metrics churned))" ""
awk '{ print } /^ID COUNT/ { for (i = 100; i < 1100; i++) print i, "1 1 1", i, "loss R 1 2 veth" i, i, "- ipv4 f+0x1 -" }' \
	"$SAMPLE" >crowded
want "devices are capped" "$(metrics crowded | awk '/^netdropmon_device_drops/ { n++ } /^netdropmon_device_series/ { print n, $2 }')" \
	"256 748"

# machine FILE SECONDS COUNT: a host whose NIC, listeners, TCP and XDP each lost COUNT.
machine() {
	cat >"$1" <<-END
		$(saved_header "$2")
		[namespaces]
		NETNS KIND PID PATH NAME
		1 host 1 /proc/1/ns/net made-up
		[drops]
		ID COUNT CLASS REASON NETNS DEV LOCATION
		[bypass]
		COUNT CLASS SOURCE REASON NETNS DEV
		$3 loss xdp XDP_ABORTED 1 eth0
		[links]
		NETNS IFINDEX DEV KIND
		1 2 eth0 -
		1 3 cni0 bridge
		[places]
		NETNS IFINDEX DEV
		1 - -
		1 2 eth0
		[counters]
		NETNS IFINDEX KEY VALUE
		1 - TcpExtListenOverflows $3
		1 2 rx_missed_errors $3
		1 2 rx_fifo_errors $3
		[settings]
		NETNS KEY VALUE
		1 net.netfilter.nf_conntrack_count 5
		1 net.netfilter.nf_conntrack_max 8
		[tcp]
		EVENT NETNS COUNT SEGMENTS
		retransmit 1 $3 $3
		[netns]
		NETNS DEVID TcpOutSegs TcpRetransSegs TcpExtListenOverflows
		1 3 $3 $3 $3
	END
	echo "[end of $(grep -c '^\[' "$1") sections]" >>"$1"
}

machine early 100 40
machine late 160 9000
want "the kernel's own signs, with no counter added to its twin" \
	"$(metrics early | sed -nE 's/^netdropmon_((conntrack|listen|nic_over)\w*)\{netns="made-up".*\}/\1/p' | xargs)" \
	"listen_overflows_total 40 conntrack_entries 5 conntrack_entries_limit 8 nic_overruns_total 40"
says "an older module leaves the host's own overflows" "$(sed 's/^\[netns/[other/' early | metrics -)" \
	'^netdropmon_listen_overflows_total\{netns="made-up".* 40$'
omits "what was not read is not 0" "$(metrics "$SAMPLE")" '^netdropmon_(conntrack|listen|nic)'

findings=$(netdropmon metrics --findings -i late --since early)
says "the findings of a period" "$findings" '^netdropmon_findings_period_seconds 60\.0+$' \
	'^netdropmon_findings\{cause="nic-overrun",class="loss",harm="loss"\} 1$' \
	'^netdropmon_finding_events\{cause="accept-queue",.*netns="made-up"\} 8960$'
want "promtool check them" "$(promtool check metrics <<<"$findings" 2>&1; echo $?)" 0
awk '{ print } /^ID COUNT/ { for (i = 100; i < 400; i++) print i, "10 10 1 0 loss CPU_BACKLOG", i, "2 eth0", i, "- ipv4 f+0x1 -" }' \
	"$SAMPLE" >many
want "namespaces are capped, and no event is lost to that" "$(netdropmon metrics --findings -i many |
	awk '/^netdropmon_finding_events.*"backlog"/ { n++; sum += $2 } END { print (n <= 129), sum }')" "1 3000"

refuses "--state alone" 1 'needs --findings' metrics --state state
refuses "--state as the output" 1 'file of its own' metrics --findings --state state -o state
refuses "--state and a filter" 1 'whole host' metrics --findings --state state --dev eth0
fake_module
echo precious >other
refuses "--state on another kind of file" 2 'another file' metrics --findings --state other
want "which is left alone" "$(<other)" precious
since_last_run() { netdropmon metrics --findings --state state | sed -n 's/^netdropmon_finding_events.*"backlog".* //p'; }
with_backlog() { edit "s/^1 500 500 (.*)SOCKET_RCVBUFF/1 $1 $1 \\1CPU_BACKLOG/" "${@:2}" >now && fake_module now; }
with_backlog 500
want "a first run has no findings" "$(since_last_run; stat -c %a state)" 600
with_backlog 570
want "the next has what is new" "$(since_last_run)" 70
want "and only once" "$(since_last_run)" ""
with_backlog 900 's/^epoch .*/epoch 2/'
want "a reload begins afresh" "$(since_last_run)" ""
with_backlog 930 's/^epoch .*/epoch 2/'
want "and goes on" "$(since_last_run)" 30

want "each alert has a command" "$(grep -c '^ *command:' "$monitoring/alerts.yml")" \
	"$(grep -c -- '- alert:' "$monitoring/alerts.yml")"
out=$(promtool test rules "$monitoring/alerts-test.yml" 2>&1)
says "the alert rules" "$? $out" '^0 '

# port_of PID: its listening port. Each server lets the kernel choose one.
port_of() { ss -Hltnp | sed -n "s/.*127\.0\.0\.1:\([0-9]*\) .*pid=$1,.*/\1/p" | grep .; }
serve() {
	"$@" --web.listen-address=127.0.0.1:0 >"$1.log" 2>&1 &
	defer "kill $!; wait $!"
	port=$(eventually port_of $!) || { cat "$1.log"; exit 1; }
}
query() { promtool query instant -o json "http://127.0.0.1:$port" "$1" 2>/dev/null; }
value() { query "$1" | jq -r '.[].value[1]'; }
value_is() { [[ $(value "$1") == "$2" ]]; }
comes_back() { eventually value_is "$2" "$3"; want "$1" "$(value "$2")" "$3"; }

# The unit's own command, aimed at our directory.
mkdir textfiles
read -ra command < <(sed -n "s|^ExecStart=/usr/bin/||p" "$monitoring/netdropmon-metrics.service")
command[-1]=textfiles/${command[-1]##*/}
fake_module
"${command[@]}"
want "node_exporter's user may read the file" "$(stat -c '%n %a' textfiles/*)" "textfiles/netdropmon.prom 644"

# This machine need not have a NIC or conntrack, so those series are of a made-up one.
made_up() {
	metrics "$1" | grep -E '^(# \w+ )?netdropmon_(bypass|conntrack|listen|nic|tcp|netns_tcp)_' >made-up
	mv made-up textfiles/made-up.prom
}
made_up early
echo "$findings" >textfiles/netdropmon-findings.prom

serve prometheus-node-exporter --collector.disable-defaults --collector.textfile \
	--collector.textfile.directory=textfiles
cat >prometheus.yml <<EOF
global: {scrape_interval: 250ms, scrape_timeout: 250ms, evaluation_interval: 250ms}
rule_files: ["$monitoring/alerts.yml"]
scrape_configs: [{job_name: node, static_configs: [{targets: ["127.0.0.1:$port"]}]}]
EOF
serve prometheus --config.file=prometheus.yml --storage.tsdb.path=data
unset {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY

comes_back "drops come back from Prometheus" 'netdropmon_drops_total{reason="SOCKET_RCVBUFF"}' 500
want "node_exporter took the file" "$(value node_textfile_scrape_error)" 0
edit 's/ 500 500 23000/ 900500 900500 23000/' 's/ 2304 90 90/ 2304 190 190/' 's/^(tx_qdisc .*) 100 100/\1 200 200/' \
	's/ 70 900 2/ 80 990 3/' 's/ 290 290 280/ 390 390 300/' 's/^total_drop_rows .*/total_drop_rows 901785/' \
	's/eth1 13/e"\\xff 13/' >busier
made_up late
fake_module busier
"${command[@]}"
comes_back "so do new drops" 'netdropmon_device_drops_total{reason="SOCKET_RCVBUFF"}' 900500
want "an odd name is the same text there" \
	"$(query 'netdropmon_device_drops_total{devid="13"}' | jq -r '.[].metric.dev')" 'e"\xff'
comes_back "the rules see them" 'ALERTS{alertname="NetdropmonPacketLoss",reason="SOCKET_RCVBUFF"}' 1
sed -i 's/ 200 200 2176/ 300 300 2176/' module/latency
"${command[@]}"
comes_back "and new waits" 'netdropmon_device_latency_seconds_count{devid="13"}' 300

while IFS=$'\t' read -r title expression; do
	expression=${expression//\$instance/.*}
	says "the dashboard's \"$title\" has data" "$(value "${expression//\$__rate_interval/2m}")" '^[0-9]'
done < <(jq -r '.panels[] | .title + "\t" + .targets[].expr' "$monitoring/dashboard.json")
