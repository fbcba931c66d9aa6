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
fake_module busier
"${command[@]}"
comes_back "so do new drops" 'netdropmon_device_drops_total{reason="SOCKET_RCVBUFF"}' 900500
want "an odd name is the same text there" \
	"$(query 'netdropmon_device_drops_total{devid="13"}' | jq -r '.[].metric.dev')" 'e"\xff'
comes_back "the rules see them" 'ALERTS{alertname="NetdropmonPacketLoss"}' 1
sed -i 's/ 200 200 2176/ 300 300 2176/' module/latency
"${command[@]}"
comes_back "and new waits" 'netdropmon_device_latency_seconds_count{devid="13"}' 300

while IFS=$'\t' read -r title expression; do
	expression=${expression//\$instance/.*}
	says "the dashboard's \"$title\" has data" "$(value "${expression//\$__rate_interval/2m}")" '^[0-9]'
done < <(jq -r '.panels[] | .title + "\t" + .targets[].expr' "$monitoring/dashboard.json")
