package drift

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/ownership"
)

const sized = `{"properties": {"size": 1}}`

// adopted has taken over the resource with a body that declares only its size.
func adopted(t *testing.T) *history {
	h := newHistory(t)
	h.AsksOwnership, h.Adopt = true, true
	h.want(sized, "")
	h.expect(found(resting), Skip, ReasonAdopted)
	h.pass(time.Hour)
	return h
}

func (h *history) wantBody(decision Decision, want string) {
	h.Helper()
	if got := strings.ReplaceAll(string(decision.Body), " ", ""); got != want {
		h.Errorf("the PUT has %s, want %s", got, want)
	}
}

func (h *history) wantPaths(got []string, want ...string) {
	h.Helper()
	if !slices.Equal(got, want) {
		h.Errorf("the paths are %q, want %q", got, want)
	}
}

// edit sends a body while Azure shows before, and takes the baseline from after.
func (h *history) edit(body, before, after string) Decision {
	h.Helper()
	h.want(body, "")
	put := h.expect(found(before), Put, ReasonRequestChanged)
	h.accept(after)
	h.expect(found(after), Skip, ReasonRecorded)
	h.pass(time.Hour)
	return put
}

func TestDefaultForUndeclaredValues(t *testing.T) {
	for _, c := range []struct {
		owned ownership.State
		asked Undeclared
		rules string
		want  bool
	}{
		{owned: ownership.State{Reason: ownership.Created}},
		{owned: ownership.State{Reason: ownership.Creating}},
		{owned: ownership.State{Before: ownership.Created}},
		{owned: ownership.State{Reason: ownership.Created}, asked: Keep, want: true},
		{owned: ownership.State{Reason: ownership.Adopted}, want: true},
		{owned: ownership.State{Reason: ownership.Configured}, want: true},
		{owned: ownership.State{Reason: ownership.Creating, Before: ownership.Adopted}, want: true},
		{owned: ownership.State{Reason: ownership.AlreadyExists}, want: true},
		{owned: ownership.State{Reason: ownership.Adopted}, asked: Reset},
		{owned: ownership.State{Reason: ownership.Configured}, rules: "alwaysPut: true"},
	} {
		h := newHistory(t)
		h.want(sized, c.rules)
		if h.AsksOwnership, h.Record.Owned, h.Request.desired.Undeclared = true, c.owned, c.asked; h.Keeps() != c.want {
			t.Errorf("%+v: got %t", c, h.Keeps())
		}
	}
}

func TestUndeclaredChangeIsReportedAndCarried(t *testing.T) {
	for _, snapshots := range []bool{true, false} {
		h := adopted(t)
		forget := func() {
			if !snapshots {
				h.Record.Snapshot = ""
			}
		}
		forget()
		if kept := h.expect(found(retiered), Skip, ReasonKept).Kept; snapshots {
			h.wantPaths(kept.Paths, "/properties/tier")
		}
		forget()
		h.expect(found(retiered), Skip, ReasonUnchanged)
		repair := h.expect(found(`{"properties": {"size": 2, "tier": "c"}}`), Put, ReasonDrift)
		if h.wantBody(repair, `{"properties":{"size":1,"tier":"c"}}`); snapshots {
			h.wantPaths(repair.Paths, "/properties/size")
			h.wantPaths(repair.Kept.Paths, "/properties/tier")
		}
	}
}

func TestRestlessUndeclaredFieldIsReportedOnceADay(t *testing.T) {
	h, stored := adopted(t), 0
	for i := range 48 {
		h.Observed = found(fmt.Sprintf(`{"properties": {"size": 1, "tier": "%d"}}`, i))
		decision, err := Decide(h.Input)
		if h.check(err); decision.Action != Skip {
			t.Fatalf("decided to %s", decision.Action)
		} else if decision.Record != nil {
			h.Record, stored = *decision.Record, stored+1
		}
		h.pass(time.Hour)
	}
	if stored != reportsInARow+1 {
		t.Errorf("the record was stored %d times in two days", stored)
	}
}

func TestResetUndoesWhatWasKept(t *testing.T) {
	h := adopted(t)
	h.expect(found(retiered), Skip, ReasonKept)
	h.Request.desired.Undeclared = Reset
	h.wantBody(h.expect(found(retiered), Put, ReasonDrift), `{"properties":{"size":1}}`)
	h.accept(resting)
	h.expect(found(resting), Skip, ReasonRecorded)
	h.expect(found(resting), Skip, ReasonUnchanged)
}

func TestNoPutGoesOutUnreadUnderKeep(t *testing.T) {
	h := adopted(t)
	h.want(`{"properties": {"size": 3}}`, "")
	h.expect(Observation{Outcome: Refused}, Wait, ReasonReadFailed)
	h.want(`{"properties": {"size": 3}}`, "alsoRead: [{get: config/web, at: /properties/config}]")
	h.expect(Observation{Outcome: Found, Body: []byte(resting), Parts: []Part{{Outcome: Refused}}}, Wait, ReasonReadFailed)

	h = newHistory(t)
	h.Request.desired.Undeclared = Keep
	h.expect(Observation{Outcome: NoGet}, Wait, ReasonReadFailed)
}

