package ownership

import "cmp"

// Sight is what a GET has shown of the resource.
type Sight int

// The sights.
const (
	// Unseen means that there was no GET, that it failed, or that its 404 may only lag behind a write of ours.
	Unseen Sight = iota
	Missing
	// SoftDeleted means missing, but that a PUT would bring back a resource that Azure keeps under the name.
	SoftDeleted
	Found
	// NoGet means that the type cannot be read.
	NoGet
)

// Puts is what became of the object's PUTs since a GET last found nothing.
type Puts int

// The fates of PUTs.
const (
	// Refused means that Azure refused every one, or that there was none.
	Refused Puts = iota
	// Unanswered means that one may have been applied.
	Unanswered
	// Forgotten means that the record which would say so is lost.
	Forgotten
	// Accepted means that Azure has just accepted one.
	Accepted
)

// Facts are all that the decision depends on.
type Facts struct {
	State State
	Puts  Puts
	Sight Sight
	// Rival says that another object has the stronger claim.
	Rival bool
	// Consent says that putless.dev/adopt allows the object to take this resource over.
	Consent bool
	// NoDelete says that the type has no DELETE or is written by PATCH. ComesWithParent says that the parent may bring it along.
	NoDelete, ComesWithParent bool

	// Of a resource that was found: its provisioningState is a failure; it shows the declared values; it is as the baseline has it.
	Failed, AsDeclared, AsBaseline bool
}

// check gives the new state in its situation.
type check struct {
	name    string
	applies func(*Facts) bool
	state   func(State) State
}

// checks is the policy: the first that applies decides. docs/reference/ownership.md has the same rows in the same order.
var checks = []check{
	{"rival", func(f *Facts) bool { return f.Rival }, becomes(Duplicate)},
	{"accepted", func(f *Facts) bool { return f.Puts == Accepted && f.State.MayWrite() }, written},
	{"not seen", func(f *Facts) bool { return f.Sight == Unseen }, unchanged},
	{"always there", func(f *Facts) bool { return f.NoDelete }, configured},
	{"recovering", func(f *Facts) bool { return f.Sight == SoftDeleted && (f.Consent || f.State.HasOwned()) }, recovering},
	{"perhaps gone", func(f *Facts) bool { return f.Sight == Missing && f.State.Reason == AlreadyExists && !f.Consent }, becomes("")},
	{"missing", func(f *Facts) bool { return f.Sight == Missing || f.Sight == NoGet && !f.State.Owns() }, creating},
	{"owner", func(f *Facts) bool { return f.State.Owns() && !f.adoptsWhatItConfigured() }, unchanged},
	{"as it was", func(f *Facts) bool { return f.State.Before != "" && f.AsBaseline }, regained},
	{"perhaps created", (*Facts).mayHaveCreated, unchanged},
	{"comes with its parent", func(f *Facts) bool { return f.ComesWithParent && f.Sight == Found }, becomes(Configured)},
	{"consent", func(f *Facts) bool { return f.Consent }, adopted},
	{"someone else's", func(*Facts) bool { return true }, becomes(AlreadyExists)},
}

// Decide returns the object's ownership in the light of the facts.
func Decide(f Facts) State {
	for i := 0; ; i++ {
		if checks[i].applies(&f) {
			return checks[i].state(f.State)
		}
	}
}

// mayHaveCreated reports whether a resource that has appeared may be the work of the object's own PUT.
// Some providers refuse a PUT and leave a Failed resource behind all the same.
func (f *Facts) mayHaveCreated() bool {
	//safeguard:refused-puts-create-nothing
	applied := f.Puts == Unanswered
	return f.State.Reason == Creating && f.Sight == Found && (applied || f.Failed || f.Puts == Forgotten && f.AsDeclared)
}

// adoptsWhatItConfigured reports whether no rule makes the resource part of its parent any more, and there is consent to own it outright.
func (f *Facts) adoptsWhatItConfigured() bool {
	return f.State.Reason == Configured && f.Sight == Found && !f.ComesWithParent && f.Consent
}

func becomes(reason Reason) func(State) State {
	return func(State) State { return State{Reason: reason} }
}

func unchanged(s State) State { return s }

func written(s State) State { return State{Reason: cmp.Or(s.earlier(), Created), Written: true} }

func configured(s State) State { return State{Reason: Configured, Written: s.Written} }

func adopted(s State) State { return State{Reason: Adopted, Written: s.Owns() && s.Written} }

func recovering(s State) State { return State{Reason: Creating, Before: Adopted, Written: s.Written} }

func creating(s State) State {
	//safeguard:claim-outlives-the-resource
	written := s.Written
	return State{Reason: Creating, Before: s.earlier(), Written: written}
}

func regained(s State) State { return State{Reason: s.Before, Written: s.Written} }
