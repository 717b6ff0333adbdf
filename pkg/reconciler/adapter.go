// Package reconciler is a controller-runtime reconciler that keeps an ARM resource in step with an object of
// your own kind, and sends a PUT only when something changed.
//
// Implement [Adapter] and call [Setup]. The reconciler takes care of the finalizer, the record, conditions and events.
// It needs to get, list, watch and patch the kind, to patch its status, and to create and patch events.k8s.io events.
package reconciler

import (
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
)

// Adapter ties a kind to ARM. Its methods are called concurrently, but never for the same object.
//
// An error from Locate or Desire is shown in the conditions, so it must hold no secret. It is retried with backoff,
// unless it is wrapped by [Invalid] or [Waiting].
type Adapter[T client.Object] interface {
	// Locate says which resource the object stands for. The ID must not change once the resource is written.
	Locate(ctx context.Context, obj T) (Address, error)
	// Desire says what the resource should be. It must give the same body as long as nothing has changed.
	Desire(ctx context.Context, obj T) (Desired, error)
	// Conditions points at the conditions in the object's status. Those of other types are left alone.
	Conditions(obj T) *[]metav1.Condition
}

// Address names a resource, and the API through which to reach it.
type Address struct {
	ID         arm.ID
	APIVersion string
}

func (a Address) check() error {
	if a.ID.IsZero() {
		return Invalid(reasonInvalidSpec, errors.New("the object names no ARM ID"))
	}
	if err := arm.CheckAPIVersion(a.APIVersion); err != nil {
		return Invalid(reasonInvalidSpec, err)
	}
	return nil
}

// Desired is what a resource should be.
type Desired struct {
	// Body is the JSON to PUT, with its secrets filled in.
	Body []byte
	// Secrets lists the secrets in Body, so that they can be kept out of messages. Those under names such as password need not be listed.
	Secrets []Secret
	// Rules are the object's own, as YAML or JSON. They add to those in the annotation putless.dev/rules.
	Rules []byte
	// SyncPeriod, if set, replaces Options.SyncPeriod.
	SyncPeriod time.Duration
	// MaxAge, if set, is the longest time between two PUTs. It repairs drift in values that Azure does not return.
	MaxAge time.Duration
}

// Secret is a secret value, and its JSON Pointer in the body.
type Secret struct{ Path, Value string }

// Connector is an Adapter that chooses each object's client, and so its credential. It replaces Options.Client.
type Connector[T client.Object] interface {
	// Connect is called before anything is read, written or deleted for the object, so it must be cheap.
	// It may refuse the ID. Its errors are treated as those of Locate. If one has the reason DuplicateResource,
	// the resource is another object's, and deleting this one leaves it in Azure.
	Connect(ctx context.Context, obj T, id arm.ID) (*arm.Client, error)
}

// Preparer is an Adapter that has something to do, or to wait for, before the reconciler turns to Azure.
type Preparer[T client.Object] interface {
	// Prepare is called between Locate and Connect, in each sync and in each step of a deletion. Its errors are treated as
	// those of Locate. If it writes to the object, it must give obj the new resourceVersion.
	Prepare(ctx context.Context, obj T, id arm.ID) error
}

// Voucher is an Adapter that knows which objects an earlier reconciler has written. Without it, only those that were Ready
// keep their resources, and any other whose resource exists stalls as AlreadyExists.
type Voucher[T client.Object] interface {
	// Vouch is asked until the object has the condition Owned. It may be called for any object at any time, and must not change it.
	// It should go by something that only the earlier reconciler wrote, such as a field of the status.
	Vouch(obj T) bool
}

// Bequeather is an Adapter that has something of its own to pass on when a renamed object hands its resource over.
type Bequeather[T client.Object] interface {
	// Bequeath may be called more than once, and must change neither object. An error holds the handover up.
	Bequeath(ctx context.Context, from, to T, id arm.ID) error
}

// RuleSource is an Adapter that gives an object's own rules without building its body. A deletion then has them even if
// the object's Secrets are gone. Otherwise it calls Desire, and takes the Rules that come back, with an error or without.
type RuleSource[T client.Object] interface {
	// Rules returns what Desire returns as Desired.Rules.
	Rules(obj T) []byte
}

// Reporter is an Adapter that shows more than conditions in the object's status.
type Reporter[T client.Object] interface {
	// Report may change the status and nothing else. The status is written only if it did change.
	Report(obj T, report Report)
}

