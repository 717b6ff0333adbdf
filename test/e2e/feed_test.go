package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/testenv"
)

const (
	ann, byAnn = "ann@example.com", `by "ann@example.com"`
	otherTeam  = `{"tags": {"team": "other"}}`
)

// feedScene has a running operator that follows the change tables. With a period of an hour, only a row can bring a sync.
func feedScene(t *testing.T, period time.Duration, tables armtest.ChangeTables) *scene {
	t.Helper()
	s := newScene(t)
	s.Azure.RecordChanges(tables)
	s.Config.SyncPeriod, s.Config.ChangeFeed, s.Config.ChangeFeedInterval = period, reconciler.ResourceGraph, 100*time.Millisecond
	s.Start()
	return s
}

// systemDataScene has a running operator with no feed, and profiles that name their last writer.
func systemDataScene(t *testing.T) *scene {
	t.Helper()
	s := newScene(t)
	s.Azure.Define("Microsoft.Network/trafficManagerProfiles", func(b *armtest.Behavior) { b.ReadOnly["/systemData/createdAt"] = "2026-01-01T00:00:00Z" })
	s.Azure.RecordChanges(armtest.ChangeTables{})
	s.Start()
	return s
}

func (s *scene) as(name string) armtest.Outsider { return s.Azure.As(armtest.Actor{Name: name}) }

// awaitPolls waits until the feed has read all the rows that show now.
func (s *scene) awaitPolls() {
	s.t.Helper()
	s.awaitMore(armtest.ResourceGraph, 3, func(c armtest.Counts) int { return c.Queries })
}

func (s *scene) awaitAuthor(name, want string) {
	s.t.Helper()
	s.Await(func() (string, bool) {
		status := s.Get(name).Status
		return fmt.Sprintf("%s should have one drift by %q, and has %+v and %+v", name, want, status.LastDrift, status.RecentDrifts),
			status.LastDrift != nil && status.LastDrift.By == want && len(status.RecentDrifts) == 1 && status.RecentDrifts[0].By == want
	})
}

func TestARowBringsOneRepairAPeriodAndNamesTheAuthor(t *testing.T) {
	s := feedScene(t, time.Hour, armtest.ChangeTables{RepeatEvery: 2})
	s.Create("routes", routes)
	s.AwaitReady("routes")
	s.must(s.as(ann).Edit(routesID, otherTeam))
	s.AwaitEvent("routes", "DriftDetected", byAnn, "/tags/team")
	s.awaitAuthor("routes", ann)
	s.awaitValue(routesID, "/tags/team", "shop")
	s.AwaitReady("routes")

	repaired := s.Azure.CountsFor(routesID)
	s.awaitPolls()
	if counts := s.Azure.CountsFor(routesID).Since(repaired); counts.Total() != 0 {
		t.Errorf("the rows of our own repair drew %+v", counts)
	}

	s.must(s.as(ann).Edit(routesID, otherTeam))
	s.awaitReason("routes", "Reconciling", "Drift")
	s.wantPuts(routesID, 2)
	if strings.Contains(s.Metrics(), ann) {
		t.Error("a metric names the author")
	}
}

func TestARowOfANetworkRepairsItsSubnet(t *testing.T) {
	s := feedScene(t, time.Hour, armtest.ChangeTables{})
	s.Create("group", group)
	s.Create("network", network)
	s.Create("subnet", subnet)
	id := s.AwaitReady("subnet")
	s.must(s.as(ann).Edit(id, `{"properties": {"addressPrefix": "10.0.2.0/24"}}`))
	s.awaitValue(id, "/properties/addressPrefix", "10.0.1.0/24")
	s.awaitAuthor("subnet", ann)
	s.must(s.as("bob").Edit(s.AwaitReady("group"), otherTeam))
	s.awaitAuthor("group", "bob")
}

func TestRowsMakeADeletedResourceAgainOnceAPeriod(t *testing.T) {
	for name, before := range map[string]func(*scene){
		"Ready": func(*scene) {},
		"waiting for a repair": func(s *scene) {
			s.must(s.as(ann).Edit(profileID, otherTeam))
			s.awaitValue(profileID, "/tags/team", "shop")
			s.awaitPolls()
			s.must(s.as(ann).Edit(profileID, otherTeam))
			s.awaitReason("profile", "Reconciling", "Drift")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := feedScene(t, time.Hour, armtest.ChangeTables{})
			s.Create("profile", profileSpec)
			s.AwaitReady("profile")
			before(s)
			s.must(s.as(ann).Delete(profileID))
			s.awaitValue(profileID, "/tags/team", "shop")
			s.awaitPolls()
			s.AwaitReady("profile")

			made := s.Azure.CountsFor(profileID)
			s.must(s.as(ann).Delete(profileID))
			s.awaitPolls()
			if counts := s.Azure.CountsFor(profileID).Since(made); counts.Total() != 0 {
				t.Errorf("the second deletion drew %+v", counts)
			}
		})
	}
}

