// Package engine takes one step of a sync: it reads, decides, writes and records. It never sleeps,
// but says when to take the next step.
//
// It is not part of the library that the manual describes, and may change in any release.
// The exception is [BulkReads], with its constants and [ParseBulkReads].
package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/internal/bulk"
	"github.com/putless/putless/pkg/engine/internal/turns"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/metrics"
	"github.com/putless/putless/pkg/observe"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/state"
)

// Engine syncs resources. It is safe for concurrent use, as long as no resource has two steps at once.
type Engine struct {
	Key   *fingerprint.Key
	Store *state.Store
	// Metrics may be nil.
	Metrics *metrics.Metrics
	// NoLearning makes every change that no rule covers draw a PUT, however often that has proved futile.
	NoLearning bool
	// Now defaults to time.Now.
	Now func() time.Time

	// lists is nil unless ReadInBulk has turned them on.
	lists *bulk.Reader
	lines turns.Lines
}

// Target is a resource, and the object that holds its record.
type Target struct {
	Client     *arm.Client
	ID         arm.ID
	APIVersion string
	Holder     state.Holder
	// Complete, if set, adds what the holder knows beyond the stored record, such as its ownership.
	Complete func(drift.Record) drift.Record
	// InForce, if set, returns the restraints as they are now, since a step may be slow. It is called before a write is prepared,
	// when it may answer from a cache, and afresh just before the write is sent. An error keeps the write from being sent.
	InForce func(ctx context.Context, afresh bool) (gate.Restraints, error)
	// BeforePut, if set, is given the record of each PUT just before that is stored and sent. An error keeps it from being sent.
	BeforePut func(context.Context, drift.Record) error
}

// Goal is what a resource should be. Its first fields are as in drift.Input.
type Goal struct {
	Request  *drift.Request
	Period   time.Duration
	MaxAge   time.Duration
	ForcePut string
	Adopt    bool
	gate.Restraints
	Standing drift.Standing

	Occasion Occasion
	// NeedsBody says that the caller uses Result.Live, so that no list may stand in for the GET.
	NeedsBody bool
}

// Phase is where a step left a resource.
type Phase int

// The phases.
const (
	// Settled means that there is nothing to do until the next sync.
	Settled Phase = iota
	// Waiting means that the decision's reason holds things up.
	Waiting
	// Deleting means that a DELETE, or a write that it must wait for, is under way.
	Deleting
	// Deleted means that the resource is gone.
	Deleted
	// Abandoned means that there is nothing that we could or should delete. The decision's reason says which.
	Abandoned
	// ReadFailed means that a GET or a poll failed.
	ReadFailed
	// WriteRefused means that a PUT or a DELETE failed.
	WriteRefused
	// OperationFailed means that Azure accepted a write, which then failed.
	OperationFailed
	// StoreFailed means that the holder could not be written.
	StoreFailed
	// Held means that the gate, or a function of the Target or the Removal, has kept a write from being sent.
	Held
	// Paced means that the next request has to wait for quota, or for its turn among its siblings.
	Paced
	// Postponed means that no change is known, and the sync waits: for a list to be read or, after a start, for its slot in the period.
	Postponed
)

// Result is the outcome of a step.
type Result struct {
	Phase Phase
	// Decision is the last one taken.
	Decision drift.Decision
	// Forecast is set by Watch: it is what Sync would do.
	Forecast drift.Decision
	// LeftOut and NotCarried are as drift.Input.LeftOut gives them, if the holder had not written the resource before this step.
	LeftOut, NotCarried []string
	// Keeps says that undeclared values are kept. Kept is set if the step has found them changed.
	Keeps bool
	Kept  *drift.Drift
	// Sent is the decision behind the PUT that this step sent, if it sent one.
	Sent   *drift.Decision
	Record drift.Record
	// Live is the body that the step read last, if any.
	Live []byte
	// Err is the cause of a failed phase. From Sync and Watch, it is scrubbed of secrets.
	Err error
	// FailedWrite is set if a PUT or a DELETE, or its operation, has failed in this step. It holds the IDs that ARM gave that write, if any.
	FailedWrite *arm.Receipt
	// Queued says that a Paced step waits for a sibling's write, and not for quota.
	Queued bool
	// CatchesUp says that ARM has had an outage, and that the step waits for a list to be read again. After is the time to that.
	CatchesUp bool
	// Routine says that the step began as a periodic look at a resource at rest.
	Routine bool
	// After, if set, is the shortest wait before the next step. For Settled, it is the longest.
	After time.Duration
	// Next is the wait before the next periodic sync of a Settled resource, or 0 if the goal has no period.
	Next time.Duration
	// Unlisted is set by the one step that sends a type back to single GETs, and says why.
	Unlisted string
}

