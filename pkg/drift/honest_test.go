package drift

import (
	"fmt"
	"testing"
	"time"
)

func TestSettingThatCreationIgnoresIsPutOnceMore(t *testing.T) {
	h := written(t, resized)
	h.expect(found(resized), Put, ReasonConfirm)
	h.accept(resting)
	h.expect(found(resting), Skip, ReasonRecorded)
	h.wantPaths(h.Record.NotShown())

	for _, refused := range []bool{false, true} {
		h = written(t, resized)
		h.expect(found(resized), Put, ReasonConfirm)
		if refused {
			h.Record = h.Record.Failed(Failure{Kind: RefusedForGood}, h.Now, h.Period)
		} else {
			h.accept(resized)
		}
		if !h.expect(found(resized), Skip, ReasonRecorded).NotShown || h.expect(found(resized), Skip, ReasonUnchanged).NotShown {
			t.Error("the value is not reported exactly once")
		}
		h.wantPaths(h.Record.NotShown(), "/properties/size")
	}
}

func TestWriteOnlyRuleEndsTheReportWithoutAPut(t *testing.T) {
	const body = `{"properties": {"size": 1, "tiers": "b"}}`
	h := atRest(t)
	h.edit(body, resting, resting)
	if known := h.Record.Known; len(known) != 1 || !known[0].NotShown || known[0].Near != "/properties/tier" {
		t.Errorf("the known differences are %+v", known)
	}
	h.want(body, "writeOnly: [/properties/tiers]")
	h.expect(found(resting), Skip, ReasonUnchanged)
	h.wantPaths(h.Record.NotShown())
	h.wantPaths(h.Record.UnwatchedValues(), "/properties/tiers")
}

func TestDeletionIsDriftOnce(t *testing.T) {
	missing := Observation{Outcome: Missing}
	if first := newHistory(t).expect(missing, Put, ReasonNotFound); first.Deleted || first.Drift != nil {
		t.Error("a first creation counts as drift")
	}
	h := atRest(t)
	if again := h.expect(missing, Put, ReasonNotFound); !again.Deleted || !h.Record.LastDrift.Deleted {
		t.Error("the deletion is not drift")
	}
	h.Record = h.Record.Failed(Failure{Kind: RefusedForNow}, h.Now, h.Period)
	if h.pass(time.Minute); h.expect(missing, Put, ReasonNotFound).Deleted {
		t.Error("a retry counts the deletion again")
	}

	h = atRest(t)
	h.Record = h.Record.AfterRestore()
	h.Record.ID = "/subscriptions/other/resourceGroups/g"
	if h.expect(missing, Put, ReasonNotFound).Deleted {
		t.Error("a restore into another subscription counts as a deletion")
	}

	h = atRest(t)
	h.ReportOnly = true
	reported, repeated := h.expect(missing, Wait, ReasonReported), h.expect(missing, Wait, ReasonReported)
	if h.ForcePut = "go"; !reported.Deleted || repeated.Deleted || h.expect(missing, Put, ReasonNotFound).Deleted {
		t.Error("a reported deletion is not counted exactly once")
	}
}

func TestDriftIsReportedWhileAnEditIsRefused(t *testing.T) {
	for _, snapshots := range []bool{true, false} {
		h := atRest(t)
		if !snapshots {
			h.Record.Snapshot = ""
		}
		h.want(`{"properties": {"size": 1, "tier": "immutable"}}`, "")
		for _, live := range []string{resting, resting, resized, resized, resting} {
			before := h.Record
			decision := h.expect(found(live), Put, ReasonRequestChanged)
			if decision.Drifted != (live == resized) || h.Record.Unrepaired() != decision.Drifted {
				t.Errorf("with %s, Drifted is %t, and the record has %+v", live, decision.Drifted, h.Record.LastDrift)
			} else if decision.Drifted {
				h.wantPaths(h.Record.LastDrift.Paths, "/properties/size")
			}
			h.Record = h.Record.FailedAfter(before, Failure{Kind: RefusedForGood}, h.Now, h.Period)
			h.pass(2 * time.Hour)
		}
	}
}

func tagged(etag int) Observation {
	return found(fmt.Sprintf(`{"etag": "%d", "properties": {"size": 1}}`, etag))
}

