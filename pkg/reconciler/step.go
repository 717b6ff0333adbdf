package reconciler

import (
	"cmp"
	"context"
	"errors"
	"time"

	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/internal/weight"
	"github.com/putless/putless/pkg/kube/namespaces"
	"github.com/putless/putless/pkg/state"
)

// core is what the steps of one controller or one Syncer share.
type core struct {
	opts       Options
	apiReader  client.Reader
	events     events.EventRecorder
	engine     *engine.Engine
	namespaces namespaces.Cache
	now        func() time.Time
}

func newCore(mgr manager.Manager, opts Options) (*core, error) {
	if err := opts.complete(); err != nil {
		return nil, err
	}
	return &core{
		opts:       opts,
		apiReader:  mgr.GetAPIReader(),
		events:     mgr.GetEventRecorder("putless"),
		engine:     &engine.Engine{Key: opts.Key, Store: state.NewStore(opts.Key, !opts.NoSnapshots), Metrics: opts.Metrics, NoLearning: opts.NoLearning},
		namespaces: namespaces.Cache{API: mgr.GetAPIReader(), Changed: func(context.Context, string) {}},
		now:        time.Now,
	}, nil
}

// notStepped is the phase of a step that has not reached the engine. The zero Phase would mean a complete sync.
const notStepped engine.Phase = -1

// step takes one resource of one object a step towards what is declared, or towards being gone. A Syncer takes nothing else.
// The controller of Setup puts the finalizer, the conditions and the claims of other objects around it.
type step struct {
	*core
	owner client.Object
	// records holds the record, and shows the annotations that steer it. complete adds the ownership to a record from there.
	records  state.Holder
	complete func(drift.Record) drift.Record
	memory   *memory
	// deleting says that the resource is to go. With needsNamespace, that waits while the Namespace may not be read.
	deleting, needsNamespace bool
	// seenBefore says that the Namespace is older than this step, so that what is cached of it will do.
	seenBefore bool
	// namesResource says that the owner may have several, so that each event has to say which it is about.
	namesResource bool
	defaults      goal.Permissions

	azure   *arm.Client
	policy  Policy
	may     goal.Permissions
	address Address
	period  time.Duration

	// result is the engine's, if stepped. err is whatever went wrong around it.
	result  engine.Result
	stepped bool
	err     error
	// current says that the record's baseline belongs to the current request.
	current bool
	// fresh holds the Namespaces that this step has asked the API server for.
	fresh map[string]goal.Inherited
}

func (c *core) newStep(owner client.Object, records state.Holder, mem *memory) step {
	return step{
		core: c, owner: owner, records: records, memory: mem, defaults: c.opts.permissions(),
		period: c.opts.SyncPeriod, result: engine.Result{Phase: notStepped},
	}
}

func (s *step) cause() error { return cmp.Or(s.err, s.result.Err) }

// record returns the record as it stands, with its ownership.
func (s *step) record() drift.Record {
	if s.stepped {
		return s.result.Record
	}
	return s.complete(s.engine.Store.Load(s.records).Record)
}

// goalFor takes in more what only the caller knows: the standing, the claims of others, or a function in place of the body.
func (s *step) goalFor(ctx context.Context, desired Desired, more goal.Object) (engine.Goal, error) {
	if wait := weight.Need(ctx, weight.Of(desired.Body)); wait > 0 {
		return engine.Goal{}, Paced(wait)
	}
	period := cmp.Or(desired.SyncPeriod, s.period)
	built, err := goal.New(s.opts.Key, s.opts.Rules, goal.Object{
		ID: s.address.ID, APIVersion: s.address.APIVersion, Body: desired.Body, Secrets: goal.ByPath(desired.Secrets), Rules: desired.Rules,
		Period: period, MaxAge: desired.MaxAge, Annotations: s.records.Annotations(), Memo: &s.memory.memo, Limited: true,
		Adopt: s.may.Adopt, Restraints: s.may.Restraints, Undeclared: s.may.Undeclared,
		Standing: more.Standing, Claimed: more.Claimed, Modify: more.Modify,
	})
	if err == nil {
		s.period = period // A refused object sends no request, so no quota would slow a period of a millisecond down.
	}
	return built.Goal, invalidGoal(err)
}

