package reconciler

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/goal"
)

const claimIndex = "putless.dev/claim"

// claims keeps two objects from managing one resource. A claim is a record that names the resource,
// or, until that record is in the cache, a reservation.
type claims struct {
	cache client.Reader
	list  client.ObjectList

	mu       sync.Mutex
	reserved map[string]types.NamespacedName
	byObject map[types.NamespacedName]string
}

func newClaims(mgr manager.Manager, kind client.Object, opts Options) (*claims, error) {
	gvk, err := apiutil.GVKForObject(kind, mgr.GetScheme())
	if err != nil {
		return nil, err
	}
	list, err := mgr.GetScheme().New(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
	if err != nil {
		return nil, err
	}
	err = mgr.GetFieldIndexer().IndexField(context.Background(), kind, claimIndex, func(obj client.Object) []string {
		record := recordOf(opts.Key, obj)
		if policy, _ := policyOf(obj.GetAnnotations(), opts.DefaultPolicy); policy == Skip || record.ID == "" || !record.Voided().Written {
			return nil
		}
		return []string{strings.ToLower(record.ID)}
	})
	return &claims{
		cache:    mgr.GetCache(),
		list:     list.(client.ObjectList),
		reserved: map[string]types.NamespacedName{},
		byObject: map[types.NamespacedName]string{},
	}, err
}

// take claims the resource for the object, or fails with the name of the object that has it.
func (c *claims) take(ctx context.Context, obj client.Object, id arm.ID) error {
	first, onRecord, err := c.recorded(ctx, obj, id)
	if err != nil {
		return err
	}
	self := client.ObjectKeyFromObject(obj)

	c.mu.Lock()
	defer c.mu.Unlock()
	reserver, reserved := c.reserved[id.Key()]
	claimed := onRecord || reserved && reserver == self
	c.releaseLocked(self)
	switch {
	case first != nil && (!claimed || older(first, obj)):
		return duplicate(client.ObjectKeyFromObject(first), id)
	case reserved && !claimed:
		return duplicate(reserver, id)
	}
	c.reserved[id.Key()], c.byObject[self] = self, id.Key()
	return nil
}

func duplicate(first types.NamespacedName, id arm.ID) error {
	return Invalid(reasonDuplicate, fmt.Errorf("%s already manages %s: delete this object, or set %s: skip on it to watch the resource",
		strings.TrimPrefix(first.String(), "/"), id, goal.PolicyAnnotation))
}

// recorded finds the oldest other object whose record names the resource, and says whether the object's own does.
func (c *claims) recorded(ctx context.Context, obj client.Object, id arm.ID) (first client.Object, own bool, err error) {
	list := c.list.DeepCopyObject().(client.ObjectList)
	if err := c.cache.List(ctx, list, client.MatchingFields{claimIndex: id.Key()}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, false, err
	}
	err = meta.EachListItem(list, func(item runtime.Object) error {
		if other := item.(client.Object); client.ObjectKeyFromObject(other) == client.ObjectKeyFromObject(obj) {
			own = true
		} else if first == nil || older(other, first) {
			first = other
		}
		return nil
	})
	return first, own, err
}

func older(a, b client.Object) bool {
	return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), cmp.Compare(a.GetUID(), b.GetUID())) < 0
}

func (c *claims) release(key types.NamespacedName) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.releaseLocked(key)
}

func (c *claims) releaseLocked(key types.NamespacedName) {
	if id := c.byObject[key]; c.reserved[id] == key {
		delete(c.reserved, id)
	}
	delete(c.byObject, key)
}
