package drift

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestDecideAtRest(t *testing.T) {
	rotated := strings.Replace(declared, "hunter2", "hunter3", 1)
	for _, c := range []struct {
		name     string
		change   func(*history)
		observed Observation
		action   Action
		reason   Reason
		paths    []string
	}{
		{name: "unread", action: Read},
		{name: "unchanged", observed: found(resting), action: Skip, reason: ReasonUnchanged},
		{name: "declared drift", observed: found(resized), action: Put, reason: ReasonDrift, paths: []string{"/properties/size"}},
		{name: "undeclared drift", observed: found(retiered), action: Put, reason: ReasonDrift, paths: []string{"/properties/tier"}},
		{name: "deleted", observed: Observation{Outcome: Missing}, action: Put, reason: ReasonNotFound},
		{name: "busy", observed: found(updating), action: Wait, reason: ReasonBusy},
		{name: "failed with the same hash", observed: found(failed), action: Put, reason: ReasonFailed},
		{name: "GET refused", observed: Observation{Outcome: Refused}, action: Wait, reason: ReasonReadFailed},
		{"a state that a rule calls settled", func(h *history) { h.want(declared, "settledStates: [updating]") }, found(updating), Skip, ReasonUnchanged, nil},
		{"new password", func(h *history) { h.want(rotated, "") }, found(resting), Put, ReasonRequestChanged, []string{"/properties/password"}},
		{"new password, busy", func(h *history) { h.want(rotated, "") }, found(updating), Wait, ReasonBusy, nil},
		{"new password, GET refused", func(h *history) { h.want(rotated, "") }, Observation{Outcome: Refused}, Put, ReasonRequestChanged, nil},
		{"new password, throttled", func(h *history) { h.want(rotated, "") }, Observation{Outcome: Unavailable}, Wait, ReasonReadFailed, nil},
		{"new password, values to preserve", func(h *history) { h.want(rotated, "preserve: [/a]") }, Observation{Outcome: Refused}, Wait, ReasonReadFailed, nil},
		{"forced", func(h *history) { h.ForcePut = "1" }, found(resting), Put, ReasonForced, nil},
		{"too old", func(h *history) { h.MaxAge = time.Minute }, found(resting), Put, ReasonMaxAge, nil},
		{"no record", func(h *history) { h.Record = Record{} }, found(resting), Put, ReasonNoRecord, []string{"/properties/password"}},
		{"adoption with an unseen secret", func(h *history) { h.Record, h.Adopt = Record{}, true }, found(resting), Put, ReasonNoRecord, []string{"/properties/password"}},
		{"adoption", func(h *history) { h.Record, h.Adopt = Record{}, true; h.want(`{"properties": {"size": 1}}`, "") }, found(resting), Skip, ReasonAdopted, nil},
		{"new rules", func(h *history) { h.want(declared, "ignore: [/properties/tier]") }, found(retiered), Skip, ReasonUnchanged, nil},
		{"drift across new rules", func(h *history) { h.want(declared, "ignore: [/properties/tier]") }, found(resized), Put, ReasonDrift, []string{"/properties/size"}},
		{"new rules, no snapshot", func(h *history) { h.Record.Snapshot = ""; h.want(declared, "ignore: [/properties/tier]") }, found(resting), Put, ReasonRulesChanged, nil},
		{"idle new rules, no snapshot", func(h *history) { h.Record.Snapshot = ""; h.want(declared, "ignore: [/x]") }, found(resting), Skip, ReasonUnchanged, nil},
		{"drift, no snapshot", func(h *history) { h.Record.Snapshot = "" }, found(resized), Put, ReasonDrift, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := atRest(t)
			if c.change != nil {
				c.change(h)
			}
			if got := h.expect(c.observed, c.action, c.reason).Paths; !slices.Equal(got, c.paths) {
				t.Errorf("paths are %v, want %v", got, c.paths)
			}
		})
	}
}

func TestRestStoresNothing(t *testing.T) {
	if decision := atRest(t).expect(found(resting), Skip, ReasonUnchanged); decision.Record != nil {
		t.Errorf("asked to store %+v", decision.Record)
	}
}

func TestRequestChangedBackAfterACrashIsSent(t *testing.T) {
	h := atRest(t)
	h.want(strings.Replace(declared, "hunter2", "hunter3", 1), "")
	h.expect(found(resting), Put, ReasonRequestChanged)
	h.want(declared, "")
	h.expect(found(resting), Put, ReasonRequestChanged)
}

func TestForcePutIsHonouredOnce(t *testing.T) {
	h := atRest(t)
	h.ForcePut = "now"
	h.expect(found(resting), Put, ReasonForced)
	h.accept("")
	h.expect(found(resting), Skip, ReasonRecorded)
	h.expect(found(resting), Skip, ReasonUnchanged)
}

func TestDriftIsRepairedOnceAPeriodAndCalledFutile(t *testing.T) {
	h := atRest(t)
	for repairs := range 4 {
		h.expect(found(retiered), Put, ReasonDrift)
		if futile := h.Record.LastDrift.Futile(h.Now); (len(futile) > 0) != (repairs == 3) {
			t.Fatalf("after %d repairs, futile: %v", repairs, futile)
		}
		h.accept("")
		h.expect(found(resting), Skip, ReasonRecorded)
		h.pass(h.expect(found(retiered), Wait, ReasonDrift).After)
	}
	h.want(declared, h.Record.LastDrift.Rule)
	h.expect(found(retiered), Skip, ReasonUnchanged)
	if futile := h.Record.LastDrift.Futile(h.Now); futile != nil {
		t.Errorf("still futile with the rule in place: %v", futile)
	}
}

