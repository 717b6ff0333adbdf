package reconciler

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/engine/goal"
)

// finalize removes the finalizer once the resource is gone, is another object's, or is not ours to delete.
func (p *pass[T]) finalize(ctx context.Context) error {
	if !p.holder.hasFinalizer() {
		p.released = true
		return nil
	}
	if err := p.takeOverBackup(ctx); err != nil {
		return err
	}
	if err := p.readPermissions(ctx); err != nil {
		return err
	}
	if p.restraint.Paused {
		return Waiting(string(drift.ReasonPaused), fmt.Errorf("the deletion waits while %s is set", goal.PausedAnnotation))
	}
	if p.policy != Manage {
		return p.detach(ctx, "Left the resource in Azure, because the policy is "+string(p.policy))
	}
	if p.copied && !p.written() && !p.isDuplicate(p.obj) {
		// This comes before relocate, since a copy may lack the parent or the credential that it names.
		return p.leaveInDoubt(ctx, "NotDeleted", "Deleted nothing in Azure: the finalizer came with the manifest, and nothing proves that this object wrote the resource")
	}
	if err := p.relocate(ctx); err != nil {
		return err
	}
	if err := p.connect(ctx); reasonOf(err) == reasonDuplicate {
		return p.yield(ctx)
	} else if err != nil {
		return err
	}
	behind, err := p.cacheMissesDeletion(ctx)
	if err != nil {
		return err
	}
	//safeguard:handover-waits-for-the-cache
	if behind {
		p.result.Phase, p.result.After = engine.Postponed, recheck // The cache's update event triggers the next pass.
		return nil
	}

	switch winner, err := p.contest(ctx); {
	case err != nil:
		return err
	case winner != nil && winner.Deleting && p.written():
		// The other object may be handing the resource to this one. If each left it to the other, neither would delete it.
		return Waiting("Handover", fmt.Errorf("%s names the same resource, and is deleted first", winner.name))
	case winner != nil && winner.Deleting && p.holder.has(p.holder.finalizer):
		// The record is lost, so nothing tells a finalizer that was handed over from one that was copied.
		return p.abandon(ctx, fmt.Sprintf("this object's record is lost, and %s may have handed the resource over instead of deleting it", winner.name))
	case winner != nil:
		return p.yield(ctx)
	}

	if heir, err := p.handOver(ctx); err != nil {
		return err
	} else if heir != "" {
		return p.release(ctx, "HandedOver", "Left the resource in Azure, and handed it over to "+heir)
	}
	if left := p.graceLeft(); left > 0 {
		p.result.Phase, p.result.After = engine.Postponed, left
		return nil
	}
	return p.remove(p.follow(ctx))
}

// cacheMissesDeletion reports whether the cache has yet to see the deletion. If so it may also lack other objects
// for the same resource, which are looked up there.
func (p *pass[T]) cacheMissesDeletion(ctx context.Context) (bool, error) {
	cached := p.kind.DeepCopyObject().(T)
	err := p.client.Get(ctx, client.ObjectKeyFromObject(p.obj), cached)
	return cached.GetUID() != p.obj.GetUID() || cached.GetDeletionTimestamp() == nil, client.IgnoreNotFound(err)
}

func (p *pass[T]) yield(ctx context.Context) error {
	return p.detach(ctx, "Left the resource in Azure, since another object manages it")
}

func (p *pass[T]) detach(ctx context.Context, note string) error {
	if p.awaitsLatePut() {
		return nil
	}
	return p.release(ctx, "Detached", note)
}

// awaitsLatePut postpones the pass while a PUT of unknown outcome may still be applied. Only this object's record knows of it,
// so the resource's next owner would not notice if it overwrote a newer PUT.
func (p *pass[T]) awaitsLatePut() bool {
	record := p.record()
	left := record.LandedBy(max(p.period, 0)).Sub(p.now())
	//safeguard:detaching-outlasts-a-late-put
	if left <= 0 || record.UnsureSince().Sub(p.now()) > time.Minute { // A time in the future comes from a clock that is off.
		return false
	}
	p.result.Phase, p.result.After = engine.Postponed, left
	return true
}