func TestTheFeedFollowsObjectsAfterARestart(t *testing.T) {
	s := feedScene(t, time.Hour, armtest.ChangeTables{Lag: 2 * time.Second})
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")
	s.Restart()
	s.awaitPolls()
	s.must(s.as(ann).Edit(profileID, otherTeam))
	s.awaitAuthor("profile", ann)
	s.AwaitPuts(profileID, 2)
}

func TestReportedAndWatchedDriftNameTheAuthor(t *testing.T) {
	s := feedScene(t, time.Hour, armtest.ChangeTables{})
	s.Create("profile", profileSpec, "putless.dev/on-drift: report")
	s.AwaitReady("profile")
	s.Create("watcher", profileSpec+"name: profile", skipPolicy)
	s.AwaitReady("watcher")
	s.must(s.as(ann).Edit(profileID, otherTeam))
	for _, name := range []string{"profile", "watcher"} {
		s.AwaitCondition(name, "Drifted", byAnn, "/tags/team")
		s.AwaitEvent(name, "Drifted", byAnn)
		s.awaitAuthor(name, ann)
	}
	s.must(s.as("bob").Delete(profileID))
	s.AwaitCondition("watcher", "Drifted", `deleted outside by "bob"`)
	s.AwaitCondition("profile", "Drifted", `deleted outside by "bob"`)
	s.wantPuts(profileID, 1)
}

func TestALateRowNamesTheAuthorAfterTheRepair(t *testing.T) {
	s := feedScene(t, testenv.SyncPeriod, armtest.ChangeTables{Lag: 3 * time.Second})
	s.Create("profile", profileSpec)
	s.ExpectRest("profile", 1)
	s.must(s.as(ann).Edit(profileID, otherTeam))
	s.awaitAuthor("profile", ann)
	s.ExpectRest("profile", 2)
}

func TestARefusedFeedCostsOnlySpeed(t *testing.T) {
	s := feedScene(t, testenv.SyncPeriod, armtest.ChangeTables{})
	s.Azure.Inject(armtest.Fault{ID: armtest.ResourceGraph, Status: http.StatusForbidden, Code: "AccessDenied", Count: armtest.Forever})
	s.Create("profile", profileSpec)
	s.ExpectRest("profile", 1)
	s.must(s.as(ann).Edit(profileID, otherTeam))
	s.awaitAuthor("profile", "")
	s.ExpectRest("profile", 2)
	s.Await(func() (string, bool) {
		return "the feed should try again", s.Counter("putless_change_feed_queries_total") >= 3
	})
	if lines := strings.Count(s.Log(), "The change feed is refused"); lines != 1 {
		t.Errorf("the refusal was logged %d times", lines)
	}
}

func TestSystemDataNamesTheAuthorWithoutAFeed(t *testing.T) {
	s := systemDataScene(t)
	s.Create("profile", profileSpec)
	s.ExpectRest("profile", 1)
	s.Stop()
	s.must(s.as(ann).Edit(profileID, otherTeam))
	wantText(t, inspect(t, s.Env, 1, "diff", "profile"), "Changed "+byAnn)
	wantText(t, inspect(t, s.Env, 1, "diff", "profile", "-o", "json"), `"by":"`+ann+`"`)

	s.Start()
	s.AwaitEvent("profile", "DriftDetected", byAnn)
	s.awaitAuthor("profile", ann)
	s.ExpectRest("profile", 2)
	s.Stop()
	wantText(t, inspect(t, s.Env, 0, "status"), "/tags/team "+byAnn)
	if queries := s.Azure.Counts().Queries; queries != 0 {
		t.Errorf("Resource Graph had %d queries", queries)
	}
}

func TestAnUnrepairedDriftLosesItsAuthorWhenAnotherOverwritesIt(t *testing.T) {
	for name, annotation := range map[string]string{"reported": `"putless.dev/on-drift": "report"`, "watched": `"putless.dev/reconcile-policy": "skip"`} {
		t.Run(name, func(t *testing.T) {
			s := systemDataScene(t)
			s.Create("profile", profileSpec)
			s.ExpectRest("profile", 1)
			s.Patch("profile", `{"metadata": {"annotations": {`+annotation+`}}}`)
			s.AwaitSyncs(profileID, 3)
			s.must(s.as(ann).Edit(profileID, otherTeam))
			s.awaitAuthor("profile", ann)
			s.must(s.as("bob").Edit(profileID, `{"tags": {"team": "third"}}`))
			s.awaitAuthor("profile", "")
			s.AwaitCondition("profile", "Drifted", "Changed outside, and")
		})
	}
}
