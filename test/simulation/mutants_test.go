package simulation

const (
	wrongPassword  = "differs from always-PUT at /properties/password"
	deletesUnowned = "deletes what it does not own"
	strands        = "stranded the resource"
	losesPreserved = "lost a preserved value"
	skipsHandover  = "deletes what it should hand over"
)

var mutants = []mutant{
	// Writing.
	{"tombstone", "edit around a crash", "engine/sync.go",
		"if ended := s.fence(ctx, *decision.Record); ended != nil {",
		"if MUTATED { s.result.Record = *decision.Record } else if ended := s.fence(ctx, *decision.Record); ended != nil {",
		wrongPassword},
	{"request digest", "edit around a crash", "drift/request.go",
		"string(mask.Request()))", "map[bool]string{false: string(mask.Request())}[MUTATED])",
		"differs from always-PUT at /properties/"},
	{"baseline check", "edit before the baseline", "drift/baseline.go",
		"case len(doubtful) == 0:", "case len(doubtful) == 0, MUTATED:",
		"differs from always-PUT at /"},
	{"resend after a late PUT", "edit behind a late PUT", "drift/timing.go",
		"return in.Record.mayBeOvertaken() &&", "return !MUTATED && in.Record.mayBeOvertaken() &&",
		wrongPassword},

	// Believing replies.
	{"foreign reply to a GET", "foreign reply before a PUT", "internal/azure/observe/observe.go",
		"if resource.Foreign {",
		"if MUTATED && resource.Foreign { return Reading{Observation: drift.Observation{Outcome: drift.Found, Body: resource.Body}} }\nif resource.Foreign {",
		losesPreserved},
	{"405 to a GET", "foreign reply before a PUT", "drift/facts.go",
		"func (in *Input) proven() Observation {", "func (in *Input) proven() Observation {\nif MUTATED { return in.Observed }",
		losesPreserved},
	{"foreign 404", "foreign reply before a PUT", "internal/azure/observe/observe.go",
		"case !answered, azure.Foreign:", "case !answered, azure.Foreign && !MUTATED:",
		losesPreserved + "|" + strands + "|" + deletesUnowned},
	{"foreign reply to a PUT", "foreign reply to an edit", "internal/azure/observe/observe.go",
		"if reply.Foreign {", "if reply.Foreign && !MUTATED {",
		wrongPassword + "|" + deletesUnowned},

	// Deleting.
	{"proof of ownership", "someone else's resource", "drift/deletion.go",
		"case in.Record.Owns():", "case in.Record.Owns(), MUTATED && in.Record.MayHaveWritten():",
		deletesUnowned},
	{"fence of a DELETE", "freeze during a deletion", "engine/delete.go",
		"if ended := s.fence(ctx, record); ended != nil {",
		"if MUTATED { s.update(record) } else if ended := s.fence(ctx, record); ended != nil {",
		deletesUnowned},
	{"lifetime of a fence", "freeze during a deletion", "engine/engine.go",
		"< fenceLifetime {", "< fenceLifetime || MUTATED {",
		"what it does not own|" + wrongPassword},
	{"deletion confirmed by a GET", "troubled deletion", "drift/deletion.go",
		"in.Observed.Outcome != Missing && !unreadable {", "in.Observed.Outcome != Missing && !unreadable && !MUTATED {",
		strands},
	{"deletion outlasts a late PUT", "deletion behind a late PUT", "drift/deletion.go",
		"case in.Now.Before(landed):", "case MUTATED:\ncase in.Now.Before(landed):",
		strands},
	{"detaching outlasts a late PUT", "detaching behind a late PUT", "reconciler/finalize.go",
		"if left <= 0 ||", "if MUTATED || left <= 0 ||",
		wrongPassword},
	{"Warning for what stays", "troubled deletion", "reconciler/finalize.go",
		"p.event(ctx, corev1.EventTypeWarning,", "if MUTATED { return p.letGo(ctx) }; p.event(ctx, corev1.EventTypeWarning,",
		strands},

	// Claiming.
	{"policy of the Namespace", "move to another namespace", "reconciler/namespace.go",
		"if p.obj.GetDeletionTimestamp() != nil ||", "if MUTATED { return nil, nil }; if p.obj.GetDeletionTimestamp() != nil ||",
		"is to be detached"},
	{"claim without a record", "duplicate and a lost key", "internal/kube/claim/claim.go",
		"case e.Record.Sequence != 0, e.Duplicate:", "case e.Record.Sequence != 0, e.Duplicate, MUTATED:",
		"what it does not own"},
	{"handover", "rename behind a late PUT", "reconciler/handover.go",
		"if !record.MayHaveWritten() ||", "if MUTATED || !record.MayHaveWritten() ||",
		skipsHandover},
	{"handover waits for the cache", "rename behind a stale cache", "reconciler/finalize.go",
		"} else if behind {", "} else if behind && !MUTATED {",
		skipsHandover},
	{"restoring after kubectl replace", "deletion after a replacement", "reconciler/trigger.go",
		"return recordOf(r.opts.Key, after).Sequence <=", "return !MUTATED && recordOf(r.opts.Key, after).Sequence <=",
		strands},

	// Intercepting.
	{"foreign reply to an intercepted PUT", "foreign reply to an edit", "internal/step/intercept/unanswered.go",
		"err == nil && !reply.Foreign() {", "err == nil && (!reply.Foreign() || MUTATED) {",
		"interception " + wrongPassword},
	{"late PUT outlives its record", "rename behind a late PUT", "internal/step/intercept/unanswered.go",
		"if r.unanswered.MayLand(x.now()) &&", "if !MUTATED && r.unanswered.MayLand(x.now()) &&",
		"interception " + wrongPassword},
	{"memory yields to a record under another key", "two replicas with two keys", "state/store.go",
		"stored, err := seen.decode(s.key, owner)",
		"stored, err := seen.decode(s.key, owner)\nif MUTATED && cached != nil && err != nil { return Loaded{Record: cached.record, Source: Memory, Behind: true} }",
		wrongPassword},
}
