package reconciler

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/ownership"
)

// The index of objects by claim. Its key is the resourceKey if a record names one, and otherwise one of these.
const (
	claimIndex = "putless.dev/claim"
	// recordLost lists the objects that claim a resource, but have no record that says which.
	recordLost = "record lost"
	// unclaimed lists the objects that claim none, and may be waiting for one.
	unclaimed = "unclaimed"
)

// resourceKey is a digest, which takes a sixth of the room of an ID, and is kept three times for each object.
func resourceKey(id string) string {
	digest := sha256.Sum256([]byte(strings.ToLower(id)))
	return base64.RawURLEncoding.EncodeToString(digest[:16])
}

// managedReasons are those of Ready that only the resource's owner gets.
var managedReasons = []string{"Synced", reasonNotApplied, "Unsteady", string(drift.ReasonPaused), string(drift.ReasonReported)}

// peers finds the objects of the kind, in this shard and in the others.
type peers[T client.Object] struct {
	own       client.Reader
	elsewhere cache.Cache // nil without shards
	emptyList client.ObjectList
}

// peer is an object in a cache. Read it only.
type peer[T client.Object] struct {
	obj       T
	elsewhere bool
}

func (r *reconciler[T]) indexPeers(mgr manager.Manager) error {
	gvk, err := apiutil.GVKForObject(r.kind, mgr.GetScheme())
	if err != nil {
		return err
	}
	list, err := mgr.GetScheme().New(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
	if err != nil {
		return err
	}
	r.peers = peers[T]{own: mgr.GetCache(), elsewhere: r.opts.OtherShards, emptyList: list.(client.ObjectList)}
	if r.peers.elsewhere != nil {
		if err := r.peers.elsewhere.IndexField(context.Background(), r.kind, claimIndex, r.claimKeys); err != nil {
			return err
		}
	}
	return mgr.GetFieldIndexer().IndexField(context.Background(), r.kind, claimIndex, r.claimKeys)
}

func (r *reconciler[T]) claimKeys(obj client.Object) []string {
	record := recordOf(r.opts.Key, obj)
	switch strength := r.claimOf(obj.(T), record).Strength; {
	case obj.GetUID() == "":
		return nil
	case strength >= ownership.Writing && record.ID != "":
		return []string{resourceKey(record.ID)}
	case strength != ownership.None:
		return []string{recordLost}
	case obj.GetDeletionTimestamp() == nil:
		return []string{unclaimed}
	}
	return nil
}

func (r *reconciler[T]) claimOf(obj T, record drift.Record) ownership.Claim {
	evidence := ownership.Evidence{Record: record, HasFinalizer: r.holderOf(obj).hasFinalizer(), Duplicate: r.isDuplicate(obj)}
	if ready := meta.FindStatusCondition(*r.adapter.Conditions(obj), conditionReady); ready != nil {
		//safeguard:claim-while-provisioning
		provisioning := ready.Reason == string(drift.ReasonProvisioning)
		evidence.Synced = ready.Status == metav1.ConditionTrue && slices.Contains(managedReasons, ready.Reason) || provisioning
	}
	return ownership.Claim{
		Strength: evidence.Strength(), Deleting: obj.GetDeletionTimestamp() != nil,
		Created: obj.GetCreationTimestamp().Time, UID: string(obj.GetUID()),
	}
}

// isDuplicate reports whether the object's last sync found that another manages its resource.
func (r *reconciler[T]) isDuplicate(obj T) bool {
	ready := meta.FindStatusCondition(*r.adapter.Conditions(obj), conditionReady)
	return ready != nil && ready.Reason == reasonDuplicate
}

// find returns the objects under a key of the index, in one namespace or in all.
func (p *peers[T]) find(ctx context.Context, namespace, key string) (found []peer[T], err error) {
	for i, reader := range []client.Reader{p.own, p.elsewhere} {
		if reader == nil {
			continue
		}
		objects, err := p.list(ctx, reader, client.InNamespace(namespace), client.MatchingFields{claimIndex: key})
		if err != nil {
			return nil, err
		}
		for _, obj := range objects {
			found = append(found, peer[T]{obj: obj, elsewhere: i > 0})
		}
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

// namesakes returns the other objects that name the pass's resource and do not merely watch it:
// those whose record says so, and those under the further keys of the index.
func (p *pass[T]) namesakes(ctx context.Context, namespace string, further ...string) (found []peer[T], err error) {
	resource := p.address.ID.Key()
	byRecord := resourceKey(resource)
	for _, key := range append([]string{byRecord}, further...) {
		candidates, err := p.peers.find(ctx, namespace, key)
		if err != nil {
			return nil, err
		}
		for _, other := range candidates {
			if client.ObjectKeyFromObject(other.obj) == client.ObjectKeyFromObject(p.obj) {
				continue
			}
			if key != byRecord {
				if id, err := p.identify(ctx, other.obj); err != nil {
					return nil, err
				} else if id.Key() != resource {
					continue
				}
			}
			if watches, err := p.onlyWatches(ctx, other.obj); err != nil {
				return nil, err
			} else if !watches {
				found = append(found, other)
			}
		}
	}
	return found, nil
}
