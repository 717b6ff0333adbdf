package drift

import (
	"cmp"
	"time"

	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/ownership"
)

// Record is all that is remembered of one resource. It holds no value from a body, only paths, keyed digests,
// and the name of whoever made the last drift.
//
// Its JSON form is stored, so names and meanings are fixed. Treat what it points to as read-only.
type Record struct {
	// Sequence grows with every save. The zero Record, which has none, means that nothing is known.
	Sequence   uint64 `json:"seq"`
	ID         string `json:"id,omitempty"`
	APIVersion string `json:"apiVersion,omitempty"`

	// Request is the digest of the request that the baseline reflects. Without it, the record is void.
	Request string `json:"request,omitempty"`
	// LastAccepted stands in for Request while there is no baseline. It is the digest of the last request that Azure accepted.
	LastAccepted string `json:"lastAccepted,omitempty"`
	// Rules is the digest of the rules under which Hash was taken.
	Rules string `json:"rules,omitempty"`
	// Hash and Snapshot describe the baseline. Each is stored in an annotation of its own.
	Hash     string    `json:"-"`
	Snapshot string    `json:"-"`
	Recorded time.Time `json:"recorded,omitzero"`
	// WholeHash covers the second GETs as well, if there were any. The snapshot is then that of the whole.
	WholeHash string `json:"wholeHash,omitempty"`
	// ManagedHash covers only what the request has a say in. Where there is no snapshot, it tells drift from a change that is kept.
	ManagedHash string `json:"managedHash,omitempty"`
	// Modification is the digest of the changes that a Modify made to the baseline, if it made any.
	Modification string `json:"modification,omitempty"`
	// Sign is set if the request holds a value that no GET shows, and the resource has an etag.
	Sign *Sign `json:"sign,omitempty"`

	// Declared says where requests have declared values. It is sealed.
	Declared string `json:"declared,omitempty"`
	// Secrets has the traces of the secrets that requests have had, by which they are still recognized. It is sealed.
	Secrets string `json:"secrets,omitempty"`
	// SecretsLost says that Azure may hold a secret of which there is no trace.
	SecretsLost bool `json:"secretsLost,omitempty"`
	// OperationFailed says that the last PUT which Azure accepted has failed since, and so may have set nothing.
	OperationFailed bool `json:"operationFailed,omitempty"`
	// Lingering lists the values that Azure still has, although they have left the request or it has null there.
	Lingering []Difference `json:"lingering,omitempty"`

	// Known lists the declared values that Azure does not show, for a reason that we have seen.
	Known []Difference `json:"known,omitempty"`
	// Suspect holds the digests of differences that become known if they survive one more PUT.
	Suspect []string `json:"suspect,omitempty"`
	// Unsteady lists the declared paths that read differently after every PUT. They are PUT again each period.
	Unsteady []string `json:"unsteady,omitempty"`

	// Fields holds what repairs have shown about undeclared fields, for as long as the request stays the same.
	Fields []Field `json:"fields,omitempty"`

	// Owned repeats the condition Owned, which it can raise after a crash. The interception leaves it empty.
	Owned ownership.State `json:"owned,omitzero"`
	// Restored says that the baseline comes from a backup, and that no sync has confirmed it yet.
	Restored bool `json:"restored,omitempty"`
	// HandedOver says that the record comes from another object, and that this one has yet to find or make the resource as it declares it.
	HandedOver bool    `json:"handedOver,omitempty"`
	Unsure     *Unsure `json:"unsure,omitempty"`
	// Readable says that a GET has returned the resource, so a 405 does not mean that its type has no GET.
	Readable bool `json:"readable,omitempty"`

	LastPut   *Sent  `json:"lastPut,omitempty"`
	LastDrift *Drift `json:"lastDrift,omitempty"`
	// LastKept is the last change to undeclared values. It is Unrepaired until a PUT resets them.
	LastKept *Drift `json:"lastKept,omitempty"`
	// Overwritten outlasts later baselines, so that a repair can be looked at and undone.
	Overwritten *Overwritten `json:"overwritten,omitempty"`
	// Forced is the digest of the last force-put value that was honoured.
	Forced string `json:"forced,omitempty"`

	Write *Write `json:"write,omitempty"`
	Retry *Retry `json:"retry,omitempty"`
	// Unanswered outlives later writes, because the PUT that it stands for may land after them.
	Unanswered *Unanswered `json:"unanswered,omitempty"`
	Deletion   *Deletion   `json:"deletion,omitempty"`

	// BusySince is when the resource was first seen in a passing state that no write of ours explains.
	BusySince time.Time `json:"busySince,omitzero"`
	// Resting is a provisioningState that was still there long after our write had succeeded, and so counts as settled.
	Resting string `json:"resting,omitempty"`
}

