package e2e_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

// With a sync period of an hour, only the backoff can bring the retries.
func TestTrafficManagerAndDNSConflictsPass(t *testing.T) {
	const (
		zoneID  = testenv.Group + "/providers/Microsoft.Network/dnsZones/example.com"
		aliasID = zoneID + "/A/alias"
	)
	s := newScene(t)
	s.Config.SyncPeriod = time.Hour
	s.must(s.Azure.Put(zoneID, `{"location": "global"}`))
	profileGaps, aliasGaps := s.timePuts(profileID), s.timePuts(aliasID)
	conflict := armtest.Fault{Method: http.MethodPut, ID: profileID, Count: 2, Status: http.StatusConflict, Code: "Conflict"}
	s.Azure.Inject(conflict)
	conflict.ID, conflict.Count, conflict.RetryAfter = aliasID, 1, 3*time.Second
	s.Azure.Inject(conflict)

	s.Create("profile", profileSpec)
	s.Create("alias", `
type: Microsoft.Network/dnsZones/A
apiVersion: "2018-05-01"
parent: {id: `+zoneID+`}
body: {properties: {TTL: 60, targetResource: {id: `+profileID+`}}}`)
	s.Start()
	for _, name := range []string{"profile", "alias"} {
		s.AwaitReady(name)
		s.wantStory(name, "InProgress Provisioning", "InProgress Conflict", "Current Synced")
	}
	wantValue(t, s.Env, aliasID, "/properties/targetResource/id", profileID)
	if gaps := profileGaps(); len(gaps) != 2 || gaps[0] < 990*time.Millisecond || gaps[1] < 1990*time.Millisecond {
		t.Errorf("the profile was retried after %v, want a backoff of 1s and then 2s", gaps)
	}
	if gaps := aliasGaps(); len(gaps) != 1 || gaps[0] < 2990*time.Millisecond {
		t.Errorf("the alias was retried after %v, want Retry-After's 3s", gaps)
	}
}

func TestConflictOfEveryShapeIsRetried(t *testing.T) {
	s := newScene(t)
	s.Config.SyncPeriod = time.Hour
	for shape := range armtest.EmptyError + 1 {
		s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: fmt.Sprint(profileID, shape), Status: http.StatusConflict, Code: "InvalidParameter", Shape: shape})
		s.Create(fmt.Sprint("profile", shape), profileSpec)
	}
	s.Start()
	for shape := range armtest.EmptyError + 1 {
		s.wantPuts(s.AwaitReady(fmt.Sprint("profile", shape)), 2)
	}
}

func TestLastingConflictNeverStalls(t *testing.T) {
	s := newScene(t)
	remove := s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: profileID, Count: armtest.Forever, Status: http.StatusConflict, Code: "Conflict"})
	s.Start()
	s.Create("profile", profileSpec)
	s.awaitMore(profileID, 10, putCount)
	remove()
	s.AwaitReady("profile")
	s.wantStory("profile", "InProgress Provisioning", "InProgress Conflict", "Current Synced")
}

var refusedForGood = armtest.Fault{Method: http.MethodPut, ID: profileID, Status: http.StatusBadRequest, Code: "InvalidParameter"}

func TestPermanentErrorIsRetriedAtTheSyncPeriod(t *testing.T) {
	s := newScene(t)
	s.Config.SyncPeriod = 2 * time.Second // longer than the first backoff of a passing error
	gaps := s.timePuts(profileID)
	s.Azure.Inject(refusedForGood)
	s.Start()
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")
	s.wantStory("profile", "InProgress Provisioning", "Failed InvalidParameter", "Current Synced")
	if gaps := gaps(); len(gaps) != 1 || gaps[0] < 1990*time.Millisecond {
		t.Errorf("the PUT was retried after %v, want one period", gaps)
	}
}

func TestPermanentErrorIsRetriedAtOnceWhenTheSpecChanges(t *testing.T) {
	s := newScene(t)
	s.Config.SyncPeriod = time.Hour
	s.Azure.Inject(refusedForGood)
	s.Start()
	s.Create("profile", profileSpec)
	s.awaitReason("profile", "Stalled", "InvalidParameter")

	s.Patch("profile", `spec: {body: {tags: {team: platform}}}`)
	s.wantPuts(s.AwaitReady("profile"), 2)
	wantValue(t, s.Env, profileID, "/tags/team", "platform")
}

func TestNetwork429HoldsBackOneResourceOnly(t *testing.T) {
	s := newScene(t)
	s.Config.MaxConcurrentReconciles = 1
	s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: routesID + "-held", Status: http.StatusTooManyRequests, Code: "RetryableError", RetryAfter: time.Hour})
	s.Start()
	s.Create("routes-held", routes)
	s.awaitReason("routes-held", "Reconciling", "RetryableError")

	s.Create("routes", routes)
	s.ExpectRest("routes", 1)
	s.Restart()
	s.ExpectRest("routes", 1)
	s.wantPuts(routesID+"-held", 1)
	s.wantStory("routes-held", "InProgress Provisioning", "InProgress RetryableError")
}

func TestNothingIsPutWhileAnothersOperationRuns(t *testing.T) {
	s := restingScene(t, "routes", routes)
	s.must(s.Azure.SetProvisioningState(routesID, "Updating"))
	s.Edit(routesID, `{"tags": {"team": "other"}}`)
	s.AwaitSyncs(routesID, 3)
	s.Patch("routes", `{metadata: {annotations: {putless.dev/force-put: now}}, spec: {body: {tags: {team: platform}}}}`)
	s.awaitReason("routes", "Reconciling", "Busy")
	s.AwaitSyncs(routesID, 3)
	s.wantPuts(routesID, 1)

	s.must(s.Azure.SetProvisioningState(routesID, "Succeeded"))
	s.ExpectRest("routes", 2)
	wantValue(t, s.Env, routesID, "/tags/team", "platform")
}

// PostgreSQL has no provisioningState, so only the record knows that it is busy.
func TestNothingIsPutWhileOurOperationRuns(t *testing.T) {
	s := restingScene(t, "database", database)
	release := s.Azure.Hold(databaseID)
	s.SetSecret("admin", "password", "second-password")
	s.AwaitPuts(databaseID, 2)
	s.SetSecret("admin", "password", "third-password")
	s.awaitMore(databaseID, 3, pollCount)
	s.wantPuts(databaseID, 2)

	release()
	s.ExpectRest("database", 3)
	wantValue(t, s.Env, databaseID, passwordPath, "third-password")
}
