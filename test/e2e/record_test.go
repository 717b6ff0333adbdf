package e2e_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
)

// severable returns a switch that makes the operator's writes to Kubernetes fail. Call it before Start.
func (s *scene) severable() *atomic.Bool {
	var severed atomic.Bool
	s.Config.Kubernetes.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return transportFunc(func(r *http.Request) (*http.Response, error) {
			if r.Method != http.MethodGet && severed.Load() {
				return nil, errors.New("the test has cut the connection")
			}
			return next.RoundTrip(r)
		})
	})
	return &severed
}

func TestPasswordChangedBackAfterACrashIsSent(t *testing.T) {
	s := newScene(t)
	severed := s.severable()
	s.SetSecret("admin", "password", "first-password")
	s.Start()
	s.Create("database", database)
	s.AwaitReady("database")

	// Nothing that the operator learns after the PUT leaves is stored.
	s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: databaseID, Before: func() { severed.Store(true) }})
	s.SetSecret("admin", "password", "second-password")
	s.awaitValue(databaseID, passwordPath, "second-password")
	s.Stop()

	s.SetSecret("admin", "password", "first-password")
	severed.Store(false)
	s.Start()
	s.awaitValue(databaseID, passwordPath, "first-password")
}

func TestNothingIsPutUntilTheTombstoneIsStored(t *testing.T) {
	s := newScene(t)
	severed := s.severable()
	s.Start()
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")

	severed.Store(true)
	s.Edit(profileID, `{"tags": {"team": "other"}}`)
	s.AwaitSyncs(profileID, 4)
	s.wantPuts(profileID, 1)
	severed.Store(false)
	s.ExpectRest("profile", 2)
}

func TestEditBetweenPutAndBaselineIsNotBlessed(t *testing.T) {
	s := newScene(t)
	s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: profileID, After: s.hook(func() error {
		return s.Azure.Edit(profileID, `{"tags": {"team": "other"}}`)
	})})
	s.Start()
	s.Create("profile", profileSpec)
	s.ExpectRest("profile", 2)
	wantValue(t, s.Env, profileID, "/tags/team", "shop")
	wantReason(t, s.Env, "profile", "Confirm")
	if known := s.Get("profile").Status.KnownDifferences; known != nil {
		t.Errorf("the edit passed for the known difference %q", known)
	}
}

func TestValueThatAzureRewritesBecomesAKnownDifference(t *testing.T) {
	const puts = 2 // Azure might have ignored the value only at creation.
	for name, style := range map[string]armtest.OperationStyle{"the reply shows it": armtest.Synchronous, "the reply does not": armtest.LocationHeader} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.Azure.Define("Microsoft.Network/trafficManagerProfiles", func(b *armtest.Behavior) { b.Create, b.Update = style, style })
			s.Azure.SetPolicyTags(map[string]string{"team": "policy"})
			s.Start()
			s.Create("profile", profileSpec)
			s.wantPuts(s.AwaitReady("profile"), puts)

			s.Patch("profile", `spec: {body: {tags: {stage: test}}}`)
			s.ExpectRest("profile", puts+1)
			if known := s.Get("profile").Status.KnownDifferences; !slices.Equal(known, []string{"/tags/team"}) {
				t.Errorf("status.knownDifferences is %q, want the tag", known)
			}
		})
	}
}

func TestLaggingReadsCostNoPut(t *testing.T) {
	s := newScene(t)
	s.Config.SyncPeriod = time.Hour
	lagAfterNextPut := func(reads int) {
		s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: profileID, After: func() {
			s.Azure.Inject(armtest.Fault{Method: http.MethodGet, ID: profileID, Stale: true, Count: reads})
		}})
	}
	lagAfterNextPut(2)
	s.Start()
	s.Create("profile", profileSpec)
	s.wantPuts(s.AwaitReady("profile"), 1)

	lagAfterNextPut(1)
	s.Patch("profile", `spec: {body: {tags: {team: platform}}}`)
	s.wantPuts(s.AwaitReady("profile"), 2)
	s.wantStory("profile", "InProgress Provisioning", "Current Synced", "InProgress Provisioning", "Current Synced")

	s.Config.SyncPeriod = 200 * time.Millisecond
	s.Restart()
	s.ExpectRest("profile", 2)
}

func TestFailedResourceIsRepairedAlthoughItsHashMatches(t *testing.T) {
	for _, state := range []string{"Failed", "Canceled"} {
		t.Run(state, func(t *testing.T) {
			s := restingScene(t, "routes", routes)
			s.must(s.Azure.SetProvisioningState(routesID, state))
			s.ExpectRest("routes", 2)
			wantReason(t, s.Env, "routes", "Failed")
			wantValue(t, s.Env, routesID, "/properties/provisioningState", "Succeeded")
		})
	}
}

// No GET of a PostgreSQL server shows whether a new password has arrived.
func TestWriteNotSeenToSucceedIsRepeated(t *testing.T) {
	for name, fault := range map[string]armtest.Fault{
		"dead polling URL":            {DeadPollURL: true},
		"dead URL of a failed update": {DeadPollURL: true, FailOperation: true},
		"failed operation":            {FailOperation: true, Code: "InternalServerError"},
		"timeout":                     {Status: http.StatusGatewayTimeout, Code: "GatewayTimeout", Applied: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := restingScene(t, "database", database)
			fault.Method, fault.ID = http.MethodPut, databaseID
			s.Azure.Inject(fault)
			s.SetSecret("admin", "password", "second-password")
			s.AwaitPuts(databaseID, 3)
			s.ExpectRest("database", 3)
			wantValue(t, s.Env, databaseID, passwordPath, "second-password")
		})
	}
}

