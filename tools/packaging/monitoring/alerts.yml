# SPDX-License-Identifier: GPL-2.0
# The thresholds are starting points: fit them to your traffic.
#
# Each alert's annotation "command" is what to run on the host. Others choose the
# names of namespaces, so a command has one only if a shell would leave it alone.
groups:
  - name: netdropmon
    rules:
      # node_exporter goes on serving the last findings when their timer stops, and
      # the first run after that covers the whole pause. Neither is news.
      - record: netdropmon:finding_events:recent
        expr: |
          netdropmon_finding_events and on (instance)
            time() - netdropmon_findings_timestamp_seconds + netdropmon_findings_period_seconds < 600

      - alert: NetdropmonPacketLoss
        expr: |
          rate(netdropmon_drops_total{class="loss"}[5m]) > 1
            or rate(netdropmon_bypass_drops_total{class="loss"}[5m]) > 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} loses wanted packets to {{ $labels.reason }}"
          description: "{{ $value | humanize }} drops a second. Run netdropmon why on the host."
          command: netdropmon why --since 15m

      # The last line serves a module that has no counts of XDP's drops.
      - alert: NetdropmonHeavyPacketLoss
        expr: |
          (rate(netdropmon_class_drops_total{class="loss"}[2m])
            + sum without (source, reason) (rate(netdropmon_bypass_drops_total{class="loss"}[2m]))
            or rate(netdropmon_class_drops_total{class="loss"}[2m])) > 1000
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} loses wanted packets heavily"
          description: "{{ $value | humanize }} drops a second. Run netdropmon why on the host."
          command: netdropmon why --since 15m

      # The levels are the host's own. A pod's table shows only in the findings.
      - alert: NetdropmonConntrackFull
        expr: |
          max_over_time(netdropmon_conntrack_entries[2m]) >= 0.98 * (netdropmon_conntrack_entries_limit > 0)
            or max without (cause, class, harm)
              (max_over_time(netdropmon:finding_events:recent{cause="conntrack-full"}[5m])) > 20
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "The conntrack table of {{ $labels.netns }} on {{ $labels.instance }} is full"
          description: "New connections are dropped, or evict others. Run netdropmon why on the host."
          command: netdropmon why --since 15m

      # The findings also have a burst in a namespace whose series is only just beginning.
      - alert: NetdropmonAcceptQueueOverflow
        expr: |
          sum without (devid) (increase(netdropmon_listen_overflows_total[5m])) > 100
            or max without (cause, class, harm)
              (max_over_time(netdropmon:finding_events:recent{cause="accept-queue"}[5m])) > 20
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "A listener in {{ $labels.netns }} on {{ $labels.instance }} does not keep up"
          description: "Its accept queue overflows, so clients wait or time out. netdropmon why names it."
          command: &why_here >-
            netdropmon why{{ if match "^[A-Za-z0-9_][A-Za-z0-9_.:/-]*$" $labels.netns }}
            --netns {{ $labels.netns }}{{ end }}

      # A NIC that was given to a pod shows only in the findings, which have no share.
      - alert: NetdropmonNicOverruns
        expr: |
          increase(netdropmon_nic_overruns_total[5m]) > 100
              and rate(netdropmon_nic_overruns_total[5m]) > 0.001 * rate(netdropmon_nic_received_packets_total[5m])
            or max without (cause, class, harm)
              (max_over_time(netdropmon:finding_events:recent{cause="nic-overrun"}[5m])) > 1000
              unless on (instance, netns) netdropmon_nic_overruns_total
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ or $labels.dev \"A NIC\" }} in {{ $labels.netns }} on {{ $labels.instance }} overruns"
          description: "The host does not take packets from its ring fast enough. Run netdropmon why there."
          command: *why_here

      # The kernel leaves retransmits out of what it counts as sent.
      - alert: NetdropmonRetransmitStorm
        expr: |
          rate(netdropmon_netns_tcp_retransmitted_segments_total[5m]) > 10
            and rate(netdropmon_netns_tcp_retransmitted_segments_total[5m])
              > 0.05 * rate(netdropmon_netns_tcp_sent_segments_total[5m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "TCP in {{ $labels.netns }} on {{ $labels.instance }} retransmits heavily"
          description: "{{ $value | humanize }} segments a second. netdropmon why tells whether this host drops them."
          command: *why_here

      - alert: NetdropmonOutage
        expr: |
          max without (class, harm) (max_over_time(netdropmon:finding_events:recent{
            class="loss",harm="outage",cause!~"conntrack-full|accept-queue"}[2m])) > 20
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Connections of {{ $labels.netns }} on {{ $labels.instance }} fail by {{ $labels.cause }}"
          description: "{{ $value | humanize }} in the latest period. Run netdropmon why on the host."
          command: *why_here

      # rx_socket is left out: how soon to read is the application's choice.
      - alert: NetdropmonLongWaits
        expr: |
          1 - rate(netdropmon_latency_seconds_bucket{le="0.067108864",stage!="rx_socket"}[5m])
              / ignoring (le) rate(netdropmon_latency_seconds_count[5m]) > 0.01
            and rate(netdropmon_latency_seconds_count[5m])
              - ignoring (le) rate(netdropmon_latency_seconds_bucket{le="0.067108864"}[5m]) > 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Packets on {{ $labels.instance }} wait in {{ $labels.stage }}"
          description: "{{ $value | humanizePercentage }} wait over 67 ms. Run netdropmon latency on the host."
          command: netdropmon latency --since 15m

      # Folding the rows of deleted devices is ageing, and does not count as lost.
      # A row that folds brings its old count along, so the share is capped.
      - alert: NetdropmonLosingDetail
        expr: |
          clamp_max(rate(netdropmon_lost_entries_total{cause=~"drop_rows|tracker_full"}[15m])
            / (rate(netdropmon_entries_total[15m]) > 0), 1) > 0.1
            and rate(netdropmon_lost_entries_total[15m]) > 1
        for: 30m
        labels:
          severity: info
        annotations:
          summary: "netdropmon on {{ $labels.instance }} loses detail to {{ $labels.cause }}"
          description: "Drop counts stay exact. netdropmon status names the parameter to change."
          command: netdropmon status

      - alert: NetdropmonStale
        expr: time() - netdropmon_snapshot_timestamp_seconds > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "netdropmon's metrics on {{ $labels.instance }} have stopped"
          description: "Check that the module is loaded and that netdropmon-metrics.timer runs."
          command: netdropmon status

      - alert: NetdropmonFindingsStale
        expr: |
          time() - netdropmon_findings_timestamp_seconds > 600
            and on (instance) time() - netdropmon_snapshot_timestamp_seconds <= 300
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "netdropmon's findings on {{ $labels.instance }} have stopped"
          description: "Faults in pods now raise no alert. Check that netdropmon-findings.timer runs."
          command: netdropmon metrics --findings
