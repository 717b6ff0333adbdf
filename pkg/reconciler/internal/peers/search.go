package peers

import (
	"context"
	"errors"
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

// Above returns the objects for the resource's ancestors.
func (s Search) Above(ctx context.Context, id arm.ID) (Peers, error) {
	var places []Place
	for ancestor := range Ancestors(id) {
		places = append(places, At(ancestor))
	}
	return s.find(ctx, metav1.NamespaceAll, places...)
}

// BearingOnDeletion returns the objects for the resource and for those beneath it. It adds the ones in the asker's namespace
// that have not been synced, unless they cannot be a new name for the asker or for an object that goes with it.
func (s Search) BearingOnDeletion(ctx context.Context, id arm.ID) (Peers, error) {
	found, err := s.find(ctx, metav1.NamespaceAll, At(id), Beneath(id))
	if err != nil {
		return nil, err
	}
	going := map[*Kind][]arm.ID{s.Of: {id}}
	for _, peer := range found {
		if peer.Deleting && peer.Owns() && peer.Namespace == s.Asker.GetNamespace() {
			going[peer.Of] = append(going[peer.Of], ResourceOf(peer.Of.Owned(peer.Cached)))
		}
	}
	nearby, err := s.find(ctx, s.Asker.GetNamespace(), unplaced)
	for _, peer := range nearby {
		id, relevant, err := peer.Of.Identify(ctx, peer.Cached, going[peer.Of])
		if err != nil {
			return nil, err
		}
		if peer.Resource = id.Key(); relevant {
			found = append(found, peer)
		}
	}
	return found, err
}

func (s Search) find(ctx context.Context, namespace string, places ...Place) (found Peers, err error) {
	for _, kind := range s.Of.kinds() {
		for _, reader := range kind.caches {
			for _, place := range places {
				objects, err := kind.list(ctx, reader, client.InNamespace(namespace), place.selector())
				if err != nil {
					return nil, err
				}
				for _, obj := range objects {
					if kind != s.Of || client.ObjectKeyFromObject(obj) != client.ObjectKeyFromObject(s.Asker) {
						found = append(found, s.describe(kind, obj))
					}
				}
			}
		}
	}
	return found, nil
}

func (s Search) describe(kind *Kind, obj client.Object) Peer {
	stored, settings := kind.Owned(obj), owned.SettingsOf(goal.PermissionsOf(obj.GetAnnotations(), s.Inherited(obj.GetNamespace()), kind.Defaults))
	described := stored.Describe(stored.Record(), settings)
	if kind != s.Of {
		described.OtherKind = kind.GVK.Kind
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
