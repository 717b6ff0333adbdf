package v1alpha1_test

import (
	"testing"
	"time"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/drift"
)

func TestEachReasonToPutHasAPlainSummary(t *testing.T) {
	for reason, want := range map[drift.Reason]string{
		drift.ReasonNotFound:       "Created",
		drift.ReasonNoRecord:       "Written",
		drift.ReasonRequestChanged: "Updated",
		drift.ReasonDrift:          "Repaired",
		drift.ReasonForced:         "Forced",
		drift.ReasonFailed:         "Retried",
		drift.ReasonStuck:          "Retried",
		drift.ReasonRetest:         "Retested",
		drift.ReasonUnsure:         "Forwarded",
		drift.ReasonMaxAge:         "Refreshed",
		drift.ReasonAlwaysPut:      "Refreshed",
		drift.ReasonRecover:        "Recovered",
		drift.ReasonRecovered:      "Recovered",
		drift.ReasonRulesChanged:   "Reapplied",
		drift.ReasonRestored:       "Reapplied",
		drift.ReasonConfirm:        "Reapplied",
		drift.ReasonLateWrite:      "Reapplied",
		"FromALaterRelease":        "FromALaterRelease",
	} {
		if put := v1alpha1.NewPut(time.Time{}, string(reason), nil); put.Summary != want || put.Reason != string(reason) {
			t.Errorf("%s: got %+v, want the summary %s", reason, put, want)
		}
	}
}
