package drift

import "time"

// Record is all that is remembered of one resource. It holds no value from a body, only paths and keyed digests.
//
// Its JSON form is stored, so names and meanings are fixed. Treat what it points to as read-only.
type Record struct {
	// Sequence grows with every save. The zero Record, which has none, means that nothing is known.
	Sequence   uint64 `json:"seq"`
	ID         string `json:"id,omitempty"`
	APIVersion string `json:"apiVersion,omitempty"`

	// Request is the digest of the request that the baseline reflects. Without it, the record is void.
	Request string `json:"request,omitempty"`
	// Rules is the digest of the rules under which Hash was taken.
	Rules string `json:"rules,omitempty"`
	// Hash and Snapshot describe the baseline. Each is stored in an annotation of its own.
	Hash     string    `json:"-"`
	Snapshot string    `json:"-"`
	Recorded time.Time `json:"recorded,omitzero"`

	// Known lists the declared values that Azure does not show, for a reason that we have seen.
	Known []Difference `json:"known,omitempty"`
	// Suspect holds the digests of differences that become known if they survive one more PUT.
	Suspect []string `json:"suspect,omitempty"`

	// Written is false as long as Azure has refused every PUT outright: then there is nothing of ours to delete.
	Written   bool   `json:"written,omitempty"`
	LastPut   *Sent  `json:"lastPut,omitempty"`
	LastDrift *Drift `json:"lastDrift,omitempty"`
	// Forced is the digest of the last force-put value that was honoured.
	Forced string `json:"forced,omitempty"`

	Write *Write `json:"write,omitempty"`
	Retry *Retry `json:"retry,omitempty"`

	// BusySince is when the resource was first seen in a passing state that no write of ours explains.
	BusySince time.Time `json:"busySince,omitzero"`
	// Resting is a provisioningState that outlived our successful write, and so is taken as settled.
	Resting string `json:"resting,omitempty"`
}

// Difference is a declared value that a body does not show.
type Difference struct {
	Path string `json:"path"`
	// Digest covers the path and both values.
	Digest string `json:"digest"`
}

// Sent describes a PUT that was sent, or was about to be.
type Sent struct {
	Time    time.Time `json:"time"`
	Reason  Reason    `json:"reason"`
	Paths   []string  `json:"paths,omitempty"`
	Request string    `json:"request"`
}

// Write is a write that has not led to a baseline yet.
type Write struct {
	Stage Stage     `json:"stage"`
	Since time.Time `json:"since"`
	// Seen is, to within minutes, the last time that the write was known not to have settled.
	Seen time.Time `json:"seen,omitzero"`
	// Operation says where to poll. It is sealed.
	Operation string `json:"operation,omitempty"`
	// Poll is a digest of that URL, by which an interceptor recognizes the caller's polls.
	Poll string `json:"poll,omitempty"`
	// Shown holds the digests of the differences in Azure's own reply.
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
	// UnsureSince is when the latest failure came, if the write may have been applied all the same.
	UnsureSince time.Time `json:"unsureSince,omitzero"`
}

// Void reports whether the record vouches for no request.
func (r *Record) Void() bool { return r.Request == "" }

// At reports whether a write is at the stage.
func (r *Record) At(stage Stage) bool { return r.Write != nil && r.Write.Stage == stage }

// Voided returns the record without its baseline and with no write in flight. The known differences stay.
func (r *Record) Voided() Record {
	void := *r
	void.Written = r.Written || r.Write != nil
	void.Request, void.Rules, void.Hash, void.Snapshot, void.Recorded = "", "", "", "", time.Time{}
	void.Write, void.BusySince = nil, time.Time{}
	return void
}

func (r *Record) failures() int {
	if r.Retry == nil {
		return 0
	}
	return r.Retry.Failures
}

func (r *Record) races() int {
	if r.Retry == nil {
		return 0
	}
	return r.Retry.Races
}
