package main

import "fmt"

func feed() []panel {
	spread := func(title, description, histogram string) panel {
		quantile := func(q string) string {
			return fmt.Sprintf("histogram_quantile(%s, %s) >= 0", q, perSecond(histogram+"_bucket"+job, "le"))
		}
		return graph(title, description, "s", quantile("0.5"), "median").WithTarget(query("B", quantile("0.9"), "p90").Range()).Span(12)
	}
	return []panel{
		spread("From change to repair", "From an outside change to the PUT that repairs it, where the feed or systemData dates the change.",
			"putless_drift_repair_delay_seconds"),
		spread("Feed lag", "From a change of a managed resource until the feed had its row.", "putless_change_feed_lag_seconds"),
		graph("Feeds by state", "There is one for each credential, and none without --change-feed. In any state but ok, drift may wait for the periodic sync.", "short",
			sum("state", "putless_change_feeds"+job), "{{state}}").Span(12),
		graph("Rows and queries, per minute", "An outside row costs a GET, and one of our own writes costs nothing.", "short",
			perMinute("putless_change_feed_rows_total"+job, "origin"), "{{origin}} rows").
			WithTarget(query("B", perMinute("putless_change_feed_queries_total"+job, ""), "queries").Range()).Span(12),
	}
}
