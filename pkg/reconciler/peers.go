package reconciler

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/reconciler/internal/peers"
	"github.com/putless/putless/pkg/state"
)

// join makes the kind known to the manager's other kinds.
func (r *reconciler[T]) join(mgr manager.Manager) error {
	r.peers = &peers.Kind{
		Empty: r.kind, Defaults: r.core.opts.permissions(), Unfenced: r.core.opts.NoLeaderFence,
		HasFinalizer: func(obj client.Object) bool { return r.holderOf(obj).hasFinalizer() },
		Owned:        func(obj client.Object) owned.Object { return r.owned(obj.(T)) },
		Conditions:   func(obj client.Object) *[]metav1.Condition { return r.adapter.Conditions(obj.(T)) },
		Identify: func(ctx context.Context, obj client.Object, resources []arm.ID) (arm.ID, bool, error) {
			return r.identify(ctx, obj.(T), resources)
		},
		Commit: func(ctx context.Context, obj client.Object, record drift.Record) error {
			// Use a separate store: only the object's own worker, which may be in another shard, may touch its entry in the engine's.
			_, err := state.NewStore(r.core.opts.Key, !r.core.opts.NoSnapshots).Commit(ctx, r.holderOf(obj), record)
			return err
		},
	}
	return r.peers.Join(mgr, r.core.opts.OtherShards)
}

// self describes the pass's own object.
func (p *pass[T]) self() *ownership.Object {
	self := p.owned(p.obj).Describe(p.record(), owned.SettingsOf(p.may, nil))
	self.Resource, self.Address = p.address.ID.Key(), ownership.Detached{ID: p.address.ID.String(), APIVersion: p.address.APIVersion}
	return self
}

func (p *pass[T]) search(ctx context.Context) peers.Search {
	return peers.Search{Asker: p.obj, Of: p.peers, Inherited: func(namespace string) goal.Inherited { return p.inherited(ctx, namespace) }}
}