// remove takes one step of deleting the resource.
func (p *pass[T]) remove(ctx context.Context) error {
	p.result, p.stepped = p.engine.Remove(ctx, p.target(), p.removal(ctx)), true
	switch reason := p.result.Decision.Reason; {
	case p.result.Phase == engine.Deleted:
		return p.release(ctx, "Deleted", "Deleted the resource in Azure")
	case p.result.Phase != engine.Abandoned:
		if p.result.Err != nil && p.result.Phase != engine.StoreFailed {
			p.result.Err = p.scrub(ctx, p.result.Err)
		}
		return nil
	case reason == drift.ReasonUndeletable:
		return p.abandon(ctx, "Azure does not allow it to be deleted on its own. It may be deleted along with its parent")
	case reason == drift.ReasonOnlyPatched:
		return p.abandon(ctx, "it is written by PATCH, so this object did not create it. It keeps the values that were written last")
	case reason == drift.ReasonForbidden:
		return p.leaveInDoubt(ctx, "DeletionUnconfirmed", fmt.Sprintf(
			"Azure answers 403 to the DELETE and the GET of %s. Either it is gone, or the credential has lost its role and the resource stays", p.address.ID))
	case reason == drift.ReasonUnconfirmed:
		return p.leaveInDoubt(ctx, "DeletionUnconfirmed", fmt.Sprintf("Azure says that %s is deleted, but refuses the GET that would confirm it", p.address.ID))
	case reason == drift.ReasonNeverSeen:
		return p.leaveInDoubt(ctx, "DeletionUnconfirmed", fmt.Sprintf("Azure does not show %s, so nothing was deleted. A PUT that got no answer may still create it", p.address.ID))
	case reason == drift.ReasonUnproven:
		return p.abandon(ctx, "nothing proves that this object wrote it. If it is not wanted, delete it in Azure")
	}
	return p.release(ctx, "Detached", "Deleted nothing in Azure: the resource was never written")
}

func (p *pass[T]) abandon(ctx context.Context, why string) error {
	return p.leaveInDoubt(ctx, "NotDeleted", fmt.Sprintf("The resource %s stays in Azure: %s", p.address.ID, why))
}

// leaveInDoubt warns first. Once the finalizer is gone, a crash or a lost reply would leave no later pass to do so.
func (p *pass[T]) leaveInDoubt(ctx context.Context, reason, note string) error {
	if p.awaitsLatePut() {
		return nil
	}
	//safeguard:warning-for-what-stays
	p.event(ctx, corev1.EventTypeWarning, reason, "Delete", note)
	return p.letGo(ctx)
}

// removal includes the request only if the record does not prove ownership, since building it reads Secrets.
func (p *pass[T]) removal(ctx context.Context) engine.Removal {
	removal := engine.Removal{Rules: goal.DeletionRules(p.opts.Rules, goal.Object{
		ID: p.address.ID, APIVersion: p.address.APIVersion, Rules: p.ownRules(ctx), Annotations: p.obj.GetAnnotations(),
	})}
	if record := p.record(); record.Voided().Presumed {
		if goal, err := p.goal(ctx); err == nil {
			removal.Request = goal.Request
		}
	}
	removal.Period = max(p.period, 0)
	return removal
}

func (p *pass[T]) ownRules(ctx context.Context) []byte {
	if source, ok := p.adapter.(RuleSource[T]); ok {
		return source.Rules(p.obj)
	}
	desired, _ := p.adapter.Desire(ctx, p.obj) // A Secret that is gone must not hold up a deletion.
	return desired.Rules
}

// relocate prefers the address in the record, since what the adapter needs to work it out may be gone already.
func (p *pass[T]) relocate(ctx context.Context) error {
	record := p.record()
	err := p.locate(ctx)
	if record.ID == "" || err == nil && strings.EqualFold(record.ID, p.address.ID.String()) {
		return err
	}
	p.address.APIVersion = record.APIVersion
	p.address.ID, err = arm.ParseID(record.ID)
	return err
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

func (p *pass[T]) release(ctx context.Context, reason, note string) error {
	if err := p.letGo(ctx); err != nil {
		return err
	}
	p.event(ctx, corev1.EventTypeNormal, reason, "Delete", note)
	return nil
}

func (p *pass[T]) letGo(ctx context.Context) error {
	if err := p.holder.setFinalizer(ctx, ""); client.IgnoreNotFound(err) != nil {
		return err
	}
	p.released = true
	p.reservations.release(client.ObjectKeyFromObject(p.obj))
	return nil
}
