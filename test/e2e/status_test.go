package e2e_test

import (
	"net/http"
	"testing"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const (
	redisID   = testenv.Group + "/providers/Microsoft.Cache/redis/redis"
	redisSpec = inGroup + `
type: Microsoft.Cache/redis
apiVersion: "2024-11-01"
body: {location: westus2, properties: {sku: {name: Basic, family: C, capacity: 0}}}
`
)

func TestRedisThatFailedAndRecoveredTellsOneStory(t *testing.T) {
	s := newScene(t)
	release := s.Azure.Hold(redisID)
	remove := s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: redisID, Count: armtest.Forever, FailOperation: true, Code: "InternalServerError"})
	s.Start()
	s.Create("redis", redisSpec)
	s.AwaitSyncs(redisID, 5)
	release()
	s.awaitReason("redis", "Stalled", "ProvisioningFailed")
	s.awaitMore(redisID, 1, putCount)

	// The attempt that will succeed takes a while, and a restart comes in between.
	remove()
	release = s.Azure.Hold(redisID)
	s.AwaitSyncs(redisID, 3)
	s.Restart()
	s.AwaitSyncs(redisID, 3)
	release()

	wantOnlyReadyAndOwned(t, s.Env, "redis")
	s.ExpectRest("redis", s.Azure.CountsFor(redisID).Puts)
	s.wantStory("redis", "InProgress Provisioning", "InProgress ProvisioningFailed", "Failed ProvisioningFailed", "Current Synced")
}

func TestBlipsDoNotUnsettleStatus(t *testing.T) {
	s := restingScene(t, "routes", routes)
	for _, fault := range []armtest.Fault{
		{Status: http.StatusInternalServerError, Shape: armtest.HTMLError, Count: 2},
		{Status: http.StatusTooManyRequests, Code: "TooManyRequests"},
		{Disconnect: true},
	} {
		fault.ID = routesID
		s.Azure.Inject(fault)
		s.AwaitSyncs(routesID, 4)
	}
	s.must(s.Azure.SetProvisioningState(routesID, "Updating"))
	s.AwaitSyncs(routesID, 3)
	s.must(s.Azure.SetProvisioningState(routesID, "Succeeded"))
	s.ExpectRest("routes", 1)
	s.wantStory("routes", "InProgress Provisioning", "Current Synced")
}

func TestOutageShowsAndClears(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	remove := s.Azure.Inject(armtest.Fault{ID: profileID, Count: armtest.Forever, Status: http.StatusServiceUnavailable, Code: "ServiceUnavailable"})
	s.awaitReason("profile", "Reconciling", "ServiceUnavailable")
	s.AwaitSyncs(profileID, 3)
	remove()
	s.wantPuts(s.AwaitReady("profile"), 1)
	s.wantStory("profile", "InProgress Provisioning", "Current Synced", "InProgress ServiceUnavailable", "Current Synced")
}

func TestRoutinePutsDoNotUnsettleStatus(t *testing.T) {
	for name, spec := range map[string]string{"alwaysPut": "rules: {alwaysPut: true}", "maxAge": "maxAge: 300ms"} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.Start()
			s.Create("routes", routes+spec)
			s.awaitMore(routesID, 3, putCount)
			s.wantStory("routes", "InProgress Provisioning", "Current Synced")

			s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: routesID, FailOperation: true, Code: "QuotaExceeded", Count: armtest.Forever})
			s.AwaitEvent("routes", "ProvisioningFailed", "QuotaExceeded")
		})
	}
}
