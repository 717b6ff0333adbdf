package drift

import (
	"cmp"
	"slices"
	"time"

	"github.com/putless/putless/pkg/ownership"
)

const (
	// minDeletionGrace is the least that a deletion waits for a PUT of unknown outcome, however short the sync period.
	minDeletionGrace = 15 * time.Second
	// maxDenials is how many 405s in a row show that a type has no DELETE.
	maxDenials = 3
	// unconfirmedRepeats is how many DELETEs in a row must get the same answer if the type has no GET.
	unconfirmedRepeats = 2
	// maxIgnored is how many DELETEs in a row, over about twenty minutes, Azure may call done while the resource stays.
	maxIgnored = 12
	// notableRepeats is how many DELETEs in a row a resource may outlast before that is reported.
	notableRepeats = 4
)

// Reasons of DecideDeletion.
const (
	ReasonDeleting Reason = "Deleting"
	// ReasonStillThere is ReasonDeleting once the resource has outlasted several DELETEs that Azure accepted.
	ReasonStillThere Reason = "StillThere"
	ReasonDeleted    Reason = "Deleted"
	// ReasonNeverWritten means that Azure refused every PUT, or had none.
	ReasonNeverWritten Reason = "NeverWritten"
	// ReasonUnproven means that a PUT may have been applied, but that the resource may be someone else's.
	ReasonUnproven Reason = "Unproven"
	// ReasonReplaced means that a DELETE may have been carried out, and that what is there now may be someone else's.
	ReasonReplaced Reason = "Replaced"
	// ReasonUndeletable means that the resource stays whatever is sent. Some children go only with their parent.
	ReasonUndeletable Reason = "Undeletable"
	// ReasonUnconfirmed means that ARM calls the resource deleted, and refuses every GET of it.
	ReasonUnconfirmed Reason = "Unconfirmed"
	// ReasonNeverSeen means that a PUT may have created the resource, but that GETs deny it.
	ReasonNeverSeen Reason = "NeverSeen"
	// ReasonForbidden means that the DELETE and the GET both get a 403, which for this type is also how absence reads.
	ReasonForbidden Reason = "Forbidden"
	// ReasonConfigured means that the type has no DELETE or is written by PATCH, so the resource was there before its object.
	ReasonConfigured Reason = "Configured"
)

// Deletion is how far the DELETEs of a resource have come.
type Deletion struct {
	// Sent is when the last one was sent, or was about to be.
	Sent time.Time `json:"sent"`
	// Answer is that to the last one, and "" if it failed or is unknown.
	Answer DeleteAnswer `json:"answer,omitempty"`
	// Failed says that the last one is known to have left the resource in place.
	Failed bool `json:"failed,omitempty"`
	// Earlier is the latest answer that there has been, and Repeats how often in a row it came.
	Earlier DeleteAnswer `json:"earlier,omitempty"`
	Repeats int          `json:"repeats,omitempty"`
}

// DeleteAnswer is what ARM said to a DELETE. None of them proves that the resource is gone.
type DeleteAnswer string

// The answers.
const (
	DeleteAccepted DeleteAnswer = "accepted"
	DeleteDone     DeleteAnswer = "done"
	DeleteMissing  DeleteAnswer = "missing"
	DeleteDenied   DeleteAnswer = "denied"
	// DeleteForbidden is a 403 that a rule takes for absence.
	DeleteForbidden DeleteAnswer = "forbidden"
)

// DeleteAnswered returns the record once ARM has answered a DELETE, or its operation has ended.
func (r *Record) DeleteAnswered(answer DeleteAnswer) Record {
	record, deletion := r.Voided(), r.deletion()
	if deletion.Earlier != answer {
		deletion.Repeats = 0
	}
	deletion.Answer, deletion.Earlier = answer, answer
	deletion.Repeats++
	record.Deletion = &deletion
	return record
}

