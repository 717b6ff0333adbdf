package drift

import (
	"slices"
	"strings"
	"time"

	"github.com/putless/putless/pkg/fingerprint"
)

const (
	// unattendedAfter is how long after a write its resource may go unread and still give the baseline.
	unattendedAfter = 45 * time.Minute

	sealedOperation = "operation"
	// maxOperationBytes is four times what ARM asks clients to cope with.
	maxOperationBytes = 16 << 10
)

// Accepted returns the tombstone once Azure has accepted the PUT. The operation says where to poll, and is "" if nowhere.
// Pass no reply for a 202 that has none: what Azure sends before a write is finished does not show what it will keep.
func (r *Request) Accepted(tombstone Record, reply []byte, operation string, now time.Time) Record {
	var shown []difference
	var remnants []remnant
	if operation == "" && tombstone.Rests(r.rules, reply) {
		shown, _ = r.differences(tombstone, reply) // A reply that cannot be read shows nothing.
		remnants = r.remnants(tombstone, reply)
	}
	if !hasProperties(reply) {
		// Some providers reply with the bare identity, which says nothing of what they keep.
		shown = slices.DeleteFunc(shown, func(d difference) bool {
			path := strings.ToLower(d.Path)
			return strings.HasPrefix(path, "/properties/") || d.absent && strings.HasPrefix(path, "/tags/")
		})
	} else {
		//safeguard:put-back-by-the-reply
		tombstone.Fields = r.judged(tombstone.Fields, reply, r.judgeByReply)
	}
	tombstone.Owned, tombstone.Declared = accepted(tombstone.Owned), r.declaredOnceAccepted(tombstone)
	tombstone.LastDrift, tombstone.OperationFailed = tombstone.LastDrift.ended(), false
	tombstone.LastAccepted, tombstone.HandedOver = r.digest, false
	tombstone.Write = &Write{Stage: StageSucceeded, Since: now, Seen: now, Shown: append(digestsOf(shown), digestsOf(remnants)...)}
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

// Receipted notes the IDs of the write that Azure has accepted, for the report of its failure.
func (r *Record) Receipted(requestID, correlationID string) Record {
	record := *r
	if r.Write != nil {
		write := *r.Write
		write.RequestID, write.CorrelationID, record.Write = requestID, correlationID, &write
	}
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
	record.Write = &Write{Stage: StageSucceeded, Since: now, Seen: r.Write.Seen}
	return record
}

// Unwatched returns the record once the operation in flight cannot be followed, so that the resource must tell how it went.
func (r *Record) Unwatched(now time.Time) Record {
	record := r.Succeeded(now)
	record.Unanswered = r.unansweredAt(now)
	return record
}

// StillRunning notes that the write in flight has not settled. It asks for the record to be stored only every few minutes.
func (r *Record) StillRunning(now time.Time) (record Record, changed bool) {
	record, write := *r, *r.Write
	write.Seen, record.Write = now, &write
	return record, now.Sub(r.Write.Seen) > unattendedAfter/3
}

func (r *Record) unattended(now time.Time) bool { return now.Sub(r.Write.Seen) > unattendedAfter }