// watched has a write-only value and an etag, and returns a function that repairs a move of that.
func watched(t *testing.T) (h *history, repair func(etag int)) {
	h = written(t, "")
	h.Learn = true
	h.expect(tagged(0), Skip, ReasonRecorded)
	return h, func(etag int) {
		t.Helper()
		h.pass(time.Hour)
		h.Earlier = tagged(etag)
		h.wantPaths(h.expect(tagged(etag), Put, ReasonETagMoved).Paths, "/properties/password")
		h.accept("")
		h.expect(tagged(-etag), Skip, ReasonRecorded)
	}
}

func TestMovedETagDrawsOnePutForAHiddenValue(t *testing.T) {
	h, repair := watched(t)
	for etag := 1; etag < 2*streakWithoutProof; etag++ {
		repair(etag)
		h.expect(tagged(100), Wait, ReasonNotDue)
		h.pass(time.Hour)
		h.expect(tagged(-etag), Skip, ReasonUnchanged)
	}
	h.wantPaths(h.Record.UnwatchedValues())

	h.ReportOnly, h.Earlier = true, tagged(100)
	if !h.expect(tagged(100), Wait, ReasonReported).Drifted {
		t.Error("the move is not reported")
	}

	h = newHistory(t)
	h.want(sized, "")
	h.expect(Observation{Outcome: Missing}, Put, ReasonNotFound)
	h.accept("")
	h.expect(tagged(0), Skip, ReasonRecorded)
	h.expect(tagged(1), Skip, ReasonUnchanged)
}

func TestETagThatMovesByItselfComesToRest(t *testing.T) {
	for betweenReads, syncs := range map[int]int{1000: streakToLearn, 0: streakWithoutProof} {
		h, repair := watched(t)
		for etag := 1; etag <= syncs; etag++ {
			if betweenReads == 0 && etag < syncs {
				repair(etag)
				continue
			}
			h.wantPaths(h.Record.UnwatchedValues())
			h.pass(time.Hour)
			h.Earlier = Observation{}
			h.expect(tagged(etag), Read, "")
			h.Earlier = tagged(etag)
			h.expect(tagged(etag+betweenReads), Skip, ReasonUnchanged)
		}
		h.expect(tagged(60), Skip, ReasonUnchanged)
		h.wantPaths(h.Record.UnwatchedValues(), "/properties/password")
		h.pass(retestAfter)
		h.expect(tagged(61), Put, ReasonRetest)
	}
}

func TestCreateOnlyValueThatAzureShowsOtherwiseIsReported(t *testing.T) {
	h := newHistory(t)
	h.want(`{"properties": {"size": 1, "tier": "a", "mode": "copy"}}`, "createOnly: [/properties/tier, /properties/mode]")
	h.expect(Observation{Outcome: Missing}, Put, ReasonNotFound)
	h.accept(resting)
	h.expect(found(resting), Skip, ReasonRecorded)
	h.wantPaths(h.Record.NotShown())
	h.wantBody(h.expect(found(retiered), Put, ReasonDrift), `{"properties":{"size":1}}`)
	h.accept(retiered)
	h.expect(found(retiered), Skip, ReasonRecorded)
	h.wantPaths(h.Record.NotShown(), "/properties/tier")
}

func TestDefaultModeStaysInAnUpdateIfAzureShowsIt(t *testing.T) {
	for live, want := range map[string]string{`{"mode": "Default"}`: `{"mode":"Default"}`, `{"other": 1}`: `{}`} {
		h := atRest(t)
		h.want(`{"mode": "Default"}`, "createOnly: [/mode]")
		h.wantBody(h.expect(found(live), Put, ReasonRequestChanged), want)
	}
}

func TestHarmlessDifferencesDrawNoWarningAndNoSecondPut(t *testing.T) {
	const shown = `{"name": "parent/g", "properties": {"version": "1.31", "xml": "<a>\n\t<b/></a>", "key": "{{stored}}", "list": [1, 2]}}`
	h := newHistory(t)
	h.want(`{"name": "g", "properties": {"version": "", "xml": "<a><b/></a>", "key": "k", "list": [1]}}`, "writeOnly: [/properties/key]")
	h.expect(Observation{Outcome: Missing}, Put, ReasonNotFound)
	h.accept(shown)
	h.expect(found(shown), Skip, ReasonRecorded)
	h.wantPaths(h.Record.NotShown())
}