const adoptIt = `putless.dev/adopt: "true"`

func (s *scene) adopt(name string) {
	s.t.Helper()
	s.Patch(name, "metadata: {annotations: {"+adoptIt+"}}")
}

func TestAdoptionCostsNoPut(t *testing.T) {
	s := newScene(t)
	s.must(s.Azure.Put(routesID, `{"location": "West US 2", "tags": {"team": "shop", "owner": "someone"}}`))
	s.Start()
	s.Create("routes", routes, adoptIt)
	s.ExpectRest("routes", 0)

	s.Edit(routesID, `{"tags": {"team": "other"}}`)
	s.AwaitPuts(routesID, 1)
	wantText(t, strings.Join(s.Get("routes").Finalizers, " "), "putless.dev/finalizer")
	s.AwaitEvent("routes", "DriftDetected", "/tags/team")
}

func TestAdoptionPutsWhatAzureDoesNotShow(t *testing.T) {
	s := newScene(t)
	s.SetSecret("admin", "password", "first-password")
	s.must(s.Azure.Put(routesID, `{"location": "westus2", "tags": {"team": "other"}}`))
	s.must(s.Azure.Put(databaseID, `{"location": "westus2", "tags": {"team": "shop"}, "properties": {"administratorLogin": "shop", "administratorLoginPassword": "theirs"}}`))
	s.Start()
	s.Create("routes", routes, adoptIt)
	s.Create("database", database, adoptIt)
	s.wantPuts(s.AwaitReady("routes"), 1)
	s.wantPuts(s.AwaitReady("database"), 1)
	wantValue(t, s.Env, routesID, "/tags/team", "shop")
	wantValue(t, s.Env, databaseID, passwordPath, "first-password")
}

func TestForcePutIsHonouredOncePerValue(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	for i, value := range []string{"first", "second"} {
		s.Patch("profile", `metadata: {annotations: {putless.dev/force-put: `+value+`}}`)
		s.ExpectRest("profile", 2+i)
		wantReason(t, s.Env, "profile", "Forced")
	}
	s.Restart()
	s.ExpectRest("profile", 3)
}

func TestMaxAgeRepairsWhatNoGetShows(t *testing.T) {
	s := restingScene(t, "database", database)
	s.Edit(databaseID, `{"properties": {"administratorLoginPassword": "reset-in-the-portal"}}`)
	s.ExpectRest("database", 1)
	if known := s.Get("database").Status.KnownDifferences; !slices.Equal(known, []string{passwordPath}) {
		t.Errorf("status.knownDifferences is %q, want the blind spot named", known)
	}

	// With no periodic sync, the second PUT can only come from maxAge's own timer.
	gaps := s.timePuts(databaseID)
	s.Patch("database", `spec: {maxAge: 2s, syncPeriod: never}`)
	s.Await(func() (string, bool) { return "two PUTs should follow", len(gaps()) > 0 })
	wantValue(t, s.Env, databaseID, passwordPath, "first-password")
	wantReason(t, s.Env, "database", "MaxAge")
	if gap := gaps()[0]; gap < 2*time.Second {
		t.Errorf("the PUTs were %v apart, less than maxAge", gap)
	}
}

func TestDamagedAnnotationCostsOnePut(t *testing.T) {
	const record, hash, snapshot = "putless.dev/record", "putless.dev/status-hash", "putless.dev/snapshot"
	set := func(value string) func(string) string { return func(string) string { return value } }
	cases := map[string]struct {
		annotation string
		damage     func(string) string
		puts       int
	}{
		"truncated-record":   {record, func(old string) string { return old[:len(old)/2] }, 1},
		"edited-record":      {record, func(old string) string { return strings.Replace(old, `"seq":`, `"seq":9`, 1) }, 1},
		"future-format":      {record, func(old string) string { return strings.Replace(old, `"v":1`, `"v":2`, 1) }, 1},
		"null-record":        {record, set("null"), 1},
		"nested-record":      {record, set(`{"v":1,"record":` + strings.Repeat("[", 100<<10)), 1},
		"oversized-record":   {record, set(strings.Repeat("x", 250<<10)), 1},
		"edited-hash":        {hash, set("v1:0000000000000000"), 1},
		"oversized-hash":     {hash, set(strings.Repeat("x", 250<<10)), 1},
		"corrupt-snapshot":   {snapshot, set("not base64"), 0},
		"oversized-snapshot": {snapshot, set(strings.Repeat("A", 250<<10)), 0},
	}
	s := newScene(t)
	s.Start()
	for name := range cases {
		s.Create(name, profileSpec)
	}
	s.Create("copied-record", profileSpec)
	for name := range cases {
		s.AwaitReady(name)
	}
	copyID := s.AwaitReady("copied-record")
	s.Stop()

	copied := s.Get("copied-record")
	copied.Annotations = s.Get("edited-hash").Annotations
	s.must(s.Client.Update(t.Context(), copied))
	for name, c := range cases {
		object := s.Get(name)
		object.Annotations[c.annotation] = c.damage(object.Annotations[c.annotation])
		s.must(s.Client.Update(t.Context(), object))
	}
	s.Start()
	s.AwaitPuts(copyID, 2)
	for name, c := range cases {
		id := s.AwaitReady(name)
		s.AwaitPuts(id, 1+c.puts)
		s.Await(func() (string, bool) {
			return name + " should have a small record again", len(s.Get(name).Annotations[c.annotation]) < 4<<10
		})
	}
	s.ExpectRest("copied-record", 2)
	for name, c := range cases {
		s.wantPuts(s.AwaitReady(name), 1+c.puts)
	}
}
