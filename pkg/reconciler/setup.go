package reconciler

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/kube/leader"
	"github.com/putless/putless/pkg/metrics"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/state"
)

// Never is the sync period that syncs an object only when it changes and when the operator starts.
const Never time.Duration = -1

// Options configure a reconciler. Client and Key are required.
type Options struct {
	// Client should have an arm.Pacer.
	Client *arm.Client
	// Key protects the records. See LoadKey.
	Key *fingerprint.Key
	// Rules default to the built-in ones.
	Rules *rules.Catalog
	// Metrics may be nil.
	Metrics *metrics.Metrics

	// SyncPeriod defaults to 15 minutes. Each wait is up to a tenth longer or shorter, which spreads the syncs.
	SyncPeriod time.Duration
	// DefaultPolicy applies to objects that name none, and whose Namespace names none. It defaults to Manage.
	DefaultPolicy Policy
	// ReportOnly is the default of the annotation putless.dev/on-drift, as report. Paused withholds every write, whatever the annotations say.
	ReportOnly, Paused bool
	// Adopt is the default of the annotation putless.dev/adopt: it lets every object take over a resource that already exists.
	Adopt bool
	// IgnoreNamespaces is for a controller that may not read Namespaces. Their annotations then have no effect.
	// Without it, such a controller's deletions wait, since a Namespace could forbid them.
	IgnoreNamespaces bool
	// NoSnapshots leaves snapshots out. Drift is then reported without its paths, and changed rules can cost a PUT.
	NoSnapshots bool
	// NoLearning keeps PUTting for a field that moves by itself, where repairs have proved that futile.
	NoLearning bool
	// ChangeFeed defaults to none, and ChangeFeedInterval, the time between its polls, to 10 seconds.
	ChangeFeed         ChangeFeed
	ChangeFeedInterval time.Duration
	// BulkReads says where lists stand in for single GETs. It defaults to engine.BulkReadsAuto.
	BulkReads engine.BulkReads
	// MaxConcurrentReconciles defaults to the manager's setting.
	MaxConcurrentReconciles int
	// Finalizer defaults to putless.dev/finalizer. To take over from another reconciler, give its finalizer.
	Finalizer string
	// Name is the controller's, and defaults to the kind in lower case.
	Name string
	// OtherShards holds the objects of the kind that other reconcilers with the same Key manage, if the manager's cache
	// lacks them. Their claims then count too, and a resource can be handed over to one. The cache must be added to
	// the manager. Its objects need their metadata (except the snapshot), their conditions, and the fields that identify their resource.
	// One with no UID is passed over.
	OtherShards cache.Cache
}

// Setup adds a controller for the kind to the manager. The functions in extend can add watches to it.
func Setup[T client.Object](mgr manager.Manager, kind T, adapter Adapter[T], opts Options, extend ...func(*builder.Builder)) error {
	if _, connects := adapter.(Connector[T]); opts.Key == nil || (opts.Client == nil && !connects) {
		return errors.New("reconciler: Options.Key is required, and so is Options.Client unless the adapter is a Connector")
	}
	policy, err := ParsePolicy(string(cmp.Or(opts.DefaultPolicy, Manage)))
	if err != nil {
		return fmt.Errorf("reconciler: Options.DefaultPolicy: %w", err)
	}
	if _, err := ParseChangeFeed(string(cmp.Or(opts.ChangeFeed, NoChangeFeed))); err != nil {
		return fmt.Errorf("reconciler: Options.ChangeFeed: %w", err)
	}
	opts.DefaultPolicy = policy
	opts.SyncPeriod = cmp.Or(opts.SyncPeriod, drift.DefaultPeriod)
	opts.Finalizer = cmp.Or(opts.Finalizer, goal.Finalizer)
	opts.Rules = cmp.Or(opts.Rules, rules.Builtin())

	r := &reconciler[T]{
		kind:      kind,
		adapter:   adapter,
		opts:      opts,
		client:    mgr.GetClient(),
		apiReader: mgr.GetAPIReader(),
		events:    mgr.GetEventRecorder("putless"),
		engine:    &engine.Engine{Key: opts.Key, Store: state.NewStore(opts.Key, !opts.NoSnapshots), Metrics: opts.Metrics, NoLearning: opts.NoLearning},
		now:       time.Now,
	}
	if err := r.engine.ReadInBulk(cmp.Or(opts.BulkReads, engine.BulkReadsAuto)); err != nil {
		return fmt.Errorf("reconciler: Options.BulkReads: %w", err)
	}
	r.namespaces.API = r.apiReader
	if err := r.join(mgr); err != nil {
		return fmt.Errorf("reconciler: %w", err)
	}
	b := builder.ControllerManagedBy(mgr).
		Named(opts.Name).
		For(kind, builder.WithPredicates(r.othersChanges())).
		Watches(kind, r.peers.WakeRelatives()).
		WatchesRawSource(r.peers).
		WatchesRawSource(r.namespaceEdits(mgr.GetConfig())).
		WithOptions(controller.Options{MaxConcurrentReconciles: opts.MaxConcurrentReconciles})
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

// FenceLeader keeps every client of a leader whose lease has lapsed from writing. Without it, only this package's writes
// are held back, and only with controller-runtime's default times for leader election.
//
// Call it once opts has its settings for leader election, and make the manager from opts and the returned configuration.
// Clients with that configuration refuse all but GETs while the lease has lapsed. That holds back Azure's writes too,
// since the reconciler stores a record before each. It has no effect without leader election.
func FenceLeader(config *rest.Config, opts *manager.Options) *rest.Config {
	return leader.Fence(config, opts)
}