// DeleteFailed returns the record once ARM has refused a DELETE, or its operation has failed.
func (r *Record) DeleteFailed() Record {
	record, deletion := r.Voided(), r.deletion()
	deletion.Failed, record.Deletion = true, &deletion
	return record
}

func (r *Record) deletion() Deletion { return orZero(r.Deletion) }

// DeletionInput is all that the decision to delete depends on.
type DeletionInput struct {
	Record Record
	// Observed is the outcome of a GET made after the last DELETE.
	Observed Observation
	// Request tells whether a resource whose creation got no answer is ours. Without one it is not.
	Request *Request
	Now     time.Time
	Period  time.Duration

	// NeedsETag says that the DELETE carries the live etag.
	NeedsETag bool
	// NoDelete says that the type has no DELETE, or is written by PATCH.
	NoDelete bool
	// Forbidden says that Observed is Missing on the strength of a 403.
	Forbidden bool
}

// deletionChecks is the policy: the first that applies decides. docs/internals/architecture.md has the same rows in the same order.
var deletionChecks = []check[DeletionInput]{
	{"never written", neverWritten},
	{"no DELETE", noDelete},
	{"operation running", deletionOperationRunning},
	{"not read", deletionNotRead},
	{"someone else's", someoneElses},
	{"replaced", replaced},
	{"never seen", neverSeen},
	{"forbidden", forbidden},
	{"gone", gone},
	{"undeletable", undeletable},
	{"unconfirmed", unconfirmed},
	{"read failed", deletionReadFailed},
	{"still there", stillThere},
	{"delete", sendDelete},
}

// DecideDeletion says what to do next for an object that is being deleted. It answers Read, Poll, Wait, Delete or Release.
// The record of a Delete must be stored, on condition that the object is unchanged, just before the DELETE leaves.
func DecideDeletion(in DeletionInput) Decision {
	var amended bool
	in.Record, amended = in.Record.notAfter(in.Now, in.Period)
	decision := first(deletionChecks, &in)
	if amended && decision.Action == Wait {
		decision.Record = &in.Record
	}
	return *decision
}

func release(reason Reason) *Decision { return &Decision{Action: Release, Reason: reason} }

func (in *DeletionInput) answer() DeleteAnswer { return in.Record.deletion().Answer }

// grace is how long a deletion waits for what may still happen in Azure.
func grace(period time.Duration) time.Duration {
	return min(landingWindow, max(pace(period), minDeletionGrace))
}

func (in *DeletionInput) hasNoGet() bool {
	return in.Observed.Outcome == NoGet && !in.Record.readable()
}

// refusedAfterDelete reports whether ARM has called the resource gone, and now refuses the GET that would confirm it.
func (in *DeletionInput) refusedAfterDelete() bool {
	return in.Observed.Outcome == Refused && (in.answer() == DeleteDone || in.answer() == DeleteMissing)
}

// unverified reports whether a GET has to show that the resource is ours.
func (in *DeletionInput) unverified() bool { return !in.Record.Owned.Owns() }

// MayBeDeleted reports whether the last DELETE may have freed the name for someone else, and a GET can tell.
func (r *Record) MayBeDeleted() bool {
	deletion := r.Deletion
	return deletion != nil && !deletion.Failed && deletion.Answer != DeleteDenied && r.readable()
}

func (in *DeletionInput) facts() *facts {
	return gather(Input{Request: in.Request, Record: in.Record, Observed: in.Observed, Now: in.Now, Period: in.Period, Learn: true})
}

func neverWritten(in *DeletionInput) *Decision {
	if in.Record.Owned.MayWrite() && in.Record.Bound() {
		return nil
	}
	return release(ReasonNeverWritten)
}

func noDelete(in *DeletionInput) *Decision {
	if !in.NoDelete && in.Record.Owned.Reason != ownership.Configured {
		return nil
	}
	return release(ReasonConfigured)
}

