rule_files:
  - ../../../config/prometheus/rules.yaml

tests:
  - name: a burst of 429s is no alert, and lasting throttling is one until it ends
    interval: 1m
    input_series:
      - series: putless_arm_throttled_total{job="putless", kind="reads"}
        values: 0 50x60
      - series: putless_arm_throttled_total{job="putless", kind="writes"}
        values: 0+1x30 30x30
    alert_rule_test:
      - {eval_time: 14m, alertname: PutlessThrottled}
      - eval_time: 17m
        alertname: PutlessThrottled
        exp_alerts:
          - exp_labels: {job: putless, kind: writes, severity: warning}
            exp_annotations:
              summary: ARM keeps throttling requests.
              description: ARM has been throttling the writes of putless for 15 minutes.
              runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessthrottled
      - {eval_time: 45m, alertname: PutlessThrottled}

  - name: a futile PUT is a loop for an hour, and plain drift is none
    interval: 1m
    input_series:
      - series: putless_futile_puts_total{job="putless", resource_type="a/contested"}
        values: 0x10 1x80
      - series: putless_futile_puts_total{job="putless", resource_type="a/edited"}
        values: 0x90
      - series: putless_drifts_total{job="putless", resource_type="a/edited"}
        values: 0+1x90
    alert_rule_test:
      - {eval_time: 10m, alertname: PutlessPutLoop}
      - eval_time: 60m
        alertname: PutlessPutLoop
        exp_alerts:
          - exp_labels: {job: putless, resource_type: a/contested, severity: warning}
            exp_annotations:
              summary: A resource drifts again after every repair.
              description: A resource of type a/contested has another writer, or needs a rule.
              runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessputloop
      - {eval_time: 75m, alertname: PutlessPutLoop}

  - name: reported drift is an alert while it lasts
    interval: 1m
    input_series:
      - {series: 'putless_resources_drifted{job="putless"}', values: 0x10 2x20 0x10}
    alert_rule_test:
      - {eval_time: 12m, alertname: PutlessDrifted}
      - eval_time: 20m
        alertname: PutlessDrifted
        exp_alerts:
          - exp_labels: {job: putless, severity: warning}
            exp_annotations:
              summary: Drift is reported and not repaired.
              description: Resources of putless were changed outside, and wait for someone to decide.
              runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessdrifted
      - {eval_time: 35m, alertname: PutlessDrifted}

  - name: PUTs that were asked for, or that a dry run sends, do not count against the savings
    interval: 1m
    input_series:
      - {series: 'putless_puts_total{job="putless", resource_type="a/churning", reason="RequestChanged"}', values: 0+2x200}
      - {series: 'putless_puts_saved_total{job="putless", resource_type="a/churning"}', values: 0+1x200}
      - {series: 'putless_dry_run_puts_saved_total{job="putless", resource_type="a/churning"}', values: 0x200}
      - {series: 'putless_puts_total{job="putless", resource_type="a/action", reason="AlwaysPut"}', values: 0+2x200}
      - {series: 'putless_puts_saved_total{job="putless", resource_type="a/action"}', values: 0x200}
      - {series: 'putless_dry_run_puts_saved_total{job="putless", resource_type="a/action"}', values: 0x200}
      - {series: 'putless_puts_total{job="dry", resource_type="a/b", reason="DryRun"}', values: 0+9x200}
      - {series: 'putless_puts_total{job="dry", resource_type="a/b", reason="Drift"}', values: 0+1x200}
      - {series: 'putless_puts_saved_total{job="dry", resource_type="a/b"}', values: 0x200}
      - {series: 'putless_dry_run_puts_saved_total{job="dry", resource_type="a/b"}', values: 0+9x200}
    alert_rule_test:
      - {eval_time: 170m, alertname: PutlessFewPutsSaved}
      - eval_time: 190m
        alertname: PutlessFewPutsSaved
        exp_alerts:
          - exp_labels: {job: putless, resource_type: a/churning, severity: info}
            exp_annotations:
              summary: Most syncs of a type end in a PUT.
              description: For three hours, a/churning has had more PUTs sent than saved.
              runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessfewputssaved

  - name: a stall outlasts a change of leader
    interval: 1m
    input_series:
      - {series: 'putless_resources{job="putless", instance="a", state="stalled"}', values: 2x20 0x40}
      - {series: 'putless_resources{job="putless", instance="b", state="stalled"}', values: 0x20 2x20 0x20}
      - {series: 'putless_resources{job="putless", instance="b", state="reconciling"}', values: 7x60}
    alert_rule_test:
      - {eval_time: 29m, alertname: PutlessResourcesStalled}
      - eval_time: 31m
        alertname: PutlessResourcesStalled
        exp_alerts:
          - exp_labels: {job: putless, severity: warning}
            exp_annotations:
              summary: Resources are stalled.
              description: putless has had stalled resources for 30 minutes, now 2.
              runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessresourcesstalled
      - {eval_time: 50m, alertname: PutlessResourcesStalled}

  - name: an hour of reconciling or deleting is stuck, across a change of leader, and two slow writes are not
    interval: 1m
    input_series:
      - {series: 'putless_resources{job="putless", instance="a", state="reconciling"}', values: 7x30 0x50}
      - {series: 'putless_resources{job="putless", instance="b", state="reconciling"}', values: 0x30 7x40 0x10}
      - {series: 'putless_resources{job="putless", instance="b", state="deleting"}', values: 1x70 0x10}
      - {series: 'putless_resources{job="slow", state="reconciling"}', values: 1x40 0x1 1x40}
      - {series: 'putless_resources{job="slow", state="ready"}', values: 9x80}
    alert_rule_test:
      - {eval_time: 59m, alertname: PutlessResourcesStuck}
      - eval_time: 61m
        alertname: PutlessResourcesStuck
        exp_alerts:
          - exp_labels: {job: putless, state: reconciling, severity: warning}
            exp_annotations:
              summary: Resources stay reconciling or deleting.
              description: putless has had reconciling resources for an hour, now 7.
              runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessresourcesstuck
          - exp_labels: {job: putless, state: deleting, severity: warning}
            exp_annotations:
              summary: Resources stay reconciling or deleting.
              description: putless has had deleting resources for an hour, now 1.
              runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessresourcesstuck
      - {eval_time: 75m, alertname: PutlessResourcesStuck}

  - name: a held deletion outlasts a change of leader and raises one alert, and a short hold raises none
    interval: 1m
    input_series:
      - {series: 'putless_deletions_held{job="putless", instance="a", reason="NotEmpty"}', values: 2x10 0x70}
      - {series: 'putless_deletions_held{job="putless", instance="b", reason="NotEmpty"}', values: 0x10 2x60 0x9}
      - {series: 'putless_deletions_held{job="putless", instance="b", reason="WaitingForHeir"}', values: 0x10 1x5 0x64}
      - {series: 'putless_resources{job="putless", state="held"}', values: 2x10 3x5 2x54 0x9}
    alert_rule_test:
      - {eval_time: 14m, alertname: PutlessDeletionHeld}
      - eval_time: 16m
        alertname: PutlessDeletionHeld
        exp_alerts:
          - exp_labels: {job: putless, reason: NotEmpty, severity: warning}
            exp_annotations:
              summary: Deletions are held back, and wait for someone to decide.
              description: putless has held back deletions as NotEmpty for 15 minutes, now 2.
              runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessdeletionheld
      - {eval_time: 65m, alertname: PutlessResourcesStalled}
      - {eval_time: 65m, alertname: PutlessResourcesStuck}
      - {eval_time: 75m, alertname: PutlessDeletionHeld}

  - name: a resource that was left is reported for an hour
    interval: 1m
    input_series:
      - {series: 'putless_resources_left_total{job="putless", reason="DeletionUnconfirmed"}', values: 0x10 1x80}
      - {series: 'putless_resources_left_total{job="putless", reason="NotDeleted"}', values: 3x90}
    alert_rule_test:
      - {eval_time: 10m, alertname: PutlessResourcesLeft}
      - eval_time: 12m
        alertname: PutlessResourcesLeft
        exp_alerts:
          - exp_labels: {job: putless, reason: DeletionUnconfirmed, severity: info}
            exp_annotations:
              summary: Objects were deleted, and their resources may still be in Azure.
              description: In the last hour, putless let objects go with the Warning DeletionUnconfirmed.
              runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessresourcesleft
      - {eval_time: 75m, alertname: PutlessResourcesLeft}

  - name: the very first deletion from outside pages for an hour, even if its process ends
    interval: 1m
    input_series:
      - {series: 'putless_last_deleted_outside_timestamp_seconds{job="putless", resource_type="a/b"}', values: _x10 590x2 stale}
    alert_rule_test:
      - {eval_time: 9m, alertname: PutlessDeletedOutside}
      - eval_time: 10m
        alertname: PutlessDeletedOutside
        exp_alerts: &deleted
          - exp_labels: {job: putless, resource_type: a/b, severity: critical}
            exp_annotations:
              summary: A resource was deleted outside putless, and its data is probably gone.
              description: In the last hour, putless found a resource of type a/b deleted by someone else.
              runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessdeletedoutside
      - eval_time: 69m
        alertname: PutlessDeletedOutside
        exp_alerts: *deleted
      - {eval_time: 70m, alertname: PutlessDeletedOutside}

  - name: a deletion pages after a restart, where the counter goes from 1 to 1
    interval: 1m
    input_series:
      - {series: 'putless_deleted_outside_total{job="putless", resource_type="a/b"}', values: 1x100}
      - {series: 'putless_last_deleted_outside_timestamp_seconds{job="putless", resource_type="a/b"}', values: 0x89 5390x10}
    alert_rule_test:
      - {eval_time: 89m, alertname: PutlessDeletedOutside}
      - eval_time: 90m
        alertname: PutlessDeletedOutside
        exp_alerts: *deleted

  - name: a stuck queue is overdue, and one that is a little behind is not
    interval: 1m
    input_series:
      - {series: 'putless_sync_overdue_seconds{job="putless"}', values: 0+60x30}
      - {series: 'putless_sync_overdue_seconds{job="behind"}', values: 300x30}
    alert_rule_test:
      - {eval_time: 25m, alertname: PutlessSyncsOverdue}
      - eval_time: 30m
        alertname: PutlessSyncsOverdue
        exp_alerts:
          - exp_labels: {job: putless, severity: warning}
            exp_annotations:
              summary: Syncs are late, so drift is found late.
              description: The oldest sync of putless is 30m 0s overdue.
              runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlesssyncsoverdue

  - name: a feed that goes from one trouble to another is degraded, and one that recovers or is off is not
    interval: 1m
    input_series:
      - {series: 'putless_change_feeds{job="putless", state="down"}', values: 1x15 0x24}
      - {series: 'putless_change_feeds{job="putless", state="late"}', values: 0x15 1x24}
      - {series: 'putless_change_feeds{job="recovers", state="down"}', values: 1x15 0x24}
      - {series: 'putless_change_feeds{job="recovers", state="ok"}', values: 0x15 1x24}
      - {series: 'putless_change_feeds{job="off", state="down"}', values: 0x40}
    alert_rule_test:
      - {eval_time: 25m, alertname: PutlessChangeFeedDegraded}
      - eval_time: 35m
        alertname: PutlessChangeFeedDegraded
        exp_alerts:
          - exp_labels: {job: putless, severity: info}
            exp_annotations:
              summary: The change feed does not work, so drift waits for the periodic sync.
              description: A change feed of putless has been refused, throttled, late or down for 30 minutes.
              runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlesschangefeeddegraded

  - name: a proxy that is open for a moment is no alert, and one that stays open is one until it recovers
    interval: 1m
    input_series:
      - {series: 'putless_proxy_open{job="putless", reason="APIServer"}', values: 1 1 0x20}
      - {series: 'putless_proxy_open{job="putless", reason="Role"}', values: 0 0 1x10 0x10}
    alert_rule_test:
      - {eval_time: 6m, alertname: PutlessProxyOpen}
      - eval_time: 8m
        alertname: PutlessProxyOpen
        exp_alerts:
          - exp_labels: {job: putless, reason: Role, severity: warning}
            exp_annotations:
              summary: The proxy has failed open, and forwards every request.
              description: putless has saved no PUT for 5 minutes, for the reason Role.
              runbook_url: https://github.com/putless/putless/blob/main/docs/guides/troubleshooting.md#putlessproxyopen
      - {eval_time: 14m, alertname: PutlessProxyOpen}

  - name: recorded series add up replicas, and an idle job has no ratio and no latency
    interval: 1m
    input_series:
      - {series: 'putless_puts_saved_total{job="putless", instance="a", resource_type="a/b"}', values: 0+60x70}
      - {series: 'putless_puts_saved_total{job="putless", instance="b", resource_type="a/b"}', values: 0+120x70}
      - {series: 'putless_puts_total{job="putless", resource_type="a/b", reason="Drift"}', values: 0+60x70}
      - {series: 'putless_puts_saved_total{job="idle", resource_type="a/b"}', values: 0x70}
      - {series: 'putless_puts_total{job="idle", resource_type="a/b", reason="Drift"}', values: 0x70}
      - {series: 'putless_arm_requests_total{job="putless", method="GET", code="200"}', values: 0+120x70}
      - {series: 'putless_arm_request_duration_seconds_bucket{job="putless", method="GET", le="1"}', values: 0+120x70}
      - {series: 'putless_arm_request_duration_seconds_bucket{job="putless", method="GET", le="+Inf"}', values: 0+120x70}
      - {series: 'putless_arm_request_duration_seconds_bucket{job="idle", method="GET", le="1"}', values: 0x70}
      - {series: 'putless_arm_request_duration_seconds_bucket{job="idle", method="GET", le="+Inf"}', values: 0x70}
    promql_expr_test:
      - expr: round(100 * job:putless_puts_saved:ratio_rate1h)
        eval_time: 70m
        exp_samples: [{labels: '{job="putless"}', value: 75}]
      - expr: round(60 * method_code:putless_arm_requests:rate5m)
        eval_time: 70m
        exp_samples: [{labels: '{job="putless", method="GET", code="200"}', value: 120}]
      - expr: round(1000 * method:putless_arm_request_duration_seconds:p99_5m)
        eval_time: 70m
        exp_samples: [{labels: '{job="putless", method="GET"}', value: 990}]
