package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/common"
)

// The queries read raw metrics, so that the dashboard works without the recording rules.
const (
	job = `{job=~"$job"}`

	saved     = "putless_puts_saved_total" + job
	sent      = "putless_puts_total" + job
	throttled = "putless_arm_throttled_total" + job
	quota     = "putless_arm_quota_remaining" + job
)

// total is a counter's increase over the dashboard's time range.
func total(counter, by string) string { return sum(by, "increase("+counter+"[$__range])") }

func perSecond(counter, by string) string { return sum(by, "rate("+counter+"[$__rate_interval])") }

func perMinute(counter, by string) string { return "60 * " + perSecond(counter, by) }

func sum(by, expr string) string {
	if by == "" {
		return "sum(" + expr + ")"
	}
	return fmt.Sprintf("sum by (%s) (%s)", by, expr)
}

type row struct {
	title  string
	panels []panel
}

func rows() []row {
	return []row{
		{"At a glance", glance()},
		{"On call", onCall()},
		{"Savings and drift", savings()},
		{"PUTs that were sent", puts()},
		{"ARM", health()},
		{"Syncs", syncs()},
		{"Bulk reads", lists()},
		{"Change feed", feed()},
	}
}

func glance() []panel {
	return []panel{
		figure("PUTs saved", "PUTs that an operator which always PUTs would have sent in this time range.", total(saved, "")).
			Thresholds(colors("green")),
		figure("Share saved", "Saved PUTs, out of those saved and sent.",
			fmt.Sprintf("%[1]s / (%[1]s + %[2]s > 0)", total(saved, ""), total(sent, ""))).
			Unit("percentunit").Decimals(1).NoValue("No syncs").Thresholds(colors("red", from(0.5, "orange"), from(0.9, "green"))),
		figure("PUTs sent", "PUTs sent to ARM in this time range.", total(sent, "")),
		figure("Lowest quota left", "The fewest requests that ARM said were left of each kind in this time range. Throttling starts at 0.",
			"min by (kind) (min_over_time("+quota+"[$__range]))").
			DisplayName("${__field.labels.kind}").TextMode(common.BigValueTextModeValueAndName).
			Span(8).NoValue("Not reported").Thresholds(colors("red", from(1, "orange"), from(25, "green"))),
		figure("Throttled requests", "Requests that ARM refused for want of quota in this time range.", total(throttled, "")).
			Thresholds(colors("green", from(0.5, "red"))),
	}
}

func onCall() []panel {
	now := func(title, description, gauge string) panel {
		return figure(title, description, sum("", gauge+job)).Span(6).Thresholds(colors("green", from(0.5, "orange")))
	}
	return []panel{
		now("Drifted now", "Outside changes that are reported and not repaired. putless status --drifted says where.", "putless_resources_drifted"),
		now("Paused", "Resources whose writes are paused.", "putless_resources_paused"),
		now("Not applied", "Resources in which Azure kept a value that a PUT was to change. status.notApplied has the paths.", "putless_resources_not_applied"),
		now("Not shown", "Resources in which Azure does not show a declared value, as after a misspelling. status.notShown has the paths.", "putless_resources_not_shown"),
		figure("Last deleted outside", "When a resource was last found deleted by someone else, by type. Its object has the Warning DeletedOutside.",
			"1000 * max by (resource_type) (max_over_time(putless_last_deleted_outside_timestamp_seconds"+job+"[$__range]))").
			DisplayName("${__field.labels.resource_type}").TextMode(common.BigValueTextModeValueAndName).
			Span(12).Unit("dateTimeFromNow").NoValue("None").Thresholds(colors("green", from(1, "red"))),
		figure("Deletions held", "Objects whose deletion is held back. putless status says which, and why.", sum("", "putless_deletions_held"+job)).
			Span(6).Thresholds(colors("green", from(0.5, "orange"))),
		figure("Left in Azure", "Resources that stayed in Azure, with a Warning, when their object went in this time range.", total("putless_resources_left_total"+job, "")).
			Span(6).Thresholds(colors("green", from(0.5, "orange"))),
		ranking("Stalled by reason", "Resources that probably need someone to act.", sum("reason", "putless_resources_stalled"+job), "{{reason}}").
			Span(12).Thresholds(colors("red")),
		ranking("Learned by type", "Resources with learned paths. putless rules suggest --learned turns them into rules.",
			sum("resource_type", "putless_resources_learned"+job), "{{resource_type}}").Span(12),
	}
}

