package reconciler

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/cache"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/metrics"
	"github.com/putless/putless/pkg/rules"
)

// Never is the sync period that syncs an object only when it changes and when the operator starts.
const Never time.Duration = -1

// Options configure a reconciler or a Syncer. Key is required.
type Options struct {
	// Client is required, unless the adapter is a Connector or each Resource has its own. See arm.FromSDK.
	Client *arm.Client
	// Key protects the records. See LoadKey.
	Key *fingerprint.Key
	// Rules default to the built-in ones.
	Rules *rules.Catalog
	// Metrics default to those in controller-runtime's registry, which the manager serves. They count the client's requests too.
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
	// ASOAnnotations has Azure Service Operator's annotation reconcile-policy count, on objects and Namespaces, where putless's own is not set.
	ASOAnnotations bool
	// NoLeaderFence lets a process write right after it has been frozen, when another replica may have become the leader.
	NoLeaderFence bool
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

// complete checks the options, and fills in the defaults.
func (o *Options) complete() (err error) {
	if o.Key == nil {
		return errors.New("the options have no Key: see LoadKey")
	}
	if o.DefaultPolicy, err = ParsePolicy(string(cmp.Or(o.DefaultPolicy, Manage))); err != nil {
		return fmt.Errorf("Options.DefaultPolicy: %w", err)
	}
	if _, err := ParseChangeFeed(string(cmp.Or(o.ChangeFeed, NoChangeFeed))); err != nil {
		return fmt.Errorf("Options.ChangeFeed: %w", err)
	}
	o.SyncPeriod, o.Finalizer, o.Rules = cmp.Or(o.SyncPeriod, drift.DefaultPeriod), cmp.Or(o.Finalizer, goal.Finalizer), cmp.Or(o.Rules, rules.Builtin())
	if o.Metrics == nil {
		o.Metrics, err = metrics.New(ctrlmetrics.Registry)
	}
	return err
}
