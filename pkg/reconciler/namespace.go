package reconciler

import (
	"context"
	"sync"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/kube/namespaces"
)

// namespaceEdits wakes the objects in a Namespace whose annotations change.
func (r *reconciler[T]) namespaceEdits(config *rest.Config) source.Source {
	return source.Func(func(ctx context.Context, _ workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		r.core.namespaces.Changed = func(ctx context.Context, namespace string) { r.peers.Wake(ctx, nil, client.InNamespace(namespace)) }
		if config == nil || r.core.opts.IgnoreNamespaces {
			return nil // With no server to watch, the cache reads each Namespace again now and then.
		}
		return r.core.namespaces.Watch(ctx, config)
	})
}

// inherited reads the annotations of a Namespace. The watch may lag, so the API server is asked before a deletion,
// and for a new object, which may have been applied together with its Namespace.
func (s *step) inherited(ctx context.Context, namespace string) goal.Inherited {
	if !s.ignoresNamespaces() && s.seenBefore {
		return func() (map[string]string, error) { return s.namespaces.Annotations(ctx, namespace) }
	}
	return s.inheritedAfresh(ctx, namespace)
}

// inheritedAfresh asks the API server, once for each entry of s.fresh.
func (s *step) inheritedAfresh(ctx context.Context, namespace string) goal.Inherited {
	if s.ignoresNamespaces() {
		return goal.NoNamespace
	}
	if s.fresh == nil {
		s.fresh = map[string]goal.Inherited{}
	}
	if s.fresh[namespace] == nil {
		s.fresh[namespace] = sync.OnceValues(func() (map[string]string, error) {
			if s.needsNamespace {
				return s.namespaces.Fresh(ctx, namespace)
			}
			return namespaces.Lenient(s.namespaces.Fresh(ctx, namespace))
		})
	}
	return s.fresh[namespace]
}

func (s *step) ignoresNamespaces() bool {
	//safeguard:policy-of-the-namespace
	return s.opts.IgnoreNamespaces
}
