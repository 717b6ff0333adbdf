package reconciler

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/reconciler/internal/peers"
)

// finalize removes the finalizer once the resource is gone, is another object's, or is not ours to delete.
func (p *pass[T]) finalize(ctx context.Context) error {
	if !p.holder.hasFinalizer() {
		p.released = true
		return nil
	}
	deletion, others, err := p.deletion(ctx)
	if deletion == nil {
		return err
	}
	disposal := ownership.Dispose(*deletion)
	if disposal.Noted {
		goesWithCRD := func(other peers.Peer) bool { return deletion.KindDeleted && other.Of == p.peers }
		if err := p.tell(ctx, slices.DeleteFunc(others, goesWithCRD)); err != nil {
			return err
		}
	}
	var ended *ending
	switch disposal.Fate {
	case ownership.HandOver:
		return p.handOver(ctx, others.Get(disposal.Heir), disposal.HeirHasIt)
	case ownership.Delete:
		ended, err = p.removeAmong(ctx, &disposal.Contents, others)
	default:
		ended, err = p.spare(disposal)
	}
	if ended == nil || err != nil {
		return err
	}
	return p.end(ctx, ended)
}

// removeAmong takes one step of deleting the resource, and tells the other objects how that has ended.
func (p *pass[T]) removeAmong(ctx context.Context, contents *ownership.Contents, others peers.Peers) (*ending, error) {
	if err := p.connect(ctx); reasonOf(err) == reasonDuplicate {
		return p.spare(ownership.Disposal{Fate: ownership.Leave, Why: "another object manages it"})
	} else if err != nil {
		return nil, err
	}
	ended, err := p.remove(p.follow(ctx), p.target(), removal{
		rules: p.ownRules(ctx),
		goal:  func() (engine.Goal, error) { return p.goal(ctx) },
		guard: func(ctx context.Context) error {
			//safeguard:reservation-for-a-delete
			if err := p.reserve(p.record()); err != nil {
				return err
			}
			return p.checkEmpty(ctx, contents)
		},
	})
	switch reason := p.result.Decision.Reason; {
	case ended == nil:
	case p.result.Phase == engine.Deleted:
		err = p.disownBeneath(ctx, others)
	case reason == drift.ReasonUnproven, reason == drift.ReasonReplaced:
		err = p.tell(ctx, others)
	}
	return ended, err
}

func (p *pass[T]) ownRules(ctx context.Context) []byte {
	if source, ok := p.adapter.(RuleSource[T]); ok {
		return source.Rules(p.obj)
	}
	desired, _ := p.adapter.Desire(ctx, p.obj) // A Secret that is gone must not hold up a deletion.
	return desired.Rules
}

// deletion gathers what the resource's fate depends on. It returns nil if the pass has to wait.
func (p *pass[T]) deletion(ctx context.Context) (_ *ownership.Deletion, others peers.Peers, err error) {
	record := p.record()
	d := &ownership.Deletion{Now: p.now(), UnderWay: record.DeleteAccepted()}
	if d.KindDeleted, err = p.peers.CRD.BeingDeleted(ctx); err != nil {
		return nil, nil, err
	}
	unreadable, unlocated := p.readPermissions(ctx), p.relocate(ctx)
	d.Object, d.DeleteContents = p.self(), p.may.DeleteContents
	switch {
	case d.KindDeleted: // That has to finish, whatever is wrong with an object.
	case unreadable != nil:
		return nil, nil, unreadable
	case unlocated != nil && d.MayWrite() && p.policy == Manage:
		return nil, nil, unlocated
	}
	if p.address.ID.IsZero() { // An object that deletes nothing can do without its address.
		return d, nil, nil
	}
	//safeguard:handover-waits-for-the-cache
	if behind, err := p.cacheMissesDeletion(ctx); behind || err != nil {
		p.result.Phase, p.result.After = engine.Postponed, recheck // The cache's update event triggers the next pass.
		return nil, nil, err
	}
	if others, err = p.search(ctx).BearingOnDeletion(ctx, d.Object, p.address.ID); err != nil {
		return nil, nil, err
	}
	d.Others = others.Objects()
	return d, others, nil
}

// relocate prefers the stored ID, since what the adapter needs to work it out may be gone already.
func (p *pass[T]) relocate(ctx context.Context) error {
	record := p.record()
	address, err := p.adapter.Locate(ctx, p.obj)
	if id, unknown := arm.ParseID(record.ID); unknown == nil && (err != nil || id.Key() != address.ID.Key()) {
		if address.ID = id; record.APIVersion != "" {
			address.APIVersion, err = record.APIVersion, nil
		}
	}
	if p.address = address; err != nil {
		return err
	}
	return address.check()
}

// cacheMissesDeletion reports whether the cache has yet to see the deletion. If so it may also lack other objects
// for the same resource, which are looked up there.
func (p *pass[T]) cacheMissesDeletion(ctx context.Context) (bool, error) {
	cached := p.kind.DeepCopyObject().(T)
	err := p.client.Get(ctx, client.ObjectKeyFromObject(p.obj), cached)
	return cached.GetUID() != p.obj.GetUID() || cached.GetDeletionTimestamp() == nil, client.IgnoreNotFound(err)
}

// end lets the object go. If the resource stays, the event comes first: once the finalizer is gone,
// a crash or a lost reply would leave no later pass to send it.
func (p *pass[T]) end(ctx context.Context, ended *ending) error {
	if !ended.leaves {
		return p.release(ctx, ended.reason, ended.note)
	}
	if p.awaitsLatePut() {
		return nil
	}
	//safeguard:warning-for-what-stays
	p.announceLeft(ctx, ended)
	return p.letGo(ctx)
}

func (p *pass[T]) release(ctx context.Context, reason, note string) error {
	if err := p.letGo(ctx); err != nil {
		return err
	}
	p.event(ctx, corev1.EventTypeNormal, reason, "Delete", note)
	return nil
}

func (p *pass[T]) letGo(ctx context.Context) error {
	err := client.IgnoreNotFound(p.holder.setFinalizer(ctx, false))
	p.released = err == nil
	return err
}
