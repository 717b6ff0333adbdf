package bulk_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/test/fleet"
)

const widgets = "Example.Test/widgets"

type scene struct {
	testing.TB
	*fleet.Fleet
	// unlisted holds why types went back to single GETs.
	unlisted []string
}

func newScene(t *testing.T) *scene {
	limits := append(armtest.FrontDoorLimits(), armtest.ProviderLimits()...)
	s := &scene{TB: t, Fleet: fleet.New(t, armtest.Options{PageSize: 50, Limits: limits})}
	s.Stepped = func(_ *fleet.Resource, result engine.Result) {
		if result.Unlisted != "" {
			s.unlisted = append(s.unlisted, result.Unlisted)
		}
	}
	return s
}

func idOf(resourceType string, group, n int) string {
	return fmt.Sprintf("/subscriptions/%s/resourceGroups/g%d/providers/%s/r%04d", armtest.Subscription, group, resourceType, n)
}

func (s *scene) fill(resourceType string, groups, size int) {
	for n := range size {
		s.Add(idOf(resourceType, n%groups, n))
	}
}

func (s *scene) begin(mode engine.BulkReads) {
	s.Adopt()
	s.Start(s.Putless(mode))
}

// spend returns the requests of so many periods, in which nothing may be written or throttled.
func (s *scene) spend(periods int) armtest.Counts {
	s.Helper()
	before := s.Azure.Counts()
	s.Run(time.Duration(periods) * fleet.Period)
	spent := s.Azure.Counts().Since(before)
	if spent.Total() != spent.Gets+spent.Lists || spent.Throttled > 0 {
		s.Fatalf("at rest, Azure had %+v", spent)
	}
	return spent
}

// wantPerPeriod allows for the syncs that fall on either side of the 20 periods.
func (s *scene) wantPerPeriod(gets, pages int) {
	s.Helper()
	near := func(got, want int) bool { return got >= want*19 && got <= want*21 }
	if spent := s.spend(20); !near(spent.Gets, gets) || !near(spent.Lists, pages) {
		s.Errorf("20 periods took %d GETs and %d pages, want %d and %d in each", spent.Gets, spent.Lists, gets, pages)
	}
}

func TestTheCheapestReadIsChosen(t *testing.T) {
	for name, c := range map[string]struct {
		build       func(*scene)
		gets, pages int
	}{
		"by subscription, over many small groups": {func(s *scene) { s.fill(widgets, 50, 200) }, 10, 4},
		"by group, where the subscription has no list": {func(s *scene) {
			s.Azure.Define(widgets, func(b *armtest.Behavior) { b.List.Unsupported = armtest.BySubscription })
			s.fill(widgets, 10, 200)
		}, 10, 10},
		"by group, where other groups are full of others' resources": {func(s *scene) {
			for n := range 2000 {
				s.AddForeign(idOf(widgets, 99, n))
			}
			s.fill(widgets, 10, 200)
		}, 10, 10},
		"single GETs, for a few among others' resources": {func(s *scene) {
			for n := range 1000 {
				s.AddForeign(idOf(widgets, 0, 1000+n))
			}
			for n := range 5 {
				s.Add(idOf(widgets, 0, 5000+n))
			}
		}, 5, 0},
		"by parent, and an only child by its GET": {func(s *scene) {
			for n, children := range []int{1, 40} {
				s.AddForeign(idOf(widgets, 0, n))
				for child := range children {
					s.Add(fmt.Sprint(idOf(widgets, 0, n), "/parts/p", child))
				}
			}
		}, 3, 1},
		"single GETs, where a page costs eight of them": {func(s *scene) { s.fill("Microsoft.Storage/storageAccounts", 1, 7) }, 7, 0},
		"single GETs, by the rule thinList":             {func(s *scene) { s.fill("Microsoft.EventHub/namespaces", 1, 100) }, 100, 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			c.build(s)
			s.begin(engine.BulkReadsAlways)
			s.spend(14) // A list that does not pay has been tried three times by then.
			s.wantPerPeriod(c.gets, c.pages)
		})
	}
}

func TestAutoListsOnlyPastAQuarterOfAQuota(t *testing.T) {
	for size, wantLists := range map[int]bool{2090: false, 2110: true} {
		s := newScene(t)
		s.fill("Microsoft.Storage/storageAccounts", 1, size)
		s.fill(widgets, 1, 100)
		s.begin(engine.BulkReadsAuto)
		s.Exchanged = func(request *http.Request, _ *http.Response) {
			if strings.HasSuffix(request.URL.Path, widgets) {
				t.Fatal("a type was listed whose quota is not pressed")
			}
		}
		if spent := s.spend(1); spent.Lists > 0 != wantLists {
			t.Errorf("%d storage accounts took %+v", size, spent)
		}
	}
}

