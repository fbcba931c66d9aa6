#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kernels: 6.12
#
# Real drops come back out of Prometheus, by way of node_exporter. Both listen
# on the loopback of a namespace of the test's own.

# shellcheck source=lib/lib.sh
source "${0%/*}/lib/lib.sh"

# The query must be encoded for a URL.
value_of() {
	# shellcheck disable=SC2016
	inside b bash -c 'exec 3<>/dev/tcp/127.0.0.1/9090 &&
		printf "GET /api/v1/query?query=%s HTTP/1.0\r\n\r\n" "$0" >&3 && cat <&3' "$1" 2>/dev/null |
		sed -n 's/.*"value":\[[0-9.]*,"\([0-9]*\)"\].*/\1/p'
}

has_value() {
	pause 0.5
	[[ -n $(value_of "$1") ]]
}

serve() {
	background nsenter --net=/run/netns/b "$@" 2>>"$TMP/log"
}

case_chain() {
	local drops='netdropmon_device_drops_total%7Bnetns=%22b%22,dev=%22b1%22,class=%22stray%22%7D'

	need_reporter && need_command prometheus prometheus-node-exporter || return
	ns_add a b
	wire a b 1
	traffic udp 10.0.1.2 9 ns=a count=37
	must "$NETDROPMON" metrics --output "$TMP/netdropmon.prom"

	serve prometheus-node-exporter --web.listen-address=127.0.0.1:9100 --web.disable-exporter-metrics \
		--collector.disable-defaults --collector.textfile --collector.textfile.directory="$TMP"
	echo 'scrape_configs: [{job_name: node, scrape_interval: 2s, static_configs: [{targets: ["127.0.0.1:9100"]}]}]' \
		>"$TMP/prometheus.yml"
	serve prometheus --web.listen-address=127.0.0.1:9090 --config.file="$TMP/prometheus.yml" \
		--storage.tsdb.path="$TMP/data"
	PATIENCE=120 await has_value "$drops"
	want "drops" "$(value_of "$drops")" 37 || diag "$(tail "$TMP/log")"
}

use_module
run_cases