func TestResourceThatIsBackAndChangedIsAdoptedAfresh(t *testing.T) {
	h := adopted(t)
	h.Record.Owned = ownership.State{Reason: ownership.Creating, Before: ownership.Created, Written: true}
	h.wantBody(h.expect(found(resized), Put, ReasonNoRecord), `{"properties":{"size":1,"tier":"a"}}`)
}

func TestOnlyWhatAPutHasSetCanLeave(t *testing.T) {
	const tagged, shown = `{"tags": {"a": "1"}, "properties": {"size": 1}}`, `{"tags": {"a": "1"}, "properties": {"size": 1, "tier": "a"}}`
	h := adopted(t)
	h.edit(tagged, resting, shown)
	put := h.edit(sized, shown, resting)
	h.wantBody(put, `{"properties":{"size":1,"tier":"a"}}`)
	h.wantPaths(put.Paths, "/tags/a")
	h.wantPaths(h.Record.NotApplied())

	h = adopted(t)
	h.wantBody(h.edit(`{}`, resting, resting), `{"properties":{"size":1,"tier":"a"}}`)
	h.wantPaths(h.Record.NotApplied(), "/properties/size")
	h.edit(`{"tags": {"a": "1"}}`, resting, shown)
	h.wantPaths(h.Record.NotApplied())
}

func TestValueThatAzureKeepsIsReportedUntilItGoes(t *testing.T) {
	for _, body := range []string{`{"properties": {}}`, `{"properties": {"size": null}}`} {
		h := atRest(t)
		h.edit(body, resting, resting)
		h.wantPaths(h.Record.NotApplied(), "/properties/size")
		h.edit(strings.Replace(body, "{", `{"tags": {},`, 1), resting, resting)
		h.wantPaths(h.Record.NotApplied(), "/properties/size")
		h.edit(sized, resting, resting)
		h.wantPaths(h.Record.NotApplied())

		h.edit(body, resting, resized) // Azure has gone back to its default.
		h.edit(strings.Replace(body, "{", `{"tags": {},`, 1), resized, resized)
		h.wantPaths(h.Record.NotApplied())
	}
}

func TestValueOfALatePutIsReportedOnceItHasLeft(t *testing.T) {
	const landed = `{"tags": {"a": "1"}, "properties": {"size": 1, "tier": "a"}}`
	for _, refused := range []bool{false, true} {
		h := adopted(t)
		h.want(`{"tags": {"a": "1"}, "properties": {"size": 1}}`, "")
		h.expect(found(resting), Put, ReasonRequestChanged)
		h.Record = h.Record.Failed(Failure{Kind: Unknown}, h.Now, h.Period)

		h.want(sized, "")
		h.expect(found(resting), Put, ReasonRequestChanged)
		reason := ReasonLateWrite
		if refused {
			h.Record, reason = h.Record.Failed(Failure{Kind: RefusedForNow}, h.Now, h.Period), ReasonRequestChanged
		} else {
			h.accept(resting)
			h.expect(found(resting), Skip, ReasonRecorded)
		}
		h.pass(landingWindow)
		h.expect(found(landed), Put, reason)
		h.accept(landed)
		h.expect(found(landed), Skip, ReasonRecorded)
		h.wantPaths(h.Record.NotApplied(), "/tags/a")
	}
}

func TestChildOfAnotherObjectIsCarriedAndIsNoDrift(t *testing.T) {
	const rule, both = "preserve: [/properties/subnets]", `{"properties":{"subnets":[{"name":"a"},{"name":"b"}]}}`
	for body, sent := range map[string]string{`{}`: `{"properties":{"subnets":[{"name":"b"}]}}`, `{"properties":{"subnets":[{"name":"a"}]}}`: both} {
		h := newHistory(t)
		h.want(both, rule)
		h.expect(Observation{Outcome: Missing}, Put, ReasonNotFound)
		h.accept(both)
		h.expect(found(both), Skip, ReasonRecorded)

		h.want(body, rule)
		h.Request.desired.Claimed = func(id string) bool { return strings.HasSuffix(id, "/g/subnets/b") }
		h.wantBody(h.expect(found(both), Put, ReasonRequestChanged), sent)
		h.accept(sent)
		h.expect(found(sent), Skip, ReasonRecorded)
		h.expect(found(sent), Skip, ReasonUnchanged)
		h.wantPaths(h.Record.NotApplied())
	}
}

func TestOldRecordGainsItsPlacesWithoutAPut(t *testing.T) {
	h := atRest(t)
	h.Record.Declared, h.Record.ManagedHash = "", ""
	h.expect(found(resting), Skip, ReasonUnchanged)
	h.edit(`{}`, resting, resting)
	h.wantPaths(h.Record.NotApplied(), "/properties/size")
}

