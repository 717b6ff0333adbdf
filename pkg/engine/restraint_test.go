package engine_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/gate"
)

func (r *rig) wantWithheld(reason, withheld drift.Reason, drifted bool) {
	r.Helper()
	before := r.azure.Counts().Puts
	for range 3 {
		r.pass(period)
		if got := r.sync().Decision; got.Reason != reason || got.Withheld != withheld || got.Drifted != drifted {
			r.Fatalf("decided on %s, withholding %q, with drifted %t", got.Reason, got.Withheld, got.Drifted)
		}
	}
	r.wantPuts(before)
}

func TestReportedDriftWaitsForApproval(t *testing.T) {
	for withheld, harm := range map[drift.Reason]func(*rig){
		drift.ReasonDrift:    func(r *rig) { r.edit(`{"properties": {"size": %d}}`, 9) },
		drift.ReasonNotFound: func(r *rig) { r.must(r.azure.Delete(widgetID)) },
		drift.ReasonFailed:   func(r *rig) { r.must(r.azure.SetProvisioningState(widgetID, "Failed")) },
		drift.ReasonNoRecord: func(r *rig) {
			r.edit(`{"properties": {"size": %d}}`, 9)
			r.loseRecord(true)
			r.restart()
		},
	} {
		t.Run(string(withheld), func(t *testing.T) {
			r := restingRig(t)
			r.goal.ReportOnly, r.goal.MaxAge = true, period
			harm(r)
			r.wantWithheld(drift.ReasonReported, withheld, true)

			r.goal.ForcePut = "approved"
			if record := r.settle().Record; record.Unrepaired() {
				t.Error("the drift still counts as unrepaired")
			}
			r.wantValue("/properties/size", "1")
			r.wantRest(2)
			r.edit(`{"properties": {"size": %d}}`, 8)
			r.wantWithheld(drift.ReasonReported, drift.ReasonDrift, true)

			r.declare(widget(2, "first"), "")
			r.goal.ReportOnly = true
			r.settle()
			r.wantValue("/properties/size", "2")
		})
	}
}

func TestPauseWithholdsEveryPut(t *testing.T) {
	r := newRig(t)
	r.goal.Paused = true
	r.wantWithheld(drift.ReasonPaused, drift.ReasonNotFound, false)
	r.goal.Paused = false
	r.settle()

	r.goal.Paused, r.goal.ForcePut = true, "now"
	r.wantWithheld(drift.ReasonPaused, drift.ReasonForced, false)
	r.declare(widget(2, "first"), "")
	r.goal.Paused = true
	r.wantWithheld(drift.ReasonPaused, drift.ReasonRequestChanged, false)
}

func TestAdoptOnlyNeverWritesToTakeOver(t *testing.T) {
	r := newRig(t)
	r.declare(widget(1, ""), "")
	r.goal.Adopt, r.goal.AdoptOnly = true, true
	r.wantWithheld(drift.ReasonNotAdopted, drift.ReasonNotFound, false)
	r.must(r.azure.Put(widgetID, widget(2, "")))
	r.wantWithheld(drift.ReasonNotAdopted, drift.ReasonNoRecord, false)

	r.must(r.azure.Put(widgetID, `{"tags": {"team": "a", "name": "b"}, "properties": {"size": 1, "acls": {"deny": ["x"]}, "none": [], "resourceGuid": "g"}}`))
	if got, want := r.settle().LeftOut, []string{"/properties/acls", "/tags/name"}; !slices.Equal(got, want) {
		t.Errorf("left out: %q, want %q", got, want)
	}
	r.wantRest(0)
	r.must(r.azure.Delete(widgetID))
	r.wantWithheld(drift.ReasonNotAdopted, drift.ReasonNotFound, true)
}

