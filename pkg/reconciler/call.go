package reconciler

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/kube/leader"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/kube/slots"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/state"
)

// call is the step of one Ensure or Delete.
type call struct {
	step
	syncer   *Syncer
	resource Resource
	slots    *slots.Object
	known    *knownResource
	// ended is set once a deletion has.
	ended *ending
}

func (s *Syncer) newCall(owner client.Object, resource Resource, address Address) *call {
	remembered := s.owners.of(owner.GetUID(), s.core)
	remembered.Lock()
	known, asItWas := remembered.resource(address.ID), owner.DeepCopyObject().(client.Object) // Another call may change the owner meanwhile.
	remembered.Unlock()

	c := &call{syncer: s, resource: resource, slots: slots.On(s.client, owner, &remembered.Mutex), known: known}
	c.step = s.core.newStep(asItWas, nil, &known.memory)
	c.azure, c.address, c.seenBefore = resource.Client, address, known.last.condition != ""
	c.defaults.Adopt, c.namesResource = c.defaults.Adopt || resource.Adopt, true
	c.records = c.slotOf(address.ID)
	c.complete = func(record drift.Record) drift.Record {
		return c.withOwnership(c.records.(*slot), record, resource.Ownership)
	}
	return c
}

// slot holds the record of one of the owner's resources.
type slot struct {
	*slots.Holder
	// The record is bound to these two, which tell it from the records of the owner's other resources.
	owner, name string
	namespace   string
	watchdog    *leader.Watchdog
}

func (c *call) slotOf(id arm.ID) *slot {
	holder, uid := c.slots.Holder(id), string(c.owner.GetUID())
	s := &slot{Holder: holder, owner: holder.Owner(), name: c.owner.GetName() + id.Key(), namespace: c.owner.GetNamespace(), watchdog: &c.syncer.watchdog}
	// The controller of Setup binds its one record to the object alone.
	if record, _ := state.Read(c.opts.Key, uid, holder.Annotations()); record.Sequence != 0 {
		s.owner, s.name = uid, c.owner.GetName()
	}
	return s
}

func (s *slot) Owner() string { return s.owner }
func (s *slot) Name() string  { return s.namespace + "/" + s.name }

func (s *slot) Annotate(ctx context.Context, annotations map[string]string, exclusive bool) error {
	if err := s.watchdog.Check(); err != nil {
		return err
	}
	return s.Holder.Annotate(ctx, annotations, exclusive)
}

// withOwnership goes by the record, which is stored before the caller can store its copy, and by that copy where the record says nothing.
func (c *call) withOwnership(s *slot, record drift.Record, callers string) drift.Record {
	var conditions []metav1.Condition
	switch accepted := cmp.Or(record.Request, record.LastAccepted) != ""; {
	case record.Owned.Reason != "":
		owned.Store(&conditions, record.Owned, record.ID, 0)
	case accepted && !state.BoundToName(s.Annotations()):
		// It is a record of the policy, which leaves ownership to its caller. That caller is ours, and has been writing the resource.
		owned.Store(&conditions, ownership.State{Reason: ownership.Adopted, Written: record.LastPut != nil}, record.ID, 0)
	default:
		conditions = owned.FromText(callers, c.address.ID.String())
	}
	meta := &metav1.ObjectMeta{Namespace: s.namespace, Name: s.name, UID: types.UID(s.owner), Annotations: s.Annotations()}
	return owned.Object{Object: meta, Conditions: conditions, Key: c.opts.Key}.Complete(record)
}

// begin reads the records afresh if the caller's cache lacks our own last write, or if a deletion would go by a cache alone. Then it reads the permissions.
func (c *call) begin(ctx context.Context) error {
	if c.known.key = c.records.Owner(); c.engine.Store.Load(c.records).Behind || c.deleting && !c.seenBefore {
		if err := c.slots.Refresh(ctx); err != nil {
			return err
		}
		c.records = c.slotOf(c.address.ID)
	}
	return c.readPermissions(ctx)
}

// target also holds a write back if the caller has built it from a spec that has been edited since.
func (c *call) target() engine.Target {
	target := c.step.target()
	target.InForce = func(ctx context.Context, afresh bool) (gate.Restraints, error) {
		if c.slots.Outdated() {
			return gate.Restraints{}, engine.ErrRestrained
		}
		return c.inForce(ctx, afresh)
	}
	return target
}

