package intercept

import (
	"context"
	"net/http"
	"path"
	"strings"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/state"
)

// forwardUnchecked forwards a PUT that no record can judge or describe. Where that could erase what it may not,
// Azure is asked instead: a missing resource is created, and one that is as declared needs no PUT.
func (c *check) forwardUnchecked(ctx context.Context, reason drift.Reason) (*http.Response, error) {
	r := c.resource
	c.decision = drift.Decision{}
	if c.describeUnjudged(r); !c.allows() {
		switch c.observe(ctx); {
		case c.live != nil && callerMustAct(c.live):
			return c.live.response(c.Request), nil
		case c.observed.Outcome == drift.Missing && !c.wasDeletedOutside():
			c.write = gate.Write{Purpose: gate.Creation}
		case c.isAsDeclared():
			return c.skip(ctx)
		}
	}
	if !c.allows() {
		return c.withheldUnjudged(ctx, r), nil
	}
	if refusal := c.prepareCarry(ctx, r, c.holder, c.live); refusal != nil {
		return refusal, nil
	}
	c.reason = string(reason)
	resp, _, err := c.forwardUnrecorded(ctx, r)
	return resp, err
}

// trusted returns the record, or none if it may have missed a write and the store does not say so yet.
func (x *exchange) trusted(r *resource) drift.Record {
	if x.open(r) {
		return drift.Record{}
	}
	return x.load(r, x.holder).Record
}

// wasDeletedOutside is for a resource that is missing.
func (c *check) wasDeletedOutside() bool {
	record := c.trusted(c.resource)
	return c.judgedUnder.ReportOnly && !record.Void()
}

// isAsDeclared reports whether Azure shows every value of the request, so that it would be adopted if there were no record.
func (c *check) isAsDeclared() (is bool) {
	if c.request == nil || c.DryRun {
		return false
	}
	record := c.load(c.resource, c.holder).stored
	c.withRequest(c.observed.Body, func(request *drift.Request) {
		in := drift.Input{Request: request, Record: record.Doubted(), Observed: c.observed, Now: c.now(), Restraints: c.judgedUnder.Restraints}
		is = drift.Intercept(in).Reason == drift.ReasonAdopted
	})
	return is
}

func (x *exchange) describeUnjudged(r *resource) {
	settings, _ := x.settings()
	record := x.trusted(r)
	x.write, x.spends = record.Unjudged(x.Key, settings.forcePut), settings.forcePut
}

// withheldUnjudged notes today's force-put value, so that the next is known to be new. That also makes a holder to set it on.
func (x *exchange) withheldUnjudged(ctx context.Context, r *resource) *http.Response {
	if settings, _ := x.settings(); settings.ReportOnly && !x.open(r) {
		_, _ = x.update(ctx, r, func(holder state.Holder) *drift.Record { // If this fails, the caller's next try notes it.
			record := x.load(r, holder).Record
			return record.AwaitingApproval(x.Key, settings.forcePut)
		})
	}
	return x.withheld(ctx, r)
}

// patch forwards a PATCH. Callers work those out from what Azure shows, so even a new one may undo someone's change.
func (x *exchange) patch(ctx context.Context, r *resource) (*http.Response, error) {
	x.readSettings(ctx, r)
	x.unjudged = "in a PATCH"
	if x.describeUnjudged(r); !x.allows() {
		return x.withheldUnjudged(ctx, r), nil
	}
	resp, reply, err := x.forwardUnrecorded(ctx, r)
	if reply != nil && reply.Status/100 == 2 && state.Unverified(annotationsOf(x.holder)).Sequence != 0 {
		_, _ = x.update(context.WithoutCancel(ctx), r, func(holder state.Holder) *drift.Record { // If this fails, the record is void all the same.
			record := x.load(r, holder).Record
			return new(record.Superseded())
		})
	}
	return resp, err
}

