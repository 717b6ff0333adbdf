package e2e_test

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/putless/putless/pkg/armtest"
)

const (
	theirNetwork = `{"location": "westus2", "properties": {"addressSpace": {"addressPrefixes": ["10.0.0.0/16"]}}}`
	theirSubnet  = `{"properties": {"addressPrefix": "10.0.77.0/24"}}`
	staysBeneath = ourSubnetID + " (meant to stay)"
)

func TestChildThatNeverOwnedItsResourceHoldsItsParentOnceItIsGone(t *testing.T) {
	for name, annotations := range map[string][]string{
		"watched": {skipPolicy}, "not adopted": {withDetach, "putless.dev/adopt: only"}, "already there": nil, "paused": {withPause},
	} {
		t.Run(name, func(t *testing.T) {
			s := quietScene(t)
			s.Start()
			s.Create("group", group)
			s.Create("network", network)
			s.AwaitReady("network")
			s.must(s.Azure.Put(ourSubnetID, theirSubnet))
			s.Create("subnet", subnet, annotations...)
			s.AwaitCondition("network", "HoldsDetached", ourSubnetID)
			if planned, _ := s.planPrune("network", "subnet"); planned["network"] != "stall NotEmpty" {
				t.Errorf("the plan is %v", planned)
			}
			s.Delete("subnet")
			s.Delete("network")
			s.awaitNotEmpty("network", staysBeneath)
		})
	}
}

func TestWatchedResourceThatNoListShowsHoldsItsGroup(t *testing.T) {
	const (
		leftoverID = inOurGroup + "Insights/actionGroups/Application Insights Smart Detection"
		leftover   = `{type: Microsoft.Insights/actionGroups, apiVersion: "2023-01-01", name: Application Insights Smart Detection, parent: {name: group}, body: {location: global}}`
	)
	s := quietScene(t)
	s.Start()
	s.Create("group", group)
	s.AwaitReady("group")
	s.must(s.Azure.Put(leftoverID, `{"location": "global"}`))
	s.Create("watcher", leftover, skipPolicy)
	s.AwaitCondition("group", "HoldsDetached", leftoverID)
	s.Delete("watcher")
	s.Delete("group")
	s.awaitNotEmpty("group", leftoverID+" (meant to stay)")
}

func TestWatcherOfAFailedResourceLeavesItsNote(t *testing.T) {
	s := quietScene(t)
	s.Start()
	s.Create("group", group)
	s.Create("network", network)
	s.AwaitReady("network")
	s.must(s.Azure.Put(ourSubnetID, theirSubnet))
	s.Azure.Inject(armtest.Fault{ID: ourSubnetID, Method: http.MethodGet, Count: armtest.Forever, Status: http.StatusOK,
		Body: `{"id": "` + ourSubnetID + `", "properties": {"provisioningState": "Failed"}}`})
	s.Create("subnet", subnet, skipPolicy)
	s.AwaitCondition("network", "HoldsDetached", ourSubnetID)
}

func TestNotesFollowAMoveThatOverlaps(t *testing.T) {
	for name, edit := range map[string]string{"the new object only adopts": "", "the new object writes": "location: westus2, tags: {team: next}"} {
		t.Run(name, func(t *testing.T) {
			s := quietScene(t)
			next := &scene{Env: s.Neighbour(), t: t}
			s.must(s.Azure.Put(ourGroupID, `{"location": "westus2"}`))
			s.must(s.Azure.Put(ourNetworkID, theirNetwork))
			s.must(s.Azure.Put(ourSubnetID, theirSubnet))
			inGroupByID := strings.Replace(network, "{name: group}", "{id: "+ourGroupID+"}", 1)
			s.Start()
			s.Create("network", inGroupByID, withConsent, withDetach)
			s.Create("subnet", subnet, skipPolicy)
			s.AwaitCondition("network", "HoldsDetached", ourSubnetID)
			s.Delete("subnet")

			next.Create("network", strings.Replace(inGroupByID, "location: westus2", cmp.Or(edit, "location: westus2"), 1), withConsent)
			next.AwaitReady("network")
			if edit != "" {
				s.awaitReason("network", "Stalled", "DuplicateResource")
			}
			s.Delete("network")
			s.awaitObjectGone("network")
			next.Delete("network")
			next.awaitNotEmpty("network", staysBeneath)
		})
	}
}

