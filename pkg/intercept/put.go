package intercept

import (
	"cmp"
	"context"
	"net/http"

	"github.com/putless/putless/pkg/arm/armwire"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/fingerprint"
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
	request    *drift.Request
	rules      *rules.Set
	apiVersion string
	// judgedUnder are the settings that those were made from.
	judgedUnder settings
	// unchecked, if set, is why no record can judge the PUT.
	unchecked drift.Reason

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
	// behind says that the holder lacks the record.
	behind bool
	// refusal, if set, answers the caller whatever the decision.
	refusal *http.Response
}

func (x *exchange) put(ctx context.Context, r *resource) (*http.Response, error) {
	c := &check{exchange: x, resource: r}
	x.peek(ctx, r)
	c.prepare(ctx)
	c.judge(ctx)
	if c.unchecked == "" {
		x.Metrics.RecordFound(string(c.source))
	}
	var err error
	if c.refusal == nil && !c.rests() {
		err = c.judgeAfresh(ctx)
	}

	if c.unchecked != "" {
		return c.forwardUnchecked(ctx, c.unchecked)
	}
	if c.decision.Record == nil {
		x.gauge(r, c.record) // After a restart, nothing else would say that it has drifted.
	}
	switch {
	case c.refusal != nil:
		return c.refusal, nil
	case x.unreachable != nil && c.needsConfirming():
		return c.forwardUnchecked(ctx, drift.ReasonUnsure)
	case c.decision.Action == drift.Skip:
		return c.skip(ctx)
	case c.decision.Action == drift.Wait:
		return c.withheld(ctx, r), nil
	case err == nil:
		return c.forwardRecorded(ctx, x.holder)
	case c.misleads() && x.mayRefuse(), x.needsRecording():
		return x.unavailable(ctx, r, err), nil
	}
	x.Logger.WarnContext(ctx, "Cannot store the record, so the next PUT of this resource will be forwarded even if nothing has changed", "id", r.id.String(), "error", err)
	defer x.miss(r)()
	r.setDistrusted(true)
	c.count(ctx)
	resp, _, err := x.send(ctx, r)
	return resp, err
}

// rests reports whether the PUT can be skipped on what was last seen of the holder, with no call to the store.
func (c *check) rests() bool {
	return c.unchecked == "" && c.decision.Action == drift.Skip && c.decision.Record == nil && !c.behind && !c.needsConfirming()
}

// needsConfirming reports whether the PUT is held back on more than a GET shows, so that a record which lags could be wrong about it.
func (c *check) needsConfirming() bool {
	record := cmp.Or(c.decision.Record, &c.record)
	return c.ConfirmSkips && !c.DryRun && c.decision.Action == drift.Skip && (c.decision.Drifted || record.HasBlindSpot())
}

// judgeAfresh decides again and stores the result. Another replica may have a newer record, and someone may have changed the settings.
func (c *check) judgeAfresh(ctx context.Context) error {
	if c.readSettings(ctx, c.resource); c.settingsHaveChanged() {
		c.judge(ctx)
	}
	if c.unchecked != "" {
		return nil
	}
	_, err := c.update(ctx, c.resource, func(state.Holder) *drift.Record {
		switch c.judge(ctx); {
		case c.unchecked != "", c.refusal != nil:
			return nil
		case c.behind && c.decision.Record == nil:
			return &c.record
		}
		return c.decision.Record
	})
	return err
}

func (c *check) settingsHaveChanged() bool {
	settings, _ := c.settings()
	return settings != c.judgedUnder
}

// judge decides by the holder as last seen, if the PUT can be checked.
func (c *check) judge(ctx context.Context) {
	if c.settingsHaveChanged() {
		c.prepare(ctx)
	}
	if c.unchecked == "" {
		c.decide(ctx, c.holder)
	}
}

