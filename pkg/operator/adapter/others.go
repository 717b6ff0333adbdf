package adapter

import (
	"context"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/operator/armresource"
)

// others is what a shard knows of the rest: a stub of every ARMResource, and a copy of those that its own objects refer to.
type others struct {
	shard labels.Selector

	stubs  cache.Cache
	copies sync.Map // client.ObjectKey to *v1alpha1.ARMResource
}

// watchOthers needs a second cache, since the manager's applies the shard's selector.
func watchOthers(mgr manager.Manager, own Options) (*others, error) {
	o := &others{shard: own.Shard}
	whole, err := cluster.New(mgr.GetConfig(), func(opts *cluster.Options) {
		opts.Scheme, opts.HTTPClient, opts.Logger = mgr.GetScheme(), mgr.GetHTTPClient(), mgr.GetLogger()
		opts.Cache = own.CacheWith(o.toStub)
	})
	if err != nil {
		return nil, err
	}
	o.stubs = whole.GetCache()
	return o, mgr.Add(whole)
}

// toStub is the cache's transform, which may be applied twice. Of another shard's object it keeps what
// reconciler.Options.OtherShards asks for, and of our own only the name and version.
func (o *others) toStub(cached any) (any, error) {
	obj, ok := cached.(*v1alpha1.ARMResource)
	if !ok || obj.UID == "" {
		return cached, nil
	}
	stub := &v1alpha1.ARMResource{ObjectMeta: metav1.ObjectMeta{Namespace: obj.Namespace, Name: obj.Name, ResourceVersion: obj.ResourceVersion}}
	if !o.shard.Matches(labels.Set(obj.Labels)) {
		stub.ObjectMeta = obj.ObjectMeta
		stub.ManagedFields, stub.Annotations = nil, goal.Relevant(obj.Annotations)
		stub.Spec = v1alpha1.ARMResourceSpec{Type: obj.Spec.Type, Name: obj.Spec.Name, Parent: obj.Spec.Parent}
		if obj.Spec.NameFrom != nil {
			stub.Spec.NameFrom, stub.Spec.Inputs = obj.Spec.NameFrom, obj.Spec.Inputs
		}
		stub.Status = v1alpha1.ARMResourceStatus{
			ID: obj.Status.ID, Conditions: obj.Status.Conditions, Correctable: obj.Status.Correctable, ObservedGeneration: obj.Status.ObservedGeneration,
		}
	}
	return stub, nil
}

func isElsewhere(stub client.Object) bool { return stub.GetUID() != "" }

// get returns an object that the shard's cache lacks, or nil. It asks the API server only when the watch has seen another version.
func (o *others) get(ctx context.Context, api client.Reader, key client.ObjectKey) (*v1alpha1.ARMResource, error) {
	if o == nil {
		return nil, nil
	}
	stub := &v1alpha1.ARMResource{}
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
	obj.ManagedFields = nil
	o.copies.Store(key, obj)
	return obj, nil
}

// onChangeElsewhere wakes the referrers of another shard's object, and those of its children that may be waiting for it.
func (a *adapter) onChangeElsewhere() source.Source {
	changed := func(ctx context.Context, stub client.Object, _ bool, q queue) {
		a.others.copies.Delete(client.ObjectKeyFromObject(stub))
		if isElsewhere(stub) {
			a.tenants.release(client.ObjectKeyFromObject(stub))
			a.enqueueWaiting(ctx, q, stub, armresource.IsReady)
		}
	}
	return source.Kind[client.Object](a.others.stubs, &v1alpha1.ARMResource{}, onChange(changed))
}

// isOurs reports whether this operator syncs the object.
func (a *adapter) isOurs(obj client.Object) bool {
	return a.others == nil || a.others.shard.Matches(labels.Set(obj.GetLabels()))
}
