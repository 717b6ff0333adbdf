package drift

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/internal/membername"
)

// Undeclared says what becomes of the values that a request has never declared. The zero value goes by the ownership.
type Undeclared string

// The values of the annotation putless.dev/undeclared.
const (
	Keep  Undeclared = "keep"
	Reset Undeclared = "reset"
)

// ReasonKept is the reason to skip when only undeclared values have changed, and those are kept.
const ReasonKept Reason = "Kept"

// reportsInARow is how often a path is reported as changed before that is done only once a day.
const reportsInARow = 3

// Keeps reports whether only the declared values are managed. That is the default for whatever the object did not create,
// unless no GET shows what a PUT would have to carry.
func (in *Input) Keeps() bool {
	if in.Request.modifies() {
		return false // The function has seen every value, and what it leaves out is to go.
	}
	if asked := in.Request.desired.Undeclared; asked != "" {
		return asked == Keep
	}
	owned := in.Record.Owned
	//safeguard:keep-is-the-default-for-what-was-found
	found := owned.Found() || in.AsksOwnership && !owned.MayWrite() && !owned.HasOwned()
	return found && in.Observed.Outcome != NoGet && !in.Request.rules.AlwaysPut()
}

// owesReset reports whether changes were kept, and are no longer to be.
func (in *Input) owesReset() bool {
	//safeguard:reset-undoes-what-was-kept
	return in.Record.LastKept != nil && in.Record.LastKept.Unrepaired && !in.Keeps()
}

// managed returns the part of a body that a PUT would not carry.
func (f *facts) managed(body []byte) []byte {
	if !f.Keeps() {
		return body
	}
	ours, err := f.Request.mask().Managed(body)
	if err != nil {
		f.fail(unreadable(err))
	}
	return ours
}

// managedHash is taken in either mode, since the mode may change before the next baseline.
func (f *facts) managedHash() string {
	ours, _ := f.Request.mask().Managed(f.wholeOrFirst()) // A body that cannot be read is reported by the hash.
	hash, _ := f.Request.hash(ours)
	return hash
}

// driftedPaths is changedPaths without the changes that are kept.
func (f *facts) driftedPaths() (paths []string, known bool) {
	if paths, known = f.changedPaths(); !f.Keeps() || len(paths) == 0 {
		return paths, known
	}
	baseline, _ := f.snapshot() // It has just been compared.
	changes, err := f.Request.mask().Diff(f.managed(baseline), f.managed(f.Observed.Body))
	paths = nil
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths, err == nil
}

// keptPaths lists where undeclared values have changed since the baseline, less what is known to move by itself.
func (f *facts) keptPaths() []string {
	changed, _ := f.changedPaths()
	drifted, _ := f.driftedPaths()
	paths := slices.DeleteFunc(otherFields(changed, drifted), f.Record.HasLearned)
	baseline, _ := f.snapshot() // Without one there are no paths.
	return f.Request.mask().CutAtResized(baseline, f.Observed.Body, paths)
}

// nextKept returns the report of the undeclared changes, and whether it is news. A field that moves by itself would
// otherwise cost an event and a write of the object at every sync.
func (f *facts) nextKept() (_ *Drift, isNews bool) {
	last := orZero(f.Record.LastKept)
	_, known := f.changedPaths()
	next := &Drift{Time: f.Now, Paths: firstPaths(f.keptPaths()), Unrepaired: true, Until: f.Now.Add(max(repeatWindow, 3*f.Period))}
	if next.By, _ = f.lastWriter(); !known {
		next.Paths = []string{furtherPaths}
	}
	for _, path := range next.Paths {
		repeats := 0
		if at := slices.IndexFunc(last.Paths, func(other string) bool { return SameField(other, path) }); at >= 0 && at < len(last.Repeats) {
			repeats = last.Repeats[at] + 1
		}
		next.Repeats = append(next.Repeats, repeats)
		isNews = isNews || repeats < reportsInARow || !f.Now.Before(last.Until)
	}
	return next, isNews
}

// keptBeside returns the report of the undeclared changes that are found when a PUT is needed anyway, or nil.
func (f *facts) keptBeside() *Drift {
	if f.Observed.Outcome != Found || !f.Keeps() || f.retrying() || f.missesParts {
		return nil
	}
	if _, known := f.changedPaths(); known {
		if report, isNews := f.nextKept(); isNews {
			return report
		}
	}
	return nil
}

// kept takes a new baseline, with no PUT, if all that has changed is someone else's.
//
//safeguard:kept-change-draws-no-put
func kept(f *facts) *Decision {
	if !f.Keeps() {
		return nil
	}
	if f.lacksParts() && f.Record.WholeHash != "" {
		return wait(ReasonReadFailed, 0) // All that the second read shows would look as if it had been removed.
	}
	drifted, known := f.driftedPaths()
	//safeguard:declared-drift-is-not-kept
	isDrift := len(drifted) > 0 || !known && f.managedHash() != f.Record.ManagedHash
	if isDrift || len(f.unexplained()) > 0 {
		return nil
	}
	if f.Record.hides() && slices.ContainsFunc(f.keptPaths(), f.marksIncarnation) {
		return f.repair(f.keptPaths()) // Whoever made the resource again has set the hidden values too.
	}
	report, isNews := f.nextKept()
	if !isNews {
		return f.settle()
	}
	next := &facts{Input: f.Input, state: f.state, first: f.first, whole: f.whole, missesParts: f.missesParts}
	f.stamp(&next.Record)
	next.Record.LastKept = report
	decision := next.settle()
	if f.fail(next.err); decision.Action == Read {
		return decision
	}
	decision.Record = cmp.Or(decision.Record, &next.Record)
	//safeguard:kept-change-is-reported
	decision.Kept = report
	if decision.Action == Skip {
		decision.Reason = ReasonKept
	}
	return decision
}

// marksIncarnation reports whether the value at a path is one that Azure sets when it makes a resource.
func (f *facts) marksIncarnation(pointer string) bool {
	id := strings.ToLower(f.Request.desired.ID)
	return membername.MarksIncarnation(path.Base(path.Dir(id)), strings.ToLower(path.Base(pointer)))
}
