package drift

import (
	"testing"
	"time"
)

const shown = `{"properties": {"size": 1}}`

// writtenEarlier has written the request a period ago.
func writtenEarlier(t *testing.T, body, ruleText string) *history {
	h := newHistory(t)
	h.want(body, ruleText)
	h.expect(Observation{Outcome: Missing}, Put, ReasonNotFound)
	h.accept(resting)
	h.expect(found(resting), Skip, ReasonRecorded)
	h.pass(h.Period)
	return h
}

// restoredAtRest has the record of a backup that was taken at rest.
func restoredAtRest(t *testing.T, body, ruleText string) *history {
	h := writtenEarlier(t, body, ruleText)
	h.Record = h.Record.AfterRestore()
	return h
}

func (h *history) wantDeletion(action Action, reason Reason) {
	h.Helper()
	if got := DecideDeletion(DeletionInput{Record: h.Record, Request: h.Request, Now: h.Now}); got.Action != action || got.Reason != reason {
		h.Errorf("a deletion would %s for %s, want to %s for %s", got.Action, got.Reason, action, reason)
	}
}

func TestRestoredRecordOwnsOnceAzureBearsItOut(t *testing.T) {
	h := restoredAtRest(t, shown, "")
	h.wantDeletion(Release, ReasonUnproven)
	h.expect(found(updating), Wait, ReasonBusy)
	h.wantDeletion(Release, ReasonUnproven)
	h.expect(found(resting), Skip, ReasonUnchanged)
	h.wantDeletion(Delete, ReasonDeleting)
	if !h.AtRest() {
		t.Errorf("not at rest: %+v", h.Record)
	}
}

func TestRestoredRecordOwnsNothingWhileItsRepairIsWithheldOrRefused(t *testing.T) {
	h := restoredAtRest(t, shown, "")
	h.ReportOnly = true
	h.expect(found(retiered), Wait, ReasonReported)
	h.wantDeletion(Release, ReasonUnproven)

	h.ReportOnly = false
	before := h.Record
	h.expect(found(retiered), Put, ReasonDrift)
	h.wantDeletion(Release, ReasonUnproven)
	h.Record = h.Record.FailedAfter(before, Failure{Kind: RefusedForNow}, h.Now, h.Period)
	h.wantDeletion(Release, ReasonUnproven)

	h.pass(time.Minute)
	h.expect(found(retiered), Put, ReasonDrift)
	h.accept("")
	h.wantDeletion(Delete, ReasonDeleting)
}

func TestRestoreSendsHiddenValuesOnce(t *testing.T) {
	for name, c := range map[string]struct {
		rules  string
		action Action
		reason Reason
	}{
		"write-only":          {"", Put, ReasonRestored},
		"ignored by a rule":   {"ignore: [/properties/password]", Put, ReasonRestored},
		"someone else's":      {"preserve: [{path: /properties/password, override: true}]", Skip, ReasonUnchanged},
		"sent at create only": {"createOnly: [/properties/password]", Skip, ReasonUnchanged},
	} {
		t.Run(name, func(t *testing.T) {
			h := restoredAtRest(t, declared, c.rules)
			if h.expect(found(resting), c.action, c.reason); c.action == Put {
				h.accept(resting)
				h.expect(found(resting), Skip, ReasonRecorded)
			}
			h.expect(found(resting), Skip, ReasonUnchanged)
		})
	}

	h := restoredAtRest(t, declared, "")
	h.ReportOnly = true
	if decision := h.expect(found(resting), Wait, ReasonReported); decision.Drifted {
		t.Error("a hidden value is reported as drift")
	}
}

func TestRestoreDropsTheWorkInProgress(t *testing.T) {
	for name, midway := range map[string]func(*history){
		"before the reply": func(*history) {},
		"operation":        func(h *history) { h.Record = h.Request.Accepted(h.Record, nil, "status https://arm/1", h.Now) },
		"before the read":  func(h *history) { h.accept("") },
		"deletion": func(h *history) {
			h.accept("")
			h.Record = DecideDeletion(DeletionInput{Record: h.Record, Now: h.Now}).Record.Deleting(h.Request.key, "status https://arm/2", h.Now)
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHistory(t)
			h.want(shown, "")
			h.expect(Observation{Outcome: Missing}, Put, ReasonNotFound)
			midway(h)
			h.Record = h.Record.AfterRestore()
			h.wantDeletion(Release, ReasonUnproven)
			h.expect(found(resting), Put, ReasonNotFound)
			h.wantDeletion(Release, ReasonUnproven)
		})
	}
}
