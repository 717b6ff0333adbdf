package drift

import (
	"bytes"
	"testing"
	"time"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/rules"
)

const (
	declared = `{"properties": {"size": 1, "password": "hunter2"}}`
	resting  = `{"properties": {"size": 1, "tier": "a", "provisioningState": "Succeeded"}}`
	resized  = `{"properties": {"size": 2, "tier": "a", "provisioningState": "Succeeded"}}`
	retiered = `{"properties": {"size": 1, "tier": "b", "provisioningState": "Succeeded"}}`
	updating = `{"properties": {"size": 1, "tier": "a", "provisioningState": "Updating"}}`
	failed   = `{"properties": {"size": 1, "tier": "a", "provisioningState": "Failed"}}`
)

// history drives Decide as an engine would.
type history struct {
	*testing.T
	Input
}

func newHistory(t *testing.T) *history {
	h := &history{T: t, Input: Input{Now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), Period: time.Hour}}
	h.want(declared, "")
	return h
}

// atRest has written the resource, and let a while pass.
func atRest(t *testing.T) *history {
	h := newHistory(t)
	h.expect(Observation{Outcome: Missing}, Put, ReasonNotFound)
	h.accept("")
	h.expect(found(resting), Skip, ReasonRecorded)
	h.pass(time.Minute)
	return h
}

func found(body string) Observation { return Observation{Outcome: Found, Body: []byte(body)} }

func (h *history) check(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *history) want(body, ruleText string) {
	h.Helper()
	key, err := fingerprint.NewKey(bytes.Repeat([]byte{1}, fingerprint.KeySize))
	h.check(err)
	set, err := new(rules.Set).With("test", []byte(ruleText))
	h.check(err)
	h.Request, err = NewRequest(key, set, Desired{ID: "/subscriptions/s/resourceGroups/g", APIVersion: "2024-01-01", Body: []byte(body)})
	h.check(err)
}

func (h *history) pass(d time.Duration) { h.Now = h.Now.Add(d) }

func (h *history) accept(reply string) {
	h.Record = h.Request.Accepted(h.Record, []byte(reply), "", h.Now)
}

func (h *history) expect(observed Observation, action Action, reason Reason) Decision {
	h.Helper()
	h.Observed = observed
	decision, err := Decide(h.Input)
	h.check(err)
	if decision.Action != action || decision.Reason != reason {
		h.Fatalf("decided to %s for %s, want to %s for %s", decision.Action, decision.Reason, action, reason)
	}
	if decision.Record != nil {
		h.Record = *decision.Record
		h.Record.Sequence++
	}
	if action == Put && !h.Record.Void() {
		h.Fatal("a PUT came without a tombstone")
	}
	return decision
}