// Sent describes a PUT that was sent, or was about to be.
type Sent struct {
	Time    time.Time `json:"time"`
	Reason  Reason    `json:"reason"`
	Paths   []string  `json:"paths,omitempty"`
	Names   Names     `json:"names,omitempty"`
	Request string    `json:"request"`
	// Purpose is kept until there is a baseline, for the PUTs that complete this one.
	Purpose gate.Purpose `json:"purpose,omitempty"`
	// Changes and Adds hold the digests of the differences and the remnants that the PUT was to end, until there is a baseline.
	// Adds are the values that no GET has shown yet, which may be write-only.
	Changes []string `json:"changes,omitempty"`
	Adds    []string `json:"adds,omitempty"`
}

// Unanswered is the latest PUT whose outcome is unknown.
type Unanswered struct {
	Time time.Time `json:"time"`
	// Request is its digest, or "" if PUTs of several requests may still land.
	Request string `json:"request,omitempty"`
}

// Write is a write that has not led to a baseline yet.
type Write struct {
	Stage Stage     `json:"stage"`
	Since time.Time `json:"since"`
	// Seen is, to within minutes, the last time that the write was known not to have settled.
	Seen time.Time `json:"seen,omitzero"`
	// Operation says where to poll. It is sealed.
	Operation string `json:"operation,omitempty"`
	// RequestID and CorrelationID are those of the write that began the operation. Each poll has others.
	RequestID     string `json:"requestId,omitempty"`
	CorrelationID string `json:"correlationId,omitempty"`
	// Poll is a digest of that URL, by which an interceptor recognizes the caller's polls.
	Poll string `json:"poll,omitempty"`
	// Shown holds the digests of the differences and the remnants in Azure's own reply, if that was the reply to a finished write.
	Shown []string `json:"shown,omitempty"`
}

// Stage is how far a write has come.
type Stage string

// The stages of a write.
const (
	// StageSent is stored before a PUT leaves. Found later, it means that the outcome is unknown.
	StageSent      Stage = "sent"
	StageRunning   Stage = "running"
	StageSucceeded Stage = "succeeded"
	StageDeleting  Stage = "deleting"
)

// Retry holds back the next attempt at a write that failed.
type Retry struct {
	Failures  int       `json:"failures"`
	NotBefore time.Time `json:"notBefore"`
	// Races counts the latest failures that were failed preconditions.
	Races int `json:"races,omitempty"`
	// Refusals counts the latest failures in which Azure refused the request itself, and Lost those whose operation was lost.
	Refusals int `json:"refusals,omitempty"`
	Lost     int `json:"lost,omitempty"`
	// UnsureSince is when the latest failure came, if the write may have been applied all the same.
	UnsureSince time.Time `json:"unsureSince,omitzero"`
	// Recover is the code of the latest refusal, if a recover rule answers it.
	Recover string `json:"recover,omitempty"`
}

// Void reports whether the record has no baseline.
func (r *Record) Void() bool { return r.Request == "" }

// At reports whether a write is at the stage.
func (r *Record) At(stage Stage) bool { return r.Write != nil && r.Write.Stage == stage }

// Bound reports whether the record ties its holder to the resource: that is or was the holder's own, or a PUT may have been applied.
func (r *Record) Bound() bool {
	return r.Owned.HasOwned() || !r.Void() || r.Write != nil || r.Unanswered != nil
}

// Voided returns the record without its baseline and with no write in flight. The known differences stay.
func (r *Record) Voided() Record {
	void := *r
	void.Readable, void.LastAccepted = r.readable(), r.lastAccepted()
	if r.At(StageSent) {
		void.Unanswered = r.unansweredAt(r.Write.Since)
	}
	void.Request, void.Rules, void.Hash, void.Snapshot, void.Recorded = "", "", "", "", time.Time{}
	void.WholeHash, void.ManagedHash, void.Write, void.BusySince = "", "", nil, time.Time{}
	return void
}

func (r *Record) readable() bool { return r.Readable || r.Hash != "" }

// retry returns the zero Retry if no write has failed.
func (r *Record) retry() Retry { return orZero(r.Retry) }

func orZero[T any](p *T) T { return *cmp.Or(p, new(T)) }
