package drift

import "time"

// Forecast is Decide for someone who will not act on the answer, such as a dry run or a plan. It needs an observation,
// and its decision has nothing to store or send. A PUT that only has to wait its turn is a Put, and After says for how long.
func Forecast(in Input) (Decision, error) {
	in.Earlier = in.Observed // There is no second read.
	in.Watches = false       // Whoever only watches wants to know what would happen otherwise.
	var delay time.Duration
	decision, err := Decide(in)
	for range maxDelays {
		if err != nil || !decision.delaysPut() {
			break
		}
		if decision.Record != nil {
			in.Record = *decision.Record
		}
		delay, in.Now = delay+decision.After, in.Now.Add(decision.After)
		decision, err = Decide(in)
	}
	if decision.Action == Poll {
		decision.Action = Wait
	}
	decision.After, decision.Record, decision.Body, decision.Drift = delay, nil, nil, nil
	return decision, err
}

// maxDelays is more than the waits that can follow each other before a PUT.
const maxDelays = 4

// delaysPut reports whether the decision waits for nothing but time to pass.
func (d *Decision) delaysPut() bool {
	switch d.Reason {
	case ReasonDrift, ReasonFailed, ReasonConfirm, ReasonNotFound, ReasonBackingOff, ReasonNotDue:
		return d.Action == Wait && d.After > 0
	}
	return false
}
