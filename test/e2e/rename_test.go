package e2e_test

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/putless/putless/pkg/reconciler"
)

func TestRenameHandsTheResourceOverWithoutAWrite(t *testing.T) {
	for order, rename := range map[string]func(*scene){
		"the new one is waiting": func(s *scene) {
			s.Create("new", sameProfile)
			s.awaitReason("new", "Stalled", "DuplicateResource")
			s.Delete("profile")
		},
		"the new one has never been synced": func(s *scene) {
			s.Stop()
			s.Delete("profile")
			s.Create("new", sameProfile)
			s.Start()
		},
		"pruned first": func(s *scene) {
			s.Delete("profile")
			s.Create("new", sameProfile)
		},
	} {
		t.Run(order, func(t *testing.T) {
			s := newScene(t)
			s.Config.SyncPeriod = reconciler.Never
			s.Start()
			s.Create("profile", profileSpec)
			s.AwaitReady("profile")
			rename(s)
			s.AwaitEvent("profile", "HandedOver", "new")
			s.awaitReason("new", "Ready", "Synced")
			s.wantPuts(profileID, 1)
			s.wantDeletes(0)

			s.Delete("new")
			s.awaitDeleted(profileID)
		})
	}
}

func TestChildrenAreRenamedWithTheirParents(t *testing.T) {
	s := newScene(t)
	s.Start()
	s.Create("group", group)
	s.Create("network", network)
	s.Create("subnet", subnet)
	id := s.AwaitReady("subnet")
	s.Stop()

	s.Create("new-subnet", strings.Replace(subnet, "{name: network}", "{name: new-network}", 1)+"name: subnet")
	s.Create("new-network", strings.Replace(network, "{name: group}", "{name: new-group}", 1)+"name: network")
	s.Create("new-group", strings.Replace(group, "{", "{name: group, ", 1))
	for _, name := range []string{"subnet", "network", "group"} {
		s.Delete(name)
	}
	s.Start()
	s.AwaitEvent("subnet", "HandedOver", "new-subnet")
	s.AwaitReady("new-subnet")
	s.wantPuts(id, 1)
	s.wantDeletes(0)
}

func TestHeirInAnotherShardOwnsTheResourceBeforeItsFirstSync(t *testing.T) {
	s := newShards(t)
	s.rest.Start()
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")
	s.rest.Stop()
	s.Create("new", sameProfile)
	s.move("new", "b")
	s.Delete("profile")
	s.rest.Start()
	s.AwaitEvent("profile", "HandedOver", "new")
	s.wantDeletes(0)

	s.Delete("new")
	s.b.Start()
	s.awaitDeleted(profileID)
}

func TestCrashInTheMiddleOfAHandoverStrandsNothing(t *testing.T) {
	s := newScene(t)
	var failing atomic.Bool
	s.Config.Kubernetes.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return transportFunc(func(r *http.Request) (*http.Response, error) {
			if failing.Load() && r.Method == http.MethodPatch && strings.HasSuffix(r.URL.Path, "/profile") {
				return nil, errors.New("the test has cut the connection")
			}
			return next.RoundTrip(r)
		})
	})
	s.Start()
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")
	s.Create("new", sameProfile)
	failing.Store(true)
	s.Delete("profile")
	s.awaitOwnership("new")
	s.Stop()
	s.wantDeletes(0)

	failing.Store(false)
	s.Delete("new")
	s.Start()
	s.awaitDeleted(profileID)
}

func TestNothingIsHandedToAWatcherOrAcrossNamespaces(t *testing.T) {
	s := newScene(t)
	next := &scene{Env: s.Neighbour(), t: t}
	s.Start()
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")
	s.Create("watcher", sameProfile, skipPolicy)
	next.Create("stranger", sameProfile)
	next.awaitReason("stranger", "Stalled", "DuplicateResource")
	s.Delete("profile")
	s.AwaitEvent("profile", "Deleted")
	next.AwaitReady("stranger")
	s.wantDeletes(1)
}
