package reconciler

import (
	"context"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/state"
)

func (r *reconciler[T]) owned(obj T) owned.Object {
	conditions := *r.adapter.Conditions(obj)
	voucher, vouches := r.adapter.(Voucher[T])
	return owned.Object{Object: obj, Conditions: conditions, Key: r.core.opts.Key, Vouched: vouches && !owned.IsStored(conditions) && voucher.Vouch(obj)}
}

// withOwnership adds the ownership to a record, and leaves out what was found at an address that has since been corrected.
func (p *pass[T]) withOwnership(stored drift.Record) drift.Record {
	self := p.owned(p.obj)
	self.Watches = p.policy == Skip
	record := self.Complete(stored)
	if id := p.address.ID; !id.IsZero() && record.ID != "" && !strings.EqualFold(record.ID, id.String()) {
		return drift.Record{Sequence: stored.Sequence} // locate has refused the move of a record that is bound to its resource.
	}
	return record
}

// restore puts back the record, the finalizer and the notes, all of which kubectl replace strips. It runs before anything
// that can make a sync wait, since deleting an object with no finalizer leaves its resource behind in Azure.
func (p *pass[T]) restore(ctx context.Context) error {
	if loaded := p.engine.Store.Load(p.holder); loaded.Behind {
		if _, err := p.engine.Store.Commit(ctx, p.holder, p.complete(loaded.Record)); err != nil {
			return err
		}
	}
	if err := p.holdIfBound(ctx); err != nil {
		return err
	}
	return p.holder.setNotes(ctx, p.owned(p.obj).Notes())
}

// holdIfBound gives the object its finalizer, if a deletion would have anything to do.
func (p *pass[T]) holdIfBound(ctx context.Context) error {
	if record := p.record(); record.Bound() {
		return p.holder.setFinalizer(ctx, true)
	}
	return nil
}

// bindToName stores a record of 0.1.0 once more, so that it can be restored.
// It follows a sync that has settled, so these writes are spread over a period.
func (p *pass[T]) bindToName(ctx context.Context) (err error) {
	if p.result.Record.Sequence != 0 && p.policy != Skip && !state.BoundToName(p.holder.Annotations()) {
		p.result.Record, err = p.engine.Store.Commit(ctx, p.holder, p.result.Record)
	}
	return err
}

// beforePut reserves the resource, and stores the ownership that the PUT rests on. The record alone could be lost.
func (p *pass[T]) beforePut(ctx context.Context, record drift.Record) error {
	if err := p.awaitClaims(record); err != nil {
		return err
	}
	if err := p.reserve(record); err != nil {
		return err
	}
	//safeguard:ownership-before-the-put
	if stored, id := owned.Stored(*p.adapter.Conditions(p.obj)); stored.Reason == record.Owned.Reason && strings.EqualFold(id, record.ID) {
		return nil
	}
	next := p.obj.DeepCopyObject().(T)
	if !p.wasReady() {
		summary{condition: conditionReconciling, reason: string(drift.ReasonProvisioning), message: "Azure is applying the PUT"}.
			write(p.adapter.Conditions(next), next.GetGeneration())
	}
	p.writeOwned(next, record)
	p.writeReport(next, record)
	if err := p.peers.PatchStatus(ctx, next, p.obj); err != nil {
		return client.IgnoreNotFound(err) // The kind has no status subresource. If the object is gone, storing the record fails next.
	}
	reflect.ValueOf(p.obj).Elem().Set(reflect.ValueOf(next).Elem())
	return nil
}

// writeOwned sets the conditions in memory. The generation of Owned says for which spec the ARM ID was worked out.
func (p *pass[T]) writeOwned(obj T, record drift.Record) {
	conditions, id, generation := p.adapter.Conditions(obj), p.address.ID.String(), obj.GetGeneration()
	if id == "" {
		id = record.ID
		if stored := meta.FindStatusCondition(*conditions, owned.Condition); stored != nil {
			generation = stored.ObservedGeneration
		}
	}
	if p.policy == Skip && !record.Owned.MayWrite() {
		record.Owned.Reason = "" // Whose the resource is means nothing to an object that only watches it.
	}
	owned.Store(conditions, record.Owned, id, generation)
	owned.StoreNotes(conditions, p.owned(obj).Notes(), obj.GetGeneration())
}
