package intercept

import (
	"cmp"
	"context"
	"net/http"

	"github.com/putless/putless/pkg/arm/armwire"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/state"
)

// reasonDryRun labels the PUTs that only a dry run sends.
const reasonDryRun = "DryRun"

// check is the work on one PUT.
type check struct {
	*exchange
	resource *resource

	// request is unparsed unless it is small. Whatever looks into it goes through withRequest.
	request              *drift.Request
	rules                *rules.Set
	apiVersion, forcePut string
	reportOnly           bool

	observed drift.Observation
	// earlier is the first read, if the decision has asked for a second.
	earlier drift.Observation
	// live is the response behind observed.
	live *read
	// polled is set once the check has asked after the operation in flight.
	polled, succeeded bool

	// stored is the record as another process would take it, and record what this one makes of it.
	stored, record drift.Record
	decision       drift.Decision
	source         state.Source
	unreadable     bool
	// refusal, if set, answers the caller whatever the decision.
	refusal *http.Response
}

func (x *exchange) put(ctx context.Context, r *resource) (*http.Response, error) {
	c := &check{exchange: x, resource: r}
	holder, err := x.records.Peek(ctx, r.id)
	if x.open(r) {
		return x.forwardUnchecked(ctx, r, holder, reasonFailOpen)
	}
	if err != nil {
		x.Logger.WarnContext(ctx, "Cannot read the record", "id", r.id.String(), "error", err)
	}
	if !c.prepare(ctx, holder) {
		return x.forwardUnchecked(ctx, r, holder, drift.ReasonUnsure)
	}

	if c.rules.AlwaysPut() {
		x.Logger.InfoContext(ctx, "Forwarding a PUT", "id", r.id.String(), "reason", drift.ReasonAlwaysPut)
		return x.forwardUnchecked(ctx, r, holder, drift.ReasonAlwaysPut)
	}

	// If the record has to be written, decide again on a fresh read of the holder, since another replica may have a newer record.
	behind := c.decide(ctx, holder)
	x.Metrics.RecordFound(string(c.source))
	if c.refusal == nil && (c.decision.Record != nil || behind) {
		holder, err = x.update(ctx, r, func(fresh state.Holder) *drift.Record {
			switch behind := c.decide(ctx, fresh); {
			case c.refusal != nil:
				return nil
			case behind && c.decision.Record == nil:
				return &c.record
			}
			return c.decision.Record
		})
	}

	if c.decision.Record == nil {
		x.gauge(r, c.record) // After a restart, nothing else would say that it has drifted.
	}
	switch {
	case c.refusal != nil:
		return c.refusal, nil
	case c.decision.Action == drift.Skip:
		return c.skip(ctx)
	case c.decision.Action == drift.Wait:
		return c.withheld(), nil
	case err == nil:
		return c.forwardRecorded(ctx, holder)
	case c.misleads() && x.mayRefuse():
		return x.unavailable(ctx, r, err), nil
	}
	x.Logger.WarnContext(ctx, "Cannot store the record, so the next PUT of this resource will be forwarded even if nothing has changed", "id", r.id.String(), "error", err)
	defer x.miss(ctx, r)()
	r.setDistrusted(true)
	c.count(ctx)
	resp, _, err := x.send(ctx, r)
	return resp, err
}

// forwardUnchecked forwards a PUT that is neither judged nor recorded.
func (x *exchange) forwardUnchecked(ctx context.Context, r *resource, holder state.Holder, reason drift.Reason) (*http.Response, error) {
	if refusal := x.prepareCarry(ctx, r, holder, nil); refusal != nil {
		return refusal, nil
	}
	x.countPut(r, reason)
	return x.forwardUnrecorded(ctx, r)
}

func (x *exchange) countPut(r *resource, reason drift.Reason) {
	x.reason = string(reason)
	x.Metrics.PutSent(r.id.Type(), x.reason)
}

