package drift

import (
	"strings"
	"testing"
)

const (
	secondRead    = "alsoRead: [{get: config/web, at: /properties/config}]\n"
	preservedPart = secondRead + "preserve: [/properties/config/allowed]"
)

// withPart is a resource whose second GET had the outcome.
func withPart(body string, outcome Outcome) Observation {
	observed := found(body)
	observed.Parts = []Part{{At: "/properties/config", Outcome: outcome, Body: []byte(`{"properties": {"allowed": "theirs"}}`)}}
	return observed
}

func TestPutWaitsForTheSecondReadOnlyIfItHoldsPreservedValues(t *testing.T) {
	for _, outcome := range []Outcome{Refused, Unavailable, Missing} {
		for ruleText, waits := range map[string]bool{
			preservedPart: true, secondRead + "preserve: [/properties/config]": true, secondRead + "preserve: [/tags/owner]": false,
		} {
			h := newHistory(t)
			h.want(shown, ruleText)
			if body, _, _ := h.Request.Carry(h.Record, withPart(resting, outcome)); waits != (body == nil) {
				t.Errorf("under %q, after the outcome %v, the body to forward is %q", ruleText, outcome, body)
			}
			if waits {
				h.expect(withPart(resting, outcome), Wait, ReasonReadFailed)
			} else {
				h.expect(withPart(resting, outcome), Put, ReasonNoRecord)
			}
		}
	}
}

func TestPutCarriesFromASecondReadThatTheBaselineLacks(t *testing.T) {
	h := writtenEarlier(t, shown, preservedPart)
	forwarded, _, _ := h.Request.Carry(h.Record, withPart(retiered, Found))
	for _, body := range [][]byte{forwarded, h.expect(withPart(retiered, Found), Put, ReasonDrift).Body} {
		if !strings.Contains(string(body), "theirs") {
			t.Errorf("a PUT of %s erases the preserved value", body)
		}
	}
}