// deletionOperationRunning waits for a PUT too: a resource that is still being created may deny that it exists.
func deletionOperationRunning(in *DeletionInput) *Decision {
	if !in.Record.At(StageRunning) && !in.Record.At(StageDeleting) {
		return nil
	}
	return &Decision{Action: Poll, Reason: ReasonDeleting}
}

func deletionNotRead(in *DeletionInput) *Decision {
	if in.Observed.Outcome != Unread || in.answer() == "" && !in.unverified() && !in.Record.MayBeDeleted() && !in.NeedsETag {
		return nil
	}
	return &Decision{Action: Read, Reason: ReasonDeleting}
}

// someoneElses catches a resource that another party created while ours was missing.
func someoneElses(in *DeletionInput) *Decision {
	if !in.unverified() || in.Observed.Outcome != Found && !in.hasNoGet() {
		return nil
	}
	if in.Request == nil || in.hasNoGet() {
		return release(ReasonUnproven)
	}
	f := in.facts()
	f.decideOwnership()
	ours := f.Record.Owned.Owns() && f.Record.Owned.Reason != ownership.Configured || f.Record.Owned.Reason == ownership.Creating && f.showsDeclared()
	//safeguard:proof-of-ownership
	if !ours || f.err != nil {
		return release(ReasonUnproven)
	}
	return nil
}

// replaced sends no second DELETE to a resource that does not look like ours. It may be ours all the same, and on its way out.
func replaced(in *DeletionInput) *Decision {
	if !in.Record.MayBeDeleted() || in.Observed.Outcome != Found || in.Request == nil || isDeleting(ProvisioningState(in.Observed.Body)) {
		return nil
	}
	reported := func(path string) bool {
		return in.Record.Unrepaired() && slices.Contains(in.Record.LastDrift.Paths, path)
	}
	if !slices.ContainsFunc(in.facts().unexplained(), func(d difference) bool { return !d.withheld && !reported(d.Path) }) {
		return nil
	}
	waited := in.Now.Sub(in.Record.Deletion.Sent)
	if left := grace(in.Period) - waited; left > 0 {
		return wait(ReasonDeleting, min(left, max(recheckAfter(waited, in.Period), time.Second)))
	}
	return release(ReasonReplaced)
}

// neverSeen sends no DELETE on the strength of a 404. Should that be stale, nothing says whose resource it would hit.
func neverSeen(in *DeletionInput) *Decision {
	if !in.unverified() || in.Observed.Outcome != Missing {
		return nil
	}
	if left := in.Record.LandedBy(in.Period).Sub(in.Now); left > 0 {
		return wait(ReasonDeleting, left)
	}
	if in.Record.puts() == ownership.Refused {
		return release(ReasonNeverWritten) // An earlier GET found nothing either, and Azure has had no PUT since.
	}
	return release(ReasonNeverSeen)
}

// forbidden takes a 403 for absence only once ARM has called the resource gone. Otherwise a lost permission would pass for a deletion.
func forbidden(in *DeletionInput) *Decision {
	answer := in.answer()
	if !in.Forbidden || answer == DeleteDone || answer == DeleteMissing {
		return nil
	}
	// The waits between the DELETEs add up to the next one.
	if answer == DeleteForbidden && backoff(in.Record.Deletion.Repeats) >= grace(in.Period) {
		return release(ReasonForbidden)
	}
	if waiting := stillThere(in); waiting != nil {
		return wait(ReasonDeleting, waiting.After)
	}
	return sendDelete(in)
}