func (e *Engine) now() time.Time {
	now := time.Now
	if e.Now != nil {
		now = e.Now
	}
	// Records hold wall time, and a record from memory should be the same as one from an annotation.
	return now().UTC().Truncate(time.Millisecond)
}

// Forget drops what is kept in memory for a holder that is gone.
func (e *Engine) Forget(owner string) {
	e.Store.Forget(owner)
	e.LeaveLists(owner)
}

// step is one call of Sync, Watch or Remove.
type step struct {
	*Engine
	Target
	rules  *rules.Set
	result Result
	// reading is the last GET of this step, unless a write has followed it.
	reading observe.Reading
	// unsaved is set while result.Record is newer than the stored one.
	unsaved bool
}

func (e *Engine) begin(target Target, set *rules.Set) (*step, state.Loaded) {
	loaded := e.Store.Load(target.Holder)
	e.Metrics.RecordFound(string(loaded.Source))
	if target.Complete != nil {
		loaded.Record = target.Complete(loaded.Record)
	}
	return &step{Engine: e, Target: target, rules: set, result: Result{Record: loaded.Record}}, loaded
}

func (s *step) update(record drift.Record) { s.result.Record, s.unsaved = record, true }

// end stores what the step has learnt. It does so during a shutdown too, or the next start would repeat a PUT.
func (s *step) end(ctx context.Context, phase Phase, after time.Duration, cause error) Result {
	if after < 0 {
		after = time.Millisecond // The step has outlasted its own wait. A controller would take that for no next step at all.
	}
	s.result.Phase, s.result.After, s.result.Err = phase, after, cause
	if !s.unsaved {
		return s.result
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	var err error
	if s.result.Record, err = s.Store.Save(ctx, s.Holder, s.result.Record); err != nil && cause == nil {
		s.result.Phase, s.result.After, s.result.Err = StoreFailed, 0, err
	}
	return s.result
}

const storeTimeout = 20 * time.Second

// admit returns nil if a request may be sent now, and otherwise ends the step.
func (s *step) admit(ctx context.Context, traffic arm.Traffic, urgency arm.Urgency) *Result {
	if wait := s.Client.Admit(s.ID, traffic, urgency); wait > 0 {
		return new(s.end(ctx, Paced, wait, nil))
	}
	return nil
}

// read returns nil if the step goes on.
func (s *step) read(ctx context.Context, urgency arm.Urgency) *Result {
	if paced := s.admit(ctx, arm.Reads, urgency); paced != nil {
		return paced
	}
	s.reading = observe.Get(ctx, s.Client, s.ID, s.APIVersion, s.rules)
	s.result.Live = s.reading.Body
	return nil
}

func (s *step) readFailed(ctx context.Context) Result {
	cause := cmp.Or(s.reading.Err, observe.ErrAnotherResource)
	if azure, ok := errors.AsType[*arm.Error](cause); ok && s.reading.Outcome == drift.NoGet {
		doubted := *azure
		doubted.Class, doubted.Message = arm.Transient, "Azure answered the GET with 405. If this resource type cannot be read, add the rule alwaysPut for it"
		if s.result.Keeps && !s.result.Record.Readable {
			doubted.Message = "Azure answered the GET with 405, so the values that the body leaves out cannot be kept. " +
				"To write the resource all the same, set the annotation " + annotation.Undeclared + " to reset on the object"
		}
		cause = &doubted
	}
	return s.end(ctx, ReadFailed, retryAfter(cause), cause)
}
