package simulation

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/test/fleet"
)

const (
	partType = widgetType + "/parts"
	// The bounds that docs/internals/guarantees.md states.
	repairBound = fleet.Period * 5 / 4
	auditBound  = 20
)

var listedTypes = []string{widgetType, partType}

// listWorld is a fleet that is read in bulk, and what the checks need to know of it.
type listWorld struct {
	*fleet.Fleet
	t     *rapid.T
	tally *listTally
	cases map[*fleet.Resource]*listCase
	// misled says, by type, that its lists may have shown an old state. unlisted says that the process has found that out.
	misled, unlisted map[string]bool
	remedies         []func()
}

// listCase is a resource's latest drift.
type listCase struct {
	// missed counts the syncs that did not see it, and allowed is how many may.
	missed, allowed int
	repairedAt      time.Time
}

// listTally shows that the histories reach what they are meant to.
type listTally struct{ histories, syncs, listed, repairs, hiddenRepairs, repairsOnceUnlisted int }

func TestListsCauseNoWriteAndDelayRepairsWithinBounds(t *testing.T) {
	var tally listTally
	rapid.Check(t, func(t *rapid.T) {
		tally.histories++
		w := newListWorld(t, &tally)
		for range rapid.IntRange(1, 12).Draw(t, "events") {
			listEvents[rapid.SampledFrom(listEventNames).Draw(t, "event")](w)
			w.Run(time.Duration(rapid.IntRange(0, 150).Draw(t, "minutes")) * time.Minute)
		}
		for range 3 * auditBound {
			if !slices.ContainsFunc(w.Resources, isDrifted) {
				return
			}
			w.Run(fleet.Period)
		}
		t.Fatal("a drift was never repaired")
	})
	t.Logf("%+v", tally)
	if tally.histories >= 100 && !t.Failed() && (tally.listed < tally.syncs/4 || tally.hiddenRepairs == 0 || tally.repairsOnceUnlisted == 0) {
		t.Error("the histories do not put lists to the test")
	}
}

func isDrifted(r *fleet.Resource) bool { return !r.DriftedAt.IsZero() }

func newListWorld(t *rapid.T, tally *listTally) *listWorld {
	w := &listWorld{
		Fleet: fleet.New(t, armtest.Options{PageSize: 10}), t: t, tally: tally,
		cases: map[*fleet.Resource]*listCase{}, misled: map[string]bool{},
	}
	for _, name := range listedTypes {
		list := listBehaviors[rapid.SampledFrom(listBehaviorNames).Draw(t, name)]
		w.misled[name] = list.Override["/tags/team"] == "shop"
		w.Azure.Define(name, func(b *armtest.Behavior) { b.List = list })
	}
	groups := rapid.IntRange(1, 4).Draw(t, "groups")
	for n := range 40 {
		w.Add(fmt.Sprintf("%s%d/providers/%s/w%d", groupID, n%groups, widgetType, n))
	}
	for n := range 20 {
		w.Add(fmt.Sprintf("%s/parts/p%d", w.Resources[n%2].ID, n))
	}
	for _, r := range w.Resources {
		w.cases[r] = &listCase{}
	}
	w.Adopt()
	w.Exchanged, w.Stepped = w.checkRequest, w.checkStep
	w.start()
	w.Run(fleet.Period)
	return w
}

func (w *listWorld) start() {
	w.unlisted = map[string]bool{}
	w.Start(w.Putless(engine.BulkReadsAlways))
}

func (w *listWorld) checkRequest(request *http.Request, _ *http.Response) {
	drifted := func(r *fleet.Resource) bool {
		return isDrifted(r) && strings.EqualFold(r.ID.String(), request.URL.Path)
	}
	if request.Method != http.MethodGet && !slices.ContainsFunc(w.Resources, drifted) {
		w.t.Fatalf("%s of %s, which has not drifted", request.Method, request.URL.Path)
	}
}

func (w *listWorld) checkStep(r *fleet.Resource, result engine.Result) {
	c, resourceType := w.cases[r], r.ID.Type()
	if !isDrifted(r) && (result.Err != nil || result.Decision.Reason == drift.ReasonNotFound) {
		w.t.Fatalf("%s is as it should be, and its step ended for %s, with %v", r.ID, result.Decision.Reason, result.Err)
	}
	if result.Phase == engine.Settled {
		if w.tally.syncs++; result.Live == nil {
			w.tally.listed++
		}
	}
	switch took, repaired := w.Repaired(r); {
	case repaired && took > repairBound && !w.misled[resourceType]:
		w.t.Fatalf("no list hid the drift of %s, and its repair took %v", r.ID, took)
	case repaired:
		w.tally.count(c, w.unlisted[resourceType])
		c.repairedAt = w.Now
	case isDrifted(r) && result.Phase == engine.Settled:
		if c.missed++; c.missed > c.allowed || w.unlisted[resourceType] {
			w.t.Fatalf("%d syncs have missed the drift of %s; its type is back on single GETs: %t", c.missed, r.ID, w.unlisted[resourceType])
		}
	}
	if result.Unlisted != "" {
		w.unlisted[resourceType] = true
	}
}

func (t *listTally) count(c *listCase, unlisted bool) {
	t.repairs++
	if c.missed > 1 {
		t.hiddenRepairs++
	}
	if unlisted {
		t.repairsOnceUnlisted++
	}
}