func TestParentWaitsForAChildInAPausedShard(t *testing.T) {
	s := newShards(t)
	s.start()
	s.createNetworkStack()
	s.b.Stop()
	s.move("subnet", "b")
	s.b.Config.Paused = true
	s.b.Start()
	s.Delete("subnet")
	s.Delete("network")
	s.awaitReason("network", "Reconciling", "Handover", "/subnet")
	s.wantDeletes(0)

	s.b.Config.Paused = false
	s.b.Restart()
	s.Delete("group")
	s.awaitDeleted(ourGroupID)
}

func TestWatcherOfOurOwnResourceDoesNotHoldATeardown(t *testing.T) {
	s := quietScene(t)
	s.Start()
	s.createNetworkStack()
	s.Create("watcher", subnet+"name: subnet", skipPolicy)
	s.AwaitCondition("network", "HoldsDetached", ourSubnetID)
	for _, name := range []string{"group", "network", "watcher", "subnet"} {
		s.Delete(name)
	}
	s.awaitDeleted(ourGroupID)
}

func TestDetachOutlastsWhatHappensToTheParentsObject(t *testing.T) {
	inGroupByID := strings.Replace(network, "{name: group}", "{id: "+ourGroupID+"}", 1)
	for name, happen := range map[string]func(s, next *scene) *scene{
		"a restore": func(s, _ *scene) *scene {
			s.loseAndRestore(s.Get("network"))
			s.Start()
			return s
		},
		"stripped annotations, and then a restore": func(s, _ *scene) *scene {
			s.setAnnotation("network", "putless.dev/detached: null")
			s.Await(func() (string, bool) {
				return "the annotation is not back", s.Get("network").Annotations["putless.dev/detached"] != ""
			})
			s.loseAndRestore(s.Get("network"))
			s.Start()
			return s
		},
		"a move to another namespace": func(s, next *scene) *scene {
			s.setAnnotation("network", withDetach)
			s.Delete("network")
			s.awaitObjectGone("network")
			next.Create("network", inGroupByID, withConsent)
			return next
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := quietScene(t)
			next := &scene{Env: s.Neighbour(), t: t}
			s.Start()
			s.createNetworkStack()
			s.setAnnotation("subnet", withDetach)
			s.Delete("subnet")
			s.awaitObjectGone("subnet")
			s.AwaitCondition("network", "HoldsDetached", ourSubnetID)
			s = happen(s, next)
			s.AwaitReady("network")
			s.Delete("network")
			s.awaitNotEmpty("network", staysBeneath)
		})
	}
}

func TestChildLosesItsOwnershipWithItsParentsResource(t *testing.T) {
	s := quietScene(t)
	s.Start()
	s.createNetworkStack()
	s.setAnnotation("network", withContents)
	s.Delete("network")
	s.awaitObjectGone("network")
	s.must(s.Azure.Put(ourNetworkID, theirNetwork))
	s.must(s.Azure.Put(ourSubnetID, theirSubnet))
	s.Create("network", network, skipPolicy)
	s.awaitReason("subnet", "Stalled", "AlreadyExists")
	s.Delete("subnet")
	s.awaitObjectGone("subnet")
	wantValue(t, s.Env, ourSubnetID, "/properties/addressPrefix", "10.0.77.0/24")
}

func TestWatchingOwnerLosesAResourceThatVanishes(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	s.setAnnotation("profile", skipPolicy)
	s.AwaitCondition("profile", "Ready", "skip")
	s.must(s.Azure.Delete(profileID))
	s.awaitOwnedAs("profile", "Unknown Creating", profileID)
	s.must(s.Azure.Put(profileID, theirProfile))
	s.setAnnotation("profile", removalOf(skipPolicy))
	s.awaitReason("profile", "Stalled", "AlreadyExists")
	s.wantPuts(profileID, 1)
}

