package drift

import (
	"testing"
	"time"
)

// intercept is expect for someone else's PUT.
func (h *history) intercept(observed Observation, action Action, reason Reason) {
	h.Helper()
	h.Observed = observed
	decision := Intercept(h.Input)
	if decision.Action != action || decision.Reason != reason {
		h.Fatalf("decided to %s for %s, want to %s for %s", decision.Action, decision.Reason, action, reason)
	}
	if decision.Record != nil {
		h.Record = *decision.Record
	}
	if action == Put && !h.Record.At(StageSent) {
		h.Fatal("a PUT came without a tombstone")
	}
}

func TestInterceptNeverWaits(t *testing.T) {
	for name, test := range map[string]struct {
		observed Observation
		action   Action
		reason   Reason
	}{
		"unread":      {Observation{}, Read, ""},
		"at rest":     {found(resting), Skip, ReasonUnchanged},
		"drifted":     {found(retiered), Put, ReasonDrift},
		"busy":        {found(updating), Put, ReasonUnsure},
		"failed":      {found(failed), Put, ReasonFailed},
		"unreadable":  {found("<html>"), Put, ReasonUnsure},
		"missing":     {Observation{Outcome: Missing}, Put, ReasonNotFound},
		"no GET":      {Observation{Outcome: NoGet}, Put, ReasonAlwaysPut},
		"refused":     {Observation{Outcome: Refused}, Put, ReasonUnsure},
		"unavailable": {Observation{Outcome: Unavailable}, Put, ReasonUnsure},
	} {
		t.Run(name, func(t *testing.T) { atRest(t).intercept(test.observed, test.action, test.reason) })
	}
}

func TestInterceptNeedsNoReadForANewRequest(t *testing.T) {
	h := newHistory(t)
	h.Adopt = true
	h.intercept(Observation{}, Put, ReasonNoRecord)

	h = atRest(t)
	h.want(resized, "")
	h.intercept(Observation{}, Put, ReasonRequestChanged)
}

func TestInterceptLeavesPacingToTheSender(t *testing.T) {
	h := atRest(t)
	for range 2 {
		h.intercept(found(retiered), Put, ReasonDrift)
		h.accept("")
		h.intercept(found(resting), Skip, ReasonRecorded)
	}
}

func TestInterceptHoldsAWitnessedBodyAgainstTheRequest(t *testing.T) {
	for witnessed, reason := range map[string]Reason{resting: ReasonDrift, resized: ReasonConfirm} {
		h := newHistory(t)
		h.intercept(Observation{}, Put, ReasonNoRecord)
		h.accept("")
		for _, body := range []string{updating, witnessed, retiered} {
			h.Record, _ = h.Record.Witnessed(h.Request.key, h.Request.rules, []byte(body), h.Now)
		}
		h.pass(24 * time.Hour)
		h.intercept(found(retiered), Put, reason)
	}
}

func TestSettleTakesOnlyABodyThatReflectsTheWrite(t *testing.T) {
	h := newHistory(t)
	h.intercept(Observation{}, Put, ReasonNoRecord)
	if _, ok := h.Request.Settle(h.Record, found(resting), h.Now); ok {
		t.Error("a PUT of unknown outcome was recorded")
	}
	h.accept("")
	for _, body := range []string{resting, resized, updating, failed} {
		record, ok := h.Request.Settle(h.Record, found(body), h.Now)
		if want := body == resting; ok != want || h.Request.Vouched(record) != want {
			t.Errorf("%s was recorded: %t", body, ok)
		}
		if got := h.Record.Spoiled([]byte(body)); got != (body == failed) {
			t.Errorf("%s spoils the write: %t", body, got)
		}
	}
}

func TestInterceptForwardsWhereDecideWouldBackOff(t *testing.T) {
	for name, observed := range map[string]Observation{"failed": found(failed), "missing": {Outcome: Missing}} {
		t.Run(name, func(t *testing.T) {
			h := newHistory(t)
			h.intercept(Observation{}, Put, ReasonNoRecord)
			h.accept("")
			h.pass(2 * missingWindow)
			h.intercept(observed, Put, map[Outcome]Reason{Found: ReasonFailed, Missing: ReasonNotFound}[observed.Outcome])
		})
	}
}
