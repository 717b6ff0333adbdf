package reconciler

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/ownership"
)

// rival is another object that has a stronger claim to the same resource.
type rival struct {
	ownership.Claim
	name      types.NamespacedName
	elsewhere bool
}

// contest reserves the resource for the object, or returns the rival that has it.
func (p *pass[T]) contest(ctx context.Context) (*rival, error) {
	self, resource := client.ObjectKeyFromObject(p.obj), resourceKey(p.address.ID.String())
	own := p.claimOf(p.obj, p.record())
	if p.reservations.holds(self, resource) {
		own.Strength = max(own.Strength, ownership.Writing)
	}
	// Only a weak claim is compared with objects whose record is lost. After a key rotation that is all of them, which would be too slow.
	var further []string
	if own.Strength < ownership.Status {
		further = []string{recordLost}
	}
	others, err := p.namesakes(ctx, metav1.NamespaceAll, further...)
	if err != nil {
		return nil, err
	}
	var winner *rival
	for _, other := range others {
		theirs := p.claimOf(other.obj, recordOf(p.opts.Key, other.obj))
		if theirs.Beats(own) && (winner == nil || theirs.Beats(winner.Claim)) {
			winner = &rival{theirs, client.ObjectKeyFromObject(other.obj), other.elsewhere}
		}
	}
	if winner == nil {
		holder, ok := p.reservations.reserve(self, resource, own.Strength == ownership.Owner)
		if ok {
			return nil, nil
		}
		winner = &rival{Claim: ownership.Claim{Strength: ownership.Writing}, name: holder}
	}
	if own.Strength != ownership.None || p.holder.has(p.holder.finalizer) {
		if err := p.confirm(ctx, winner); err != nil {
			return nil, err
		}
	}
	p.reservations.release(self)
	return winner, nil
}

// confirm puts the pass off if the winner has gone, which the cache or a reservation may not show yet.
// A claim that is given up cannot be taken back.
func (p *pass[T]) confirm(ctx context.Context, winner *rival) error {
	current := p.kind.DeepCopyObject().(T)
	err := p.apiReader.Get(ctx, winner.name, current)
	if apierrors.IsNotFound(err) || err == nil && winner.UID != "" && winner.UID != string(current.GetUID()) {
		return Paced(time.Second)
	}
	return err
}

// claim fails unless the object may write the resource.
func (p *pass[T]) claim(ctx context.Context) error {
	winner, err := p.contest(ctx)
	if err != nil {
		return err
	}
	if winner == nil {
		return p.retractDuplicate(ctx)
	}
	p.memory.managedByStatus = false
	// Remove the loser's record and finalizer. Otherwise it would win if the winner's record were lost, and could delete the resource.
	if p.written() || p.holder.has(p.holder.finalizer) {
		if err := p.holder.disown(ctx); err != nil {
			return err
		}
		p.engine.Store.Forget(p.holder.Owner())
	}
	name := strings.TrimPrefix(winner.name.String(), "/")
	if winner.elsewhere {
		name += ", in another shard,"
	}
	return Invalid(reasonDuplicate, fmt.Errorf("%s already manages %s: delete this object, or set %s: skip on it to watch the resource",
		name, p.address.ID, goal.PolicyAnnotation))
}

// retractDuplicate corrects the status of a former duplicate before it writes the resource. If it still said DuplicateResource
// after a crash, and the record were lost, the finalizer would count as copied and any other object could take the resource.
func (p *pass[T]) retractDuplicate(ctx context.Context) error {
	// A duplicate that has the finalizer but has written nothing did copy it. Its status stays, so that the finalizer proves no ownership.
	//safeguard:heir-is-no-duplicate
	if !p.isDuplicate(p.obj) || p.holder.has(p.holder.finalizer) && !p.written() {
		return nil
	}
	before := p.obj.DeepCopyObject().(T)
	summary{condition: conditionReconciling, reason: "TakingOver", message: "No other object manages the resource any more"}.
		write(p.adapter.Conditions(p.obj), p.obj.GetGeneration())
	if err := p.patchStatus(ctx, before); err != nil {
		*p.adapter.Conditions(p.obj) = *p.adapter.Conditions(before)
		return err
	}
	return nil
}

// reservations are this process's claims, kept in memory because the cache may not show them yet, or any more.
// A resource goes by its resourceKey.
type reservations struct {
	mu         sync.Mutex
	byResource map[string]types.NamespacedName
	byObject   map[types.NamespacedName]string
}

func (r *reservations) holds(obj types.NamespacedName, resource string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byResource[resource] == obj
}

// reserve fails, and returns the object that reserved the resource first, unless it is told to override that one.
func (r *reservations) reserve(obj types.NamespacedName, resource string, override bool) (holder types.NamespacedName, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byResource[resource] == obj {
		return obj, true // Storing it again would leave garbage that lives for a whole period.
	}
	r.releaseLocked(obj)
	if holder, taken := r.byResource[resource]; taken && !override {
		return holder, false
	}
	if r.byResource == nil {
		r.byResource, r.byObject = map[string]types.NamespacedName{}, map[types.NamespacedName]string{}
	}
	r.byResource[resource], r.byObject[obj] = obj, resource
	return obj, true
}

func (r *reservations) release(obj types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.releaseLocked(obj)
}

func (r *reservations) releaseLocked(obj types.NamespacedName) {
	if resource := r.byObject[obj]; r.byResource[resource] == obj {
		delete(r.byResource, resource)
	}
	delete(r.byObject, obj)
}
