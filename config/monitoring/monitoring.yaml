# Generated from config/chart by 'make generate'. DO NOT EDIT.
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: "putless"
  namespace: "putless-system"
  labels:
    app.kubernetes.io/name: putless
    app.kubernetes.io/instance: "putless"
spec:
  groups:
    - name: putless.rules
      rules:
        - record: resource_type:putless_puts_saved:rate1h
          expr: sum by (namespace, job, resource_type) (rate(putless_puts_saved_total[1h]))
        - record: resource_type_reason:putless_puts:rate1h
          expr: sum by (namespace, job, resource_type, reason) (rate(putless_puts_total[1h]))
        - record: job:putless_puts_saved:ratio_rate1h
          expr: |
            sum by (namespace, job) (resource_type:putless_puts_saved:rate1h)
            / (
              sum by (namespace, job) (resource_type:putless_puts_saved:rate1h)
              + sum by (namespace, job) (resource_type_reason:putless_puts:rate1h)
              > 0
            )
        - record: method_code:putless_arm_requests:rate5m
          expr: sum by (namespace, job, method, code) (rate(putless_arm_requests_total[5m]))
        - record: method:putless_arm_request_duration_seconds:p99_5m
          expr: histogram_quantile(0.99, sum by (namespace, job, method, le) (rate(putless_arm_request_duration_seconds_bucket[5m]))) >= 0

    - name: putless.alerts
      rules:
        - alert: PutlessThrottled
          expr: sum by (namespace, job, kind) (rate(putless_arm_throttled_total[10m])) > 0
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: ARM keeps throttling requests.
            description: ARM has been throttling the {{ $labels.kind }} of {{ $labels.job }} for 15 minutes.
            runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessthrottled

        - alert: PutlessPutLoop
          expr: sum by (namespace, job, resource_type) (rate(putless_futile_puts_total[1h])) > 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: A resource drifts again after every repair.
            description: A resource of type {{ $labels.resource_type }} has another writer, or needs a rule.
            runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessputloop

        - alert: PutlessFewPutsSaved
          expr: |
            sum by (namespace, job, resource_type) (rate(putless_puts_total{reason!~"AlwaysPut|DryRun|Forced|MaxAge"}[1h]))
            > sum by (namespace, job, resource_type) (rate(putless_puts_saved_total[1h]) + rate(putless_dry_run_puts_saved_total[1h]))
          for: 3h
          labels:
            severity: info
          annotations:
            summary: Most syncs of a type end in a PUT.
            description: For three hours, {{ $labels.resource_type }} has had more PUTs sent than saved.
            runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessfewputssaved

        - alert: PutlessDrifted
          expr: sum by (namespace, job) (putless_resources_drifted) > 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: Drift is reported and not repaired.
            description: Resources of {{ $labels.job }} were changed outside, and wait for someone to decide.
            runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessdrifted

        # The counter would miss a deletion that is found before the first scrape of a process, as right after a restart.
        - alert: PutlessDeletedOutside
          expr: time() - max by (namespace, job, resource_type) (max_over_time(putless_last_deleted_outside_timestamp_seconds[1h])) < 3600
          labels:
            severity: critical
          annotations:
            summary: A resource was deleted outside putless, and its data is probably gone.
            description: In the last hour, {{ $labels.job }} found a resource of type {{ $labels.resource_type }} deleted by someone else.
            runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessdeletedoutside

        - alert: PutlessResourcesStalled
          expr: sum by (namespace, job) (putless_resources{state="stalled"}) > 0
          for: 30m
          labels:
            severity: warning
          annotations:
            summary: Resources are stalled.
            description: "{{ $labels.job }} has had stalled resources for 30 minutes, now {{ $value }}."
            runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessresourcesstalled

        - alert: PutlessResourcesStuck
          expr: sum by (namespace, job, state) (putless_resources{state=~"reconciling|deleting"}) > 0
          for: 1h
          labels:
            severity: warning
          annotations:
            summary: Resources stay reconciling or deleting.
            description: "{{ $labels.job }} has had {{ $labels.state }} resources for an hour, now {{ $value }}."
            runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessresourcesstuck

        - alert: PutlessDeletionHeld
          expr: sum by (namespace, job, reason) (putless_deletions_held) > 0
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Deletions are held back, and wait for someone to decide.
            description: "{{ $labels.job }} has held back deletions as {{ $labels.reason }} for 15 minutes, now {{ $value }}."
            runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessdeletionheld

        - alert: PutlessResourcesLeft
          expr: sum by (namespace, job, reason) (increase(putless_resources_left_total[1h])) > 0
          labels:
            severity: info
          annotations:
            summary: Objects were deleted, and their resources may still be in Azure.
            description: In the last hour, {{ $labels.job }} let objects go with the Warning {{ $labels.reason }}.
            runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessresourcesleft

        - alert: PutlessSyncsOverdue
          expr: max by (namespace, job) (putless_sync_overdue_seconds) > 600
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Syncs are late, so drift is found late.
            description: The oldest sync of {{ $labels.job }} is {{ $value | humanizeDuration }} overdue.
            runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlesssyncsoverdue

        - alert: PutlessChangeFeedDegraded
          expr: sum by (namespace, job) (putless_change_feeds{state!="ok"}) > 0
          for: 30m
          labels:
            severity: info
          annotations:
            summary: The change feed does not work, so drift waits for the periodic sync.
            description: A change feed of {{ $labels.job }} has been refused, throttled, late or down for 30 minutes.
            runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlesschangefeeddegraded

        - alert: PutlessProxyOpen
          expr: max by (namespace, job, reason) (putless_proxy_open) > 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: The proxy has failed open, and forwards every request.
            description: "{{ $labels.job }} has saved no PUT for 5 minutes, for the reason {{ $labels.reason }}."
            runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessproxyopen
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: "putless"
  namespace: "putless-system"
  labels:
    app.kubernetes.io/name: putless
    app.kubernetes.io/instance: "putless"
spec:
  jobLabel: app.kubernetes.io/instance
  selector:
    matchLabels:
      app.kubernetes.io/name: putless
      app.kubernetes.io/instance: "putless"
  endpoints:
  - port: metrics
    scheme: https
    bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    tlsConfig:
      # The operator makes its own certificate at each start.
      insecureSkipVerify: true