// prepare parses the request under the settings as last seen, or says why no record can judge it.
func (c *check) prepare(ctx context.Context) {
	var misspelt error
	if c.judgedUnder, misspelt = c.settings(); misspelt != nil {
		c.Logger.WarnContext(ctx, "An annotation is misspelt, and counts as its strictest value", "id", c.resource.id.String(), "error", misspelt)
	}
	c.request, c.unchecked, c.unjudged = nil, "", ""
	if c.open(c.resource) {
		c.unchecked = reasonFailOpen
	} else if c.judgedUnder.blind {
		c.unchecked = drift.ReasonUnsure
	}
	// Under a restraint it takes the request to tell an edit from a repair, even if the PUT would otherwise be forwarded at once.
	switch free := !c.judgedUnder.restrain(); {
	case free && (c.unchecked != "" || hasConditionBeyondETag(c.Request.Header)), !c.parse(ctx):
		c.unchecked = cmp.Or(c.unchecked, drift.ReasonUnsure)
	case free && c.rules.AlwaysPut():
		c.Logger.InfoContext(ctx, "Forwarding a PUT", "id", c.resource.id.String(), "reason", drift.ReasonAlwaysPut)
		c.unchecked = drift.ReasonAlwaysPut
	}
}

// parse reports whether the PUT is one that we can understand.
func (c *check) parse(ctx context.Context) bool {
	id := c.resource.id
	apiVersion, plain := apiVersionOf(c.Request.URL)
	size := parsedSize(c.Body)
	if !plain || c.Body == nil || size > maxParsedSize {
		c.unjudged = "in a PUT that has a further query parameter, or whose body is too large or cannot be read twice"
		return false
	}
	if name := callersOwnHeader(c.Request.Header); name != "" {
		c.Logger.InfoContext(ctx, "A header may change what the PUT means, so it will not be skipped", "id", id.String(), "header", name)
		c.unjudged = "in a PUT that has a header of the caller's own"
		return false
	}
	var built goal.Goal
	var err error
	c.parsing(func() {
		object := goal.Object{ID: id, APIVersion: apiVersion, Annotations: annotationsOf(c.holder), Claimed: c.claims(ctx)}
		build := func(body []byte) (built goal.Goal, err error) {
			object.Body, object.Memo = body, &goal.Memo{}
			if built, err = goal.New(c.Key, c.Rules, object); err == nil && size > smallParsedSize {
				return goal.New(c.Key, c.Rules, object) // From the memo, the request comes unparsed.
			}
			return built, err
		}
		declared, stripped := fingerprint.WithoutBookkeeping(c.Body)
		if built, err = build(declared); !stripped || err != nil {
			return
		}
		// Up to 0.2.0, a record had the digest of the whole body.
		if record := state.Unverified(object.Annotations); !record.Void() && !built.Request.Vouched(record) {
			if whole, err := build(c.Body); err == nil && whole.Request.Vouched(record) {
				built = whole
			}
		}
	}, c.Body)
	if err != nil {
		c.Logger.WarnContext(ctx, "Cannot tell whether the PUT is needed, so it will not be skipped", "id", id.String(), "error", err)
		c.unjudged = "in this PUT (" + err.Error() + ")"
		return false
	}
	c.request, c.rules, c.apiVersion = built.Request, built.Rules, apiVersion
	return true
}

