package adapter

import (
	"context"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

// scopesReloader follows --scopes-file, and wakes the objects of each namespace whose scopes change.
type scopesReloader struct {
	*adapter
	log logr.Logger
}

func (r scopesReloader) Start(ctx context.Context) error {
	r.grants.Scopes.Watch(ctx, func(changed []string, err error) {
		if err != nil {
			r.log.Error(err, "Cannot reload the scopes, so the old ones stay in force")
			return
		}
		r.log.Info("Reloaded the scopes", "changed", changed)
		for _, namespace := range changed {
			var list v1alpha1.ARMResourceList
			if err := r.cache.List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
				r.log.V(1).Info("Woke no objects in a namespace that is not watched", "namespace", namespace, "error", err.Error())
			}
			for i := range list.Items {
				r.wake(client.ObjectKeyFromObject(&list.Items[i]))
			}
		}
	})
	return nil
}

// NeedLeaderElection is false, so that a replica does not take over with stale scopes.
func (scopesReloader) NeedLeaderElection() bool { return false }