// Before each step of a random history, the dry run must say whether that step sends a PUT, and why.
func TestForecastIsWhatTheNextStepDoes(t *testing.T) {
	fault := func(f armtest.Fault) func(*rig, int) { return func(r *rig, _ int) { r.inject(f) } }
	happenings := []func(r *rig, n int){
		func(r *rig, n int) { r.goal.Request = r.requestFor(widget(1+n%2, []string{"", "a", "b"}[n%3])) },
		func(r *rig, n int) { _ = r.azure.Edit(widgetID, fmt.Sprintf(`{"properties": {"size": %d}}`, n)) }, // It may not exist.
		func(r *rig, n int) { _ = r.azure.Edit(widgetID, fmt.Sprintf(`{"properties": {"tier": %d}}`, n)) },
		func(r *rig, _ int) { _ = r.azure.Delete(widgetID) },
		func(r *rig, _ int) { _ = r.azure.Put(widgetID, widget(1, "")) },
		func(r *rig, n int) { r.loseRecord(n%2 == 0); r.restart() },
		func(r *rig, n int) { r.goal.Adopt, r.goal.AdoptOnly = n%2 == 0, n%4 == 0 },
		func(r *rig, n int) { r.goal.ReportOnly, r.goal.Paused = n%2 == 0, n%5 == 0 },
		func(r *rig, n int) { r.goal.ForcePut = fmt.Sprint(n) },
		func(r *rig, _ int) { r.syncAndDie() },
		fault(timedOut),
		fault(armtest.Fault{Method: http.MethodPut, Status: http.StatusBadRequest}),
		fault(armtest.Fault{Method: http.MethodPut, Status: http.StatusConflict, Count: 2}),
	}
	forecasts := map[drift.Reason]int{}
	for seed := range uint64(150) {
		random, r := rand.New(rand.NewPCG(seed, 0)), newRig(t, []func(*armtest.Behavior){merging, asynchronous}[seed%2])
		for step := range 20 {
			happenings[random.IntN(len(happenings))](r, random.IntN(60))
			r.pass([]time.Duration{0, 6 * time.Second, 3 * time.Minute, period}[random.IntN(4)])
			watched := r.engine.Watch(t.Context(), r.target, r.goal)
			forecast, sent := watched.Forecast, r.sync().Sent
			if watched.Phase == engine.ReadFailed || watched.Record.At(drift.StageRunning) {
				continue // A dry run does not poll.
			}
			due := forecast.Action == drift.Put && forecast.After == 0
			if due != (sent != nil) || due && forecast.Reason != sent.Reason {
				t.Fatalf("seed %d, step %d: the forecast was %+v, and the step sent %+v", seed, step, forecast, sent)
			}
			forecasts[forecast.Reason]++
		}
	}
	if len(forecasts) < 10 {
		t.Errorf("the histories reach too few states: %v", forecasts)
	}
}

func (r *rig) requestFor(body string) *drift.Request {
	goal := r.goal
	defer func() { r.goal = goal }()
	r.declare(body, "")
	return r.goal.Request
}

func TestRestraintsHoldInAwkwardStates(t *testing.T) {
	loseRecord := func(r *rig) { r.loseRecord(true); r.restart() }
	t.Run("a stranger takes the name of what was deleted", func(t *testing.T) {
		r := restingRig(t)
		r.goal.ReportOnly = true
		r.must(r.azure.Delete(widgetID))
		r.sync()
		r.must(r.azure.Put(widgetID, widget(7, "")))
		r.until(r.remove, engine.Abandoned)
		r.wantExists(true)
	})
	for name, restraint := range map[string]gate.Restraints{"adopt only": {AdoptOnly: true}, "report only": {ReportOnly: true}} {
		t.Run("the record is lost under "+name, func(t *testing.T) {
			r := createdRig(t, "")
			r.goal.Restraints, r.goal.Standing.Applied = restraint, true
			r.edit(`{"tags": {"owner": "%d"}}`, 1)
			loseRecord(r)
			r.settle()
			r.wantRest(1)
		})
	}
	t.Run("a repair has failed", func(t *testing.T) {
		r := restingRig(t)
		r.edit(`{"properties": {"size": %d}}`, 9)
		r.inject(timedOut)
		r.sync()
		r.goal.ReportOnly = true
		r.wantWithheld(drift.ReasonReported, drift.ReasonDrift, true)
	})
	t.Run("a PUT is due during a pause", func(t *testing.T) {
		r := restingRig(t)
		r.goal.Paused, r.goal.MaxAge = true, time.Minute
		r.edit(`{"properties": {"size": %d}}`, 9)
		r.wantWithheld(drift.ReasonPaused, drift.ReasonDrift, true)
	})
}

func TestTakingBackARefusedEditApprovesNoRepair(t *testing.T) {
	r := restingRig(t)
	r.declare(widget(2, "first"), "")
	remove := r.inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusBadRequest, Count: armtest.Forever})
	r.sync()
	remove()
	r.edit(`{"properties": {"size": %d}}`, 9)

	r.declare(widget(1, "first"), "")
	r.goal.ReportOnly = true
	for range 3 {
		r.pass(period)
		if got := r.sync().Decision; got.Reason != drift.ReasonReported || !got.Drifted {
			t.Fatalf("decided on %s, with drifted %t", got.Reason, got.Drifted)
		}
	}
	r.wantValue("/properties/size", "9")
}

func TestLearnedPathIsNotHiddenForGoodUnderReport(t *testing.T) {
	r := createdRig(t, "", volatile)
	r.period()
	r.period()
	r.wantLearned(r.period(), seenAt)

	r.goal.ReportOnly = true
	r.pass(9 * 24 * time.Hour)
	if got := r.sync().Decision; got.Reason != drift.ReasonReported || got.Withheld == "" {
		t.Errorf("the weekly test is due, and the sync decided on %s, withholding %q", got.Reason, got.Withheld)
	}
	r.wantPuts(3)
}
