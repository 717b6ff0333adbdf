package e2e_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/reconciler"
)

const skipPolicy = "putless.dev/reconcile-policy: skip"

func TestPolicySaysWhatIsWrittenAndDeleted(t *testing.T) {
	const ours, asos = "putless.dev/reconcile-policy: ", "serviceoperator.azure.com/reconcile-policy: "
	for name, c := range map[string]struct {
		annotations   string
		fallback      reconciler.Policy
		puts, deletes int
	}{
		"manage":                 {annotations: ours + "manage", fallback: reconciler.Skip, puts: 1, deletes: 1},
		"detach-on-delete":       {annotations: ours + "detach-on-delete", puts: 1},
		"skip":                   {annotations: ours + "skip"},
		"ASO's manage":           {annotations: asos + "manage", fallback: reconciler.Skip, puts: 1, deletes: 1},
		"ASO's detach-on-delete": {annotations: asos + "detach-on-delete", puts: 1},
		"ASO's skip":             {annotations: asos + "skip"},
		"ours before ASO's":      {annotations: ours + "manage\n" + asos + "skip", puts: 1, deletes: 1},
		"the default":            {fallback: reconciler.Skip},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.Config.DefaultPolicy = c.fallback
			s.must(s.Azure.Put(profileID, `{"location": "global", "tags": {"team": "other"}}`))
			s.Start()
			s.Create("profile", profileSpec, c.annotations, adoptIt)
			s.AwaitSyncs(s.AwaitReady("profile"), 2)
			s.Delete("profile")
			s.AwaitEmpty()
			if got := s.Azure.Counts(); got != (armtest.Counts{Gets: got.Gets, Puts: c.puts, Deletes: c.deletes}) {
				t.Errorf("Azure had %+v, want %d PUTs and %d DELETEs", got, c.puts, c.deletes)
			}
		})
	}
}

func TestDryRunSaysWhyAPutWouldBeSent(t *testing.T) {
	s := newScene(t)
	awaitDryRun := func(wouldPut bool, reason string, paths ...string) {
		t.Helper()
		s.Await(func() (string, bool) {
			got := s.Get("routes").Status.DryRun
			return fmt.Sprintf("status.dryRun is %+v, want %t, %s, %q", got, wouldPut, reason, paths),
				got != nil && got.WouldPut == wouldPut && got.Reason == reason && slices.Equal(got.Paths, paths)
		})
	}
	s.Start()
	s.Create("routes", routes, skipPolicy)
	awaitDryRun(true, "NotFound")
	s.must(s.Azure.Put(routesID, `{"location": "westus2", "tags": {"team": "shop"}}`))
	awaitDryRun(false, "AlreadyExists")
	s.Patch("routes", `metadata: {annotations: {putless.dev/adopt: "true"}}`)
	awaitDryRun(false, "Adopted")
	s.Edit(routesID, `{"tags": {"team": "other"}}`)
	awaitDryRun(true, "NoRecord", "/tags/team")
	s.ExpectRest("routes", 0)

	s.Patch("routes", `metadata: {annotations: {putless.dev/reconcile-policy: manage}}`)
	s.ExpectRest("routes", 1)
	if dryRun := s.Get("routes").Status.DryRun; dryRun != nil {
		t.Errorf("a managed object has the dry run %+v", dryRun)
	}

	// With a record to go by, the dry run sees undeclared fields too.
	s.Patch("routes", `{metadata: {annotations: {`+skipPolicy+`}}}`)
	awaitDryRun(false, "Unchanged")
	s.Edit(routesID, `{"tags": {"owner": "someone"}}`)
	awaitDryRun(false, "Kept")
	s.Patch("routes", `metadata: {annotations: {putless.dev/undeclared: reset}}`)
	awaitDryRun(true, "Drift", "/tags/owner")
	s.Delete("routes")
	s.AwaitEmpty()
	s.wantPuts(routesID, 1)
	wantValue(t, s.Env, routesID, "/tags/owner", "someone")
}

// rivalRoutes names the resource of routes in other letters, and wants another tag.
const rivalRoutes = table + inGroup + `
name: ROUTES
body: {location: westus2, tags: {team: rival}}
`

func rivalScene(t *testing.T) *scene {
	t.Helper()
	s := restingScene(t, "routes", routes)
	s.Create("rival", rivalRoutes)
	s.awaitReason("rival", "Stalled", "DuplicateResource", s.Namespace+"/routes ")
	return s
}

func TestDuplicateStallsAndNamesTheFirst(t *testing.T) {
	s := rivalScene(t)
	for range 2 {
		s.ExpectRest("routes", 1)
		s.Restart()
	}
	s.ExpectRest("routes", 1)
	s.wantStory("rival", "Failed DuplicateResource")
	s.wantStory("routes", "InProgress Provisioning", "Current Synced")
}

func TestDuplicatesMadeTogetherDoNotFight(t *testing.T) {
	s := newScene(t)
	s.Create("routes", routes)
	s.Create("rival", rivalRoutes)
	s.Start()
	s.AwaitPuts(routesID, 1)
	winner, loser := "routes", "rival"
	if s.Get(winner).Finalizers == nil {
		winner, loser = loser, winner
	}
	s.awaitReason(loser, "Stalled", "DuplicateResource", "/"+winner+" ")
	s.ExpectRest(winner, 1)
}

func TestDeletingADuplicateLeavesTheResource(t *testing.T) {
	s := rivalScene(t)
	s.Patch("rival", `metadata: {finalizers: [putless.dev/finalizer]}`) // as a copied manifest would have
	s.Delete("rival")
	s.AwaitEvent("rival", "Detached", "/routes manages it")
	s.ExpectRest("routes", 1)
	if deletes := s.Azure.Counts().Deletes; deletes > 0 {
		t.Errorf("Azure had %d DELETEs", deletes)
	}
}

func TestDuplicateTakesOverOnceTheFirstIsGone(t *testing.T) {
	for _, policy := range []string{"manage", "detach-on-delete", "skip"} {
		t.Run(policy, func(t *testing.T) {
			s := rivalScene(t)
			s.Patch("routes", `metadata: {annotations: {putless.dev/reconcile-policy: `+policy+`}}`)
			if policy == "skip" { // A watcher hands nothing over.
				s.awaitReason("rival", "Stalled", "AlreadyExists")
				s.adopt("rival")
			} else {
				s.Delete("routes")
			}
			s.wantPuts(s.AwaitReady("rival"), 2)
			wantValue(t, s.Env, routesID, "/tags/team", "rival")
		})
	}
}

func TestWatchersAreWelcome(t *testing.T) {
	s := newScene(t)
	s.Start()
	s.Create("early", rivalRoutes, skipPolicy)
	s.awaitReason("early", "Reconciling", "NotFound")
	s.Create("routes", routes)
	s.awaitReason("routes", "Ready", "Synced")
	s.Create("late", rivalRoutes, skipPolicy)
	for _, name := range []string{"early", "late"} {
		s.awaitReason(name, "Ready", "Watching", "/tags/team")
		s.Delete(name)
	}
	s.ExpectRest("routes", 1)
}

func TestObjectThatWasNeverLetInClaimsNothing(t *testing.T) {
	s := newScene(t)
	s.Azure.Inject(armtest.Fault{Method: http.MethodGet, ID: routesID, Status: http.StatusForbidden, Code: "AuthorizationFailed", RetryAfter: time.Hour})
	s.Start()
	s.Create("rival", rivalRoutes)
	s.awaitReason("rival", "Stalled", "AuthorizationFailed")
	s.Create("routes", routes)
	s.ExpectRest("routes", 1)
}
