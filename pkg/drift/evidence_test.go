package drift

import (
	"fmt"
	"testing"
	"time"
)

// signed is a body whose systemData says that someone has just written it.
func (h *history) signed(by string, size int, tier string) Observation {
	return found(fmt.Sprintf(`{"properties": {"size": %d, "tier": %q, "provisioningState": "Succeeded"},
		"systemData": {"lastModifiedBy": %q, "lastModifiedAt": %q}}`, size, tier, by, h.Now.Format(time.RFC3339)))
}

func signedAtRest(t *testing.T) *history {
	h := newHistory(t)
	h.want(declared, "ignore: [/systemData/lastModified*]")
	h.Request.memo = &Memo{}
	h.expect(Observation{Outcome: Missing}, Put, ReasonNotFound)
	h.accept("")
	h.expect(h.signed("operator", 1, "a"), Skip, ReasonRecorded)
	h.pass(time.Hour)
	return h
}

func (h *history) wantAuthor(decision Decision, want string) {
	h.Helper()
	if decision.Evidence.By != want || h.Record.LastDrift.By != want {
		h.Errorf("the author is %q, and %q in the record, want %q", decision.Evidence.By, h.Record.LastDrift.By, want)
	}
}

func TestSystemDataNamesTheAuthorOnlyIfItMoved(t *testing.T) {
	for by, want := range map[string]string{"ann@example.com": "ann@example.com", "operator": "", "OPERATOR": "", "": "", "Unknown": ""} {
		h := signedAtRest(t)
		h.wantAuthor(h.expect(h.signed(by, 2, "a"), Put, ReasonDrift), want)
	}
}

func TestAHarmlessWriterIsNotBlamedForWhatAzureChangesLater(t *testing.T) {
	h := signedAtRest(t)
	harmless, later := h.signed("ann", 1, "a"), h.signed("ann", 1, "b")
	h.expect(harmless, Skip, ReasonUnchanged)
	h.pass(time.Hour)
	h.wantAuthor(h.expect(later, Put, ReasonDrift), "")
}

func TestAReportedDriftHasNoAuthorOnceASecondWriterAddsToIt(t *testing.T) {
	h := signedAtRest(t)
	h.ReportOnly = true
	first := h.signed("ann", 2, "a")
	h.wantAuthor(h.expect(first, Wait, ReasonReported), "ann")
	h.pass(time.Hour)
	h.wantAuthor(h.expect(first, Wait, ReasonReported), "ann")
	if by := h.expect(h.signed("bob", 3, "a"), Wait, ReasonReported).Evidence.By; by != "" {
		t.Errorf("a value that may be either's is put down to %q", by)
	}
	h.wantAuthor(h.expect(h.signed("bob", 2, "b"), Wait, ReasonReported), "")
}

// After a restart, and in putless diff, no memo says which writes were harmless.
func TestAWriteThatEarlierSyncsMustHaveSeenNamesNobody(t *testing.T) {
	h := signedAtRest(t)
	harmless, later := h.signed("ann", 1, "a"), h.signed("ann", 1, "b")
	h.expect(harmless, Skip, ReasonUnchanged)
	h.pass(24 * time.Hour)
	h.Request.memo = nil
	h.wantAuthor(h.expect(later, Put, ReasonDrift), "")
}

func TestAWriteNamesItsAuthorOnlyWithItsTime(t *testing.T) {
	for at, want := range map[string]string{
		"2026-01-01T00:30:00.1234567": "ann", "2026-01-01T02:30:00+02:00": "ann", "2025-12-31T00:30:00.5": "", "": "",
	} {
		h := signedAtRest(t)
		body := fmt.Sprintf(`{"properties": {"size": 2}, "systemData": {"lastModifiedBy": "ann", "lastModifiedAt": %q}}`, at)
		h.wantAuthor(h.expect(found(body), Put, ReasonDrift), want)
	}
}
