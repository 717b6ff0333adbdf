package drift

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/putless/putless/pkg/fingerprint"
)

const (
	firstBackoff = time.Second
	// maxBackoff keeps a passing error from costing a whole period.
	maxBackoff = 5 * time.Minute

	// unattendedAfter is how long after a write its resource may go unread and still give the baseline.
	unattendedAfter = 45 * time.Minute

	sealedOperation = "operation"
	// maxOperationBytes is four times what ARM asks clients to cope with.
	maxOperationBytes = 16 << 10
)

// Accepted returns the tombstone once Azure has accepted the PUT. The operation says where to poll, and is "" if nowhere.
func (r *Request) Accepted(tombstone Record, reply []byte, operation string, now time.Time) Record {
	shown, _ := r.differences(reply) // A reply that cannot be read shows nothing.
	if !hasProperties(reply) {
		// Some providers reply with the bare identity, which says nothing of what they keep.
		shown = slices.DeleteFunc(shown, func(d difference) bool { return strings.HasPrefix(strings.ToLower(d.Path), "/properties/") })
	}
	tombstone.Written = true
	tombstone.Write = &Write{Stage: StageSucceeded, Since: now, Seen: now, Shown: digestsOf(shown)}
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
	record.Write = &Write{Stage: StageSucceeded, Since: now, Seen: r.Write.Seen, Shown: r.Write.Shown}
	return record
}

// StillRunning notes that the write in flight has not settled. It changes the record only now and then, to spare its holder.
func (r *Record) StillRunning(now time.Time) (record Record, changed bool) {
	record, write := *r, *r.Write
	write.Seen, record.Write = now, &write
	return record, now.Sub(r.Write.Seen) > unattendedAfter/3
}

func (r *Record) unattended(now time.Time) bool { return now.Sub(r.Write.Seen) > unattendedAfter }

// UnsureSince returns when a PUT of unknown outcome was last heard of, or the zero time if there is none.
func (r *Record) UnsureSince() time.Time {
	switch {
	case r.At(StageSent):
		return r.Write.Since
	case r.Retry != nil && r.Write == nil:
		return r.Retry.UnsureSince
	}
	return time.Time{}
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
	doubled := firstBackoff << min(r.failures(), 20)
	delay := min(doubled, maxBackoff, pace(period))
	switch failure.Kind {
	case Unknown:
		retry.UnsureSince = now
	case FailedLater:
		delay = min(doubled, pace(period))
	case RefusedForNow:
		record.Written = r.Written
	case Raced:
		record.Written, retry.Races = r.Written, r.races()+1
	case RefusedForGood:
		record.Written, delay = r.Written, pace(period)
	}
	delay = max(delay, failure.RetryAfter)

	// Jitter parts two resources that conflict with each other. It is derived, so that this function stays pure.
	spread := xxhash.Sum64String(fmt.Sprint(r.ID, now.UnixNano())) % 1000
	retry.NotBefore = now.Add(delay + min(delay/2, pace(period)/10)/1000*time.Duration(spread))
	record.Retry = retry
	return record
}
