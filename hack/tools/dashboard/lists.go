package main

func lists() []panel {
	return []panel{
		graph("Reads saved, per minute", "GETs that a list made needless, beside the pages that it took. A fleet that is too small for lists shows nothing.", "short",
			perMinute("putless_reads_saved_total"+job, ""), "GETs saved").
			WithTarget(query("B", perMinute("putless_list_pages_total"+job, ""), "pages read").Range()),
		graph("Audits, per minute", "GETs of resources that a list showed unchanged. One that found something sends its type back to single GETs.", "short",
			perMinute("putless_list_audits_total"+job, "outcome"), "{{outcome}}"),
		graph("Types back on single GETs", "Their lists hid a change, or are thin. The rule thinList keeps a type off lists after a restart too.", "short",
			"max by (resource_type, cause) (putless_type_on_single_gets"+job+")", "{{resource_type}}: {{cause}}"),
	}
}
