package owned_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/ownership"
)

const (
	groupID = "/subscriptions/" + armtest.Subscription + "/resourceGroups/RG"
	diskID  = groupID + "/providers/Microsoft.Compute/disks/Data"
)

var (
	firstTry    = ownership.State{Reason: ownership.Creating}
	creator     = ownership.State{Reason: ownership.Created, Written: true}
	idleAdopter = ownership.State{Reason: ownership.Adopted}
	adopter     = ownership.State{Reason: ownership.Adopted, Written: true}
	stalled     = ownership.State{Reason: ownership.AlreadyExists}
)

func holding(state ownership.State, id string) (conditions []metav1.Condition) {
	owned.Store(&conditions, state, id, 1)
	return conditions
}

func ready(status metav1.ConditionStatus, reason string, others ...metav1.Condition) []metav1.Condition {
	return append(others, metav1.Condition{Type: "Ready", Status: status, Reason: reason})
}

// Clusters hold these messages. If one is reworded, the old wording must still be read.
func TestConditionHoldsEveryState(t *testing.T) {
	const creating, written = "The resource was missing. This object may create it", ", and Azure has accepted a PUT from it"
	const configures = "The resource is part of its parent. This object only configures it"
	again := func(before ownership.Reason, written bool) ownership.State {
		return ownership.State{Reason: ownership.Creating, Before: before, Written: written}
	}
	for _, c := range []struct {
		state           ownership.State
		status          metav1.ConditionStatus
		reason, message string
	}{
		{firstTry, "Unknown", "Creating", creating},
		{again(ownership.Created, true), "Unknown", "Creating", creating + ", after creating it before" + written},
		{again(ownership.Adopted, false), "Unknown", "Creating", creating + ", after adopting it"},
		{again(ownership.Configured, true), "Unknown", "Creating", creating + ", after configuring it" + written},
		{creator, "True", "Created", "This object created the resource"},
		{idleAdopter, "True", "Adopted", "This object adopted the resource"},
		{adopter, "True", "Adopted", "This object adopted the resource" + written},
		{ownership.State{Reason: ownership.Configured}, "True", "Configured", configures},
		{ownership.State{Reason: ownership.Configured, Written: true}, "True", "Configured", configures + written},
		{stalled, "False", "AlreadyExists", "The resource already exists, and this object has not adopted it"},
		{ownership.State{Reason: ownership.Duplicate}, "False", "DuplicateResource", "Another object manages the resource"},
	} {
		want := metav1.Condition{Type: "Owned", Status: c.status, Reason: c.reason, Message: c.message + ": " + diskID, ObservedGeneration: 1}
		got := holding(c.state, diskID)[0]
		if got.LastTransitionTime = (metav1.Time{}); got != want {
			t.Errorf("%+v is stored as %+v, want %+v", c.state, got, want)
		}
		if state, id := owned.Stored([]metav1.Condition{want}); state != c.state || id != diskID {
			t.Errorf("%q reads as %+v for %q", want.Message, state, id)
		}
	}
}

func TestNameCannotChangeTheState(t *testing.T) {
	for _, id := range []string{"", diskID + ": a: b", diskID + ", after adopting it, and Azure has accepted a PUT from it"} {
		if state, got := owned.Stored(holding(firstTry, id)); state != firstTry || got != id {
			t.Errorf("%q reads back as %+v for %q", id, state, got)
		}
	}
}

func TestObjectWithNoConditionOwnsOnlyIfItWasReady(t *testing.T) {
	copied := metav1.Condition{Type: "FinalizerCopied", Status: "True"}
	for name, c := range map[string]struct {
		conditions []metav1.Condition
		want       ownership.State
	}{
		"no status":               {},
		"Ready":                   {ready("True", "Succeeded"), adopter},
		"never Ready":             {conditions: ready("False", "Reconciling")},
		"Ready, under skip":       {conditions: ready("True", "Watching")},
		"Ready, but a copy":       {conditions: ready("True", "Reported", copied)},
		"Owned comes before that": {ready("True", "Synced", holding(stalled, "")...), stalled},
	} {
		if got, id := owned.Stored(c.conditions); got != c.want || id != "" {
			t.Errorf("%s: got %+v for %q, want %+v", name, got, id, c.want)
		}
	}
}

func TestStoreTouchesOnlyItsOwnConditions(t *testing.T) {
	conditions := ready("False", "Reconciling", metav1.Condition{Type: "FinalizerCopied", Status: "True"})
	if owned.Store(&conditions, creator, diskID, 1); len(conditions) != 2 || !owned.IsStored(conditions) {
		t.Errorf("Owned should replace FinalizerCopied: %+v", conditions)
	}
	if owned.Store(&conditions, ownership.State{}, diskID, 1); len(conditions) != 1 || meta.FindStatusCondition(conditions, "Ready") == nil {
		t.Errorf("only Ready should be left: %+v", conditions)
	}
}
