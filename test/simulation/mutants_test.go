package simulation

const (
	wrongPassword  = "differs from always-PUT at /properties/password"
	wrongTier      = "differs from always-PUT at /properties/tier"
	deletesUnowned = "deletes what it does not own"
	overwrites     = "overwrites what it does not own"
	takesAlong     = "takes along what should stay"
	strands        = "stranded the resource"
	losesPreserved = "lost a preserved value"
	erases         = "erases a value of someone else's"
	carriesOn      = "carries what has left"
	silent         = "is silent about"
	skipsHandover  = "deletes what it should hand over"
)

var mutants = []mutant{
	// Reading in bulk.
	{"hash-of-an-item", alwaysTrue, listHistories, "no list hid the drift"},
	{"audit", alwaysFalse, listHistories, "20 syncs have missed the drift"},
	{"distrust", skip, listHistories, "back on single GETs: true"},

	// Writing.
	{"tombstone", skip, "edit around a crash", wrongPassword},
	{"request-digest", zero, "edit around a crash", "differs from always-PUT at /properties/"},
	{"baseline-check", alwaysTrue, "edit before the baseline", "differs from always-PUT at /"},
	{"resend-after-a-late-put", alwaysFalse, "edit behind a late PUT", wrongPassword},

	// Believing replies.
	{"foreign-reply-to-a-get", skip, "foreign reply before a PUT", losesPreserved + "|" + overwrites},
	{"contradicted-read", alwaysFalse, "foreign reply before a PUT", losesPreserved},
	{"foreign-404", alwaysFalse, "foreign reply before a PUT", losesPreserved + "|" + strands + "|what it does not own"},
	{"foreign-reply-to-a-put", alwaysFalse, "foreign reply to an edit", wrongPassword + "|" + deletesUnowned},

	// Deleting.
	{"proof-of-ownership", skip, "deletion after a lost race", deletesUnowned},
	{"fence-of-a-delete", skip, "freeze during a deletion", deletesUnowned},
	{"lifetime-of-a-fence", skip, "freeze during a deletion", "what it does not own|" + wrongPassword},
	{"deletion-confirmed-by-a-get", alwaysTrue, "troubled deletion", strands},
	{"deletion-outlasts-a-late-put", skip, "deletion behind a late PUT", strands},
	{"detaching-outlasts-a-late-put", alwaysFalse, "detaching behind a late PUT", wrongPassword},
	{"warning-for-what-stays", skip, "troubled deletion", strands},

	// Guarding a deletion.
	{"deleted-crd", alwaysFalse, "deleted CRD", "only goes with its CRD"},
	{"protection", alwaysFalse, "protected object", "is protected"},
	{"objects-beneath", zero, "child that stays", takesAlong},
	{"detach-is-noted", skip, "child detached before", takesAlong + ": .* was detached"},
	{"group-is-listed", alwaysFalse, "stranger in the group", takesAlong + ": no object accounts"},
	{"policy-of-the-namespace", alwaysTrue, "move to another namespace", "is to be detached"},

	// Owning.
	{"consent", alwaysTrue, "object for a stranger", "writes without consent"},
	{"no-get-is-confirmed", skip, "stray 405 for someone else's resource", overwrites},
	{"refused-puts-create-nothing", alwaysTrue, "somebody else is quicker", overwrites},
	{"contest", zero, "lost key and a lost resource", overwrites},
	{"claim-outlives-the-resource", alwaysFalse, "lost key and a lost resource", overwrites},
	{"reservation", alwaysFalse, "two objects behind a stale cache", overwrites},
	{"reservation-for-a-delete", skip, "adoption during a deletion, behind a stale cache", deletesUnowned},
	{"create-only-if-absent", alwaysFalse, "race for the creation", overwrites},
	{"ownership-before-the-put", alwaysTrue, "lost key during a creation", strands + "|has forgotten"},
	{"ownership-outlives-the-record", zero, "duplicate and a lost key", "has forgotten|" + strands},
	{"handover", alwaysFalse, "rename behind a late PUT", skipsHandover},
	{"handover-waits-for-the-cache", alwaysFalse, "rename behind a stale cache", skipsHandover},
	{"heir-gets-the-condition", skip, "heir that loses its record", overwrites + "|has forgotten|" + strands},
	{"restoring-the-finalizer+restoring-the-record", alwaysFalse, "deletion after a replacement", strands},
	{"late-put-under-another-key", alwaysFalse, "late PUT and a lost key", strands},
	{"records-on-condition", zero, "deletion behind a stale cache", "writes without consent"},

	// Holding back.
	{"gate-pause", alwaysFalse, "edit under a pause", "writes past a pause"},
	{"gate-skip", alwaysFalse, "deletion under skip", "writes past skip"},
	{"gate-adopt-only", alwaysFalse, "only, and nothing to adopt", "writes past adopt only"},
	{"gate-report", alwaysFalse, "drift under report", "writes past report"},
	{"old-force-put", alwaysTrue, "old approval and a lost key", "writes past report"},
	{"withheld-put-confirms-nothing", alwaysTrue, "pause and an edit before the baseline", "differs from always-PUT at /properties/size"},
	{"gate-after-the-read", skip, "Namespace paused during a slow GET", "writes past a pause"},
	{"detach-lifts-no-skip", alwaysFalse, "detach beneath a skip", "writes past skip"},
	{"heir-has-not-adopted", skip, "only, for an heir with another body", "writes past adopt only"},

	// Values.
	{"undeclared-values-are-carried", alwaysFalse, "edit under keep", erases},
	{"keep-is-the-default-for-what-was-found", alwaysFalse, "partial adoption", erases},
	{"condition-of-a-put", alwaysFalse, "stranger who is quicker", erases},
	{"condition-is-never-given-up", alwaysFalse, "stranger who is quicker", erases},
	{"no-put-unread-under-keep", alwaysFalse, "edit without a read", erases},
	{"no-get-is-confirmed-for-what-was-found", alwaysFalse, "stray 405 for what was adopted", erases},
	{"kept-change-draws-no-put", skip, "edit under keep", "sends a PUT for a change that it keeps|does not rest"},
	{"kept-change-is-reported", skip, "edit under keep", "does not report a change"},
	{"declared-drift-is-not-kept", alwaysFalse, "letter case under keep", "leaves a declared value wrong"},
	{"reset-undoes-what-was-kept", alwaysFalse, "edit under keep", "after the switch to reset"},
	{"what-has-left-is-not-carried", zero, "values that leave", carriesOn},
	{"places-outlast-a-late-put", alwaysFalse, "leaving behind a late PUT", carriesOn},
	{"what-lingers-is-reported", alwaysFalse, "values that linger", silent + "|" + carriesOn},
	{"element-lingers-with-its-members", zero, "rule that comes back with less", carriesOn},
	{"remnants-of-an-unread-resource", skip, "leaving without a read", silent + "|" + carriesOn},
	{"etag-is-a-sign", alwaysFalse, "hidden change", "leaves the password"},

	// Learning.
	{"declared-values-are-not-learned", alwaysFalse, "declared value that was stuck", "differs from always-PUT at /properties/sku"},
	{"put-back-by-the-reply", skip, "editor who comes back", wrongTier},
	{"set-alike-by-two-replies", alwaysTrue, "editor who is in every baseline", wrongTier},
	{"put-back-by-the-baseline", alwaysFalse, "editor behind terse replies", wrongTier},
	{"two-misses", alwaysTrue, "one unlucky repair", wrongTier},
	{"value-that-comes-back", alwaysTrue, "stale read after a repair", wrongTier},
	{"care-with-a-write-only-value", alwaysFalse, "reset at every sync", wrongPassword},
	{"three-syncs-in-a-row", alwaysTrue, "resets now and then", wrongPassword},
	{"second-read-of-a-stamp", alwaysFalse, "reset at every sync", wrongPassword},
	{"every-move-must-be-learned", alwaysFalse, "edit among moving fields", wrongTier},
	{"new-request-starts-afresh", alwaysFalse, "merging and a new request", wrongTier},
	{"weekly-retest", alwaysFalse, "provider that stops merging", wrongTier},
	{"learning-itself", alwaysTrue, "edit among moving fields", "does not rest"},

	// Intercepting.
	{"no-put-past-another-key", alwaysFalse, "two keys and no API server", "interception " + wrongPassword},
	{"foreign-reply-to-an-intercepted-put", alwaysFalse, "foreign reply to an edit", "interception " + wrongPassword},
	{"late-put-outlives-its-record", alwaysFalse, "rename behind a late PUT", "interception " + wrongPassword},
	{"intercepted-late-put-under-another-key", alwaysFalse, "late PUT, and a restart with another key", "interception " + wrongPassword},
	{"memory-yields-to-another-key", alwaysFalse, "two replicas with two keys", wrongPassword},
}
