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
