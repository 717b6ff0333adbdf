package reconciler

import (
	"cmp"
	"errors"
	"fmt"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/kube/leader"
	"github.com/putless/putless/pkg/kube/queue"
)

// Setup adds a controller for the kind to the manager. The functions in extend can add watches to it.
func Setup[T client.Object](mgr manager.Manager, kind T, adapter Adapter[T], opts Options, extend ...func(*builder.Builder)) error {
	if err := checkMethods(adapter); err != nil {
		return fmt.Errorf("reconciler: %w", err)
	}
	if _, connects := adapter.(Connector[T]); opts.Client == nil && !connects {
		return errors.New("reconciler: Options.Client is required, unless the adapter is a Connector")
	}
	core, err := newCore(mgr, opts)
	if err != nil {
		return fmt.Errorf("reconciler: %w", err)
	}
	if err := core.engine.ReadInBulk(cmp.Or(opts.BulkReads, engine.BulkReadsAuto)); err != nil {
		return fmt.Errorf("reconciler: Options.BulkReads: %w", err)
	}
	r := &reconciler[T]{core: core, kind: kind, adapter: adapter, client: mgr.GetClient()}
	if err := r.join(mgr); err != nil {
		return fmt.Errorf("reconciler: %w", err)
	}
	b := builder.ControllerManagedBy(mgr).
		Named(opts.Name).
		For(kind, builder.WithPredicates(r.othersChanges())).
		Watches(kind, r.peers.WakeRelatives()).
		WatchesRawSource(r.peers).
		WatchesRawSource(r.namespaceEdits(mgr.GetConfig())).
		WithOptions(controllerOptions(mgr, opts))
	if opts.OtherShards != nil {
		b.WatchesRawSource(source.Kind[client.Object](opts.OtherShards, kind, r.peers.WakeRelatives()))
	}
	if opts.ChangeFeed == ResourceGraph {
		b.WatchesRawSource(r.changes(mgr.GetLogger()))
	}
	for _, add := range extend {
		add(b)
	}
	return b.Complete(r)
}

func controllerOptions(mgr manager.Manager, opts Options) controller.Options {
	options := controller.Options{MaxConcurrentReconciles: opts.MaxConcurrentReconciles}
	if ptr.Deref(mgr.GetControllerOptions().UsePriorityQueue, true) {
		options.NewQueue = func(name string, limiter workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
			return queue.New(name, limiter)
		}
	}
	return options
}

// FenceLeader keeps every client of a leader whose lease has lapsed from writing. Without it, only this package's writes
// are held back, and only with controller-runtime's default times for leader election.
//
// Call it once opts has its settings for leader election, and make the manager from opts and the returned configuration.
// Clients with that configuration refuse all but GETs while the lease has lapsed. That holds back Azure's writes too,
// since the reconciler stores a record before each. It has no effect without leader election.
func FenceLeader(config *rest.Config, opts *manager.Options) *rest.Config {
	return leader.Fence(config, opts)
}
