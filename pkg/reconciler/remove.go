package reconciler

import (
	"context"
	"errors"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/internal/weight"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/reconciler/internal/peers"
)

// whyItStays explains the reasons for which a deletion gives up on a resource that is there.
var whyItStays = map[drift.Reason]string{
	drift.ReasonUndeletable: "Azure does not allow it to be deleted on its own. It may be deleted along with its parent",
	drift.ReasonConfigured:  ownership.WhyConfiguredStays,
	drift.ReasonUnproven:    "nothing proves that this object created it. If it is not wanted, delete it in Azure",
	drift.ReasonReplaced:    "it is there after a DELETE, with other values than the declared ones, so someone else may have made it since. If it is not wanted, delete it in Azure",
}

// whyInDoubt explains the reasons for which a deletion ends without knowing. Each takes the ID.
var whyInDoubt = map[drift.Reason]string{
	drift.ReasonForbidden:   "Azure answers 403 to the DELETE and the GET of %s. Either it is gone, or the credential has lost its role and the resource stays",
	drift.ReasonUnconfirmed: "Azure says that %s is deleted, but refuses the GET that would confirm it",
	drift.ReasonNeverSeen:   "Azure does not show %s, so nothing was deleted. A PUT that got no answer may still create it",
}

// remove takes one step of deleting the resource.
func (p *pass[T]) remove(ctx context.Context, contents *ownership.Contents, others peers.Peers) error {
	if err := p.connect(ctx); reasonOf(err) == reasonDuplicate {
		return p.leave(ctx, corev1.EventTypeNormal, "Detached", "Left the resource in Azure, because another object manages it")
	} else if err != nil {
		return err
	}
	removal := p.removal(ctx)
	removal.BeforeDelete = func(ctx context.Context) error {
		//safeguard:reservation-for-a-delete
		if err := p.reserve(p.record()); err != nil {
			return err
		}
		return p.checkEmpty(ctx, contents)
	}
	if err := p.took(p.engine.Remove(p.follow(ctx), p.target(), removal)); err != nil {
		return err
	}
	switch reason := p.result.Decision.Reason; {
	case p.result.Phase == engine.Deleted:
		if err := p.disownBeneath(ctx, others); err != nil {
			return err
		}
		return p.release(ctx, "Deleted", "Deleted the resource in Azure")
	case p.result.Phase != engine.Abandoned:
		if p.result.Err != nil && p.result.Phase != engine.StoreFailed {
			p.result.Err = p.scrub(ctx, p.result.Err)
		}
		return nil
	case reason == drift.ReasonUnproven, reason == drift.ReasonReplaced:
		if err := p.tell(ctx, others); err != nil {
			return err
		}
		fallthrough
	case whyItStays[reason] != "":
		return p.abandon(ctx, whyItStays[reason])
	case whyInDoubt[reason] != "":
		return p.leave(ctx, corev1.EventTypeWarning, "DeletionUnconfirmed", fmt.Sprintf(whyInDoubt[reason], p.address.ID))
	}
	return p.release(ctx, "Detached", "Deleted nothing, since Azure has no resource that this object has written")
}

func (p *pass[T]) removal(ctx context.Context) engine.Removal {
	return engine.Removal{
		Period: max(p.period, 0),
		Rules: goal.DeletionRules(p.opts.Rules, goal.Object{
			ID: p.address.ID, APIVersion: p.address.APIVersion, Rules: p.ownRules(ctx), Annotations: p.obj.GetAnnotations(),
		}),
		Request: sync.OnceValues(func() (*drift.Request, error) { return p.requestToCompare(ctx) }),
	}
}

// requestToCompare returns nil for a request that cannot be built, which proves nothing. But a limit of ours must not
// be why a second DELETE hits what someone else has made since, so there the deletion waits.
func (p *pass[T]) requestToCompare(ctx context.Context) (*drift.Request, error) {
	goal, err := p.goal(ctx)
	_, paced := errors.AsType[pacedError](err)
	if record := p.record(); paced || errors.Is(err, weight.ErrLimit) && record.MayBeDeleted() {
		return nil, err
	}
	return goal.Request, nil
}

func (p *pass[T]) ownRules(ctx context.Context) []byte {
	if source, ok := p.adapter.(RuleSource[T]); ok {
		return source.Rules(p.obj)
	}
	desired, _ := p.adapter.Desire(ctx, p.obj) // A Secret that is gone must not hold up a deletion.
	return desired.Rules
}

// scrub builds the request only to learn its secrets. If they are gone or have changed since the last PUT,
// nobody can say that Azure's text is free of them.
func (p *pass[T]) scrub(ctx context.Context, cause error) error {
	if goal, err := p.goal(ctx); err == nil && (p.record().LastPut == nil || goal.Request.WasSent(p.record())) {
		return p.scrubUnread(ctx, cause, goal.Request)
	}
	if azure, ok := errors.AsType[*arm.Error](cause); ok && azure.Status != 0 {
		withheld := *azure
		withheld.Message = "see the activity log for the details"
		return &withheld
	}
	return cause
}
