package e2e_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const (
	originType = "Example.Edge/origins"
	originID   = testenv.Group + "/providers/" + originType + "/origin"
	originSpec = inGroup + "type: " + originType + `
apiVersion: "2024-01-01"
body: {properties: {host: old.example}}
`
)

func TestValueThatAzureKeepsIsNotCalledAsDeclared(t *testing.T) {
	s := restingScene(t, "origin", originSpec)
	s.Azure.Define(originType, func(b *armtest.Behavior) {
		b.Normalize = func(body map[string]any) { body["properties"].(map[string]any)["host"] = "old.example" }
	})
	s.Patch("origin", `spec: {body: {properties: {host: new.example}}}`)
	s.awaitReason("origin", "Ready", "NotApplied", "/properties/host")
	s.AwaitEvent("origin", "NotApplied", "/properties/host")
	s.ExpectRest("origin", 2)
	if paths, count := s.Get("origin").Status.NotApplied, s.Counter("putless_puts_not_applied_total"); !slices.Equal(paths, []string{"/properties/host"}) || count != 1 {
		t.Errorf("status.notApplied is %q, and the counter %d", paths, count)
	}

	s.Patch("origin", `spec: {body: {properties: {host: old.example}}}`)
	s.awaitReason("origin", "Ready", "Synced")
}

func TestDeclaredValueThatMovesAtEveryReadIsReadyAndGetsARule(t *testing.T) {
	s := newScene(t)
	s.Azure.Define(originType, func(b *armtest.Behavior) { b.Volatile = []string{"/properties/host"} })
	s.Start()
	s.Create("origin", originSpec)
	s.awaitReason("origin", "Ready", "Unsteady", "/properties/host")
	s.AwaitEvent("origin", "FutilePut", "/properties/host")

	s.Patch("origin", "spec: {rules: "+s.Get("origin").Status.Futile.Rule+"}")
	s.awaitReason("origin", "Ready", "Synced")
	s.ExpectRest("origin", s.Azure.CountsFor(originID).Puts)
}

func TestRefusedRepairEndsWhenTheDriftIsUndone(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	refusal := refusedForGood
	refusal.Count = armtest.Forever
	s.Azure.Inject(refusal)
	s.Edit(profileID, `{"tags": {"team": "other"}}`)
	s.AwaitCondition("profile", "Stalled")
	s.Edit(profileID, `{"tags": {"team": "shop"}}`)
	s.awaitReason("profile", "Ready", "Synced")
	s.ExpectRest("profile", s.Azure.CountsFor(profileID).Puts)
}

func TestMissingRoleDoesNotStallAtOnce(t *testing.T) {
	s := newScene(t)
	s.Azure.Inject(armtest.Fault{Method: http.MethodPut, Count: 3, Status: http.StatusForbidden, Code: "LinkedAuthorizationFailed"})
	s.Start()
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")
	s.wantStory("profile", "InProgress Provisioning", "InProgress LinkedAuthorizationFailed", "Current Synced")
}

func TestDeletionThatAzureOnlyAcceptsKeepsTheObject(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	relent := s.Azure.Inject(armtest.Fault{Method: http.MethodDelete, Count: armtest.Forever, Status: http.StatusAccepted, Shape: armtest.EmptyError})
	s.Delete("profile")
	s.AwaitEvent("profile", "StillThere")
	relent()
	s.awaitDeleted(profileID)
}
