package v1alpha1

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ARMResourceStatus follows the kstatus conventions. It names fields by path and never shows their values.
// A sync that finds nothing new does not update it.
type ARMResourceStatus struct {
	// ObservedGeneration is the generation that this status describes, and -1 before the first sync.
	// +kubebuilder:default=-1
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, Reconciling and Stalled. Drifted is set while a change made outside putless has not been repaired.
	// Owned says whether the resource is this object's own. HoldsDetached lists the resources beneath it that are meant to stay in Azure.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// ID is the resource's ARM ID.
	// +optional
	ID string `json:"id,omitempty"`

	// Correctable is true while spec.type, spec.name and spec.parent may be edited. Either nothing has been written to Azure yet,
	// or one of them was edited just as the first PUT was sent, and must be changed back.
	// +optional
	Correctable bool `json:"correctable,omitempty"`

	// LastPut is the latest PUT that was sent.
	// +optional
	LastPut *Put `json:"lastPut,omitempty"`

	// LastDrift is the latest change to the resource that was made outside putless.
	// +optional
	LastDrift *Drift `json:"lastDrift,omitempty"`

	// RecentDrifts are the last five changes that were made outside putless, the latest first.
	// +listType=atomic
	// +optional
	RecentDrifts []Drift `json:"recentDrifts,omitempty"`

	// Undeclared is keep or reset: what a PUT does to the values that spec.body has never declared.
	// The annotation putless.dev/undeclared sets it. Otherwise it is reset if this object created the resource, and keep if not.
	// +optional
	Undeclared string `json:"undeclared,omitempty"`

	// NotCarried are fields that spec.body leaves out and that Azure does not return. If they are set, a PUT may erase them even under keep.
	// They are listed only until the first PUT.
	// +listType=atomic
	// +optional
	NotCarried []string `json:"notCarried,omitempty"`

	// LeftOut are writable fields that are set in Azure but missing from spec.body. A PUT carries them under keep, and may erase them under reset.
	// They are listed only until the first PUT.
	// +listType=atomic
	// +optional
	LeftOut []string `json:"leftOut,omitempty"`

	// Paused is true while putless.dev/paused or the operator's --paused stops all writes to Azure for this object.
	// +optional
	Paused bool `json:"paused,omitempty"`

	// KnownDifferences are declared fields that Azure returns with a different value, or does not return.
	// +listType=atomic
	// +optional
	KnownDifferences []string `json:"knownDifferences,omitempty"`

	// NotShown are the known differences that are not known to be write-only, such as a misspelt field.
	// +listType=atomic
	// +optional
	NotShown []string `json:"notShown,omitempty"`

	// Unwatched are declared fields that Azure does not return, on a resource with no etag that would show a change to them.
	// To repair them on a schedule, set spec.maxAge.
	// +listType=atomic
	// +optional
	Unwatched []string `json:"unwatched,omitempty"`

	// NotApplied are fields that kept their old value although Azure accepted the PUT: declared ones, and ones that have left spec.body or are null there.
	// +listType=atomic
	// +optional
	NotApplied []string `json:"notApplied,omitempty"`

	// Learned are fields that putless has learned to ignore, because repairs did not restore them. A change to them causes no PUT.
	// A * stands for any element of an array, and " (order)" after an array means that only its order is ignored.
	// +listType=atomic
	// +optional
	Learned []string `json:"learned,omitempty"`

	// Futile is set while putless keeps sending PUTs to repair fields, and the PUTs do not restore them.
	// +optional
	Futile *Futile `json:"futile,omitempty"`

	// DryRun is set while the reconcile policy is skip, under which no PUT is sent.
	// +optional
	DryRun *DryRun `json:"dryRun,omitempty"`
}

// Put says when a PUT was sent, and why.
type Put struct {
	Time metav1.Time `json:"time"`
	// Reason is why the PUT was needed. For example, NotFound means that the resource did not exist before it.
	Reason string `json:"reason"`
	// Summary says in one word what the PUT was sent to do, such as Created, Updated or Repaired. It does not say
	// whether the PUT succeeded. It is meant for people: programs should read reason.
	// +optional
	Summary string `json:"summary,omitempty"`
	// Paths are the fields in which Azure differed from the request, or from the resource as it was last recorded.
	// +listType=atomic
	// +optional
	Paths []string `json:"paths,omitempty"`
}

// putSummaries maps the reasons to PUT, which package drift declares, to what kubectl get shows.
var putSummaries = map[string]string{
	"NotFound": "Created", "NoRecord": "Written", "RequestChanged": "Updated", "Drift": "Repaired", "Forced": "Forced",
	"Failed": "Retried", "Stuck": "Retried", "Retest": "Retested", "Unsure": "Forwarded",
	"MaxAge": "Refreshed", "ETagMoved": "Refreshed", "AlwaysPut": "Refreshed", "Recover": "Recovered", "Recovered": "Recovered",
	"RulesChanged": "Reapplied", "Restored": "Reapplied", "Confirm": "Reapplied", "LateWrite": "Reapplied",
}

// NewPut returns a Put with the summary of its reason. An unknown reason is its own summary.
func NewPut(sent time.Time, reason string, paths []string) *Put {
	return &Put{Time: metav1.NewTime(sent), Reason: reason, Summary: cmp.Or(putSummaries[reason], reason), Paths: paths}
}

// Drift says when an outside change was found, where, and who made it.
type Drift struct {
	Time metav1.Time `json:"time"`
	// +listType=atomic
	// +optional
	Paths []string `json:"paths,omitempty"`
	// Deleted is true if the resource was deleted.
	// +optional
	Deleted bool `json:"deleted,omitempty"`
	// Kept is true if the fields are not declared, and were left as they are.
	// +optional
	Kept bool `json:"kept,omitempty"`
	// By is an email address or an application's ID, as Azure's change records or systemData give it.
	// It is empty unless they name exactly one author. Change records can arrive late, so it may be set or cleared later.
	// +optional
	By string `json:"by,omitempty"`
}

// maxRecentDrifts is how many a status keeps.
const maxRecentDrifts = 5

// Before returns the recent drifts with this one in front, and only once. A nil Drift adds nothing.
func (d *Drift) Before(recent []Drift) []Drift {
	if d == nil {
		return recent
	}
	if len(recent) > 0 && recent[0].Time.Unix() == d.Time.Unix() && slices.Equal(recent[0].Paths, d.Paths) {
		if recent[0].By == d.By {
			return recent
		}
		recent = recent[1:]
	}
	return append([]Drift{*d}, recent[:min(len(recent), maxRecentDrifts-1)]...)
}

// Futile names the fields that change again after every PUT.
type Futile struct {
	// +listType=atomic
	// +optional
	Paths []string `json:"paths,omitempty"`
	// Rule is a rule that would stop these PUTs.
	// +optional
	Rule string `json:"rule,omitempty"`
}

// DryRun says whether the manage policy would send a PUT, and why.
type DryRun struct {
	WouldPut bool `json:"wouldPut"`
	// +optional
	Reason string `json:"reason,omitempty"`
	// +listType=atomic
	// +optional
	Paths []string `json:"paths,omitempty"`
}
