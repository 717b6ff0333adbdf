package reconciler

import (
	"context"

	"github.com/putless/putless/pkg/internal/kube/claim"
	"github.com/putless/putless/pkg/state"
)

// restore puts back the record and the finalizer, both of which kubectl replace strips. It comes before all that
// a sync may wait for, since deleting an object with no finalizer strands its resource.
func (p *pass[T]) restore(ctx context.Context) error {
	switch loaded := p.engine.Store.Load(p.holder); {
	case loaded.Behind:
		_, err := p.engine.Store.Commit(ctx, p.holder, loaded.Record)
		return err
	case loaded.Source != state.Nowhere:
		return p.holder.setFinalizer(ctx, p.holder.finalizerFor(loaded.Record))
	case p.policy != Skip && p.claimOf(p.obj, loaded.Record).Strength == claim.Status:
		// It was stripped while no operator ran, and only the status remembers.
		return p.holder.setFinalizer(ctx, p.holder.finalizer)
	}
	return nil
}
