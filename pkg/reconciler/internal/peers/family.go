package peers

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/putless/putless/pkg/kube/leader"
)

// families holds the Family of each manager, under the manager's cache, which a wrapped manager shares.
// A manager has no place of its own in which one controller could find another.
var families sync.Map

// Family is what the kinds of one manager share.
type Family struct {
	watchdog leader.Watchdog

	client    client.Client
	apiReader client.Reader

	mu      sync.Mutex
	members []*Kind
	// reserver and reserved tell which object of this process has written which resource, before any cache shows it.
	reserver map[Place]types.UID
	reserved map[types.UID]Place
}

// NewFamily returns one that has no kinds yet.
func NewFamily(c client.Client, apiReader client.Reader) *Family {
	return &Family{client: c, apiReader: apiReader, reserver: map[Place]types.UID{}, reserved: map[types.UID]Place{}}
}

func join(mgr manager.Manager, kind *Kind) error {
	stored, known := families.LoadOrStore(mgr.GetCache(), NewFamily(mgr.GetClient(), mgr.GetAPIReader()))
	f := stored.(*Family)
	f.mu.Lock()
	kind.Family, f.members = f, append(f.members, kind)
	f.mu.Unlock()
	if known {
		return nil
	}
	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		defer families.Delete(mgr.GetCache())
		return f.watchdog.Start(ctx)
	}))
}

func (f *Family) kinds() []*Kind {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clip(f.members)
}

// Fence fails if the process may have lost its lease without knowing it yet.
func (k *Kind) Fence() error {
	if k.Unfenced {
		return nil
	}
	return k.watchdog.Check()
}

// PatchStatus writes what has changed since before, on condition that nobody else has changed the object.
func (k *Kind) PatchStatus(ctx context.Context, obj, before client.Object) error {
	if err := k.Fence(); err != nil {
		return err
	}
	return k.client.Status().Patch(ctx, obj, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// Reserve fails if another object has reserved the resource, unless it is told to override that one.
func (f *Family) Reserve(obj types.UID, resource Place, override bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if reserver, taken := f.reserver[resource]; taken && reserver != obj && !override {
		return false
	}
	f.reserver[resource], f.reserved[obj] = obj, resource
	return true
}

// Release ends the object's reservation, if it has one.
func (f *Family) Release(obj types.UID) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if resource := f.reserved[obj]; f.reserver[resource] == obj {
		delete(f.reserver, resource)
	}
	delete(f.reserved, obj)
}
