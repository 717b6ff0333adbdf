package drift

import "github.com/putless/putless/pkg/fingerprint"

// Preserves reports whether a PUT of the request could erase a value that a rule preserves.
func (r *Request) Preserves() bool { return r.mask().Preserves() }

// Carry returns the body to send for someone else's PUT, with the live values that rules preserve, and what the read proves.
// The body is nil unless the outcome is Found, Missing or NoGet: after any other, nobody knows what a PUT would erase.
// For a resource that was found it also returns the tombstone's Declared, by which the PUT is taken back if its operation fails.
func (r *Request) Carry(record Record, observed Observation) (body []byte, declared string, _ Outcome) {
	f := gather(Input{Request: r, Record: record, Observed: observed, hurried: true})
	switch outcome := f.Observed.Outcome; outcome {
	case Missing, NoGet:
		return r.desired.Body, "", outcome
	case Found:
		if body := f.carried(); f.err == nil && !f.missesCarried() {
			return body, f.declaredOnceSent(), Found
		}
	default:
	}
	return nil, "", Unavailable
}

// carried is the request's body with the values of others, for a resource that was found.
func (f *facts) carried() []byte {
	f.cede() // An object may have claimed a child since the baseline, which changes nothing in Azure.
	//safeguard:what-has-left-is-not-carried
	written := f.Request.declaredIn(f.Record).Written
	//safeguard:undeclared-values-are-carried
	keep := f.Keeps()
	live := f.wholeOrFirst()
	body, err := f.Request.mask().Carry(live, fingerprint.Merge{Keep: keep, Written: written, Hides: f.Request.standsIn(live)})
	if err != nil {
		f.fail(unreadable(err))
	}
	if body == nil {
		return f.Request.desired.Body
	}
	return body
}