func invalidGoal(err error) error {
	if invalid, ok := errors.AsType[*goal.Error](err); ok {
		return Invalid(invalid.Reason, err)
	}
	return err
}

func (s *step) target() engine.Target {
	return engine.Target{Client: s.azure, ID: s.address.ID, APIVersion: s.address.APIVersion, Holder: s.records, Complete: s.complete, InForce: s.inForce}
}

// ensure reads the resource, and writes it if that is needed and allowed.
func (s *step) ensure(ctx context.Context, target engine.Target, goal engine.Goal) error {
	if s.policy == Skip {
		return s.watch(ctx, target, goal)
	}
	before := s.record().Owned
	if err := s.took(s.engine.Sync(ctx, target, goal)); err != nil {
		return err
	}
	s.announceOwned(ctx, before)
	if s.result.Phase == engine.OperationFailed && s.result.Live == nil {
		s.result.Err = s.scrubUnread(ctx, s.result.Err, goal.Request)
	}
	s.current = goal.Request.Vouched(s.result.Record) && s.result.Record.Retry == nil
	return nil
}

// watch stores nothing, unless an owner finds its resource gone.
func (s *step) watch(ctx context.Context, target engine.Target, goal engine.Goal) (err error) {
	s.result, s.stepped, s.current = s.engine.Watch(ctx, target, goal), true, true
	if seen := s.result.Decision; seen.Action == drift.Put && seen.Reason == drift.ReasonNotFound && s.result.Record.Owned.Owns() {
		s.result.Record, err = s.engine.Store.Commit(ctx, s.records, vanished(s.result.Record))
	}
	return err
}

// took keeps the engine's result. It returns the error with which the step itself has held a write back.
func (s *step) took(result engine.Result) (held error) {
	if result.Phase == engine.Held {
		held, result.Err = result.Err, nil
	}
	s.result, s.stepped = result, true
	return held
}

// scrubUnread scrubs the error of a step that did not read the resource. Azure may quote secrets that only a GET reveals.
func (s *step) scrubUnread(ctx context.Context, cause error, request *drift.Request) error {
	var live arm.Resource
	if azure, ok := errors.AsType[*arm.Error](cause); ok && azure.Class != arm.Throttled {
		// The read ends a step that was admitted, so it counts against the quota and does not wait for it.
		s.azure.Admit(s.address.ID, arm.Reads, arm.Immediate)
		live, _ = s.azure.Get(ctx, s.address.ID, s.address.APIVersion) // If the read fails, the request's secrets are still scrubbed.
	}
	return engine.Scrub(cause, request, s.record(), live.Body)
}

// conclude turns the errors that only mean "later" into phases, and gives up a place in the queue that is not needed any more.
func (s *step) conclude(err error) {
	quota, paced := errors.AsType[pacedError](err)
	switch {
	case paced:
		s.result.Phase, s.result.After = engine.Paced, time.Duration(quota)
	case errors.Is(err, engine.ErrRestrained):
		s.result.Phase, s.result.After = engine.Postponed, time.Millisecond // The next step decides under the new settings.
	default:
		s.err = err
	}
	if s.azure != nil && s.result.Phase != engine.Paced {
		s.azure.Withdraw(s.address.ID, arm.Writes)
	}
}

func (s *step) situation() situation {
	return situation{
		result: s.result, err: s.err, failedPasses: s.memory.failedPasses,
		current: s.current || !s.stepped, watching: s.policy == Skip, paused: s.may.Paused, deleting: s.deleting,
	}
}
