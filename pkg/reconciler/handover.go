package reconciler

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/reconciler/internal/peers"
)

// handOver gives the heir the record and the finalizer in one conditional write, and then the conditions, while this object
// still has its own. So the resource has an owner at every moment, and the heir needs no PUT if it asks for the same.
func (p *pass[T]) handOver(ctx context.Context, to peers.Peer, hasIt bool) error {
	heir, err := to.ReadAfresh(ctx)
	if err != nil {
		return err
	}
	if bequeather, ok := p.adapter.(Bequeather[T]); ok && to.Of == p.peers {
		if err := bequeather.Bequeath(ctx, p.obj, heir.(T), p.address.ID); err != nil {
			return err
		}
	}
	record, theirs := p.record(), to.Of.Owned(heir).Record()
	if hasIt || theirs.Owned.Owns() && theirs.Owned.Written {
		record = theirs
	} else {
		record.ID, record.APIVersion, record.Deletion = p.address.ID.String(), p.address.APIVersion, nil
		record.Sequence = max(record.Sequence, theirs.Sequence)
		if err := to.Of.Commit(ctx, heir, record); err != nil {
			return err
		}
	}
	//safeguard:heir-gets-the-condition
	if err := to.Of.EditConditions(ctx, heir, func(conditions *[]metav1.Condition) {
		owned.Store(conditions, record.Owned, p.address.ID.String(), heir.GetGeneration())
		owned.NoteDetached(conditions, owned.DetachedIn(*p.adapter.Conditions(p.obj))...)
	}); err != nil {
		return err
	}
	return p.release(ctx, "HandedOver", "Left the resource in Azure, and handed it over to "+heir.GetName())
}

// noteDetached tells the objects of the resource's ancestors that it is to stay, since this object will not be there to say so.
//
//safeguard:detach-is-noted
func (p *pass[T]) noteDetached(ctx context.Context, kindDeleted bool) error {
	above, err := p.search(ctx).Above(ctx, p.address.ID)
	for _, other := range above {
		if kindDeleted && other.Of == p.peers {
			continue // It goes with the CRD too.
		}
		current, err := other.ReadAfresh(ctx)
		if err == nil {
			err = other.Of.EditConditions(ctx, current, func(conditions *[]metav1.Condition) {
				owned.NoteDetached(conditions, ownership.Detached{ID: p.address.ID.String(), APIVersion: p.address.APIVersion})
			})
		}
		if err != nil && !apierrors.IsForbidden(err) { // Where the operator has lost its role, it deletes nothing either.
			return err
		}
	}
	return err
}
