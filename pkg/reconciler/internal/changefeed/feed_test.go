package changefeed_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/metrics"
	"github.com/putless/putless/pkg/reconciler/internal/changefeed"
)

func TestARowWakesItsResourceOnceHoweverLateOrRepeated(t *testing.T) {
	for lag, within := range map[time.Duration]time.Duration{0: interval, 30 * time.Second: interval, 14 * time.Minute: time.Minute + interval} {
		t.Run(lag.String(), func(t *testing.T) {
			run(t, armtest.ChangeTables{Lag: lag, RepeatEvery: 1}, func(r *rig) {
				r.sync(network)
				r.edit(widget)
				r.wantWoken(lag+within, "w")
				if !r.sync(widget) || r.sync(widget) {
					r.Error("the next sync alone should be hinted")
				}
				r.wantWoken(2 * time.Hour)
			})
		})
	}
}

func TestRowsReachGroupsAndTheChildrenInsideAParent(t *testing.T) {
	run(t, armtest.ChangeTables{}, func(r *rig) {
		for _, id := range []string{group, network + "/subnets/a", network + "/subnets/b", widget + "/parts/apart"} {
			r.sync(id)
		}
		r.must(r.as("ann").Edit(network+"/subnets/a", `{"properties": {"addressPrefix": "10.0.3.0/24"}}`))
		r.wantWoken(interval, "a", "b")
		r.edit(group)
		r.edit(widget)
		r.wantWoken(interval, "g", "w")
	})
}

func TestAGETStaysOwedUntilASyncIsComplete(t *testing.T) {
	run(t, armtest.ChangeTables{}, func(r *rig) {
		midway := r.begin(widget)
		r.edit(widget)
		r.wantWoken(interval, "w")
		midway.End(changefeed.Outcome{Settled: true})
		r.begin(widget).End(changefeed.Outcome{})
		if !r.sync(widget) {
			r.Error("the row was forgotten")
		}
	})
}

func TestOwnWritesWakeNobody(t *testing.T) {
	run(t, armtest.ChangeTables{}, func(r *rig) {
		r.sync(network)
		s := r.begin(widget)
		r.put(s, widget, `{"location": "westus2"}`)
		r.wantWoken(interval) // The row comes before the sync is over.
		r.put(s, widget, plain)
		s.End(changefeed.Outcome{Wrote: true, Settled: true})
		r.wantWoken(interval)
		if own := r.value("putless_change_feed_rows_total", "own"); own != 2 {
			r.Errorf("%v rows count as our own, want 2", own)
		}

		reuser := r.azure.As(armtest.Actor{Name: "operator", CorrelationID: s.Correlation})
		r.must(reuser.Edit(widget, `{"tags": {"team": "later"}}`))
		r.must(reuser.Edit(network, `{"tags": {"team": "elsewhere"}}`))
		r.wantWoken(interval, "network", "w")
	})
}

func TestRowsStayWithTheCredentialThatReadThem(t *testing.T) {
	blind := func(caller armtest.Credential, _ string) bool { return caller.Principal == "tenant" }
	run(t, armtest.ChangeTables{Unreadable: blind}, func(r *rig) {
		tenant := types.NamespacedName{Name: "tenant"}
		r.feed.Begin(tenant, r.connect("tenant"), r.parse(widget)).End(changefeed.Outcome{Settled: true})
		r.edit(widget)
		r.wantWoken(2*interval, "w")
		r.wantState(metrics.FeedOK, 1)
		r.wantState(metrics.FeedRefused, 1)

		r.feed.Forget(tenant)
		r.feed.Forget(types.NamespacedName{Name: "w"})
		before := r.azure.Counts()
		r.pass(time.Hour)
		if queries, refused := r.azure.Counts().Since(before).Queries, r.value("putless_change_feeds", "refused"); queries != 0 || refused != 0 {
			r.Errorf("with nothing to watch there were %d queries and %v refused feeds", queries, refused)
		}
	})
}

func TestOnlyASubscriptionThatIsAGUIDIsAskedFor(t *testing.T) {
	run(t, armtest.ChangeTables{}, func(r *rig) {
		for _, id := range []string{"/subscriptions/a'|take/resourceGroups/odd", "/providers/Microsoft.Management/managementGroups/top"} {
			if r.begin(id) != nil {
				r.Errorf("%s is followed", id)
			}
		}
	})
}

func TestAStormIsPagedAndSpreadWithinTheQuota(t *testing.T) {
	const fleet = 1500
	run(t, armtest.ChangeTables{MaxReplyBytes: 150_000}, func(r *rig) {
		var names []string
		for n := range fleet {
			names = append(names, fmt.Sprintf("%04d", n))
			r.sync(widgets + names[n])
			r.must(r.azure.Put(widgets+names[n], plain))
		}
		r.wantWoken(2*interval, names...)
		if last := slices.Max(r.delays); last < 4*time.Minute || last > 5*time.Minute {
			r.Errorf("the last object waits %s, want its turn at 5 a second", last)
		}
		if counts := r.azure.Counts(); counts.Throttled != 0 || counts.Queries < 10 {
			r.Errorf("Azure had %+v, want many small pages and no 429", counts)
		}
	})
}

