package operator

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/goal"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/state"
)

// byClaim is an index of stubs, and the one annotation that those of other shards have.
const byClaim = "claim"

// others is what a shard knows of the rest: a stub of every ARMResource, and a copy of those that its own objects refer to.
type others struct {
	shard  labels.Selector
	key    *fingerprint.Key
	policy reconciler.Policy // the default

	stubs  cache.Cache
	copies sync.Map // client.ObjectKey to *v1alpha1.ARMResource
}

func newStub() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "ARMResource"}}
}

// watchOthers needs a second cache, since the manager's applies the shard's selector to metadata too.
func watchOthers(ctx context.Context, mgr manager.Manager, cfg *Config, shard labels.Selector, key *fingerprint.Key) (*others, error) {
	o := &others{shard: shard, key: key, policy: cfg.DefaultPolicy}
	whole, err := cluster.New(mgr.GetConfig(), func(opts *cluster.Options) {
		opts.Scheme, opts.HTTPClient, opts.Logger = mgr.GetScheme(), mgr.GetHTTPClient(), mgr.GetLogger()
		opts.Cache = cache.Options{DefaultNamespaces: targetNamespaces(cfg), DefaultTransform: o.toStub, ReaderFailOnMissingInformer: true}
	})
	if err != nil {
		return nil, err
	}
	o.stubs = whole.GetCache()
	err = o.stubs.IndexField(ctx, newStub(), byClaim, func(stub client.Object) []string {
		if claim := stub.GetAnnotations()[byClaim]; claim != "" {
			return []string{claim}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("watching the other shards: %w", err)
	}
	return o, mgr.Add(whole)
}

// toStub is the cache's transform, which may be applied twice. Only a stub has no generation.
func (o *others) toStub(cached any) (any, error) {
	obj, ok := cached.(*metav1.PartialObjectMetadata)
	if !ok || obj.Generation == 0 {
		return cached, nil
	}
	stub := metav1.ObjectMeta{Namespace: obj.Namespace, Name: obj.Name, UID: obj.UID, ResourceVersion: obj.ResourceVersion, CreationTimestamp: obj.CreationTimestamp}
	if !o.shard.Matches(labels.Set(obj.Labels)) {
		stub.Annotations = map[string]string{byClaim: o.claimOf(obj)}
	}
	obj.ObjectMeta = stub
	return obj, nil
}

func isElsewhere(stub client.Object) bool { return stub.GetAnnotations() != nil }

func (o *others) recordOf(obj client.Object) drift.Record {
	record, _ := state.Read(o.key, string(obj.GetUID()), obj.GetAnnotations()) // Unreadable or forged is as good as none.
	return record
}

func (o *others) isWatchedOnly(obj client.Object) bool {
	_, policy := goal.Policy(obj.GetAnnotations())
	return cmp.Or(reconciler.Policy(policy), o.policy) == reconciler.Skip
}

// claimOf returns the key of the resource that an object has written and still manages, or "".
func (o *others) claimOf(obj client.Object) string {
	if record := o.recordOf(obj); record.Voided().Written && !o.isWatchedOnly(obj) {
		return strings.ToLower(record.ID)
	}
	return ""
}

// checkClaim applies the reconciler's rule across shards: an object yields to one that has written, or if both have, to the older.
func (o *others) checkClaim(ctx context.Context, obj *v1alpha1.ARMResource, id arm.ID) error {
	if o == nil || o.isWatchedOnly(obj) {
		return nil
	}
	rivals := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "ARMResourceList"}}
	if err := o.stubs.List(ctx, rivals, client.MatchingFields{byClaim: id.Key()}); err != nil {
		return err
	}
	for _, rival := range rivals.Items {
		name := client.ObjectKeyFromObject(&rival)
		older := cmp.Or(rival.CreationTimestamp.Compare(obj.CreationTimestamp.Time), cmp.Compare(rival.UID, obj.UID)) < 0
		if name != client.ObjectKeyFromObject(obj) && (older || o.claimOf(obj) != id.Key()) {
			return reconciler.Invalid(reasonDuplicate, fmt.Errorf("%s, in another shard, already manages %s: delete this object, or set %s: skip on it to watch the resource",
				name, id, goal.PolicyAnnotation))
		}
	}
	return nil
}

// get returns an object that the shard's cache lacks, or nil. It asks the API server only when the watch has seen another version.
func (o *others) get(ctx context.Context, api client.Reader, key client.ObjectKey) (*v1alpha1.ARMResource, error) {
	if o == nil {
		return nil, nil
	}
	stub := newStub()
	if err := o.stubs.Get(ctx, key, stub); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	if kept, ok := o.copies.Load(key); ok && kept.(*v1alpha1.ARMResource).ResourceVersion == stub.ResourceVersion {
		return kept.(*v1alpha1.ARMResource), nil
	}
	obj := &v1alpha1.ARMResource{}
	if err := api.Get(ctx, key, obj); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	obj.ManagedFields, obj.Spec.Body.Raw = nil, nil
	delete(obj.Annotations, state.SnapshotAnnotation)
	o.copies.Store(key, obj)
	return obj, nil
}

// onChangeElsewhere wakes the referrers of another shard's object, and those of its children that may be waiting for it.
func (a *adapter) onChangeElsewhere() source.Source {
	changed := func(ctx context.Context, stub client.Object, q queue) {
		a.others.copies.Delete(client.ObjectKeyFromObject(stub))
		if isElsewhere(stub) {
			a.tenants.release(client.ObjectKeyFromObject(stub))
			a.enqueue(ctx, q, stub.GetNamespace(), byParent, stub.GetName(), isReady)
			a.enqueue(ctx, q, stub.GetNamespace(), bySource, stub.GetName(), nil)
		}
	}
	return source.Kind[client.Object](a.others.stubs, newStub(), handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) {
			if !e.IsInInitialList {
				changed(ctx, e.Object, q)
			}
		},
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) {
			if e.ObjectOld.GetResourceVersion() != e.ObjectNew.GetResourceVersion() {
				changed(ctx, e.ObjectNew, q)
			}
		},
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { changed(ctx, e.Object, q) },
	})
}
