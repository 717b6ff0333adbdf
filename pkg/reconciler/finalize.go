package reconciler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/kube/owned"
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
	switch disposal.Fate {
	case ownership.Hold:
		if disposal.Reason != "" {
			return Waiting(disposal.Reason, errors.New(disposal.Why))
		}
		p.result.Phase, p.result.After = engine.Postponed, disposal.After
		return nil
	case ownership.Leave:
		return p.leave(ctx, corev1.EventTypeNormal, "Detached", fmt.Sprintf("Left the resource %s in Azure, because %s", p.address.ID, disposal.Why))
	case ownership.Abandon:
		return p.abandon(ctx, disposal.Why)
	case ownership.HandOver:
		return p.handOver(ctx, others.Get(disposal.Heir), disposal.HeirHasIt)
	default:
		return p.remove(ctx, &disposal.Contents, others)
	}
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

// checkEmpty fails if the DELETE would take something along that is not meant to go.
func (p *pass[T]) checkEmpty(ctx context.Context, contents *ownership.Contents) error {
	var inAzure []string
	if !contents.Expendable {
		inAzure = owned.InAzure(ctx, p.azure, p.opts.Rules, p.address.ID, contents)
	}
	if why := contents.Holds(inAzure); why != "" {
		return Invalid(ownership.NotEmpty, errors.New(why))
	}
	return nil
}

func (p *pass[T]) abandon(ctx context.Context, why string) error {
	return p.leave(ctx, corev1.EventTypeWarning, "NotDeleted", fmt.Sprintf("The resource %s stays in Azure: %s", p.address.ID, why))
}

// leave lets the object go without its resource. The event comes first: once the finalizer is gone,
// a crash or a lost reply would leave no later pass to send it.
func (p *pass[T]) leave(ctx context.Context, eventType, reason, note string) error {
	// Only this object's record knows of a PUT that may still land. The resource's next owner would not notice it.
	record := p.record()
	left := record.LandedBy(max(p.period, 0)).Sub(p.now())
	//safeguard:detaching-outlasts-a-late-put
	if left > 0 && record.UnsureSince().Sub(p.now()) <= time.Minute { // A time in the future comes from a clock that is off.
		p.result.Phase, p.result.After = engine.Postponed, left
		return nil
	}
	//safeguard:warning-for-what-stays
	p.announceLeft(ctx, eventType, reason, note)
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
