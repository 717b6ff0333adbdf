package e2e_test

import (
	"testing"
	"time"
)

func TestDependsOnOrdersCreationAndDeletion(t *testing.T) {
	s := newScene(t)
	s.Config.SyncPeriod = time.Hour // Only a watch can wake an object.
	s.Start()
	s.Create("routes", routes+"dependsOn: [{name: cosmos}]")
	s.awaitReason("routes", "Reconciling", "WaitingForDependency", `spec.dependsOn[0]: ARMResource "cosmos" does not exist`)
	release := s.Azure.Hold(cosmosID)
	s.Create("cosmos", cosmosSpec)
	s.awaitReason("cosmos", "Reconciling", "Provisioning")
	s.wantPuts(routesID, 0)
	release()
	s.AwaitPuts(s.AwaitReady("routes"), 1)

	release = s.Azure.Hold(routesID)
	s.Delete("routes")
	s.Delete("cosmos")
	s.awaitReason("cosmos", "Reconciling", "WaitingForDependent", "routes")
	if deletes := s.Azure.CountsFor(cosmosID).Deletes; deletes > 0 {
		t.Errorf("the dependency had %d DELETEs before its dependent was gone", deletes)
	}
	release()
	s.AwaitEmpty()
	if s.Azure.Exists(routesID) || s.Azure.Exists(cosmosID) {
		t.Errorf("Azure still has %q", s.Azure.IDs())
	}
}

func TestAWrittenResourceOutlivesItsDependency(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	s.Create("routes", routes+"dependsOn: [{name: profile}]")
	s.AwaitReady("routes")
	s.Delete("profile")
	s.AwaitEvent("profile", "Deleted")
	s.Edit(routesID, `{"tags": {"team": "other"}}`)
	s.awaitValue(routesID, "/tags/team", "shop")
}

func TestACycleOfDependsOnIsNamedAndBlocksNoDeletion(t *testing.T) {
	s := newScene(t)
	s.Start()
	s.Create("profile", profileSpec+"dependsOn: [{name: routes}]")
	s.Create("routes", routes+"dependsOn: [{name: profile}]")
	s.awaitReason("routes", "Stalled", "DependencyCycle", "routes -> profile -> routes")

	s.Patch("profile", "spec: {dependsOn: null}")
	s.AwaitReady("routes")
	s.Patch("profile", "spec: {dependsOn: [{name: routes}]}")
	s.AwaitReady("profile")
	s.Stop()
	s.Delete("profile")
	s.Delete("routes")
	s.Start()
	s.AwaitEmpty()
}
