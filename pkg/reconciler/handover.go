package reconciler

import (
	"context"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/state"
)

// handOver gives the heir the record and the finalizer in one conditional write, and then the conditions, while this object
// still has its own. So the resource has an owner at every moment, and the heir needs no PUT if it asks for the same.
func (p *pass[T]) handOver(ctx context.Context, disposal ownership.Disposal) error {
	heir, err := p.readAfresh(ctx, disposal.Heir)
	if err != nil {
		return err
	}
	if bequeather, ok := p.adapter.(Bequeather[T]); ok {
		if err := bequeather.Bequeath(ctx, p.obj, heir, p.address.ID); err != nil {
			return err
		}
	}
	record, theirs := p.record(), p.owned(heir).Record()
	if disposal.HeirHasIt || theirs.Owned.Owns() && theirs.Owned.Written {
		record = theirs
	} else {
		record.ID, record.APIVersion, record.Deletion = p.address.ID.String(), p.address.APIVersion, nil
		record.Sequence = max(record.Sequence, theirs.Sequence)
		// Use a separate store: only the new owner's worker, which may be in another shard, may touch its entry in the engine's.
		if _, err := state.NewStore(p.opts.Key, !p.opts.NoSnapshots).Commit(ctx, p.holderOf(heir), record); err != nil {
			return err
		}
	}
	//safeguard:heir-gets-the-condition
	if err := p.editConditions(ctx, heir, func(conditions *[]metav1.Condition) {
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
func (p *pass[T]) noteDetached(ctx context.Context) error {
	for ancestor := range ancestors(p.address.ID) {
		others, err := p.others(ctx, metav1.NamespaceAll, resourceKey(ancestor.Key()))
		for _, other := range others {
			current, err := p.readAfresh(ctx, other)
			if err == nil {
				err = p.editConditions(ctx, current, func(conditions *[]metav1.Condition) {
					owned.NoteDetached(conditions, ownership.Detached{ID: p.address.ID.String(), APIVersion: p.address.APIVersion})
				})
			}
			if err != nil && !apierrors.IsForbidden(err) { // Where the operator has lost its role, it deletes nothing either.
				return err
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// editConditions changes the status of another object, on condition that the object is unchanged.
func (p *pass[T]) editConditions(ctx context.Context, other T, edit func(*[]metav1.Condition)) error {
	edited := other.DeepCopyObject().(T)
	if edit(p.adapter.Conditions(edited)); reflect.DeepEqual(edited, other) {
		return nil
	}
	return p.patchStatus(ctx, edited, other)
}
