// Package drift decides whether a resource needs a PUT, and keeps the record on which that decision rests.
//
// It does no I/O and reads no clock. When it is unsure whether something changed, it says that it did.
//
// It is not part of the library that the manual describes, and may change in any release.
package drift

import (
	"time"

	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/ownership"
)

// DefaultPeriod is the time between syncs, unless set otherwise.
const DefaultPeriod = 15 * time.Minute

// Input is all that a decision depends on.
type Input struct {
	Request  *Request
	Record   Record
	Observed Observation
	Now      time.Time

	// Period is the time between syncs, which paces repeated PUTs. Zero means that syncs are not periodic.
	Period time.Duration
	// MaxAge, if set, is the longest that a baseline is trusted.
	MaxAge time.Duration
	// ForcePut asks for one PUT each time that it takes a new value.
	ForcePut string
	// AsksOwnership has the decision settle first whose the resource is. The interception leaves that to its caller.
	AsksOwnership bool
	// Adopt is the consent to take over a resource that exists. One that shows the declared values is recorded without a PUT.
	Adopt bool
	gate.Restraints
	Standing Standing
	// Learn lets repairs prove that a field moves by itself. Decide may then answer Read for a resource that was found.
	Learn bool
	// IgnoresETag is for a dry run, whose own unrecorded PUTs move the etag.
	IgnoresETag bool
	// FailsCondition says that the observed resource does not meet the If-Match of an intercepted PUT.
	FailsCondition bool
	// Earlier is what was observed before such a second Read.
	Earlier Observation

	// hurried is set by the interception, which cannot wait for a stale read to pass.
	hurried bool
	// hadOwned is the ownership as it was before this decision.
	hadOwned bool
	// asBackedUp says that the resource is as the baseline of a restored record has it.
	asBackedUp bool
	// resendIsHarmless says that a resend is due, and that the resource shows no change which it would undo.
	resendIsHarmless bool
}

// Observation is the outcome of a GET.
type Observation struct {
	Outcome Outcome
	Body    []byte
	// CheckID is set for a body that came over the network, and so may be that of another resource.
	CheckID bool
	// Tagged, if set, is the response, whose header may have the etag.
	Tagged interface{ ETag() string }
	// Parts are the second GETs of a resource that was found.
	Parts []Part
}

// Outcome is how a GET went.
type Outcome int

// The outcomes of a GET.
const (
	// Unread means that no GET was made. Decide answers Read if it needs one.
	Unread Outcome = iota
	Found
	Missing
	// NoGet means that the type cannot be read.
	NoGet
	// Refused means that the GET got an error which a PUT might not get.
	Refused
	// Unavailable means that the GET was throttled or got no answer, as a PUT would.
	Unavailable
)

// Action is what to do next.
type Action string

// The actions.
const (
	Read Action = "read"
	Poll Action = "poll"
	Wait Action = "wait"
	Put  Action = "put"
	Skip Action = "skip"
	// Delete and Release are answers of DecideDeletion alone. Release lets the object go.
	Delete  Action = "delete"
	Release Action = "release"
)

// Reason says why. Reasons appear in status, events and metric labels.
type Reason string

// Reasons to PUT.
const (
	ReasonNotFound       Reason = "NotFound"
	ReasonNoRecord       Reason = "NoRecord"
	ReasonRequestChanged Reason = "RequestChanged"
	// ReasonDrift is also the reason to wait when the last repair is less than a period ago.
	ReasonDrift Reason = "Drift"
	// ReasonRulesChanged means that the rules have changed and a new baseline is needed: either there is no snapshot
	// to compare under the new rules, or a declared value differs that an old rule had excused.
	ReasonRulesChanged Reason = "RulesChanged"
	// ReasonFailed is also the reason to wait when our own write left the resource Failed or Canceled.
	ReasonFailed    Reason = "Failed"
	ReasonForced    Reason = "Forced"
	ReasonMaxAge    Reason = "MaxAge"
	ReasonAlwaysPut Reason = "AlwaysPut"
	// ReasonStuck means that the resource has been busy for half an hour.
	ReasonStuck Reason = "Stuck"
	// ReasonConfirm means that the resource differs from what we just wrote, and one more PUT will tell why.
	ReasonConfirm Reason = "Confirm"
	// ReasonLateWrite means that an earlier PUT of another request got no clear answer, and may have landed after this one.
	ReasonLateWrite Reason = "LateWrite"
	// ReasonRetest means that a week has passed since the last PUT, so one is sent to check that it still does not restore a learned field,
	// and that an etag still moves by itself.
	ReasonRetest Reason = "Retest"
)

// Reasons to skip.
const (
	// ReasonUnchanged stands for a saved PUT, as does ReasonKept.
	ReasonUnchanged Reason = "Unchanged"
	ReasonRecorded  Reason = "Recorded"
	ReasonAdopted   Reason = "Adopted"
)

// Reasons to wait or poll.
const (
	ReasonProvisioning Reason = "Provisioning"
	ReasonBusy         Reason = "Busy"
	ReasonReadLag      Reason = "ReadLag"
	ReasonReadFailed   Reason = "ReadFailed"
	ReasonBackingOff   Reason = "BackingOff"
	// ReasonNotDue means that a resource which is PUT once a period has had its PUT for this period.
	ReasonNotDue Reason = "NotDue"
)

// Decision is the answer of Decide.
type Decision struct {
	Action Action
	Reason Reason
	// Owned is the ownership that follows from the observation.
	Owned ownership.State
	// Paths are the JSON Pointers behind the reason, as far as they are known.
	Paths []string
	// Names and OutsideNames spell Paths and Outside for people.
	Names, OutsideNames Names
	// After, if set, is when time alone may change the decision.
	After time.Duration
	// Record, if set, replaces the stored one. For Put it is the tombstone, which must be durable before the PUT leaves.
	Record *Record
	// Body is what to PUT: the request, with the live values that it carries.
	Body []byte
	// Conditional says that the PUT should apply only if the resource is still as observed.
	Conditional bool
	// Drift is set for the first PUT that repairs a drift, and not for its retries.
	Drift *Drift
	// Evidence is set if the decision answers an outside change: with that first PUT, by waiting for its turn, or by a report.
	Evidence *Evidence
	// Write describes to the gate the PUT that is to be sent, or that is withheld.
	Write gate.Write
	// Withheld is the reason of the PUT that the gate has refused.
	Withheld Reason
	// Drifted says that an outside change stays unrepaired. Outside are its paths, as far as they are known.
	Drifted bool
	Outside []string
	// Deleted says that this is the first decision to find the resource deleted from outside.
	Deleted bool
	// Kept is set if this decision reports a change to undeclared values.
	Kept *Drift
	// NotApplied, NotShown, Unsteady and Learned are set when Record is the first to have such paths.
	NotApplied, NotShown bool
	Unsteady, Learned    []string
}