// prepare reports whether the PUT is one that we can judge.
func (c *check) prepare(ctx context.Context, holder state.Holder) bool {
	id := c.resource.id
	apiVersion, plain := apiVersionOf(c.Request.URL)
	size := parsedSize(c.Body)
	if !plain || c.Body == nil || size > maxParsedSize || isConditional(c.Request.Header) {
		return false
	}
	restraint, err := goal.PermissionsOf(annotationsOf(holder), goal.NoNamespace, goal.Permissions{Restraints: gate.Restraints{ReportOnly: c.ReportOnly}})
	if err != nil {
		c.Logger.WarnContext(ctx, "An annotation is invalid, so drift will be reported and not repaired", "id", id.String(), "error", err)
	}
	c.reportOnly = !c.DryRun && (restraint.ReportOnly || err != nil)
	var built goal.Goal
	c.parsing(func() {
		object := goal.Object{ID: id, APIVersion: apiVersion, Body: c.Body, Annotations: annotationsOf(holder), Memo: &goal.Memo{}, Claimed: c.claims(ctx)}
		if built, err = goal.New(c.Key, c.Rules, object); err == nil && size > smallParsedSize {
			built, err = goal.New(c.Key, c.Rules, object) // From the memo, the request comes unparsed.
		}
	}, c.Body)
	if err != nil {
		c.Logger.WarnContext(ctx, "Cannot tell whether the PUT is needed, so it will not be skipped", "id", id.String(), "error", err)
		return false
	}
	c.request, c.rules, c.apiVersion, c.forcePut = built.Request, built.Rules, apiVersion, built.ForcePut
	return true
}

// decide sets the decision for the holder's record, and reports whether the holder is behind.
func (c *check) decide(ctx context.Context, holder state.Holder) bool {
	loaded := c.load(c.resource, holder)
	c.stored, c.record, c.source = loaded.stored, loaded.Record, cmp.Or(loaded.Source, state.Nowhere)
	c.unreadable = loaded.unreadable
	if c.record.At(drift.StageRunning) && c.request.WasSent(c.record) && c.operationSucceeded() {
		c.record = c.record.Succeeded(c.now())
	}
	for {
		c.withRequest(c.observed.Body, func(request *drift.Request) {
			c.decision = drift.Intercept(drift.Input{
				Request: request, Record: c.record, Observed: c.observed, Now: c.now(),
				MaxAge: c.MaxAge, ForcePut: c.forcePut, Learn: !c.NoLearning, Earlier: c.earlier, IgnoresETag: c.DryRun,
				Restraints: gate.Restraints{ReportOnly: c.reportOnly},
			})
		})
		if c.decision.Action != drift.Read {
			c.refusal = c.refusalFor(ctx, holder) //nolint:bodyclose // It is in memory, and goes to the caller.
			return loaded.Behind
		}
		c.observe(ctx)
	}
}

// operationSucceeded polls for a caller that did not. Pollers stop at once when the reply to a PUT says Succeeded.
func (c *check) operationSucceeded() bool {
	if !c.polled {
		c.polled, c.succeeded = true, c.pollOnce(c.record) == armwire.Succeeded
	}
	return c.succeeded
}

func (c *check) observe(ctx context.Context) {
	c.earlier = c.observed
	c.observed = drift.Observation{Outcome: drift.Unavailable}
	if c.live = c.takeShared(byCaller); c.live == nil {
		var err error
		if c.live, err = c.fetch(c.Request.URL); err != nil {
			c.Logger.WarnContext(ctx, "Cannot read the resource", "id", c.resource.id.String(), "error", err)
			return
		}
	}
	c.observed = c.withParts(c.resource.id, c.rules, c.live)
}

func (c *check) refusalFor(ctx context.Context, holder state.Holder) *http.Response {
	switch {
	case c.live != nil && c.live.Status == http.StatusTooManyRequests && !c.DryRun:
		return c.live.response(c.Request) // To answer a 429 with a PUT would spend the scarcer quota.
	case c.decision.Action == drift.Put:
		return c.prepareCarry(ctx, c.resource, holder, c.live)
	}
	return nil
}

