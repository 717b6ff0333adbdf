package drift

import (
	"slices"
	"testing"

	"github.com/putless/putless/pkg/ownership"
)

const shown = `{"properties": {"size": 1}}`

// creating has just sent the first PUT of an object that keeps track of its ownership.
func creating(t *testing.T, body, ruleText string) *history {
	h := newHistory(t)
	h.AsksOwnership = true
	h.want(body, ruleText)
	h.expect(Observation{Outcome: Missing}, Put, ReasonNotFound)
	return h
}

// writtenEarlier has written the request a period ago.
func writtenEarlier(t *testing.T, body, ruleText string) *history {
	h := creating(t, body, ruleText)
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

func (h *history) wantOwned(reason ownership.Reason) {
	h.Helper()
	want := Release
	if reason != "" {
		want = Delete
	}
	deletion := DecideDeletion(DeletionInput{Record: h.Record, Request: h.Request, Now: h.Now})
	if got := h.Record.Owned.Reason; got != reason || deletion.Action != want {
		h.Errorf("the ownership is %q and a deletion would %s, want %q and to %s", got, deletion.Action, reason, want)
	}
}

func TestRestoredRecordOwnsOnceAzureBearsItOut(t *testing.T) {
	h := restoredAtRest(t, shown, "")
	h.wantOwned("")
	h.expect(Observation{Outcome: Unavailable}, Wait, ReasonReadFailed)
	h.wantOwned("")
	h.expect(found(resting), Skip, ReasonUnchanged)
	h.wantOwned(ownership.Created)
	if !h.AtRest() {
		t.Errorf("not at rest: %+v", h.Record)
	}
}

func TestRestoredRecordOfAChangedResourceNeedsConsent(t *testing.T) {
	h := restoredAtRest(t, shown, "")
	h.expect(found(retiered), Wait, ReasonAlreadyExists)
	h.wantOwned("")

	h.Adopt, h.ReportOnly = true, true
	if decision := h.expect(found(resized), Wait, ReasonReported); !slices.Equal(decision.Paths, []string{"/properties/size"}) {
		t.Errorf("the backup's baseline should tell what has drifted, and gives %q", decision.Paths)
	}
	h.wantOwned(ownership.Adopted)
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
			h := creating(t, shown, "")
			midway(h)
			h.Record = h.Record.AfterRestore()
			h.wantOwned("")
			h.expect(found(resting), Wait, ReasonAlreadyExists)
			h.wantOwned("")
		})
	}
}

func TestMayMoveTo(t *testing.T) {
	const id, sibling, elsewhere = "/subscriptions/s/resourceGroups/g", "/subscriptions/s/resourceGroups/h", "/subscriptions/other/resourceGroups/g"
	owner := Record{ID: id, Owned: ownership.State{Reason: ownership.Created, Written: true}}
	first := ownership.State{Reason: ownership.Creating}
	for name, c := range map[string]struct {
		record Record
		to     string
		want   bool
	}{
		"a new object":                    {Record{}, sibling, true},
		"after a refused creation":        {Record{ID: id, Owned: first}, sibling, true},
		"after a PUT in doubt":            {Record{ID: id, Owned: first, Unanswered: &Unanswered{}}, sibling, false},
		"an owner, to another spelling":   {owner, "/SUBSCRIPTIONS/S/resourcegroups/G", true},
		"an owner, to another name":       {owner, sibling, false},
		"an owner, to a new subscription": {owner, elsewhere, false},
		"a backup, to another name":       {owner.AfterRestore(), sibling, false},
		"a backup, to a new subscription": {owner.AfterRestore(), elsewhere, true},
	} {
		if got := c.record.MayMoveTo(c.to); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
