package drift

import (
	"fmt"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/putless/putless/pkg/fingerprint"
)

const (
	firstBackoff = time.Second
	// maxBackoff keeps a passing error from costing a whole period.
	maxBackoff = 5 * time.Minute

	sealedOperation = "operation"
	// maxOperationBytes is four times what ARM asks clients to cope with.
	maxOperationBytes = 16 << 10
)

// Accepted returns the tombstone once Azure has accepted the PUT. The operation says where to poll, and is "" if nowhere.
func (r *Request) Accepted(tombstone Record, reply []byte, operation string, now time.Time) Record {
	shown, _ := r.differences(reply) // A reply that cannot be read shows nothing.
	tombstone.Written = true
	tombstone.Write = &Write{Stage: StageSucceeded, Since: now, Shown: digestsOf(shown)}
	if operation != "" {
		tombstone.Write.Stage, tombstone.Write.Operation = StageRunning, sealOperation(r.key, operation)
	}
	return tombstone
}

// Deleting returns the record while a DELETE is under way.
func (r *Record) Deleting(key *fingerprint.Key, operation string, now time.Time) Record {
	record := r.Voided()
	record.Write = &Write{Stage: StageDeleting, Since: now, Operation: sealOperation(key, operation)}
	return record
}

// sealOperation drops what is too long to store. Such an operation is lost, and the resource itself tells how it went.
func sealOperation(key *fingerprint.Key, operation string) string {
	if len(operation) > maxOperationBytes {
		operation = ""
	}
	return key.Seal(sealedOperation, []byte(operation))
}

// Operation returns where to poll the write in flight, and false if that is not known.
func (r *Record) Operation(key *fingerprint.Key) (string, bool) {
	if r.Write == nil {
		return "", false
	}
	operation, err := key.Open(sealedOperation, r.Write.Operation)
	return string(operation), err == nil && len(operation) > 0
}

// Succeeded returns the record once the operation in flight has been seen to succeed.
func (r *Record) Succeeded(now time.Time) Record {
	record := *r
	record.Write = &Write{Stage: StageSucceeded, Since: now, Shown: r.Write.Shown}
	return record
}

// Failure is how a write failed.
type Failure struct {
	Kind FailureKind
	// RetryAfter is the least wait that Azure asked for.
	RetryAfter time.Duration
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
)

// Failed returns the record after a write failed: void, with the time of the next attempt.
func (r *Record) Failed(failure Failure, now time.Time, period time.Duration) Record {
	record := r.Voided()
	retry := &Retry{Failures: r.failures() + 1}
	limit := min(maxBackoff, pace(period))
	switch failure.Kind {
	case FailedLater:
		limit = pace(period)
	case Raced:
		if retry.Races = 1; r.Retry != nil {
			retry.Races += r.Retry.Races
		}
		fallthrough
	case RefusedForNow, RefusedForGood:
		record.Written = r.Written
	case Unknown:
	}
	delay := min(firstBackoff<<min(retry.Failures-1, 20), limit)
	if failure.Kind == RefusedForGood {
		delay = pace(period)
	}
	delay = max(delay, failure.RetryAfter)

	// Jitter parts two resources that conflict with each other. It is derived, so that this function stays pure.
	spread := xxhash.Sum64String(fmt.Sprint(r.ID, now.UnixNano())) % 1000
	retry.NotBefore = now.Add(delay + min(delay/2, pace(period)/10)/1000*time.Duration(spread))
	record.Retry = retry
	return record
}