func (c *check) skip(ctx context.Context) (*http.Response, error) {
	resourceType := c.resource.id.Type()
	if c.DryRun {
		c.Metrics.PutSavable(resourceType)
		c.Metrics.PutSent(resourceType, reasonDryRun)
		resp, _, err := c.send(ctx, c.resource)
		return resp, err
	}
	if !c.decision.Drifted {
		c.Metrics.PutSaved(resourceType)
	}
	if !c.live.shared {
		c.offerShared(byCheck, c.Request.URL, c.live)
	}
	return skipped(c.Request, c.live), nil
}

// misleads reports whether the stored record, if left as it is, could make some later PUT look needless.
func (c *check) misleads() bool {
	//safeguard:no-put-past-another-key
	if c.unreadable {
		return true
	}
	if c.stored.Void() {
		return c.stored.Write != nil && !c.request.WasSent(c.stored)
	}
	return !c.request.Vouched(c.stored)
}

func (c *check) count(ctx context.Context) {
	id := c.resource.id
	c.countPut(c.resource, c.decision.Reason)
	c.Logger.InfoContext(ctx, "Forwarding a PUT", "id", id.String(), "reason", c.decision.Reason, "paths", c.decision.Record.LastPut.Paths)
	if c.decision.Deleted {
		c.Metrics.DeletedOutside(id.Type())
	}
	if found := c.decision.Drift; found != nil {
		futile := found.Futile(found.Time)
		if c.Metrics.DriftFound(id.Type(), len(futile) > 0); len(futile) > 0 {
			c.Logger.WarnContext(ctx, "Some paths drift again after every PUT", "id", id.String(), "paths", futile, "rule", found.Rule)
		}
	}
}

// forwardRecorded sends a PUT whose tombstone is stored, and records what becomes of it.
func (c *check) forwardRecorded(ctx context.Context, holder state.Holder) (*http.Response, error) {
	c.count(ctx)
	tombstone := c.store.Load(holder).Record
	resp, reply, err := c.send(ctx, c.resource)
	var next *drift.Record
	switch {
	case reply == nil:
		next = new(tombstone.NotAccepted(drift.Unknown, c.resource.unanswered.Time))
	case reply.Status/100 != 2:
		next = new(tombstone.NotAccepted(drift.RefusedForNow, c.now()))
	default:
		next = c.accepted(tombstone, reply)
	}
	// Even a PUT that failed may have been applied, after one that another replica has since recorded.
	c.advance(ctx, c.resource, tombstone, next)
	return resp, err
}

// accepted returns the record after a PUT that Azure took, or nil if the tombstone says all there is to say.
func (c *check) accepted(tombstone drift.Record, reply *read) *drift.Record {
	if reply.conditional || parsedSize(reply.Body) > maxParsedSize {
		return nil
	}
	operation, kept := reply.Operation(), reply.Body
	if !reply.Finished() && operation.Style == "" {
		kept = nil // The reply to an unfinished operation need not show what Azure will keep.
	}
	var record drift.Record
	c.withRequest(kept, func(request *drift.Request) { record = request.Accepted(tombstone, kept, operation.Encode(), c.now()) })
	c.keepPending()
	switch {
	case record.At(drift.StageRunning):
		record.Write.Poll = c.pollDigest(operation.URL)
	case record.Spoiled(reply.Body):
		return nil
	case reply.Status == http.StatusAccepted, !record.Rests(c.Rules.For(c.resource.id.Type(), record.APIVersion), reply.Body):
		// The write goes on, and a GET this soon could still show the state from before it. The caller's own GETs will tell.
	case c.observed.Outcome != drift.NoGet:
		record = c.settle(c.resource, record)
	}
	return &record
}

func annotationsOf(holder state.Holder) map[string]string {
	if holder == nil {
		return nil
	}
	return holder.Annotations()
}
