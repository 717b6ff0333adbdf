package reconciler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/internal/weight"
	"github.com/putless/putless/pkg/reconciler/internal/changefeed"
)

// notStepped is the phase of a pass that has not reached the engine. The zero Phase would mean a complete sync.
const notStepped engine.Phase = -1

// pass is one reconciliation of one object.
type pass[T client.Object] struct {
	*reconciler[T]
	obj    T
	holder *holder
	memory *memory
	turn   *turn

	azure    *arm.Client
	policy   Policy
	may      goal.Permissions
	address  Address
	period   time.Duration
	followed *changefeed.Sync // nil without a feed

	// result is the engine's, if stepped. err is whatever went wrong around it.
	result  engine.Result
	stepped bool
	err     error
	// current says that the record's baseline belongs to the object's current request.
	current bool
	// fresh holds the Namespaces that this pass has asked the API server for.
	fresh map[string]goal.Inherited
	// unclaimed says that the resource has a child which the request lacks, and for which no object is known.
	// claimsUnknown is set if there may be one all the same.
	unclaimed     bool
	claimsUnknown error
	// released says that the object is being deleted, and no longer waits for us.
	released bool
}

func (p *pass[T]) cause() error { return cmp.Or(p.err, p.result.Err) }

func (p *pass[T]) sync(ctx context.Context) error {
	p.warnOfUnknownAnnotations(ctx)
	unknownPolicy := p.readPermissions(ctx)
	if err := cmp.Or(p.restore(ctx), unknownPolicy); err != nil {
		return err
	}
	if err := p.locate(ctx); err != nil {
		return err
	}
	if err := p.connect(ctx); err != nil {
		return err
	}
	ctx = p.follow(ctx)
	goal, err := p.goal(ctx)
	if err != nil {
		return err
	}
	goal.Occasion, goal.NeedsBody = p.occasion(), p.memory.exportsReadBody
	if err := p.step(ctx, goal); err != nil {
		return err
	}
	if err := p.tellOfForeignResource(ctx, goal.Request.Rules()); err != nil || p.result.Phase != engine.Settled {
		return err
	}
	if err := p.bindToName(ctx); err != nil {
		return err
	}
	return p.export(ctx, goal.Request)
}

func (p *pass[T]) step(ctx context.Context, goal engine.Goal) error {
	if p.policy == Skip {
		return p.watch(ctx, goal)
	}
	if err := p.contest(ctx); err != nil {
		return err
	}
	before := p.record().Owned
	if err := p.took(p.engine.Sync(ctx, p.target(), goal)); errors.Is(err, errInGrace) {
		p.result.Phase, p.result.After = engine.Postponed, max(p.memory.graceEnds.Sub(p.now()), time.Millisecond)
		return nil
	} else if err != nil {
		return err
	}
	p.announceOwned(ctx, before)
	if p.result.Phase == engine.OperationFailed && p.result.Live == nil {
		p.result.Err = p.scrubUnread(ctx, p.result.Err, goal.Request)
	}
	p.current = goal.Request.Vouched(p.result.Record) && p.result.Record.Retry == nil
	if p.result.Phase == engine.StoreFailed {
		return nil
	}
	return p.holdIfBound(ctx)
}

// watch stores nothing, unless an owner finds its resource gone.
func (p *pass[T]) watch(ctx context.Context, goal engine.Goal) (err error) {
	p.result, p.stepped, p.current = p.engine.Watch(ctx, p.target(), goal), true, true
	if seen := p.result.Decision; seen.Action == drift.Put && seen.Reason == drift.ReasonNotFound && p.result.Record.Owned.Owns() {
		p.result.Record, err = p.engine.Store.Commit(ctx, p.holder, vanished(p.result.Record))
	}
	return err
}

// took keeps the result of a step. It returns the error with which the pass itself has held a write back.
func (p *pass[T]) took(result engine.Result) (held error) {
	if result.Phase == engine.Held {
		held, result.Err = result.Err, nil
	}
	p.result, p.stepped = result, true
	return held
}

// scrubUnread scrubs the error of a step that did not read the resource. Azure may quote secrets that only a GET reveals.
func (p *pass[T]) scrubUnread(ctx context.Context, cause error, request *drift.Request) error {
	var live arm.Resource
	if azure, ok := errors.AsType[*arm.Error](cause); ok && azure.Class != arm.Throttled {
		// The read ends a step that was admitted, so it counts against the quota and does not wait for it.
		p.azure.Admit(p.address.ID, arm.Reads, arm.Immediate)
		live, _ = p.azure.Get(ctx, p.address.ID, p.address.APIVersion) // If the read fails, the request's secrets are still scrubbed.
	}
	return engine.Scrub(cause, request, p.record(), live.Body)
}

func (p *pass[T]) locate(ctx context.Context) error {
	address, err := p.adapter.Locate(ctx, p.obj)
	if err := cmp.Or(err, address.check()); err != nil {
		return err
	}
	if record := p.record(); !record.MayMoveTo(address.ID.String()) {
		return Invalid("IDChanged", fmt.Errorf("the object manages %s, and cannot move to %s: undo the change, or make a new object", record.ID, address.ID))
	}
	p.address = address
	p.turn.note(p.obj, address.ID)
	return nil
}

func (p *pass[T]) connect(ctx context.Context) (err error) {
	if preparer, ok := p.adapter.(Preparer[T]); ok {
		if err := preparer.Prepare(ctx, p.obj, p.address.ID); err != nil {
			return err
		}
	}
	if connector, ok := p.adapter.(Connector[T]); ok {
		p.azure, err = connector.Connect(ctx, p.obj, p.address.ID)
		return err
	}
	p.azure = p.opts.Client
	return nil
}

func (p *pass[T]) goal(ctx context.Context) (engine.Goal, error) {
	desired, err := p.adapter.Desire(ctx, p.obj)
	if err != nil {
		return engine.Goal{}, err
	}
	if wait := weight.Need(ctx, weight.Of(desired.Body)); wait > 0 {
		return engine.Goal{}, Paced(wait)
	}
	period := cmp.Or(desired.SyncPeriod, p.period)
	built, err := goal.New(p.opts.Key, p.opts.Rules, goal.Object{
		ID: p.address.ID, APIVersion: p.address.APIVersion, Body: desired.Body, Secrets: goal.ByPath(desired.Secrets), Rules: desired.Rules,
		Period: period, MaxAge: desired.MaxAge, Annotations: p.obj.GetAnnotations(), Memo: &p.memory.memo, Limited: true,
		Adopt: p.may.Adopt, Restraints: p.may.Restraints, Undeclared: p.may.Undeclared, Standing: p.owned(p.obj).Standing(),
		Claimed: func(id string) bool { return p.isClaimed(ctx, id) },
	})
	if err == nil {
		p.period = period // A refused object sends no request, so no quota would slow a period of a millisecond down.
	}
	return built.Goal, invalidGoal(err)
}

func invalidGoal(err error) error {
	if invalid, ok := errors.AsType[*goal.Error](err); ok {
		return Invalid(invalid.Reason, err)
	}
	return err
}

func (p *pass[T]) target() engine.Target {
	return engine.Target{
		Client: p.azure, ID: p.address.ID, APIVersion: p.address.APIVersion,
		Holder: p.holder, Complete: p.complete, InForce: p.inForce, BeforePut: p.beforePut,
	}
}
