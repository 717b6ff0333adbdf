package e2e_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

// awaitDeleted waits for the last object to go, and expects its resource to have gone before it.
func (s *scene) awaitDeleted(id string) {
	s.t.Helper()
	s.AwaitEmpty()
	if s.Azure.Exists(id) {
		s.t.Errorf("the object is gone, and %s is not", id)
	}
}

func TestDeletionWaitsForItsOperation(t *testing.T) {
	s := restingScene(t, "routes", routes)
	release := s.Azure.Hold(routesID)
	s.Delete("routes")
	s.awaitReason("routes", "Reconciling", "Deleting")
	s.Restart()
	s.awaitMore(routesID, 2, pollCount)
	s.wantStory("routes", "InProgress Provisioning", "Current Synced", "Terminating Deleting")

	release()
	s.awaitDeleted(routesID)
	if deletes := s.Azure.Counts().Deletes; deletes != 1 {
		t.Errorf("Azure had %d DELETEs, want 1", deletes)
	}
}

// A PostgreSQL server reads as missing while it is being created.
func TestDeletionDuringCreationLeavesNothingBehind(t *testing.T) {
	s := newScene(t)
	s.SetSecret("admin", "password", "first-password")
	release := s.Azure.Hold(databaseID)
	s.Start()
	s.Create("database", database)
	s.AwaitPuts(databaseID, 1)
	s.Delete("database")
	s.awaitReason("database", "Reconciling", "Deleting")
	release()
	s.awaitDeleted(databaseID)
}

func TestDeletionOfWhatIsAlreadyGone(t *testing.T) {
	for name, gone := range map[string]string{"the resource": routesID, "its group": testenv.Group} {
		t.Run(name, func(t *testing.T) {
			s := restingScene(t, "routes", routes)
			s.Stop()
			s.must(s.Azure.Delete(gone))
			s.Delete("routes")
			s.Start()
			s.awaitDeleted(routesID)
			s.wantPuts(routesID, 1)
		})
	}
}

func TestDeletionWaitsWhileInUseOrLocked(t *testing.T) {
	for reason, obstacle := range map[string]struct{ id, body string }{
		"InUseRouteTableCannotBeDeleted": {vnetID, `{"location": "westus2", "properties": {"subnets": [{"name": "a", "properties": {"routeTable": {"id": "` + routesID + `"}}}]}}`},
		"ScopeLocked":                    {testenv.Group + "/providers/Microsoft.Authorization/locks/keep", `{"properties": {"level": "CanNotDelete"}}`},
	} {
		t.Run(reason, func(t *testing.T) {
			s := restingScene(t, "routes", routes)
			s.must(s.Azure.Put(obstacle.id, obstacle.body))
			s.Delete("routes")
			s.awaitReason("routes", "Reconciling", reason)
			s.awaitMore(routesID, 6, deleteCount)
			s.wantStory("routes", "InProgress Provisioning", "Current Synced", "Terminating "+reason)

			s.must(s.Azure.Delete(obstacle.id))
			s.awaitDeleted(routesID)
		})
	}
}

func TestStuckDeletionCanBeDetached(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	s.Azure.Inject(armtest.Fault{Method: http.MethodDelete, Count: armtest.Forever, Status: http.StatusForbidden, Code: "AuthorizationFailed"})
	s.Delete("profile")
	s.awaitReason("profile", "Stalled", "AuthorizationFailed")
	s.Patch("profile", `metadata: {annotations: {putless.dev/reconcile-policy: detach-on-delete}}`)
	s.AwaitEmpty()
	wantValue(t, s.Env, profileID, "/tags/team", "shop")
}

func TestDeletionNotSeenToSucceedIsRepeated(t *testing.T) {
	for name, fault := range map[string]armtest.Fault{
		"failed operation": {FailOperation: true, Code: "InternalServerError"},
		"dead polling URL": {FailOperation: true, DeadPollURL: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := restingScene(t, "routes", routes)
			fault.Method = http.MethodDelete
			s.Azure.Inject(fault)
			s.Delete("routes")
			s.awaitDeleted(routesID)
		})
	}
}

func TestObjectWhosePutsWereAllRefusedDeletesNothing(t *testing.T) {
	s := newScene(t)
	refusal := refusedForGood
	refusal.RetryAfter = time.Hour
	s.Azure.Inject(refusal)
	s.Start()
	s.Create("profile", profileSpec)
	s.awaitReason("profile", "Stalled", "InvalidParameter")
	s.Stop()
	// Not even the declared values make it the object's.
	s.must(s.Azure.Put(profileID, `{"location": "global", "tags": {"team": "shop"}}`))
	s.Delete("profile")
	s.Start()
	s.AwaitEmpty()
	s.wantDeletes(0)
}
