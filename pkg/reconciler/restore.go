package reconciler

import (
	"context"

	"github.com/putless/putless/pkg/internal/kube/claim"
	"github.com/putless/putless/pkg/state"
)

// restore puts back the record and the finalizer, both of which kubectl replace strips. It runs before anything
// that can make a sync wait, since deleting an object with no finalizer leaves its resource behind in Azure.
func (p *pass[T]) restore(ctx context.Context) error {
	switch loaded := p.engine.Store.Load(p.holder); {
	case loaded.Behind:
		_, err := p.engine.Store.Commit(ctx, p.holder, loaded.Record)
		return err
	case loaded.Source != state.Nowhere:
		return p.holder.setFinalizer(ctx, p.holder.finalizerFor(loaded.Record))
	case recordOf(p.opts.Key, p.obj).Restored:
		return p.takeOverBackup(ctx)
	case p.onlyStatusRemembers():
		// The finalizer was stripped while no operator ran, and only the status shows that the resource is ours.
		return p.holder.setFinalizer(ctx, p.holder.finalizer)
	}
	return nil
}

// onlyStatusRemembers reports whether the object shows by its conditions alone that it manages the resource.
func (p *pass[T]) onlyStatusRemembers() bool {
	return p.policy != Skip && !p.holder.has(p.holder.finalizer) && p.claimOf(p.obj, recordOf(p.opts.Key, p.obj)).Strength == claim.Status
}
