# SPDX-License-Identifier: GPL-2.0
# For promtool test rules. In each case host a is at fault and host b is not.
rule_files:
  - alerts.yml
evaluation_interval: 1m
tests:
  - name: loss alerts, and neither a trickle nor a firewall does
    interval: 1m
    input_series:
      - series: netdropmon_drops_total{instance="a",class="loss",reason="QDISC_DROP"}
        values: 0+300x30
      - series: netdropmon_drops_total{instance="b",class="loss",reason="QDISC_DROP"}
        values: 0+6x30
      - series: netdropmon_drops_total{instance="b",class="policy",reason="NETFILTER_DROP"}
        values: 0+90000x30
    alert_rule_test:
      - eval_time: 5m
        alertname: NetdropmonPacketLoss
      - eval_time: 20m
        alertname: NetdropmonPacketLoss
        exp_alerts:
          - exp_labels: {instance: a, class: loss, reason: QDISC_DROP, severity: warning}
            exp_annotations:
              summary: a loses wanted packets to QDISC_DROP
              description: 5 drops a second. Run netdropmon why on the host.
              command: netdropmon why --since 15m

  - name: heavy loss alerts soon, and a reset does not
    interval: 1m
    input_series:
      - series: netdropmon_class_drops_total{instance="a",class="loss"}
        values: 0+120000x10
      - series: netdropmon_class_drops_total{instance="b",class="loss"}
        values: 9000000x2 0x8
    alert_rule_test:
      - eval_time: 5m
        alertname: NetdropmonHeavyPacketLoss
        exp_alerts:
          - exp_labels: {instance: a, class: loss, severity: critical}
            exp_annotations:
              summary: a loses wanted packets heavily
              description: 2k drops a second. Run netdropmon why on the host.
              command: netdropmon why --since 15m

  - name: a slow qdisc alerts, and a slow reader does not
    interval: 1m
    input_series:
      - series: netdropmon_latency_seconds_bucket{instance="a",stage="tx_qdisc",le="0.067108864"}
        values: 0+750x30
      - series: netdropmon_latency_seconds_count{instance="a",stage="tx_qdisc"}
        values: 0+1000x30
      - series: netdropmon_latency_seconds_bucket{instance="b",stage="tx_qdisc",le="0.067108864"}
        values: 0+999x30
      - series: netdropmon_latency_seconds_count{instance="b",stage="tx_qdisc"}
        values: 0+1000x30
      - series: netdropmon_latency_seconds_bucket{instance="b",stage="rx_socket",le="0.067108864"}
        values: 0x30
      - series: netdropmon_latency_seconds_count{instance="b",stage="rx_socket"}
        values: 0+1000x30
    alert_rule_test:
      - eval_time: 20m
        alertname: NetdropmonLongWaits
        exp_alerts:
          - exp_labels: {instance: a, stage: tx_qdisc, severity: warning}
            exp_annotations:
              summary: Packets on a wait in tx_qdisc
              description: 25% wait over 67 ms. Run netdropmon latency on the host.
              command: netdropmon latency --since 15m

  - name: a full table alerts when it takes a large share
    interval: 1m
    input_series:
      - series: netdropmon_lost_entries_total{instance="a",cause="drop_rows"}
        values: 0+500x60
      - series: netdropmon_entries_total{instance="a",cause="drop_rows"}
        values: 0+1000x60
      - series: netdropmon_lost_entries_total{instance="b",cause="drop_rows"}
        values: 0+5x60
      - series: netdropmon_entries_total{instance="b",cause="drop_rows"}
        values: 0+1000x60
    alert_rule_test:
      - eval_time: 50m
        alertname: NetdropmonLosingDetail
        exp_alerts:
          - exp_labels: {instance: a, cause: drop_rows, severity: info}
            exp_annotations:
              summary: netdropmon on a loses detail to drop_rows
              description: Drop counts stay exact. netdropmon status names the parameter to change.
              command: netdropmon status

  - name: ageing does not alert, nor does a share of nothing
    interval: 1m
    input_series:
      - series: netdropmon_aged_entries_total{instance="a",cause="drop_rows"}
        values: 0+900x60
      - series: netdropmon_lost_entries_total{instance="a",cause="drop_rows"}
        values: 0x60
      - series: netdropmon_entries_total{instance="a",cause="drop_rows"}
        values: 0+1000x60
      - series: netdropmon_lost_entries_total{instance="b",cause="drop_rows"}
        values: 0+5x60
      - series: netdropmon_entries_total{instance="b",cause="drop_rows"}
        values: 1000x60
    alert_rule_test:
      - eval_time: 50m
        alertname: NetdropmonLosingDetail
        exp_alerts: []

  - name: a file that is no longer written alerts
    interval: 1m
    input_series:
      - series: netdropmon_snapshot_timestamp_seconds{instance="a"}
        values: 0x20
      - series: netdropmon_snapshot_timestamp_seconds{instance="b"}
        values: 0+60x20
    alert_rule_test:
      - eval_time: 15m
        alertname: NetdropmonStale
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: netdropmon's metrics on a have stopped
              description: Check that the module is loaded and that netdropmon-metrics.timer runs.
              command: netdropmon status

  - name: neither a few slow packets nor a little lost detail alerts
    interval: 1m
    input_series:
      - {series: 'netdropmon_latency_seconds_bucket{instance="b",stage="tx_qdisc",le="0.067108864"}', values: 0x60}
      - {series: 'netdropmon_latency_seconds_count{instance="b",stage="tx_qdisc"}', values: 0+5x60}
      - {series: 'netdropmon_lost_entries_total{instance="b",cause="drop_rows"}', values: 0+5x60}
      - {series: 'netdropmon_entries_total{instance="b",cause="drop_rows"}', values: 0+5x60}
    promql_expr_test:
      - {eval_time: 50m, expr: ALERTS}

  - name: XDP's losses add to the kernel's
    interval: 1m
    input_series:
      - {series: 'netdropmon_class_drops_total{instance="a",class="loss"}', values: 0+36000x10}
      - {series: 'netdropmon_bypass_drops_total{instance="a",class="loss",source="xdp",reason="XDP_ABORTED"}', values: 0+36000x10}
      - {series: 'netdropmon_class_drops_total{instance="b",class="loss"}', values: 0+36000x10}
      - {series: 'netdropmon_bypass_drops_total{instance="b",class="noise",source="xdp",reason="XDP_ABORTED"}', values: 0+36000x10}
    promql_expr_test:
      - eval_time: 5m
        expr: group by (instance) (ALERTS{alertname="NetdropmonHeavyPacketLoss"})
        exp_samples: [{labels: '{instance="a"}', value: 1}]

  - name: a full conntrack table alerts once, and neither a large one nor one with no limit does
    interval: 1m
    input_series:
      - {series: 'netdropmon_conntrack_entries{instance="a",netns="host"}', values: 262140x10}
      - {series: 'netdropmon_conntrack_entries_limit{instance="a",netns="host"}', values: 262144x10}
      - {series: 'netdropmon_finding_events{instance="a",cause="conntrack-full",class="loss",harm="outage",netns="host"}', values: 900x10}
      - {series: 'netdropmon_findings_timestamp_seconds{instance="a"}', values: 0+60x10}
      - {series: 'netdropmon_findings_period_seconds{instance="a"}', values: 60x10}
      - {series: 'netdropmon_conntrack_entries{instance="b",netns="host"}', values: 200000x10}
      - {series: 'netdropmon_conntrack_entries_limit{instance="b",netns="host"}', values: 262144x10}
      - {series: 'netdropmon_conntrack_entries{instance="c",netns="host"}', values: 200000x10}
      - {series: 'netdropmon_conntrack_entries_limit{instance="c",netns="host"}', values: 0x10}
    promql_expr_test:
      - eval_time: 9m
        expr: count by (instance, alertname) (ALERTS)
        exp_samples: [{labels: '{instance="a",alertname="NetdropmonConntrackFull"}', value: 1}]

  - name: one burst in a pod alerts, though its series lasts a minute, and an odd name enters no command
    interval: 1m
    input_series:
      - {series: 'netdropmon_finding_events{instance="a",cause="accept-queue",class="loss",harm="outage",netns="web"}', values: _ _ 500 stale}
      - {series: 'netdropmon_finding_events{instance="a",cause="accept-queue",class="loss",harm="loss",netns="x;reboot"}', values: _ _ 500 stale}
      - {series: 'netdropmon_findings_timestamp_seconds{instance="a"}', values: 0+60x10}
      - {series: 'netdropmon_findings_period_seconds{instance="a"}', values: 60x10}
      - {series: 'netdropmon_listen_overflows_total{instance="b",netns="host"}', values: 900000x2 900009x8}
    alert_rule_test:
      - eval_time: 4m
        alertname: NetdropmonAcceptQueueOverflow
        exp_alerts:
          - exp_labels: {instance: a, netns: web, severity: critical}
            exp_annotations:
              summary: A listener in web on a does not keep up
              description: &overflows Its accept queue overflows, so clients wait or time out. netdropmon why names it.
              command: netdropmon why --netns web
          - exp_labels: {instance: a, netns: x;reboot, severity: critical}
            exp_annotations:
              summary: A listener in x;reboot on a does not keep up
              description: *overflows
              command: netdropmon why
      - {eval_time: 9m, alertname: NetdropmonAcceptQueueOverflow}

  - name: overruns and retransmits alert by their share
    interval: 1m
    input_series:
      - {series: 'netdropmon_nic_overruns_total{instance="a",netns="host",dev="eth0"}', values: 0+6000x15}
      - {series: 'netdropmon_nic_received_packets_total{instance="a",netns="host",dev="eth0"}', values: 0+600000x15}
      - {series: 'netdropmon_netns_tcp_retransmitted_segments_total{instance="a",netns="web"}', values: 0+6000x15}
      - {series: 'netdropmon_netns_tcp_sent_segments_total{instance="a",netns="web"}', values: 0+60000x15}
      - {series: 'netdropmon_nic_overruns_total{instance="b",netns="host",dev="eth0"}', values: 0+6000x15}
      - {series: 'netdropmon_nic_received_packets_total{instance="b",netns="host",dev="eth0"}', values: 0+60000000x15}
      - {series: 'netdropmon_finding_events{instance="b",cause="nic-overrun",class="loss",harm="loss",netns="host"}', values: 6000x15}
      - {series: 'netdropmon_findings_timestamp_seconds{instance="b"}', values: 0+60x15}
      - {series: 'netdropmon_findings_period_seconds{instance="b"}', values: 60x15}
      - {series: 'netdropmon_netns_tcp_retransmitted_segments_total{instance="b",netns="web"}', values: 0+6000x15}
      - {series: 'netdropmon_netns_tcp_sent_segments_total{instance="b",netns="web"}', values: 0+600000x15}
    promql_expr_test:
      - eval_time: 14m
        expr: count by (instance, alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{instance="a",alertname="NetdropmonNicOverruns"}', value: 1}
          - {labels: '{instance="a",alertname="NetdropmonRetransmitStorm"}', value: 1}

  - name: a lasting outage alerts; findings that have stopped, or that cover a day, do not
    interval: 1m
    input_series:
      - {series: 'netdropmon_finding_events{instance="a",cause="link-down",class="loss",harm="outage",netns="web"}', values: 90x20}
      - {series: 'netdropmon_findings_timestamp_seconds{instance="a"}', values: 0+60x20}
      - {series: 'netdropmon_findings_period_seconds{instance="a"}', values: 60x20}
      - {series: 'netdropmon_finding_events{instance="b",cause="link-down",class="loss",harm="outage",netns="web"}', values: 90x20}
      - {series: 'netdropmon_findings_timestamp_seconds{instance="b"}', values: 0x20}
      - {series: 'netdropmon_findings_period_seconds{instance="b"}', values: 60x20}
      - {series: 'netdropmon_snapshot_timestamp_seconds{instance="b"}', values: 0+60x20}
      - {series: 'netdropmon_finding_events{instance="c",cause="link-down",class="loss",harm="outage",netns="web"}', values: 90x20}
      - {series: 'netdropmon_findings_timestamp_seconds{instance="c"}', values: 0+60x20}
      - {series: 'netdropmon_findings_period_seconds{instance="c"}', values: 86400x20}
    promql_expr_test:
      - eval_time: 19m
        expr: count by (instance, alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{instance="a",alertname="NetdropmonOutage"}', value: 1}
          - {labels: '{instance="b",alertname="NetdropmonFindingsStale"}', value: 1}