func savings() []panel {
	return []panel{
		graph("Saved and sent, per minute", "A dry run sends every PUT, and counts those that it could have saved.", "short", perMinute(saved, ""), "saved").
			WithTarget(query("B", perMinute(sent, ""), "sent").Range()).
			WithTarget(query("C", perMinute("putless_dry_run_puts_saved_total"+job, ""), "savable in a dry run").Range()).Span(12),
		graph("Outside changes, per minute", "A change to a value that the body does not declare is kept under putless.dev/undeclared: keep.", "short",
			perMinute("putless_drifts_total"+job, ""), "repaired").
			WithTarget(query("B", perMinute("putless_undeclared_changes_total"+job, ""), "kept").Range()).
			WithTarget(query("C", perMinute("putless_deleted_outside_total"+job, ""), "deleted").Range()).Span(12),
		ranking("PUTs saved by type", "The ten types with the most saved PUTs.", total(saved, "resource_type"), "{{resource_type}}").
			Span(12).Thresholds(colors("green")),
		ranking("Drift by type", "Outside changes that led to a PUT. status.lastDrift has the paths.",
			total("putless_drifts_total"+job, "resource_type"), "{{resource_type}}").Span(12),
	}
}

func puts() []panel {
	return []panel{
		graph("PUTs per minute, by reason", "The troubleshooting page explains each reason.", "short", active(perMinute, sent, "reason"), "{{reason}}"),
		ranking("Why PUTs were sent", "The ten most frequent pairs of reason and type.",
			total(sent, "reason, resource_type"), "{{reason}}: {{resource_type}}"),
		ranking("Types that need a rule", "Futile PUTs: the same path drifts again after every repair. status.futile.rule holds a rule that ends them, if a safe one exists.",
			total("putless_futile_puts_total"+job, "resource_type"), "{{resource_type}}").
			Thresholds(colors("orange")),
	}
}

// active leaves out the series that stood still for the whole time range, since many only exist to start at zero.
func active(rate func(counter, by string) string, counter, by string) string {
	return rate(counter, by) + " and " + sum(by, "increase("+counter+"[$__range] @ end())") + " > 0"
}

func health() []panel {
	latency := func(quantile string) string {
		return fmt.Sprintf("histogram_quantile(%s, %s) >= 0", quantile, perSecond("putless_arm_request_duration_seconds_bucket"+job, "method, le"))
	}
	return []panel{
		graph("Requests", `Every request to ARM, polls included. The code "error" means that no response came.`, "reqps",
			active(perSecond, "putless_arm_requests_total"+job, "method, code"), "{{method}} {{code}}").Span(12),
		graph("Latency", "How long ARM took to answer. A long-running operation goes on after that.", "s", latency("0.5"), "{{method}} median").
			WithTarget(query("B", latency("0.99"), "{{method}} p99").Range()).Span(12),
		graph("Quota left", "The fewest requests that ARM said were left, in any subscription. There is a gap while ARM is not asked.", "short",
			"min by (scope, kind) (min_over_time("+quota+"[$__rate_interval]))", "{{scope}} {{kind}}").Span(12).FillOpacity(0),
		graph("Throttled, per minute", "A 429 that only means a lock on one resource is not counted here.", "short",
			perMinute(throttled, "kind"), "{{kind}}").Span(12),
	}
}

func syncs() []panel {
	return []panel{
		graph("Resources by state", "The policy and the proxy reconcile nothing, and report 0.", "short",
			sum("state", "putless_resources"+job), "{{state}}"),
		graph("Operations in flight", "Long-running operations that are being followed.", "short",
			sum("", "putless_operations_in_flight"+job), "operations"),
		graph("Records found, per minute", "Annotations are read after a restart. Nowhere means a new object, or a lost record.", "short",
			perMinute("putless_record_lookups_total"+job, "source"), "{{source}}"),
		graph("Most overdue sync", "Drift is found this much later than the sync period promises.", "s",
			"max by (job) (putless_sync_overdue_seconds"+job+")", "{{job}}").Span(12),
		graph("Sync stretch", "The longest time between two syncs of a resource, in sync periods. It is 1 while the quota suffices.", "short",
			"max by (job) (putless_sync_stretch_ratio"+job+")", "{{job}}").Span(12),
	}
}
