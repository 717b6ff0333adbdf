// Package peers finds the objects that bear on a resource: of every kind that a manager reconciles, in its shard and in the others.
package peers

import (
	"context"
	"errors"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/ownership"
)

// Kind is how the objects of one kind are read and written, by its own reconciler or by that of another kind.
type Kind struct {
	GVK        schema.GroupVersionKind
	Empty      client.Object
	Defaults   goal.Permissions
	Owned      func(client.Object) owned.Object
	Conditions func(client.Object) *[]metav1.Condition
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

// Peer is another object.
type Peer struct {
	*ownership.Object
	// Cached belongs to the cache: read it only.
	Cached client.Object
	Of     *Kind
}

// Search says who is looking for other objects, and where.
type Search struct {
	Asker client.Object
	// Namespace is "" for all.
	Namespace string
	// Inherited reads the annotations of a Namespace. One that cannot be read is no error of the search.
	Inherited func(namespace string) goal.Inherited
}

// Find returns the objects at the places, other than the asker, which is of this kind.
func (k *Kind) Find(ctx context.Context, search Search, places ...Place) (found Peers, err error) {
	for _, kind := range k.kinds() {
		for _, reader := range kind.caches {
			for _, place := range places {
				objects, err := kind.list(ctx, reader, client.InNamespace(search.Namespace), place.selector())
				if err != nil {
					return nil, err
				}
				for _, obj := range objects {
					if kind != k || client.ObjectKeyFromObject(obj) != client.ObjectKeyFromObject(search.Asker) {
						found = append(found, k.describe(kind, obj, search.Inherited(obj.GetNamespace())))
					}
				}
			}
		}
	}
	return found, nil
}

func (k *Kind) describe(of *Kind, obj client.Object, inherited goal.Inherited) Peer {
	stored := of.Owned(obj)
	described := stored.Describe(stored.Record(), owned.SettingsOf(goal.PermissionsOf(obj.GetAnnotations(), inherited, of.Defaults)))
	if of != k {
		described.OtherKind = of.GVK.Kind
	}
	return Peer{Object: described, Cached: obj, Of: of}
}

// Peers is the result of a search.
type Peers []Peer

// Objects returns the peers as package ownership takes them.
func (all Peers) Objects() (objects []*ownership.Object) {
	for _, peer := range all {
		objects = append(objects, peer.Object)
	}
	return objects
}

// Get returns the peer for one of the Objects.
func (all Peers) Get(object *ownership.Object) Peer {
	return all[slices.IndexFunc(all, func(peer Peer) bool { return peer.Object == object })]
}

// ErrCacheBehind says that a peer has gone, or has been deleted, and that the cache has yet to show it.
var ErrCacheBehind = errors.New("the cache has yet to see a change to another object")

// ReadAfresh asks the API server for the peer.
func (p Peer) ReadAfresh(ctx context.Context) (client.Object, error) {
	current := p.Of.Empty.DeepCopyObject().(client.Object)
	err := p.Of.apiReader.Get(ctx, client.ObjectKeyFromObject(p.Cached), current)
	if apierrors.IsNotFound(err) || err == nil && (string(current.GetUID()) != p.UID || (current.GetDeletionTimestamp() != nil) != p.Deleting) {
		err = ErrCacheBehind
	}
	return current, err
}

// EditConditions changes an object's status, on condition that the object is unchanged.
func (k *Kind) EditConditions(ctx context.Context, obj client.Object, edit func(*[]metav1.Condition)) error {
	edited := obj.DeepCopyObject().(client.Object)
	if edit(k.Conditions(edited)); reflect.DeepEqual(edited, obj) {
		return nil
	}
	return k.PatchStatus(ctx, edited, obj)
}