func gone(in *DeletionInput) *Decision {
	answer := in.answer()
	// A refused GET may be a stray one. With none to confirm a deletion, ARM must repeat its answer, or deny the resource.
	repeated := in.Record.deletion().Repeats >= unconfirmedRepeats
	unreadable := in.hasNoGet() && answer != DeleteDenied && repeated || in.refusedAfterDelete() && answer == DeleteMissing && !in.Record.readable()
	//safeguard:deletion-confirmed-by-a-get
	confirmed := in.Observed.Outcome == Missing || unreadable
	if answer == "" || !confirmed {
		return nil
	}
	// A PUT of unknown outcome may yet create the resource. Once it has had its time, one more DELETE settles the matter.
	landed := in.Record.LandedBy(in.Period)
	//safeguard:deletion-outlasts-a-late-put
	switch {
	case in.Now.Before(landed):
		return wait(ReasonDeleting, landed.Sub(in.Now))
	case in.Record.Deletion.Sent.Before(landed) && !in.Record.UnsureSince().IsZero():
		return sendDelete(in)
	case answer == DeleteAccepted && !in.Record.UnsureSince().IsZero():
		// That PUT may be creating the resource again, and GETs deny it until it is made. So only ARM's word that a DELETE is done will do.
		if in.Record.Deletion.Repeats >= notableRepeats {
			return release(ReasonNeverSeen)
		}
		return cmp.Or(stillThere(in), sendDelete(in))
	}
	return release(ReasonDeleted)
}

// LandedBy returns until when a deletion waits for a PUT of unknown outcome. Without such a PUT, that is long past.
func (r *Record) LandedBy(period time.Duration) time.Time {
	return r.UnsureSince().Add(grace(period))
}

func undeletable(in *DeletionInput) *Decision {
	repeats := in.Record.deletion().Repeats
	if in.answer() == DeleteDenied && repeats >= maxDenials || in.answer() == DeleteDone && repeats >= maxIgnored {
		return release(ReasonUndeletable)
	}
	return nil
}

// unconfirmed serves a credential whose role has gone with the resource.
func unconfirmed(in *DeletionInput) *Decision {
	if !in.refusedAfterDelete() || in.Now.Sub(in.Record.Deletion.Sent) < grace(in.Period) {
		return nil
	}
	return release(ReasonUnconfirmed)
}

func deletionReadFailed(in *DeletionInput) *Decision {
	if outcome := in.Observed.Outcome; outcome == Unread || outcome == Found || outcome == Missing || in.hasNoGet() {
		return nil
	}
	return wait(ReasonReadFailed, 0)
}

// stillThere gives a DELETE time to show, and longer if the resource says that it is being deleted.
func stillThere(in *DeletionInput) *Decision {
	if in.answer() == "" {
		return nil
	}
	deletion, reason := in.Record.Deletion, ReasonDeleting
	waited, patience := in.Now.Sub(deletion.Sent), min(backoff(deletion.Repeats), maxBackoff)
	if isDeleting(ProvisioningState(in.Observed.Body)) {
		patience = stuckAfter
	} else if deletion.Repeats >= notableRepeats {
		reason = ReasonStillThere
	}
	if waited >= patience {
		return nil
	}
	return wait(reason, min(patience-waited, max(recheckAfter(waited, in.Period), time.Second)))
}

func sendDelete(in *DeletionInput) *Decision {
	record, deletion := in.Record.Voided(), in.Record.deletion()
	deletion.Sent, deletion.Answer, deletion.Failed = in.Now, "", false
	record.Deletion = &deletion
	if in.Observed.Outcome == Found {
		if record.Readable = true; in.unverified() {
			record.Owned = accepted(record.Owned) // someoneElses has found that a PUT of ours made it.
		}
	} else if in.Record.At(StageSucceeded) && !in.Record.readable() {
		record.Unanswered = in.Record.unansweredAt(in.Record.Write.Since) // The resource may read as missing until it is made.
	}
	return &Decision{Action: Delete, Reason: ReasonDeleting, Record: &record}
}

// DeleteAccepted reports whether it is too late to keep the resource.
func (r *Record) DeleteAccepted() bool {
	answer := r.deletion().Answer
	return r.At(StageDeleting) || answer != "" && answer != DeleteDenied
}