// decide sets the decision for the holder's record.
func (c *check) decide(ctx context.Context, holder state.Holder) {
	loaded := c.load(c.resource, holder)
	c.stored, c.record, c.source = loaded.stored, loaded.Record, cmp.Or(loaded.Source, state.Nowhere)
	c.unreadable, c.behind = loaded.unreadable, loaded.Behind
	if c.record.At(drift.StageRunning) && c.request.WasSent(c.record) && c.operationSucceeded() {
		c.record = c.record.Succeeded(c.now())
	}
	for {
		c.withRequest(c.observed.Body, func(request *drift.Request) {
			c.decision = drift.Intercept(drift.Input{
				Request: request, Record: c.record, Observed: c.observed, Now: c.now(),
				MaxAge: c.MaxAge, ForcePut: c.judgedUnder.forcePut, Learn: !c.NoLearning, Earlier: c.earlier, IgnoresETag: c.DryRun,
				Restraints: c.judgedUnder.Restraints, FailsCondition: c.live != nil && !c.live.meets(c.Request.Header),
			})
		})
		if c.decision.Action != drift.Read {
			c.write = c.decision.Write
			c.refusal = c.refusalFor(ctx, holder) //nolint:bodyclose // It is in memory, and goes to the caller.
			return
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
		if c.live, err = c.fetch(resourceURL(c.Request.URL)); err != nil {
			c.Logger.WarnContext(ctx, "Cannot read the resource", "id", c.resource.id.String(), "error", err)
			return
		}
	}
	c.observed = c.withParts(c.resource.id, cmp.Or(c.rules, c.Rules.For(c.resource.id.Type(), apiVersionIn(c.Request.URL))), c.live)
}

func (c *check) refusalFor(ctx context.Context, holder state.Holder) *http.Response {
	switch {
	case c.live != nil && c.live.Status == http.StatusTooManyRequests && !c.DryRun:
		return c.live.response(c.Request) // To answer a 429 with a PUT would spend the scarcer quota.
	case c.decision.Action == drift.Put:
		refusal := c.prepareCarry(ctx, c.resource, holder, c.live)
		if c.carrier != nil && c.carrier.declared != "" {
			c.decision.Record.Declared = c.carrier.declared
		}
		return refusal
	}
	return nil
}

func (c *check) skip(ctx context.Context) (*http.Response, error) {
	resourceType := c.resource.id.Type()
	if c.DryRun {
		c.Metrics.PutSavable(resourceType)
		c.reason = reasonDryRun
		resp, _, err := c.send(ctx, c.resource)
		return resp, err
	}
	if !c.live.meets(c.Request.Header) {
		return c.conditionFailed(), nil // The gate keeps Azure from giving this answer itself.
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
	c.reason = string(c.decision.Reason)
	c.Logger.InfoContext(ctx, "Forwarding a PUT", "id", id.String(), "reason", c.decision.Reason, "paths", c.decision.Record.LastPut.Shown())
	if c.decision.Deleted {
		c.Metrics.DeletedOutside(id.Type())
	}
	if found := c.decision.Drift; found != nil {
		futile := found.Futile(found.Time)
		if c.Metrics.DriftFound(id.Type(), len(futile) > 0); len(futile) > 0 {
			c.Logger.WarnContext(ctx, "Some paths drift again after every PUT", "id", id.String(), "paths", found.Names.Of(futile), "rule", found.Rule)
		}
	}
}

// forwardRecorded sends a PUT whose tombstone is stored, and records what becomes of it.
func (c *check) forwardRecorded(ctx context.Context, holder state.Holder) (*http.Response, error) {
	c.count(ctx)
	tombstone := c.store.Load(holder).Record
	resp, reply, err := c.send(ctx, c.resource)
	var next *drift.Record
	switch settings, _ := c.settings(); {
	case reply == nil:
		next = new(tombstone.NotAccepted(drift.Unknown, c.resource.unanswered.Time))
	case reply.Status/100 != 2 && (settings.restrain() || settings.blind), reply.Status == http.StatusPreconditionFailed && isConditional(c.Request.Header):
		// Nothing was written. Under a restraint no repair may follow to give a new baseline, and without the old one drift could not be reported.
		next = &c.record
		next.Sequence = tombstone.Sequence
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
	if reply.conditional && !isConditional(c.Request.Header) || parsedSize(reply.Body) > maxParsedSize {
		var record drift.Record
		c.withRequest(nil, func(request *drift.Request) { record = request.Accepted(tombstone, nil, "", c.now()) })
		return new(record.Unfollowed())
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
