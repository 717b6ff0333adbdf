package reconciler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/reconciler/internal/changefeed"
)

// pass is one reconciliation of one object: a step, with the finalizer, the conditions and other objects' claims around it.
type pass[T client.Object] struct {
	step
	*reconciler[T]
	obj      T
	holder   *holder
	turn     *turn
	followed *changefeed.Sync // nil without a feed

	// beforeExport is the object without what the adapter's Export has set in its status.
	beforeExport client.Object
	// unclaimed says that the resource has a child which the request lacks, and for which no object is known.
	// claimsUnknown is set if there may be one all the same.
	unclaimed     bool
	claimsUnknown error
	// released says that the object is being deleted, and no longer waits for us.
	released bool
}

func (r *reconciler[T]) newPass(obj T, mem *memory, turn *turn) *pass[T] {
	p := &pass[T]{reconciler: r, obj: obj, holder: r.holderOf(obj), turn: turn}
	p.step = r.core.newStep(obj, p.holder, mem)
	p.complete, p.deleting = p.withOwnership, obj.GetDeletionTimestamp() != nil
	p.needsNamespace, p.seenBefore = p.deleting, !p.deleting && (!mem.wakeAt.IsZero() || p.wasReady())
	return p
}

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
	if err := p.ensureUncontested(ctx, goal); err != nil {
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

func (p *pass[T]) ensureUncontested(ctx context.Context, goal engine.Goal) error {
	if p.policy != Skip {
		if err := p.contest(ctx); err != nil {
			return err
		}
	}
	target := p.target()
	target.BeforePut = p.beforePut
	switch err := p.ensure(ctx, target, goal); {
	case errors.Is(err, errInGrace):
		p.result.Phase, p.result.After = engine.Postponed, max(p.memory.graceEnds.Sub(p.now()), time.Millisecond)
		return nil
	case err != nil, p.policy == Skip, p.result.Phase == engine.StoreFailed:
		return err
	}
	return p.holdIfBound(ctx)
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
	return p.goalFor(ctx, desired, goal.Object{Standing: p.owned(p.obj).Standing(), Claimed: func(id string) bool { return p.isClaimed(ctx, id) }})
}
