package reconciler

import (
	"context"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/ownership"
)

// contest fails if another object keeps this one from its resource, and has this one give up what it had.
func (p *pass[T]) contest(ctx context.Context) error {
	others, err := p.others(ctx, metav1.NamespaceAll, resourceKey(p.address.ID.Key()))
	if len(others) == 0 || err != nil {
		return err
	}
	//safeguard:contest
	rival := p.self().Rival(others)
	if rival == nil {
		return nil
	}
	record := p.record()
	lost := record.Disowned(ownership.Decide(ownership.Facts{State: record.Owned, Rival: true}))
	if record.Owned.MayWrite() {
		// Ownership that is given up cannot be taken back, so the cache's word is not enough.
		if _, err := p.readAfresh(ctx, rival); err != nil {
			return err
		}
		// Otherwise the record would raise the condition again.
		if lost, err = p.engine.Store.Commit(ctx, p.holder, lost); err != nil {
			return err
		}
	}
	p.result.Record, p.stepped = lost, true
	advice := "To watch the resource from here, set " + annotation.Policy + ": skip"
	if rival.Namespace == p.obj.GetNamespace() {
		advice = fmt.Sprintf("If this is a rename, delete %s, which then hands the resource over. %s", rival, advice)
	}
	return Invalid(reasonDuplicate, fmt.Errorf("%s already manages %s. %s", rival, p.address.ID, advice))
}

// readAfresh asks the API server for another object. If that is no longer there, it puts the pass off until the cache knows.
func (p *pass[T]) readAfresh(ctx context.Context, other *ownership.Object) (T, error) {
	current := p.kind.DeepCopyObject().(T)
	err := p.apiReader.Get(ctx, client.ObjectKey{Namespace: other.Namespace, Name: other.Name}, current)
	if apierrors.IsNotFound(err) || err == nil && (string(current.GetUID()) != other.UID || (current.GetDeletionTimestamp() != nil) != other.Deleting) {
		err = Paced(time.Second)
	}
	return current, err
}

// reserve puts a PUT off while another object of this process has written the resource, and the cache has yet to show that.
func (p *pass[T]) reserve(record drift.Record) error {
	//safeguard:reservation
	if !p.reservations.reserve(client.ObjectKeyFromObject(p.obj), resourceKey(p.address.ID.Key()), record.Owned.Owns() && record.Owned.Written) {
		return Paced(time.Second)
	}
	return nil
}

// releaseUnlessWritten keeps an object from blocking a resource that it has never written, and may have no right to.
func (p *pass[T]) releaseUnlessWritten() {
	record := p.record()
	writing := record.Write != nil || record.Unanswered != nil && record.Unanswered.MayLand(p.now())
	if p.released || p.policy == Skip || !record.Owned.MayWrite() || !record.Owned.Written && !writing {
		p.reservations.release(client.ObjectKeyFromObject(p.obj))
	}
}

// reservations are the resources that this process has written, each under its resourceKey.
type reservations struct {
	mu         sync.Mutex
	byResource map[string]types.NamespacedName
	byObject   map[types.NamespacedName]string
}

// reserve fails if another object has reserved the resource, unless it is told to override that one.
func (r *reservations) reserve(obj types.NamespacedName, resource string, override bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if holder, taken := r.byResource[resource]; taken && holder != obj && !override {
		return false
	}
	if r.byResource == nil {
		r.byResource, r.byObject = map[string]types.NamespacedName{}, map[types.NamespacedName]string{}
	}
	r.byResource[resource], r.byObject[obj] = obj, resource
	return true
}

func (r *reservations) release(obj types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if resource := r.byObject[obj]; r.byResource[resource] == obj {
		delete(r.byResource, resource)
	}
	delete(r.byObject, obj)
}
