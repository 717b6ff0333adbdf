// Package peers finds the objects that bear on a resource: of every kind that a manager reconciles, in its shard and in the others.
package peers

import (
	"context"
	"reflect"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/kube/owned"
)

// Kind is how the objects of one kind are read and written, by its own reconciler or by that of another kind.
type Kind struct {
	GVK        schema.GroupVersionKind
	Empty      client.Object
	Defaults   goal.Permissions
	Owned      func(client.Object) owned.Object
	Conditions func(client.Object) *[]metav1.Condition
	// Identify returns the resource of an object that has not been synced. If that is not known, relevant says whether it may be one of the resources.
	Identify func(ctx context.Context, obj client.Object, resources []arm.ID) (id arm.ID, relevant bool, err error)
	// Commit gives an object a record, and the finalizer that goes with it.
	Commit func(context.Context, client.Object, drift.Record) error

	*Family
	// caches has the manager's first.
	caches    []client.Reader
	emptyList client.ObjectList
}

// Join indexes the kind, and makes it known to the manager's other kinds. otherShards may be nil.
func (k *Kind) Join(mgr manager.Manager, otherShards cache.Cache) error {
	list, err := mgr.GetScheme().New(k.GVK.GroupVersion().WithKind(k.GVK.Kind + "List"))
	if err != nil {
		return err
	}
	k.caches, k.emptyList = []client.Reader{mgr.GetCache()}, list.(client.ObjectList)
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

// Local returns this shard's objects of the kind. They belong to the cache: read them only.
func (k *Kind) Local(ctx context.Context, place Place) ([]client.Object, error) {
	return k.list(ctx, k.caches[0], place.selector())
}

// InNamespace is Local for a namespace.
func (k *Kind) InNamespace(ctx context.Context, namespace string) ([]client.Object, error) {
	return k.list(ctx, k.caches[0], client.InNamespace(namespace))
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

// EditConditions changes an object's status, on condition that the object is unchanged.
func (k *Kind) EditConditions(ctx context.Context, obj client.Object, edit func(*[]metav1.Condition)) error {
	edited := obj.DeepCopyObject().(client.Object)
	if edit(k.Conditions(edited)); reflect.DeepEqual(edited, obj) {
		return nil
	}
	return k.PatchStatus(ctx, edited, obj)
}