// forwardUnrecorded forwards a write that we cannot judge, once the record is void.
func (x *exchange) forwardUnrecorded(ctx context.Context, r *resource) (*http.Response, *read, error) {
	if stands, err := x.void(ctx, r); err != nil {
		if stands && x.mayRefuse() || x.write.Purpose == gate.Forced && x.needsRecording() {
			return x.unavailable(ctx, r, err), nil, nil
		}
		defer x.miss(r)()
	}
	r.setDistrusted(true)
	r.dropPending()
	resp, reply, err := x.send(ctx, r)
	if reply == nil {
		x.storeUnanswered(ctx, r, x.mayLand(ctx, r))
	}
	return resp, reply, err
}

// needsRecording reports whether the write is an edit or an approval which, if not recorded, would count as new at every sync.
func (x *exchange) needsRecording() bool {
	settings, _ := x.settings()
	return settings.ReportOnly && x.write.Purpose != gate.Creation
}

// act forwards a POST, or another write whose path is not that of a resource. The subject is zero if it concerns none.
func (x *exchange) act(ctx context.Context, subject arm.ID) (*http.Response, error) {
	action, isPost := path.Base(x.Request.URL.Path), x.Request.Method == http.MethodPost
	registers := strings.EqualFold(action, "register")
	switch {
	case isPost && x.Rules.For(subject.Type(), apiVersionIn(x.Request.URL)).OnlyReads(action):
		return x.forward()
	case isPost && subject.IsZero() && !registers && !strings.EqualFold(action, "unregister"):
		return x.mutate(x.Forward) // These are queries, such as checkNameAvailability.
	}
	r := &resource{tracker: &x.tracker}
	if !subject.IsZero() {
		var err error
		if r, err = x.tracker.lock(ctx, subject, x.now()); err != nil {
			return nil, err
		}
		defer r.unlock()
	}

	x.readSettings(ctx, r)
	record := state.Unverified(annotationsOf(x.holder))
	x.write, x.unjudged = gate.Write{Purpose: gate.Unknown, Adopted: record.HasAdopted(false)}, "in a write to a path that is not a resource's"
	switch {
	case registers:
		x.write.Purpose = gate.Creation
	case isPost:
		x.write.Purpose = gate.Edit
	case x.Request.Method == http.MethodDelete:
		x.write.Purpose = gate.Deletion
	}
	if !x.allows() {
		return x.withheld(ctx, r), nil
	}
	// Where a GET shows all that the request declares, the next check sees what the action has done.
	if subject.IsZero() || !record.Void() && !record.HasBlindSpot() && !x.open(r) {
		resp, _, err := x.attempt(ctx, r, x.Forward)
		return resp, err
	}
	resp, _, err := x.forwardUnrecorded(ctx, r)
	return resp, err
}

// delete goes ahead even if the records cannot be removed, since the next check finds the resource missing.
func (x *exchange) delete(ctx context.Context, r *resource) (*http.Response, error) {
	x.readSettings(ctx, r)
	record := x.trusted(r)
	if x.write = (gate.Write{Purpose: gate.Deletion, Adopted: record.HasAdopted(false)}); !x.allows() {
		return x.withheld(ctx, r), nil
	}
	unanswered := x.mayLand(ctx, r)
	x.tracker.distrustWithin(r.id)
	x.Metrics.Untrack(r.id.Key())
	r.dropPending()
	unforgotten := x.forget(ctx, r, false)
	if unforgotten != nil {
		if !x.open(r) {
			x.Logger.WarnContext(ctx, "Cannot remove the records of a resource that is to be deleted", "id", r.id.String(), "error", unforgotten)
		}
		defer x.miss(r)()
	}
	x.storeUnanswered(ctx, r, unanswered) // It could land on the resource's successor.

	resp, _, err := x.attempt(ctx, r, x.Forward)
	if err == nil && (resp.StatusCode/100 == 2 || resp.StatusCode == http.StatusNotFound) && unforgotten == nil {
		_ = x.forget(context.WithoutCancel(ctx), r, true) // An empty holder that stays is collected later.
		x.storeUnanswered(ctx, r, unanswered)
	}
	return resp, err
}

func (x *exchange) forget(ctx context.Context, r *resource, accepted bool) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	defer x.store.Forget(r.cached)
	x.current = false
	return x.records.Forget(ctx, r.id, accepted)
}
