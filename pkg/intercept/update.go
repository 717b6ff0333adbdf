package intercept

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/metrics"
	"github.com/putless/putless/pkg/state"
)

// maxConflicts is how often an update starts over because another writer came first.
const maxConflicts = 4

// load returns the holder's record, voided if it may have missed a write: one of this process, or of another replica.
func (x *exchange) load(r *resource, holder state.Holder) loaded {
	if holder == nil {
		return loaded{}
	}
	found := loaded{Loaded: x.store.Load(holder)}
	if r.cached != holder.Owner() {
		x.store.Forget(r.cached)
	}
	found.stored, r.cached = found.Record, holder.Owner()
	if found.Source == state.Nowhere || found.Unconfirmed {
		_, err := state.Read(x.Key, holder.Owner(), holder.Annotations())
		found.unreadable = err != nil
	}
	x.gauge(r, found.Record)
	if found.Unconfirmed || !r.trusts(holder.Owner()) {
		found.Record = found.Record.Doubted()
		if holder.Annotations()[state.RecordAnnotation] == "" {
			// After a DELETE the count starts anew, above whatever another replica remembers.
			found.Record.Sequence = 0
		}
	}
	//safeguard:intercepted-late-put-under-another-key
	if found.unreadable {
		found.Record = state.AfterUnknownWrites(found.Record, holder.Annotations())
	}
	found.Record = x.withUnanswered(r, found.Record)
	return found
}

// gauge counts the resource while its record has an operation running.
func (x *exchange) gauge(r *resource, record drift.Record) {
	gauged := metrics.Resource{InFlight: record.At(drift.StageRunning), Drifted: record.Unrepaired(), NotApplied: record.NotApplied() != nil, NotShown: record.NotShown() != nil}
	if record.Learned() != nil {
		gauged.LearnedIn = r.id.Type()
	}
	x.Metrics.Track(r.id.Key(), gauged)
}

type loaded struct {
	state.Loaded
	// stored is the record before that voiding, as a restarted process would find it.
	stored drift.Record
	// unreadable says that the holder has a record which a replica with another key may still trust.
	unreadable bool
}

// update stores what change makes of the holder as it is now. If that is nil, nothing is stored.
func (x *exchange) update(ctx context.Context, r *resource, change func(state.Holder) *drift.Record) (state.Holder, error) {
	for attempt := 1; ; attempt++ {
		holder, err := x.tryUpdate(ctx, r, change)
		x.current = x.current && err == nil
		if !errors.Is(err, state.ErrConflict) || attempt == maxConflicts {
			return holder, err
		}
	}
}

func (x *exchange) tryUpdate(ctx context.Context, r *resource, change func(state.Holder) *drift.Record) (state.Holder, error) {
	if x.unreachable == nil && (!x.current || x.holder == nil) {
		opening, cancel := context.WithTimeout(ctx, storeTimeout)
		defer cancel()
		holder, err := x.records.Open(opening, r.id)
		if errors.Is(err, state.ErrConflict) {
			return nil, err
		}
		x.saw(holder, err)
	}
	if x.unreachable != nil {
		return nil, x.unreachable
	}
	holder := x.holder
	record := change(holder)
	if record == nil {
		return holder, nil
	}
	record.ID = cmp.Or(record.ID, r.id.String()) // A holder of several records finds each by its ID.
	committing, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	before := x.store.Load(holder).Record
	if _, err := x.store.Commit(committing, holder, *record); err != nil {
		return holder, err
	}
	x.saw(holder, nil)
	x.reportNews(ctx, r, before, *record)
	if r.owner != holder.Owner() {
		x.store.Forget(r.owner)
	}
	r.owner = holder.Owner()
	r.setDistrusted(false)
	x.gauge(r, *record)
	return holder, nil
}

// reportNews logs what is new in a stored record: values that Azure did not apply, unrepaired drift and learned paths.
func (x *exchange) reportNews(ctx context.Context, r *resource, before, after drift.Record) {
	if after.NewlyNotApplied(before) {
		x.Metrics.NotApplied(r.id.Type())
		x.Logger.WarnContext(ctx, "Azure accepted a PUT and kept the old values", "id", r.id.String(), "paths", after.NotApplied())
	}
	if after.NewlyNotShown(before) {
		x.Logger.WarnContext(ctx, "Azure accepted a PUT and does not show some of its values", "id", r.id.String(), "paths", after.NotShown())
	}
	if after.Unrepaired() && (!before.Unrepaired() || !slices.Equal(before.LastDrift.Paths, after.LastDrift.Paths)) {
		x.Logger.WarnContext(ctx, "The resource was changed in Azure and has not been repaired", "id", r.id.String(), "paths", after.LastDrift.Shown())
	}
	if learned := after.NewlyLearned(before); len(learned) > 0 {
		x.Metrics.Learned(r.id.Type(), len(learned))
		x.Logger.InfoContext(ctx, "A PUT does not restore these paths, so changes to them will no longer count as drift", "id", r.id.String(), "paths", learned)
	}
}

// advance replaces the record from with next, if set. If another write has come between, nobody knows which of the two Azure took last.
func (x *exchange) advance(ctx context.Context, r *resource, from drift.Record, next *drift.Record) {
	_, err := x.update(context.WithoutCancel(ctx), r, func(holder state.Holder) *drift.Record {
		switch current := x.load(r, holder).Record; {
		case current.Sequence == from.Sequence && current.Write != nil:
			return next
		case from.At(drift.StageSent):
			return new(current.Doubted())
		}
		return nil // Another replica has taken the same step, or a later one.
	})
	if err != nil {
		x.Logger.WarnContext(ctx, "Cannot store the record, so the next PUT of this resource will be forwarded even if nothing has changed", "id", r.id.String(), "error", err)
	}
	if next == nil || next.Write == nil {
		r.dropPending()
	}
}

// void leaves the record with no word on what Azure has had. If that fails, stands says whether the record last seen could mislead.
func (x *exchange) void(ctx context.Context, r *resource) (stands bool, err error) {
	void := func(holder state.Holder) *drift.Record {
		found := x.load(r, holder)
		stands = !found.stored.Void() || found.stored.Write != nil || found.unreadable
		if stands || found.stored.TellsPurpose() || x.write.Purpose == gate.Forced {
			return new(found.stored.BeforeUnjudged(x.Key, x.spends))
		}
		return nil
	}
	// A holder is not made just to say that nothing is known. What was last seen counts if the store cannot be read.
	if err = x.look(ctx, r); void(x.holder) != nil && err == nil {
		_, err = x.update(ctx, r, void)
	}
	return stands, err
}