// callersError is a fault in the arguments, which no condition of the resource describes.
type callersError struct{ error }

func (c *call) goal(ctx context.Context) (engine.Goal, error) {
	desired, err := c.resource.desired()
	if err != nil {
		return engine.Goal{}, callersError{err}
	}
	built, err := c.goalFor(ctx, desired, goal.Object{Modify: c.resource.Modify})
	if invalid, ok := errors.AsType[*goal.Error](err); ok && invalid.Reason == "InvalidBody" {
		return built, callersError{err}
	}
	built.NeedsBody = true
	return built, err
}

func (c *call) ensure(ctx context.Context) error {
	if err := c.begin(ctx); err != nil {
		return err
	}
	goal, err := c.goal(ctx)
	if err != nil {
		return err
	}
	return c.step.ensure(ctx, c.target(), goal)
}

func (c *call) delete(ctx context.Context) (err error) {
	c.deleting = true
	if err := c.begin(ctx); err != nil {
		return err
	}
	if record := c.record(); record.Sequence == 0 && record.Owned == (ownership.State{}) {
		c.ended = &ending{reason: string(drift.ReasonNeverWritten), note: "Deleted nothing, since nothing shows that the owner has created or adopted the resource"}
		return nil
	}
	var ended *ending
	if disposal := ownership.Dispose(c.deletion()); disposal.Fate == ownership.Delete {
		ended, err = c.remove(ctx, c.target(), removal{
			rules: c.resource.Rules,
			goal:  func() (engine.Goal, error) { return c.goal(ctx) },
			guard: func(ctx context.Context) error { return c.checkEmpty(ctx, &disposal.Contents) },
		})
	} else {
		ended, err = c.spare(disposal)
	}
	if ended == nil || ended.leaves && c.awaitsLatePut() {
		return err
	}
	return c.end(ctx, ended)
}

// deletion counts the owner's other resources as going too, if the owner is. Otherwise they hold the deletion of their group as a stranger's would.
func (c *call) deletion() ownership.Deletion {
	describe := func(record drift.Record) *ownership.Object {
		described := owned.Object{Object: c.owner}.Describe(record, owned.SettingsOf(c.may, nil))
		described.Deleting, described.DeletedAt = true, time.Time{} // No heir is waited for.
		return described
	}
	record := c.record()
	record.ID, record.APIVersion = c.address.ID.String(), c.address.APIVersion
	d := ownership.Deletion{Object: describe(record), Now: c.now(), UnderWay: record.DeleteAccepted(), DeleteContents: c.may.DeleteContents}
	for _, other := range c.slots.Unverified() {
		id, err := arm.ParseID(other.ID)
		if err == nil && c.owner.GetDeletionTimestamp() != nil && !strings.EqualFold(other.ID, record.ID) && c.address.ID.Contains(other.ID) {
			s := c.slotOf(id)
			verified, _ := state.Read(c.opts.Key, s.owner, s.Annotations()) // One that cannot be verified accounts for nothing.
			if verified = c.withOwnership(s, verified, ""); verified.Owned.Owns() {
				d.Others = append(d.Others, describe(verified))
			}
		}
	}
	return d
}

// end removes the record to make room, unless the owner is going too. There it stays, and keeps a repeated Delete from deleting a successor.
func (c *call) end(ctx context.Context, ended *ending) error {
	if ended.leaves && c.known.last.reason != ended.reason {
		c.announceLeft(ctx, ended)
	} else if c.known.last.reason != ended.reason {
		c.event(ctx, corev1.EventTypeNormal, ended.reason, "Delete", ended.note)
	}
	if c.owner.GetDeletionTimestamp() == nil {
		gone := func(id string) bool {
			return strings.EqualFold(id, c.resource.ID) || !ended.leaves && c.address.ID.Contains(id)
		}
		if err := errors.Join(c.syncer.watchdog.Check(), ctx.Err()); err != nil {
			return err
		}
		if err := c.slots.Remove(ctx, gone); err != nil {
			return err
		}
		c.syncer.owners.forget(c.owner.GetUID(), c.core, gone)
	}
	c.ended = ended
	return nil
}