func TestChildWaitsWhileItsParentIsSomeoneElses(t *testing.T) {
	s := newScene(t)
	s.Start()
	s.createNetworkStack()
	s.setAnnotation("network", withPause)
	s.AwaitCondition("network", "Ready", "paused")
	s.setAnnotation("subnet", withPause)
	s.AwaitCondition("subnet", "Ready", "paused")
	s.must(s.Azure.Delete(ourNetworkID))
	s.awaitOwnedAs("network", "Unknown Creating", ourNetworkID)
	s.must(s.Azure.Put(ourNetworkID, strings.Replace(theirNetwork, "10.0.0.0/16", "10.0.0.0/12", 1)))
	s.awaitReason("network", "Stalled", "AlreadyExists")
	s.setAnnotation("subnet", removalOf(withPause))
	s.awaitReason("subnet", "Reconciling", "WaitingForParent")
	s.wantPuts(ourSubnetID, 1)
}

func TestParentThatIsNamedLikeTheSubscriptionIsHeldToo(t *testing.T) {
	s := quietScene(t)
	s.Start()
	s.Create("group", group)
	s.Create("network", network+`name: "`+armtest.Subscription+`"`)
	s.Create("subnet", subnet, withProtection)
	s.AwaitReady("subnet")
	s.Delete("network")
	s.awaitNotEmpty("network", "/subnet (protected)")
}

func TestHeirThatIsDeletedBeforeItsPredecessorHasGoneDecides(t *testing.T) {
	s := newScene(t)
	var cutOff atomic.Bool
	s.Config.Kubernetes.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return transportFunc(func(r *http.Request) (*http.Response, error) {
			if cutOff.Load() && r.Method == http.MethodPatch && strings.HasSuffix(r.URL.Path, "/armresources/profile") {
				return nil, errors.New("the predecessor cannot be written")
			}
			return next.RoundTrip(r)
		})
	})
	s.Start()
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")
	s.Create("new", sameProfile, withDetach)
	s.awaitReason("new", "Stalled", "DuplicateResource")
	cutOff.Store(true)
	s.Delete("profile")
	s.AwaitReady("new")
	s.Delete("new")
	s.awaitReason("new", "Reconciling", "Handover", "/profile")
	cutOff.Store(false)
	s.AwaitEmpty()
	s.wantDeletes(0)
}

func TestObjectThatOnlyAnotherFinalizerKeepsHasNoClaim(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	s.Patch("profile", "metadata: {finalizers: ["+realFinalizer+", example.com/other]}")
	s.Delete("profile")
	s.AwaitEvent("profile", "Deleted")
	s.Create("new", sameProfile)
	s.AwaitReady("new")
	s.Delete("new")
	s.awaitObjectGone("new")
	s.wantDeletes(2)
}

func TestDetachingRenameWaitsForItsHeir(t *testing.T) {
	s := quietScene(t)
	s.Start()
	s.Create("group", group)
	s.Create("network", network, withDetach)
	s.AwaitReady("network")
	s.Create("new-network", renamedNetwork, withDetach)
	s.Delete("network")
	s.awaitReason("network", "Reconciling", "WaitingForHeir", "new-network")
	s.Create("new-group", renamedGroup)
	s.Delete("group")
	s.awaitOwnedAs("new-network", "True Created", ourNetworkID)
}

func TestChildThatWaitsForItsHeirHoldsAGroupInAnotherNamespace(t *testing.T) {
	s := quietScene(t)
	next := &scene{Env: s.Neighbour(), t: t}
	s.Start()
	s.Create("group", group)
	s.AwaitReady("group")
	next.Create("network", strings.Replace(network, "{name: group}", "{id: "+ourGroupID+"}", 1))
	next.AwaitReady("network")
	next.Create("new-network", renamedNetwork)
	next.Delete("network")
	s.Delete("group")
	s.awaitReason("group", "Reconciling", "WaitingForHeir", "/new-network")
}
