package fleet

import (
	"encoding/json"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

func TestAnObjectThatIsNotReadyHasOneHeading(t *testing.T) {
	for _, c := range []struct {
		reason           string
		stalled, deleted bool
		heading, json    string
	}{
		{"NotEmpty", true, true, "Deletion held", `{"deletionHeld":CAUSE,"stalled":CAUSE}`},
		{"Protected", false, true, "Deletion held", `{"deletionHeld":CAUSE,"waiting":CAUSE}`},
		{"InvalidAnnotation", true, true, "Deletion held", `{"deletionHeld":CAUSE,"stalled":CAUSE}`},
		{"InvalidAnnotation", true, false, "Stalled", `{"stalled":CAUSE}`},
		{"ScopeLocked", true, true, "Stalled", `{"stalled":CAUSE}`},
		{"Deleting", false, true, "Waiting", `{"waiting":CAUSE}`},
		{"AlreadyExists", true, false, "Already in Azure, and not adopted", `{"stalled":CAUSE}`},
	} {
		resource := &v1alpha1.ARMResource{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "group"}}
		resource.Status.Conditions = []metav1.Condition{{Type: "Ready", Status: metav1.ConditionFalse, Reason: c.reason, Message: "why"}}
		if c.stalled {
			resource.Status.Conditions = append(resource.Status.Conditions, metav1.Condition{Type: "Stalled", Status: metav1.ConditionTrue, Reason: c.reason, Message: "why"})
		}
		if c.deleted {
			resource.DeletionTimestamp = new(metav1.Now())
		}
		object := ofResource(resource)
		object.Kind = "ARMResource"

		report := Report{Objects: []entry{object}}
		if got, want := report.Text(), "\n"+c.heading+" (1)\n  shop  armresource/group  "+c.reason+": why\n"; got != want {
			t.Errorf("%+v: the text is %q, want %q", c, got, want)
		}
		got, err := json.Marshal(object.findings)
		if want := strings.ReplaceAll(c.json, "CAUSE", `{"reason":"`+c.reason+`","message":"why"}`); err != nil || string(got) != want {
			t.Errorf("%+v: the JSON is %s (%v), want %s", c, got, err, want)
		}
	}
}
