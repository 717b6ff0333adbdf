// Package peers finds the objects that bear on a resource: of every kind that a manager reconciles, in its shard and in the others.
package peers

import (
	"cmp"
	"context"
	"reflect"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/kube/crd"
	"github.com/putless/putless/pkg/kube/owned"
)

// Kind is how the objects of one kind are read and written, by its own reconciler or by that of another kind.
type Kind struct {
	Empty    client.Object
	Defaults goal.Permissions
	// Unfenced says that the kind's writes go on right after a freeze.
	Unfenced     bool
	HasFinalizer func(client.Object) bool
	Owned        func(client.Object) owned.Object
	Conditions   func(client.Object) *[]metav1.Condition
	// Identify returns the resource of an object that has not been synced. If that is not known, relevant says whether it may be one of the resources.
	Identify func(ctx context.Context, obj client.Object, resources []arm.ID) (id arm.ID, relevant bool, err error)
	// Commit gives an object a record, and the finalizer that goes with it.
	Commit func(context.Context, client.Object, drift.Record) error

	*Family
	CRD  crd.Kind
	name string
	// caches has the manager's first.
	caches    []client.Reader
	emptyList client.ObjectList
	queue     atomic.Pointer[queue]
}

// Join indexes the kind, and makes it known to the manager's other kinds. otherShards may be nil.
func (k *Kind) Join(mgr manager.Manager, otherShards cache.Cache) error {
	gvk, err := apiutil.GVKForObject(k.Empty, mgr.GetScheme())
	if err != nil {
		return err
	}
	if k.CRD, err = crd.For(gvk, cmp.Or(mgr.GetConfig(), &rest.Config{}), mgr.GetHTTPClient()); err != nil {
		return err
	}
	list, err := mgr.GetScheme().New(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
	if err != nil {
		return err
	}
	k.name, k.caches, k.emptyList = gvk.Kind, []client.Reader{mgr.GetCache()}, list.(client.ObjectList)
	if otherShards != nil {
		if err := otherShards.IndexField(context.Background(), k.Empty, resourceIndex, k.placesOf); err != nil {
			return err
		}
		k.caches = append(k.caches, otherShards)
	}
	if err := mgr.GetFieldIndexer().IndexField(context.Background(), k.Empty, resourceIndex, k.placesOf); err != nil {
		return err
	}
	return join(mgr, k)
}

func (k *Kind) list(ctx context.Context, reader client.Reader, opts ...client.ListOption) (objects []client.Object, err error) {
	list := k.emptyList.DeepCopyObject().(client.ObjectList)
	if err := reader.List(ctx, list, append(opts, client.UnsafeDisableDeepCopy)...); err != nil {
		return nil, err
	}
	err = meta.EachListItem(list, func(item runtime.Object) error {
		objects = append(objects, item.(client.Object))
		return nil
	})
	return objects, err
}

// StoreOwned gives an object the condition that goes with the record, on condition that the object is unchanged.
// A kind without a status subresource has only the record.
func (k *Kind) StoreOwned(ctx context.Context, obj client.Object, record drift.Record) error {
	edited := obj.DeepCopyObject().(client.Object)
	if owned.Store(k.Conditions(edited), record.Owned, record.ID, obj.GetGeneration()); reflect.DeepEqual(edited, obj) {
		return nil
	}
	return client.IgnoreNotFound(k.PatchStatus(ctx, edited, obj))
}
