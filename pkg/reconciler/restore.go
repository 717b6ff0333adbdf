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
	case p.policy != Skip && p.claimOf(p.obj, loaded.Record).Strength == claim.Status:
		// The finalizer was stripped while no operator ran, and only the status shows that the resource is ours.
		return p.holder.setFinalizer(ctx, p.holder.finalizer)
	}
	return nil
}
