package drift

import (
	"fmt"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
)

const (
	firstBackoff = time.Second
	// maxBackoff keeps a passing error from costing a whole period.
	maxBackoff = 5 * time.Minute
	// lastingRefusals is how many refusals in a row show that Azure does not take the request.
	lastingRefusals = 3
	// maxLost is how many operations in a row may be lost before the resource itself is asked how the last one went.
	maxLost = 3
)

// UnauthorizedAttempts is how often a request is tried before a missing permission counts as lasting.
// With backoff that takes about ten minutes, which a new role assignment may need to spread.
const UnauthorizedAttempts = 10

// Failure is how a write failed.
type Failure struct {
	Kind FailureKind
	// RetryAfter is the least wait that Azure asked for.
	RetryAfter time.Duration
	// Recover is the error's code, if the next attempt is to recover a soft-deleted resource.
	Recover string
}

// FailureKind sorts failures by what they mean for the next attempt.
type FailureKind int

// The kinds of failure.
const (
	// Unknown means that the write may or may not have been applied.
	Unknown FailureKind = iota
	// RefusedForNow means that the write was not applied, and may be soon.
	RefusedForNow
	// Raced means that a precondition failed.
	Raced
	// RefusedForGood means that the write was not applied, and is unlikely to be until something changes.
	RefusedForGood
	// FailedLater means that the write was accepted and did not work out.
	FailedLater
	// Throttled means that the write was turned away for want of quota, whatever it held.
	Throttled
	// Unauthorized means that the write was refused for a permission, which may be on its way.
	Unauthorized
	// FailedForGood means that the write was accepted, and then failed for a cause that no retry ends.
	FailedForGood
)

// refused reports whether the write is known not to have been applied.
func (k FailureKind) refused() bool { return k != Unknown && k != FailedLater && k != FailedForGood }

// Failed returns the record after a write failed: void, with the time of the next attempt.
func (r *Record) Failed(failure Failure, now time.Time, period time.Duration) Record {
	record, last := r.Voided(), r.retry()
	if failure.Kind.refused() {
		record.Unanswered = r.Unanswered
	}
	record.OperationFailed = r.OperationFailed || r.At(StageRunning)
	retry := &Retry{Failures: last.Failures + 1, UnsureSince: last.UnsureSince, Recover: failure.Recover}
	doubled := backoff(retry.Failures)
	delay := min(doubled, maxBackoff, pace(period))
	switch failure.Kind {
	case Unknown:
		retry.UnsureSince, record.Unanswered = now, r.unansweredAt(now)
	case FailedLater:
		delay = min(doubled, pace(period))
	case RefusedForNow:
		retry.Refusals = last.Refusals + 1
	case Raced:
		retry.Races = last.Races + 1
	case RefusedForGood, FailedForGood:
		retry.Refusals, delay = lastingRefusals, pace(period)
	case Unauthorized:
		if retry.Failures >= UnauthorizedAttempts {
			delay = pace(period)
		}
	case Throttled:
		retry.Refusals = last.Refusals
	}
	delay = max(delay, failure.RetryAfter)

	// Jitter parts two resources that conflict with each other. It is derived, so that this function stays pure.
	spread := xxhash.Sum64String(fmt.Sprint(r.ID, now.UnixNano())) % 1000
	retry.NotBefore = now.Add(delay + min(delay/2, pace(period)/10)/1000*time.Duration(spread))
	record.Retry = retry
	return record
}

// FailedAfter is Failed for a tombstone that replaced the record before. If Azure refused a repair, the old baseline
// still holds and is put back, so that the retries end once the drift goes away or a rule excuses it.
func (r *Record) FailedAfter(before Record, failure Failure, now time.Time, period time.Duration) Record {
	record := r.Failed(failure, now, period)
	if !failure.Kind.refused() {
		return record
	}
	repair := slices.Contains([]Reason{ReasonDrift, ReasonETagMoved, ReasonRulesChanged, ReasonRetest}, r.LastPut.Reason)
	// A creation that fails its precondition shows that the 404 may have been stale. The baseline will tell whether the resource is still ours.
	notMissing := failure.Kind == Raced && r.LastPut.Reason == ReasonNotFound
	if notMissing || before.Owned.Owns() {
		record.Declared = before.Declared
	}
	if notMissing {
		record.LastDrift = before.LastDrift
	}
	if repair && before.Request == r.LastPut.Request || notMissing {
		record.Request, record.Rules, record.Recorded, record.Restored = before.Request, before.Rules, before.Recorded, before.Restored
		record.LastAccepted = before.LastAccepted
		record.Hash, record.WholeHash, record.ManagedHash, record.Snapshot = before.Hash, before.WholeHash, before.ManagedHash, before.Snapshot
		if before.LastKept != nil && before.LastKept.Time.Equal(orZero(r.LastKept).Time) {
			record.LastKept = before.LastKept // The reset of what was kept is still owed.
		}
	} else if r.LastPut.Reason == ReasonRequestChanged && before.Write == nil {
		record.Snapshot = before.Snapshot // It is no baseline any more, but shows what drifts while the edit is refused.
	}
	return record
}

// Lost returns the record once the operation in flight turns out to have a dead URL. The PUT is repeated, since it
// may have failed. Some providers' URLs never work, so in the end the resource has to tell.
func (r *Record) Lost(now time.Time, period time.Duration) Record {
	lost := r.retry().Lost + 1
	if lost >= maxLost {
		return r.Unwatched(now)
	}
	record := r.Failed(Failure{Kind: FailedLater}, now, period)
	record.Retry.Lost, record.Unanswered = lost, r.unansweredAt(now)
	return record
}

func backoff(failures int) time.Duration { return firstBackoff << min(max(failures-1, 0), 20) }