func TestPlacesOfAHugeBodyFitTheRecord(t *testing.T) {
	h := newHistory(t)
	members := make([]string, 5000)
	for i := range members {
		members[i] = fmt.Sprintf("%q: 1", h.Request.key.Digest("name", fmt.Sprint(i)))
	}
	h.want(`{"tags": {"a": "1"}, "properties": {"big": {`+strings.Join(members, ",")+`}}}`, "")
	sealed := h.Request.declaredOnceAccepted(Record{})
	if written := h.Request.declaredIn(Record{Declared: sealed}).Written; len(sealed) > maxDeclaredBytes || written["tags"]["a"] == nil {
		t.Errorf("%d bytes hold %v", len(sealed), written)
	}
}

func TestChildThatIsClaimedAtRestSurvivesEveryPut(t *testing.T) {
	const both = `{"properties":{"subnets":[{"name":"a"},{"name":"b"}]}}`
	for _, body := range []string{`{"properties":{"subnets":[{"name":"a"}]}}`, `{"properties":{"subnets":null}}`} {
		h := newHistory(t)
		h.AsksOwnership, h.Adopt = true, true
		h.want(`{"properties":{"subnets":[{"name":"a"}]}}`, "preserve: [/properties/subnets]")
		h.expect(found(both), Skip, ReasonAdopted)

		h.want(body, "preserve: [/properties/subnets]")
		h.Request.desired.Claimed = func(id string) bool { return strings.HasSuffix(id, "/g/subnets/b") }
		h.Request.desired.Undeclared, h.ForcePut, h.Observed = Reset, "now", found(both)
		decision, err := Decide(h.Input)
		if h.check(err); !strings.Contains(string(decision.Body), `"b"`) {
			t.Errorf("for %s, the PUT has %s", body, decision.Body)
		}
	}
}

func TestNullThatDoesNotUndoADriftIsReported(t *testing.T) {
	const body = `{"properties": {"size": 1, "tier": null}}`
	for after, want := range map[string][]string{resting: nil, retiered: {"/properties/tier"}} {
		h := newHistory(t)
		h.want(body, "")
		h.expect(Observation{Outcome: Missing}, Put, ReasonNotFound)
		h.accept(resting)
		h.expect(found(resting), Skip, ReasonRecorded)
		h.expect(found(retiered), Put, ReasonDrift)
		h.accept(after)
		h.expect(found(after), Skip, ReasonRecorded)
		h.expect(found(after), Skip, ReasonUnchanged)
		h.edit(strings.Replace(body, "{", `{"tags": {},`, 1), after, after)
		h.wantPaths(h.Record.NotApplied(), want...)
	}
}

func TestManyChangesAreSortedInLinearTime(t *testing.T) {
	body := func(value int) string {
		members := make([]string, 5000)
		for i := range members {
			members[i] = fmt.Sprintf(`"k%d": %d`, i, value)
		}
		return `{"properties": {` + strings.Join(members, ",") + `}}`
	}
	h := newHistory(t)
	h.AsksOwnership, h.Adopt = true, true
	h.want(body(1), "")
	h.expect(found(body(1)), Skip, ReasonAdopted)
	began := time.Now()
	if h.expect(found(body(2)), Put, ReasonDrift); time.Since(began) > 3*time.Second {
		t.Errorf("the decision took %s", time.Since(began))
	}
}

func TestUndeclaredChangeIsReportedWhileARepairIsWithheld(t *testing.T) {
	const both = `{"properties": {"size": 2, "tier": "b"}}`
	h := adopted(t)
	h.ReportOnly = true
	h.expect(found(resized), Wait, ReasonReported)
	h.wantPaths(orZero(h.expect(found(both), Wait, ReasonReported).Kept).Paths, "/properties/tier")
	if again := h.expect(found(both), Wait, ReasonReported); again.Kept != nil || again.Record != nil {
		t.Error("the change is reported again")
	}
}

func TestInsertedElementIsReportedAsAChangeOfItsList(t *testing.T) {
	h := newHistory(t)
	h.AsksOwnership, h.Adopt = true, true
	h.want(`{"env": [{"name": "a", "value": 1}]}`, "")
	h.expect(found(`{"env": [{"name": "a", "value": 1}]}`), Skip, ReasonAdopted)
	const inserted = `{"env": [{"name": "b", "value": 2}, {"name": "a", "value": 1}]}`
	h.wantPaths(h.expect(found(inserted), Skip, ReasonKept).Kept.Paths, "/env")

	h.Record, h.Request.desired.Undeclared = Record{}, Keep
	if watched, err := Preview(h.Input); err != nil || watched.Action != Skip {
		t.Errorf("a watcher decides to %s for %q (%v)", watched.Action, watched.Paths, err)
	}
}
