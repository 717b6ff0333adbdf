package drift

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
)

func written(t *testing.T, reply string) *history {
	h := newHistory(t)
	h.expect(Observation{Outcome: Missing}, Put, ReasonNotFound)
	h.accept(reply)
	return h
}

func TestReadsMayLagAWrite(t *testing.T) {
	h := written(t, "")
	h.expect(Observation{Outcome: Missing}, Wait, ReasonReadLag)
	h.expect(found(resized), Wait, ReasonReadLag)
	h.expect(found(resting), Skip, ReasonRecorded)

	h = written(t, "")
	h.pass(time.Minute)
	h.pass(h.expect(Observation{Outcome: Missing}, Wait, ReasonNotFound).After)
	h.expect(Observation{Outcome: Missing}, Put, ReasonNotFound)
	if h.Record.retry().Failures != 1 {
		t.Error("a resource that never appears would be PUT with no growing backoff")
	}
}

func TestBaselineIsNotTakenAfterALongAbsence(t *testing.T) {
	h := written(t, "")
	h.pass(time.Hour)
	h.expect(found(retiered), Put, ReasonConfirm)

	h = written(t, "")
	h.Record = h.Request.Accepted(h.Record, nil, "somewhere", h.Now)
	for range 120 {
		h.pass(time.Minute)
		if record, changed := h.Record.StillRunning(h.Now); changed {
			h.Record = record
		}
	}
	h.Record = h.Record.Succeeded(h.Now)
	h.expect(found(resting), Skip, ReasonRecorded)
}

func TestBareReplyExcusesNothing(t *testing.T) {
	h := written(t, `{"name": "g"}`)
	h.pass(time.Minute)
	h.expect(found(`{"properties": {}}`), Put, ReasonConfirm)
}

func TestEditBeforeTheBaselineIsNotBlessed(t *testing.T) {
	h := written(t, resting)
	h.pass(time.Minute)
	h.expect(found(resized), Put, ReasonConfirm)
	h.accept(resting)
	h.expect(found(resting), Skip, ReasonRecorded)
	if known := h.Record.Known; len(known) != 1 || known[0].Path != "/properties/password" {
		t.Errorf("known differences are %v", known)
	}
}

func TestDifferenceInTheReplyIsKnown(t *testing.T) {
	h := atRest(t)
	h.edit(`{"properties": {"size": 3}}`, resting, resized)
	h.wantPaths(h.Record.NotShown(), "/properties/size")
}

func TestDifferenceThatSurvivesAPutStaysKnown(t *testing.T) {
	h := written(t, "")
	h.pass(time.Minute)
	h.expect(found(resized), Put, ReasonConfirm)
	h.accept("")
	h.expect(found(resized), Skip, ReasonRecorded)

	h.ForcePut = "again"
	h.expect(found(resized), Put, ReasonForced)
	h.accept("")
	h.expect(found(resized), Skip, ReasonRecorded)
}

func TestReturnedSecretMustMatch(t *testing.T) {
	h := written(t, "")
	h.pass(time.Minute)
	h.expect(found(`{"properties": {"size": 1, "password": "someone's"}}`), Put, ReasonConfirm)
	h.accept("")
	h.expect(found(`{"properties": {"size": 1, "password": "*****"}}`), Skip, ReasonRecorded)
}

func TestValueThatDiffersAfterEveryPutBacksOff(t *testing.T) {
	h := written(t, "")
	h.pass(time.Minute)
	h.expect(found(resized), Put, ReasonConfirm)
	h.accept("")
	h.pass(time.Minute)
	h.expect(found(`{"properties": {"size": 3}}`), Wait, ReasonConfirm)
	h.expect(Observation{}, Wait, ReasonBackingOff)
}

func TestRecordStaysSmall(t *testing.T) {
	fields := map[string]int{}
	for i := range 5000 {
		fields[fmt.Sprint(i, strings.Repeat("x", 500))] = i
	}
	body, err := json.Marshal(fields)
	h := newHistory(t)
	h.check(err)
	h.want(string(body), "")
	h.expect(Observation{Outcome: Missing}, Put, ReasonNotFound)
	h.accept("{}")
	h.expect(found("{}"), Put, ReasonConfirm)
	h.accept("{}")
	h.expect(found("{}"), Skip, ReasonRecorded)
	if stored, err := json.Marshal(h.Record); err != nil || len(stored) > 32<<10+maxDeclaredBytes {
		t.Errorf("the record has %d bytes, %v", len(stored), err)
	}
}

func TestScrub(t *testing.T) {
	h := newHistory(t)
	h.want(`{"adminPassword": "p@ss \"w<rd", "sku": "Standard", "note": "a-long-secret-from-a-store"}`, "")
	h.Request.desired.Secrets = map[string]string{"/note": "a-long-secret-from-a-store"}
	for message, want := range map[string]string{
		`Standard refuses p@ss "w<rd`:   "Standard refuses [redacted]",
		`in "p@ss \"w\u003crd"`:         `in "[redacted]"`,
		`at p%40ss+%22w%3Crd`:           "at [redacted]",
		"cut at A-LONG-SECRET-FR...":    "cut at [redacted]...",
		"the key live-key is malformed": "the key [redacted] is malformed",
	} {
		if got := h.Request.Scrub(message, Record{}, []byte(`{"primaryKey": "live-key"}`)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
