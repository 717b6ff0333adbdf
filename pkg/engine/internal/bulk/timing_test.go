package bulk_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/engine/internal/bulk"
	"github.com/putless/putless/test/fleet"
)

// runUntilListed returns within a minute after a list has shown its first page.
func (s *scene) runUntilListed() {
	for before := s.Azure.Counts().Lists; s.Azure.Counts().Lists == before; {
		s.Run(time.Minute)
	}
}

// editAll changes every resource, and returns how many of them are not repaired in time.
func (s *scene) editAll(within time.Duration) (late int) {
	for _, r := range s.Resources {
		s.Edit(r)
	}
	s.Run(within)
	for _, r := range s.Resources {
		if _, repaired := s.Repaired(r); !repaired {
			late++
		}
	}
	return late
}

// After a slow round, the next is given wide spacing, and yet is read at once by members that come at their former times.
func TestASlowRoundDelaysNoLaterRepair(t *testing.T) {
	s := newScene(t)
	s.fill(widgets, 1, 1000)
	s.begin(engine.BulkReadsAlways)
	s.spend(2)
	s.runUntilListed()
	s.Run(fleet.Period / 2)

	s.Azure.Inject(armtest.Fault{ListOf: widgets, Count: 20, After: func() { s.Now = s.Now.Add(time.Minute) }})
	s.Run(fleet.Period)
	s.runUntilListed()
	s.Run(2 * time.Minute)
	if late := s.editAll(fleet.Period * 5 / 4); late > 0 {
		t.Errorf("%d repairs took over 1.25 periods", late)
	}
}

func TestNoItemAnswersAgainAfterTheClockIsSetBack(t *testing.T) {
	d := newDirect(t, 10)
	d.settle(d.resources...)
	res := d.resources[0]
	if d.look(res).Began.IsZero() {
		t.Fatal("no list has answered")
	}
	pages := d.azure.Counts().Lists

	d.pass(-time.Minute)
	d.settle(res)
	if answer := d.look(res); !answer.Began.IsZero() && d.azure.Counts().Lists == pages {
		t.Error("an item that is older than the last GET has answered")
	}
}

func TestAClockSetBackAtTheStartDelaysNoSync(t *testing.T) {
	d := newDirect(t, 10)
	for _, res := range d.resources {
		d.Count(res)
	}
	d.pass(-24 * time.Hour)
	if wait := d.Look(t.Context(), d.resources[0]).Wait; wait > fleet.Period {
		t.Errorf("the first sync waits %s", wait)
	}
}

func TestAnItemThatAPageRepeatsIsAuditedAsItWasRead(t *testing.T) {
	d := newDirect(t, 10)
	d.settle(d.resources...)
	res := d.resources[0]
	item := func(team string) string { return `{"id": "` + res.ID.String() + `", "tags": {"team": "` + team + `"}}` }
	d.azure.Inject(armtest.Fault{
		ListOf: widgets, Count: armtest.Forever, Status: http.StatusOK, Body: `{"value": [` + item("edited") + "," + item("shop") + `]}`,
	})
	shown := d.look(res).Item
	hides := shown.Shows(res.Request.ItemHasher(nil).Hash([]byte(item("shop"))))
	if finding := d.Compare(t.Context(), res, shown, hides, []byte(item("edited"))); hides != finding.First {
		t.Errorf("the list hides the edit: %t, and the audit gave %+v", hides, finding)
	}
}

// 200 pages that take two seconds each are spread over ten minutes, which a new process cannot know.
func TestARestartInALongRoundSkipsNoPeriod(t *testing.T) {
	d := newDirect(t, 10_000)
	d.settle(d.resources...)
	d.pass(9 * time.Minute)
	d.Reader = bulk.NewReader(true, d.now)
	for _, res := range d.resources {
		d.Count(res)
	}
	if wait := d.Look(t.Context(), d.resources[len(d.resources)-1]).Wait; wait > fleet.Period/10 {
		t.Errorf("a member of the last page waits %s", wait)
	}
}