func TestNoCredentialsListAnswersForAnother(t *testing.T) {
	s := newScene(t)
	s.fill(widgets, 1, 40)
	blind := armtest.Credential{Principal: "blind"}
	for _, r := range s.Resources[:20] {
		r.Credential = blind
		s.Azure.HideFromLists(r.ID.String(), blind)
	}
	s.begin(engine.BulkReadsAlways)
	s.spend(14)
	s.wantPerPeriod(20+1, 1)
}

func TestARestartCostsNoRoundOfGets(t *testing.T) {
	s := newScene(t)
	s.fill(widgets, 4, 1000)
	s.begin(engine.BulkReadsAlways)
	for range 3 {
		if spent := s.spend(1); spent.Total() > 120 {
			t.Fatalf("the first period of 1,000 resources took %+v", spent)
		}
		s.Run(17 * time.Minute)
		s.Start(s.Putless(engine.BulkReadsAlways))
	}
}

func TestSyncsThatAreLateStillWaitForTheirList(t *testing.T) {
	s := newScene(t)
	s.fill(widgets, 1, 1000)
	s.begin(engine.BulkReadsAlways)
	s.spend(2)
	s.Now = s.Now.Add(2 * fleet.Period) // The process has stood still.
	if spent := s.spend(1); spent.Gets > 200 {
		t.Errorf("catching up took %+v", spent)
	}
}

func TestAPromptedSyncMakesItsOwnGet(t *testing.T) {
	s := newScene(t)
	s.fill(widgets, 1, 100)
	s.begin(engine.BulkReadsAlways)
	s.spend(2)
	s.Azure.FreezeLists(widgets)
	r := s.Resources[0]
	s.Edit(r)
	s.Prompt(r)
	s.Run(time.Second)
	if _, repaired := s.Repaired(r); !repaired {
		t.Error("the drift was not repaired")
	}
}

func TestAnEditJustAfterThePageDoesNotDiscreditTheList(t *testing.T) {
	s := newScene(t)
	s.fill(widgets, 1, 40)
	s.begin(engine.BulkReadsAlways)
	s.spend(2)
	s.Azure.Inject(armtest.Fault{ListOf: widgets, After: func() {
		for _, r := range s.Resources {
			s.Edit(r)
		}
	}})
	s.Run(fleet.Period)
	if puts := s.Azure.Counts().Puts; puts == 0 || puts == len(s.Resources) || s.unlisted != nil {
		t.Errorf("audits repaired %d resources, and found %q", puts, s.unlisted)
	}
}

func TestThinListsAreFoundOut(t *testing.T) {
	for _, omitted := range []string{"/tags", "/properties/provisioningState"} {
		s := newScene(t)
		s.Azure.Define(widgets, func(b *armtest.Behavior) { b.List.Omit = []string{omitted} })
		s.fill(widgets, 1, 200)
		s.begin(engine.BulkReadsAlways)
		s.spend(2)
		if len(s.unlisted) != 1 {
			t.Errorf("without %s, the type was unlisted for %q", omitted, s.unlisted)
		}
		s.wantPerPeriod(200, 0)
	}
}

func TestBadLinksEndTheList(t *testing.T) {
	link := regexp.MustCompile(`"nextLink":"[^"]*"`)
	for name, next := range map[string]func(*http.Request) string{
		// The transport is in memory, so even a broken guard would dial nothing.
		"another host": func(r *http.Request) string { return "https://127.0.0.1:1" + r.URL.RequestURI() },
		"a loop":       func(r *http.Request) string { return r.URL.String() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.fill(widgets, 1, 200)
			s.begin(engine.BulkReadsAlways)
			s.Exchanged = func(request *http.Request, response *http.Response) {
				body, err := io.ReadAll(response.Body)
				if err != nil || !strings.HasPrefix(request.URL.String(), s.Azure.URL()+"/") {
					t.Fatalf("a request went to %s: %v", request.URL, err)
				}
				response.Body = io.NopCloser(bytes.NewReader(link.ReplaceAllLiteral(body, fmt.Appendf(nil, `"nextLink":%q`, next(request)))))
			}
			s.spend(2)
			// The first page still serves its 50, less their audits.
			if spent := s.spend(1); spent.Lists > 2 || spent.Gets < 150 || spent.Gets > 160 {
				t.Errorf("a period took %+v", spent)
			}
		})
	}
}

func TestASlowListIsNotWaitedFor(t *testing.T) {
	s := newScene(t)
	s.fill(widgets, 1, 100)
	s.begin(engine.BulkReadsAlways)
	s.spend(2)
	s.Azure.Inject(armtest.Fault{ListOf: widgets, Status: http.StatusServiceUnavailable, RetryAfter: time.Hour, Count: armtest.Forever})
	r := s.Resources[0]
	s.Edit(r)
	s.Run(fleet.Period * 5 / 4)
	if _, repaired := s.Repaired(r); !repaired {
		t.Error("the drift was not repaired within 1.25 periods")
	}
}
