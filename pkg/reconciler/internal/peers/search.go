package peers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/ownership"
)

// Search looks for other objects on behalf of one.
type Search struct {
	Asker client.Object
	Of    *Kind
	// Inherited reads the annotations of a Namespace. One that cannot be read is no error of the search.
	Inherited func(namespace string) goal.Inherited
}

// Namesakes returns the objects for the resource.
func (s Search) Namesakes(ctx context.Context, id arm.ID) (Peers, error) {
	return s.find(ctx, metav1.NamespaceAll, At(id))
}

// Above returns the objects in the asker's namespace for the resource's ancestors.
func (s Search) Above(ctx context.Context, id arm.ID) (Peers, error) {
	return s.find(ctx, s.Asker.GetNamespace(), above(id)...)
}

// ErrUnidentified is the error of Claimed for an object that may turn out to name the resource.
var ErrUnidentified = errors.New("it is not known yet which resource that object names")

// Claimed reports whether another object manages the resource, or is about to.
func (s Search) Claimed(ctx context.Context, id arm.ID) (bool, error) {
	synced, err := s.Namesakes(ctx, id)
	unsynced, unidentified := s.identified(ctx, s.Asker.GetNamespace(), []arm.ID{id})
	err = cmp.Or(err, unidentified)
	for _, peer := range append(synced, unsynced...) {
		switch near := peer.Namespace == s.Asker.GetNamespace(); {
		case peer.Resource == id.Key() && (peer.MayWrite() && (near || peer.HasAccess()) || near && !peer.Watches):
			return true, nil
		case peer.Resource == "":
			err = cmp.Or(err, fmt.Errorf("the edit would delete %s, which %s may take over: %w", id, peer, ErrUnidentified))
		}
	}
	return false, err
}

// BearingOnDeletion returns the Others of an ownership.Deletion for the asker, which self describes.
func (s Search) BearingOnDeletion(ctx context.Context, self *ownership.Object, id arm.ID) (Peers, error) {
	found, err := s.find(ctx, metav1.NamespaceAll, append(above(id), At(id), beneath(id))...)
	if err != nil {
		return nil, err
	}
	going := map[string][]arm.ID{}
	for _, object := range self.WithGoing(found.Objects()) {
		id, _ := arm.ParseID(object.Address.ID) // It is indexed by that.
		going[object.Namespace] = append(going[object.Namespace], id)
	}
	for _, namespace := range slices.Sorted(maps.Keys(going)) {
		nearby, err := s.identified(ctx, namespace, going[namespace])
		if err != nil {
			return nil, err
		}
		found = append(found, nearby...)
	}
	return found, s.markDeletedKinds(ctx, found)
}

// identified returns the objects in the namespace that have not been synced, less those that are known to name none of the resources.
func (s Search) identified(ctx context.Context, namespace string, resources []arm.ID) (found Peers, err error) {
	unsynced, err := s.find(ctx, namespace, unplaced)
	for _, peer := range unsynced {
		id, relevant, err := peer.Of.Identify(ctx, peer.Cached, resources)
		if err != nil {
			return nil, err
		}
		if peer.Resource, peer.Address.ID = id.Key(), id.String(); relevant {
			found = append(found, peer)
		}
	}
	return found, err
}

// markDeletedKinds has the objects that only go with their CRD count as detaching.
func (s Search) markDeletedKinds(ctx context.Context, found Peers) (err error) {
	deleted := map[*Kind]bool{s.Of: false}
	for _, peer := range found {
		if _, asked := deleted[peer.Of]; peer.Deleting && !asked {
			if deleted[peer.Of], err = peer.Of.CRD.BeingDeleted(ctx); err != nil {
				return err
			}
		}
		peer.Detaches = peer.Detaches || deleted[peer.Of]
	}
	return nil
}

func (s Search) find(ctx context.Context, namespace string, places ...Place) (found Peers, err error) {
	for _, kind := range s.Of.kinds() {
		for shard, reader := range kind.caches {
			for _, place := range places {
				objects, err := kind.list(ctx, reader, client.InNamespace(namespace), place.selector())
				if err != nil {
					return nil, err
				}
				for _, obj := range objects {
					if !kind.isDone(obj) && (kind != s.Of || client.ObjectKeyFromObject(obj) != client.ObjectKeyFromObject(s.Asker)) {
						found = append(found, s.describe(kind, obj, shard > 0))
					}
				}
			}
		}
	}
	return found, nil
}

func (s Search) describe(kind *Kind, obj client.Object, otherShard bool) Peer {
	stored, settings := kind.Owned(obj), owned.SettingsOf(goal.PermissionsOf(obj.GetAnnotations(), s.Inherited(obj.GetNamespace()), kind.Defaults))
	record := stored.Record()
	described := stored.Describe(record, settings)
	described.AwaitsOtherShard = otherShard && record.Deletion == nil
	if kind != s.Of {
		described.OtherKind = kind.name
	}
	return Peer{Object: described, Cached: obj, Of: kind}
}

// Peer is another object.
type Peer struct {
	*ownership.Object
	// Cached belongs to the cache: read it only.
	Cached client.Object
	Of     *Kind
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

// Edit calls write with the peer as the API server has it. It passes over one that the operator has no role for,
// since such an object writes and deletes nothing either.
func (p Peer) Edit(ctx context.Context, write func(client.Object) error) error {
	current, err := p.ReadAfresh(ctx)
	if err == nil {
		err = write(current)
	}
	if apierrors.IsForbidden(err) {
		return nil
	}
	return err
}