// Report is what a sync has to say. It holds paths, and no values.
type Report struct {
	// Generation is the one that was synced.
	Generation int64
	// ID is "" while it is unknown. LastPut and LastDrift are nil if the record has none. Keep what was shown before.
	ID        string
	LastPut   *Put
	LastDrift *Drift
	// Located says that this sync found the resource that the object names, and that it is the one that was written, if any was.
	Located bool
	// Written says that the resource was adopted, or that a write of it may have been applied.
	Written bool
	// KnownDifferences are the declared paths that Azure does not show as declared. Drift there may go unseen.
	KnownDifferences []string
	// NotApplied are the paths at which Azure accepted a PUT, and kept the old value: declared ones, and ones that have left the body.
	NotApplied []string
	// NotShown are the other known differences, less the values that are known to be write-only.
	NotShown []string
	// Undeclared is keep or reset. It is "" unless the sync left the resource settled: keep what was shown before, and Unwatched too.
	Undeclared string
	// Unwatched are the write-only values at which only Desired.MaxAge repairs a change, since no etag shows one.
	Unwatched []string
	// Learned are the paths that repairs have proved to move by themselves.
	Learned []string
	// LeftOut points at the writable paths that Azure has and the body leaves out, of which there are none once the object
	// has been PUT. It is nil if the sync did not read the resource: keep what was shown before.
	LeftOut *[]string
	// NotCarried goes with LeftOut. Where undeclared values are kept, it lists those that Azure hides, which a PUT may erase.
	NotCarried []string
	// Paused says that all writes are withheld.
	Paused bool
	// Futile is set while some path keeps drifting although it is repaired each time.
	Futile *Futile
	// DryRun is set under the skip policy.
	DryRun *DryRun
}

// Put describes a PUT.
type Put struct {
	Time   time.Time
	Reason string
	Paths  []string
}

// Drift describes a change that someone else made.
type Drift struct {
	Time  time.Time
	Paths []string
	// By is who made it, as Azure names them, or "". A later report of the same drift may correct it.
	By string
	// Deleted says that the resource was gone. Kept says that the paths are undeclared, and have been left as they are.
	Deleted, Kept bool
}

// Futile names the paths that PUTs do not keep in place, and the rule that would end those PUTs.
type Futile struct {
	Paths []string
	Rule  string
}

// DryRun says whether and why a PUT would be sent.
type DryRun struct {
	WouldPut bool
	Reason   string
	Paths    []string
}

// Exporter is an Adapter that passes values of the resource on.
type Exporter[T client.Object] interface {
	// Export is called after every sync that leaves the resource settled, PUT or not. An error keeps Ready false.
	// What it sets in the object's status is stored with the conditions.
	Export(ctx context.Context, obj T, live Live) error
}

// Live is a settled resource.
type Live struct {
	ID arm.ID
	// Drifted says that it shows an outside change which is not being repaired. The condition Drifted is written only after Export.
	// Values that go into the request of another resource should not be passed on then.
	Drifted bool
	// Get returns its body. It costs no request, unless the type is one that is PUT without being read. If a list has stood in
	// for the GET, it fails, and the sync is repeated with a GET. As long as exports call it, no list does so again.
	Get func(ctx context.Context) ([]byte, error)
	// List calls an action such as listKeys, or one that a readActions rule names. Pass the errors of both on, wrapped or as they are.
	List func(ctx context.Context, action string) ([]byte, error)
}

// Forgetter is an Adapter that keeps something in memory for each object.
type Forgetter interface {
	// Forget is called once the object is gone.
	Forget(key types.NamespacedName)
}

// Invalid marks an error that lasts until someone acts. The object is Stalled for the reason, which is in CamelCase.
func Invalid(reason string, err error) error {
	return &adapterError{error: err, reason: reason, stalled: true}
}

// Waiting marks an error that passes when something else is ready. It is retried slowly: add a watch to be quicker.
func Waiting(reason string, err error) error { return &adapterError{error: err, reason: reason} }

// Paced is the error of an adapter that [arm.Client.Admit] has told to wait. It counts as no failure.
func Paced(wait time.Duration) error { return pacedError(wait) }

type pacedError time.Duration

func (pacedError) Error() string { return "waiting for ARM's quota" }

type adapterError struct {
	error
	reason  string
	stalled bool
}

func (e *adapterError) Unwrap() error { return e.error }
