package v1alpha1

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ARMResourceStatus follows kstatus. It shows paths, never values, and does not change while the resource is at rest.
type ARMResourceStatus struct {
	// ObservedGeneration is the generation that this status describes, and -1 before the first sync.
	// +kubebuilder:default=-1
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, Reconciling and Stalled; Drifted while an outside change is reported and not repaired;
	// and FinalizerCopied while a copied or restored object does not own its resource.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// ID is the resource's ARM ID.
	// +optional
	ID string `json:"id,omitempty"`

	// Correctable says that spec.type, spec.name and spec.parent may be edited: nothing was ever written,
	// or an edit that crossed with the first write has to be undone.
	// +optional
	Correctable bool `json:"correctable,omitempty"`

	// LastPut is the latest PUT that was sent.
	// +optional
	LastPut *Put `json:"lastPut,omitempty"`

	// LastDrift is the latest outside change that was found.
	// +optional
	LastDrift *Drift `json:"lastDrift,omitempty"`

	// RecentDrifts are the last five outside changes that were found, the latest first.
	// +listType=atomic
	// +optional
	RecentDrifts []Drift `json:"recentDrifts,omitempty"`

	// LeftOut are writable paths that Azure has and the body leaves out, for as long as the object has never been PUT.
	// The first PUT may erase them.
	// +listType=atomic
	// +optional
	LeftOut []string `json:"leftOut,omitempty"`

	// Paused is set while all writes are withheld.
	// +optional
	Paused bool `json:"paused,omitempty"`

	// KnownDifferences are declared paths that Azure returns otherwise, or not at all.
	// Drift in a field that Azure does not return goes unseen until spec.maxAge.
	// +listType=atomic
	// +optional
	KnownDifferences []string `json:"knownDifferences,omitempty"`

	// NotApplied are declared paths at which Azure accepted a PUT, and kept the old value.
	// +listType=atomic
	// +optional
	NotApplied []string `json:"notApplied,omitempty"`

	// Learned are paths that repairs have proved to move by themselves. A change there alone draws no PUT.
	// A * stands for any element of an array, and " (order)" follows an array whose order alone is learned.
	// +listType=atomic
	// +optional
	Learned []string `json:"learned,omitempty"`

	// Futile is set while PUTs keep being sent for changes that they do not undo.
	// +optional
	Futile *Futile `json:"futile,omitempty"`

	// DryRun is set under the skip policy.
	// +optional
	DryRun *DryRun `json:"dryRun,omitempty"`
}

// Put says when a PUT was sent, and why.
type Put struct {
	Time   metav1.Time `json:"time"`
	Reason string      `json:"reason"`
	// Paths are where Azure differed from the request or from the baseline.
	// +listType=atomic
	// +optional
	Paths []string `json:"paths,omitempty"`
}

// Drift says when an outside change was found, where, and who made it.
type Drift struct {
	Time metav1.Time `json:"time"`
	// +listType=atomic
	// +optional
	Paths []string `json:"paths,omitempty"`
	// By is an email address or an application's ID, as Azure's change records or systemData give it.
	// It is absent if they do not name one author, and may be added or taken back when a record comes late.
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

// Futile names paths that change again whatever is PUT.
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
