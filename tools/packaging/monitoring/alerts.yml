# SPDX-License-Identifier: GPL-2.0
# The thresholds are starting points: fit them to your traffic.
groups:
  - name: netdropmon
    rules:
      - alert: NetdropmonPacketLoss
        expr: rate(netdropmon_drops_total{class="loss"}[5m]) > 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} loses wanted packets to {{ $labels.reason }}"
          description: "{{ $value | humanize }} drops a second. Run netdropmon why on the host."

      - alert: NetdropmonHeavyPacketLoss
        expr: rate(netdropmon_class_drops_total{class="loss"}[2m]) > 1000
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} loses wanted packets heavily"
          description: "{{ $value | humanize }} drops a second. Run netdropmon why on the host."

      # rx_socket is left out: how soon to read is the application's choice.
      - alert: NetdropmonLongWaits
        expr: |
          1 - rate(netdropmon_latency_seconds_bucket{le="0.067108864",stage!="rx_socket"}[5m])
            / ignoring (le) rate(netdropmon_latency_seconds_count[5m]) > 0.01
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Packets on {{ $labels.instance }} wait in {{ $labels.stage }}"
          description: "{{ $value | humanizePercentage }} wait over 67 ms. Run netdropmon latency on the host."

      # Folding the rows of deleted devices is ageing, and does not count as lost.
      # A row that folds brings its old count along, so the share is capped.
      - alert: NetdropmonLosingDetail
        expr: |
          clamp_max(rate(netdropmon_lost_entries_total{cause=~"drop_rows|tracker_full"}[15m])
            / (rate(netdropmon_entries_total[15m]) > 0), 1) > 0.1
        for: 30m
        labels:
          severity: info
        annotations:
          summary: "netdropmon on {{ $labels.instance }} loses detail to {{ $labels.cause }}"
          description: "Drop counts stay exact. netdropmon status names the parameter to change."

      - alert: NetdropmonStale
        expr: time() - netdropmon_snapshot_timestamp_seconds > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "netdropmon's metrics on {{ $labels.instance }} have stopped"
          description: "Check that the module is loaded and that netdropmon-metrics.timer runs."
