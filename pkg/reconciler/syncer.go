package reconciler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/kube/leader"
)

// Syncer keeps ARM resources in step from inside a reconciler of your own, which keeps its conditions and its finalizer.
// An owner may have many resources, each with its record in the owner's annotations. A Syncer is safe for concurrent use.
//
// Ensure and Delete may change the owner: its record annotations and, unless somebody else has written it since it was read,
// its resourceVersion. Calls may share an owner concurrently, but nothing else may use it while one is in progress.
//
// They return an error for a fault in their arguments, and if the record cannot be stored. What Azure says is in the [Outcome].
type Syncer struct {
	core     *core
	client   client.Client
	watchdog leader.Watchdog
	owners   owners
	// busy holds the resources that a call is at work on, so that two owners cannot both find one missing and create it.
	busy sync.Map
}

// NewSyncer needs to patch the owners' kinds, and to create and patch events.k8s.io events.
// Of the options, it does not use those for a controller: the change feed, bulk reads, the workers, the finalizer, the name and the shards.
func NewSyncer(mgr manager.Manager, opts Options) (*Syncer, error) {
	core, err := newCore(mgr, opts)
	if err != nil {
		return nil, fmt.Errorf("reconciler: %w", err)
	}
	s := &Syncer{core: core, client: mgr.GetClient()}
	if !opts.NoLeaderFence {
		err = mgr.Add(&s.watchdog)
	}
	return s, err
}

// Ensure takes one step towards the resource being as declared. It sends a PUT only if something has changed, and does not wait for an operation.
func (s *Syncer) Ensure(ctx context.Context, owner client.Object, resource Resource) (Outcome, error) {
	return s.run(ctx, owner, resource, (*call).ensure)
}

// Delete takes one step towards the resource being gone. It deletes only what the owner has created or adopted.
// It is Done too if the resource is meant to stay, as under the policy detach-on-delete: the Reason says which.
func (s *Syncer) Delete(ctx context.Context, owner client.Object, resource Resource) (Outcome, error) {
	return s.run(ctx, owner, resource, (*call).delete)
}

// maxQuotaWait is how long a call waits for quota in place. A reconcile starts again from its first resource,
// so if every wait ended it, the first ones could use up the quota of the later ones for good.
const maxQuotaWait = 10 * time.Second

func (s *Syncer) run(ctx context.Context, owner client.Object, resource Resource, take func(*call, context.Context) error) (Outcome, error) {
	unchanged := Outcome{Ownership: resource.Ownership}
	address, err := resource.address()
	switch resource.Client = cmp.Or(resource.Client, s.core.opts.Client); {
	case err != nil:
		return unchanged, fmt.Errorf("putless: %w", err)
	case resource.Client == nil:
		return unchanged, errors.New("putless: neither the resource nor the options have a Client")
	case owner.GetUID() == "":
		return unchanged, errors.New("putless: the owner has no UID, so it cannot hold a record: pass an object that was read from the cluster")
	}
	if _, taken := s.busy.LoadOrStore(address.ID.Key(), true); taken {
		unchanged.RequeueAfter, unchanged.Reason, unchanged.Message = time.Second, "Busy", "Another call is at work on "+resource.ID
		return unchanged, nil
	}
	defer s.busy.Delete(address.ID.Key())

	ctx = arm.WithCounter(ctx, s.core.opts.Metrics.Request)
	for deadline := time.Now().Add(maxQuotaWait); ; {
		c := s.newCall(owner, resource, address)
		c.conclude(take(c, ctx))
		if c.result.Phase == engine.Paced && c.result.Sent == nil && time.Until(deadline) > c.result.After {
			select {
			case <-time.After(c.result.After):
				continue
			case <-ctx.Done():
			}
		}
		outcome, err := c.outcome(ctx)
		if err != nil {
			return outcome, fmt.Errorf("putless: %s: %w", resource.ID, err)
		}
		return outcome, nil
	}
}