func TestClientsOfOnePrincipalShareItsQuotaWithOthers(t *testing.T) {
	run(t, armtest.ChangeTables{}, func(r *rig) {
		// Two more processes, whose queries this one knows of only through the reply's headers.
		for process := range 3 {
			feed := r.feed
			if process > 0 {
				feed = changefeed.New(r.Context(), changefeed.Options{})
			}
			for n := range 20 {
				feed.Begin(types.NamespacedName{Name: fmt.Sprint(n)}, r.connect("operator"), r.parse(widget))
			}
			r.pass(300 * time.Millisecond)
		}
		r.pass(5 * time.Minute)
		if counts := r.azure.Counts(); counts.Throttled != 0 || counts.Queries < 300 {
			r.Errorf("Azure had %+v, want steady queries and no 429", counts)
		}
	})
}

func TestATroubleIsLoggedOnceAndItsRowsAreReadAfterwards(t *testing.T) {
	for name, test := range map[string]struct {
		fault armtest.Fault
		want  metrics.FeedState
	}{
		"403":            {armtest.Fault{Status: http.StatusForbidden, Code: "AccessDenied"}, metrics.FeedRefused},
		"429":            {armtest.Fault{Status: http.StatusTooManyRequests, Code: "RateLimiting", RetryAfter: time.Minute}, metrics.FeedThrottled},
		"503":            {armtest.Fault{Status: http.StatusServiceUnavailable, Shape: armtest.HTMLError}, metrics.FeedDown},
		"no answer":      {armtest.Fault{Disconnect: true}, metrics.FeedDown},
		"200 and HTML":   {armtest.Fault{Status: http.StatusOK, Shape: armtest.HTMLError}, metrics.FeedDown},
		"another's data": {armtest.Fault{Status: http.StatusOK, Body: `{"data": [{"user": "guest"}]}`}, metrics.FeedDown},
		"200, an error":  {armtest.Fault{Status: http.StatusOK, Code: "Oops"}, metrics.FeedDown},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, armtest.ChangeTables{}, func(r *rig) {
				r.pass(interval)
				r.wantState(metrics.FeedOK, 0)
				test.fault.ID, test.fault.Count = armtest.ResourceGraph, 8
				r.azure.Inject(test.fault)
				r.edit(widget)
				r.wantWoken(15 * time.Minute)
				r.wantState(test.want, 1)
				r.wantWoken(15*time.Minute, "w")
				r.wantState(metrics.FeedOK, 1)
				if log := strings.Join(r.log, ""); strings.Contains(log, `\n`) {
					r.Errorf("the log line quotes a whole reply: %s", log)
				}
			})
		})
	}
}

func TestLateRowsShow(t *testing.T) {
	run(t, armtest.ChangeTables{Lag: 10 * time.Minute}, func(r *rig) {
		for range 3 {
			r.edit(widget)
			r.pass(12 * time.Minute)
			r.wantState(metrics.FeedLate, 1)
		}
		r.azure.RecordChanges(armtest.ChangeTables{})
		r.edit(widget)
		r.pass(interval)
		r.wantState(metrics.FeedOK, 1)
	})
}

func TestAFeedThatAnswersWithNoRowsShowsByOurOwnWrite(t *testing.T) {
	for lag, want := range map[time.Duration]metrics.FeedState{time.Minute: metrics.FeedOK, 30 * time.Hour: metrics.FeedLate} {
		run(t, armtest.ChangeTables{Lag: lag}, func(r *rig) {
			s := r.begin(widgets + "new")
			r.put(s, widgets+"new", plain)
			s.End(changefeed.Outcome{Wrote: true, Settled: true, Made: []byte(plain)})
			r.pass(10 * time.Minute)
			if r.value("putless_change_feeds", string(want)) != 1 {
				r.Errorf("with a lag of %s the feed is not %s", lag, want)
			}
		})
	}
}

func TestAFeedIsNotLateBecauseAnObjectWentBeforeItsRowCame(t *testing.T) {
	run(t, armtest.ChangeTables{Lag: time.Minute}, func(r *rig) {
		s := r.begin(widgets + "brief")
		r.put(s, widgets+"brief", plain)
		s.End(changefeed.Outcome{Wrote: true, Settled: true, Made: []byte(plain)})
		r.feed.Forget(types.NamespacedName{Name: "brief"})
		r.pass(10 * time.Minute)
		r.wantState(metrics.FeedOK, 0)
	})
}

func TestGroupsShareTheWakesOfTheirSubscription(t *testing.T) {
	const each = 100
	run(t, armtest.ChangeTables{}, func(r *rig) {
		for n := range each {
			for _, id := range []string{fmt.Sprint(group, n), fmt.Sprint(widgets, n)} {
				r.sync(id)
				r.must(r.azure.Put(id, plain))
			}
		}
		r.pass(interval)
		r.mu.Lock()
		defer r.mu.Unlock()
		if last := slices.Max(r.delays); len(r.delays) != 2*each || last != 20*time.Second {
			r.Errorf("the last of %d objects waits %s, want 100 at once and then 5 a second", len(r.delays), last)
		}
	})
}

func TestWhatAStormWouldKeepOverAnHourIsLeftToThePeriodicSync(t *testing.T) {
	const inAnHour = 100 + 5*3600
	subnet := func(n int) string { return fmt.Sprint(network, "/subnets/", n) }
	run(t, armtest.ChangeTables{}, func(r *rig) {
		for n := range inAnHour + 2 {
			r.sync(subnet(n))
		}
		r.edit(network)
		r.pass(interval)
		if !r.sync(subnet(inAnHour-2)) || r.sync(subnet(inAnHour+1)) {
			r.Error("only the objects that are woken should owe a GET")
		}
	})
}