func TestDroppedOverrideEnforcesTheDeclaredValue(t *testing.T) {
	h := newHistory(t)
	h.want(declared, "preserve: [{path: /properties/size, override: true}]")
	if body := h.expect(found(resized), Put, ReasonNoRecord).Body; !strings.Contains(string(body), `"size":2`) {
		t.Errorf("the PUT does not carry the live size: %s", body)
	}
	h.accept("")
	h.expect(found(resized), Skip, ReasonRecorded)
	h.want(declared, "")
	h.expect(found(resized), Put, ReasonRulesChanged)
}

func TestLongBusyIsPutAndThenTakenAsRest(t *testing.T) {
	h := atRest(t)
	h.expect(found(updating), Wait, ReasonBusy)
	h.pass(30 * time.Minute)
	h.expect(found(updating), Put, ReasonStuck)
	h.accept("")
	h.pass(29 * time.Minute)
	h.expect(found(updating), Wait, ReasonProvisioning)
	h.pass(time.Minute)
	h.expect(found(updating), Skip, ReasonRecorded)
	h.expect(found(updating), Skip, ReasonUnchanged)
	h.expect(found(resting), Skip, ReasonUnchanged)
	h.expect(found(updating), Wait, ReasonBusy)
}

func TestFailedIsRepairedWithGrowingBackoff(t *testing.T) {
	h := atRest(t)
	var last time.Duration
	for range 5 {
		h.expect(found(failed), Put, ReasonFailed)
		h.accept("")
		h.pass(h.expect(found(failed), Wait, ReasonReadLag).After)
		after := h.expect(found(failed), Wait, ReasonFailed).After
		if after <= last {
			t.Fatalf("waits %s after waiting %s", after, last)
		}
		h.expect(Observation{}, Wait, ReasonBackingOff)
		last = after
		h.pass(after)
	}
}

func TestPermanentErrorWaitsAPeriodOrForAnEdit(t *testing.T) {
	h := newHistory(t)
	h.expect(Observation{Outcome: Missing}, Put, ReasonNotFound)
	h.Record = h.Record.Failed(Failure{Kind: RefusedForGood}, h.Now, h.Period)
	if after := h.expect(Observation{}, Wait, ReasonBackingOff).After; after < time.Hour || after > 66*time.Minute {
		t.Errorf("waits %s", after)
	}
	if h.Record.Bound() {
		t.Error("a refused PUT counts as written")
	}
	h.want(`{}`, "")
	h.expect(Observation{Outcome: Missing}, Put, ReasonNotFound)
}

func TestAlwaysPutOnceAPeriod(t *testing.T) {
	h := newHistory(t)
	h.want(declared, "alwaysPut: true")
	for _, reason := range []Reason{ReasonNoRecord, ReasonAlwaysPut} {
		h.expect(Observation{}, Put, reason)
		h.accept("")
		h.expect(Observation{}, Skip, ReasonRecorded)
		h.pass(h.expect(Observation{}, Wait, ReasonNotDue).After)
	}
}

func TestPreview(t *testing.T) {
	for body, want := range map[string]Decision{
		resting:  {Action: Skip, Reason: ReasonUnchanged},
		resized:  {Action: Put, Reason: ReasonDrift, Paths: []string{"/properties/size"}},
		updating: {Action: Wait, Reason: ReasonBusy},
		failed:   {Action: Put, Reason: ReasonFailed},
	} {
		for _, h := range []*history{newHistory(t), atRest(t)} {
			h.Observed = found(body)
			got, err := Preview(h.Input)
			if err != nil || got.Action != want.Action || got.Reason != want.Reason || !slices.Equal(got.Paths, want.Paths) || got.Record != nil {
				t.Errorf("%s: got %+v, %v", body, got, err)
			}
		}
	}
}

func TestMemoChangesNoDecision(t *testing.T) {
	h, memo := atRest(t), new(Memo)
	again := func(body string) {
		t.Helper()
		desired := h.Request.desired
		desired.Body = []byte(body)
		var err error
		h.Request, err = memo.NewRequest(h.Request.key, h.Request.rules, desired)
		h.check(err)
	}
	again(declared)
	h.expect(found(resting), Skip, ReasonUnchanged)
	again(declared)
	if h.expect(found(resting), Skip, ReasonUnchanged); h.Request.built != nil {
		t.Error("the same request and the same body were parsed again")
	}

	rest := h.Input
	for reason, change := range map[Reason]func(){
		ReasonDrift:          func() { h.Observed = found(retiered) },
		ReasonForced:         func() { h.ForcePut = "1" },
		ReasonMaxAge:         func() { h.MaxAge = time.Second },
		ReasonRequestChanged: func() { again(`{}`) },
	} {
		h.Input = rest
		again(declared)
		h.expect(found(resting), Skip, ReasonUnchanged)
		change()
		h.expect(h.Observed, Put, reason)
	}
}
