package reconciler

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"iter"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/ownership"
)

// The index of objects by resource. An object is listed under its resourceKey and the beneathKey of each ancestor,
// or as unplaced if it does not say which resource its spec stands for.
const (
	resourceIndex = "putless.dev/resource"
	unplaced      = "unplaced"
)

// resourceKey takes an ID in lower case. The digest needs a sixth of its room, and is kept several times for each object.
func resourceKey(id string) string {
	digest := sha256.Sum256([]byte(id))
	return base64.RawURLEncoding.EncodeToString(digest[:16])
}

func beneathKey(id arm.ID) string { return resourceKey(id.Key() + "/") }

// ancestors leaves out the subscription, which no object deletes.
func ancestors(id arm.ID) iter.Seq[arm.ID] {
	return func(yield func(arm.ID) bool) {
		for id = id.Parent(); !id.IsZero() && id.Name() != id.Subscription() && yield(id); {
			id = id.Parent()
		}
	}
}

// peers finds the objects of the kind, in this shard and in the others. They belong to the caches: read them only.
type peers[T client.Object] struct {
	// caches has the manager's first.
	caches    []client.Reader
	emptyList client.ObjectList
}

func (r *reconciler[T]) indexPeers(mgr manager.Manager, gvk schema.GroupVersionKind) error {
	list, err := mgr.GetScheme().New(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
	if err != nil {
		return err
	}
	r.peers = peers[T]{caches: []client.Reader{mgr.GetCache()}, emptyList: list.(client.ObjectList)}
	if elsewhere := r.opts.OtherShards; elsewhere != nil {
		if err := elsewhere.IndexField(context.Background(), r.kind, resourceIndex, r.indexKeys); err != nil {
			return err
		}
		r.peers.caches = append(r.peers.caches, elsewhere)
	}
	return mgr.GetFieldIndexer().IndexField(context.Background(), r.kind, resourceIndex, r.indexKeys)
}

func (r *reconciler[T]) indexKeys(obj client.Object) []string {
	if obj.GetUID() == "" {
		return nil
	}
	id := r.placeOf(obj.(T))
	if id.IsZero() {
		return []string{unplaced}
	}
	keys := []string{resourceKey(id.Key())}
	for ancestor := range ancestors(id) {
		keys = append(keys, beneathKey(ancestor))
	}
	return keys
}

// placeOf returns the resource that the object's record or condition names, or the zero ID if an edit of the spec may have changed that.
func (r *reconciler[T]) placeOf(obj T) (id arm.ID) {
	record, condition := r.owned(obj).Record(), meta.FindStatusCondition(*r.adapter.Conditions(obj), owned.Condition)
	if record.Bound() || condition != nil && condition.ObservedGeneration == obj.GetGeneration() {
		id, _ = arm.ParseID(record.ID)
	}
	return id
}

// find returns the objects under a key of the index, in one namespace or in all.
func (p *peers[T]) find(ctx context.Context, namespace, key string) (found []T, err error) {
	for _, reader := range p.caches {
		objects, err := p.list(ctx, reader, client.InNamespace(namespace), client.MatchingFields{resourceIndex: key})
		if err != nil {
			return nil, err
		}
		found = append(found, objects...)
	}
	return found, nil
}

func (p *peers[T]) list(ctx context.Context, reader client.Reader, opts ...client.ListOption) (objects []T, err error) {
	list := p.emptyList.DeepCopyObject().(client.ObjectList)
	if err := reader.List(ctx, list, append(opts, client.UnsafeDisableDeepCopy)...); err != nil {
		return nil, err
	}
	err = meta.EachListItem(list, func(item runtime.Object) error {
		objects = append(objects, item.(T))
		return nil
	})
	return objects, err
}

// self describes the pass's own object.
func (p *pass[T]) self() *ownership.Object {
	self := p.owned(p.obj).Describe(p.record(), owned.SettingsOf(p.may, nil))
	self.Resource = p.address.ID.Key()
	return self
}

// others describes the other objects under a key of the index. What is wrong with one of them is no error of this pass.
func (p *pass[T]) others(ctx context.Context, namespace, key string) (others []*ownership.Object, err error) {
	found, err := p.peers.find(ctx, namespace, key)
	for _, obj := range found {
		if client.ObjectKeyFromObject(obj) == client.ObjectKeyFromObject(p.obj) {
			continue
		}
		settings := owned.SettingsOf(goal.PermissionsOf(obj.GetAnnotations(), p.inherited(ctx, obj.GetNamespace()), p.defaults()))
		other := p.owned(obj).Describe(p.owned(obj).Record(), settings)
		if key == unplaced {
			id, relevant, err := p.identify(ctx, obj)
			if other.Resource = id.Key(); err != nil {
				return nil, err
			} else if !relevant {
				continue
			}
		}
		others = append(others, other)
	}
	return others, err
}
