package reconciler

import (
	"context"

	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/state"
)

// restore puts back the record and the finalizer, both of which kubectl replace strips. It runs before anything
// that can make a sync wait, since deleting an object with no finalizer leaves its resource behind in Azure.
func (p *pass[T]) restore(ctx context.Context) error {
	loaded := p.engine.Store.Load(p.holder)
	lostRecord := loaded.Source == state.Nowhere && p.policy != Skip
	//safeguard:memory-outlives-the-status
	remembered := p.memory.managedByStatus
	p.memory.managedByStatus = lostRecord && (remembered || p.statusRemembers())
	switch {
	case loaded.Behind:
		_, err := p.engine.Store.Commit(ctx, p.holder, loaded.Record)
		return err
	case loaded.Source != state.Nowhere:
		return p.holder.setFinalizer(ctx, p.holder.finalizerFor(loaded.Record))
	case recordOf(p.opts.Key, p.obj).Restored:
		return p.takeOverBackup(ctx)
	case p.memory.managedByStatus:
		// Neither the object nor this process has the record any more, so there is only the finalizer to put back.
		return p.holder.setFinalizer(ctx, p.holder.finalizer)
	}
	return nil
}

// statusRemembers reports whether the record is lost, and the conditions show that the object manages the resource.
func (p *pass[T]) statusRemembers() bool {
	return p.policy != Skip && p.claimOf(p.obj, recordOf(p.opts.Key, p.obj)).Strength == ownership.Status
}

// onlyStatusRemembers reports whether the conditions show that the object manages the resource, while both its record and its finalizer are lost.
func (p *pass[T]) onlyStatusRemembers() bool {
	return !p.holder.has(p.holder.finalizer) && p.statusRemembers()
}
