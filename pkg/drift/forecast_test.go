package drift

import "testing"

func TestAPutThatIsHeldBackStillCounts(t *testing.T) {
	for want, arrange := range map[string]func(*history){
		"put Drift": func(h *history) {
			h.expect(found(resized), Put, ReasonDrift)
			h.accept("")
			h.expect(found(resting), Skip, ReasonRecorded)
			h.expect(found(resized), Wait, ReasonDrift)
		},
		"put AlwaysPut": func(h *history) {
			h.want(declared, "alwaysPut: true")
			h.expect(found(resting), Wait, ReasonNotDue)
		},
		"put Forced": func(h *history) {
			h.ForcePut = "now"
			h.expect(found(resting), Put, ReasonForced)
			h.Record = h.Record.Failed(Failure{Kind: RefusedForGood}, h.Now, h.Period)
			h.expect(found(resting), Wait, ReasonBackingOff)
		},
		"wait Provisioning": func(h *history) {
			h.expect(found(resized), Put, ReasonDrift)
			h.Record = h.Request.Accepted(h.Record, nil, "somewhere", h.Now)
		},
	} {
		h := atRest(t)
		arrange(h)
		got, err := Forecast(h.Input)
		if err != nil || string(got.Action)+" "+string(got.Reason) != want || (got.After > 0) != (got.Action == Put) {
			t.Errorf("got %+v, %v; want %s", got, err, want)
		}
	}
}
