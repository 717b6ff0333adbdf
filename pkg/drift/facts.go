package drift

import (
	"cmp"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/gate"
)

// facts is what the checks go by: the input, and what follows from it. The costly parts are worked out on first use.
type facts struct {
	Input
	// state is the provisioningState of the observed body.
	state string
	// first is the body of the first GET. whole has the second ones in it, and is nil if there were none.
	first, whole []byte
	// missesParts says that a second GET failed.
	missesParts bool
	// amended says that Record has been brought up to date, and so differs from the stored one.
	amended bool
	// err is set if the observed body cannot be read. It overrides the decision.
	err error

	lazy struct {
		hash    string
		unmet   *[]difference
		changed *[]string
		changes []fingerprint.Change
		diffed  bool
		moves   *[]move
	}
}

func gather(in Input) *facts {
	in.Record = in.relevantRecord()
	in.hadOwned = in.Record.Owned.HasOwned()
	f := &facts{Input: in}
	f.Observed = in.proven()
	f.Record, f.amended = in.Record.notAfter(in.Now, in.Period)
	if f.applyModify(); f.Observed.Outcome != Found {
		return f
	}
	f.missesParts = len(f.Observed.Parts) < len(in.Observed.Parts)
	f.assemble()
	f.takeBackFailedPut()
	if !f.Request.Vouched(f.Record) || f.newRules() || f.Record.Lingering != nil || f.hash() != f.Record.Hash {
		f.cede() // A resource at rest is spared the search for other objects.
	}
	f.state, f.asBackedUp = ProvisioningState(f.Observed.Body), f.Record.Restored && f.isAsBaseline()
	record := &f.Record
	if f.owesResend() && f.untilResend() <= 0 && f.Request.Vouched(*record) && !record.Restored {
		paths, known := f.driftSinceSnapshot()
		f.resendIsHarmless = known && len(paths) == 0 || f.matchesBaseline()
	}
	switch rests := record.restsIn(f.Request.rules, f.state); {
	case isSuccess(f.state):
		record.Resting = ""
	case !rests && !isFailure(f.state) && record.At(StageSucceeded) && f.sinceWrite() >= stuckAfter:
		record.Resting = truncate(f.state)
	case !rests:
		return f
	}
	f.amended = f.amended || record.Resting != in.Record.Resting || !record.BusySince.IsZero()
	record.BusySince = zeroTime
	return f
}

// relevantRecord forgets the PUTs that Azure refused at an address which has since been corrected.
// They would pass for this resource's, and then it would be overwritten where it should be adopted.
func (in *Input) relevantRecord() Record {
	if record := &in.Record; record.ID != "" && !record.Bound() && !strings.EqualFold(record.ID, in.Request.desired.ID) {
		return Record{Sequence: record.Sequence}
	}
	return in.Record
}

// proven returns the observation, or a failed read if what is known of the resource contradicts it.
func (in *Input) proven() Observation {
	//safeguard:contradicted-read
	if in.Observed.Outcome == NoGet && in.hasGet() || in.Observed.CheckID && in.isAnotherResource() {
		return Observation{Outcome: Unavailable}
	}
	return in.provenParts()
}

// hasGet reports whether a GET has worked before, or a rule preserves values that only a GET can supply.
func (in *Input) hasGet() bool {
	return in.Record.readable() || !in.Request.rules.AlwaysPut() && in.Request.mask().Preserves()
}

// isAnotherResource reports whether the body's ID shows it to be of another resource. Some providers spell the ID differently
// or leave it out, which is accepted if the baseline does the same. With no baseline, such a body is rejected only if
// a PUT would copy values from it. Any type may be under keep, however odd its IDs, so keep rejects only a body that
// has no ID and lacks the request's properties.
func (in *Input) isAnotherResource() bool {
	stated := textAt(in.Observed.Body, "id")
	if strings.EqualFold(stated, in.Request.desired.ID) {
		return false
	}
	if baseline, err := in.snapshot(); err == nil {
		return !strings.EqualFold(stated, textAt(baseline, "id"))
	}
	if in.Request.mask().Preserves() {
		return stated != "" || !hasProperties(in.Observed.Body)
	}
	return in.Keeps() && stated == "" && !hasProperties(in.Observed.Body) && hasProperties(in.Request.desired.Body)
}

// snapshot returns the body that the record has kept. It fails if there is none.
func (in *Input) snapshot() ([]byte, error) { return in.Request.key.OpenSnapshot(in.Record.Snapshot) }

func (in *Input) readFailed() bool {
	return in.Observed.Outcome == Refused || in.Observed.Outcome == Unavailable
}

// recordReason is the reason to PUT that follows from the record alone, without a GET, if there is one.
func (in *Input) recordReason() Reason {
	switch {
	case in.Request.Vouched(in.Record):
		return ""
	case in.retrying():
		return in.Record.LastPut.reasonToRepeat()
	case in.Record.Void() && in.Record.LastPut == nil:
		return ReasonNoRecord
	}
	return ReasonRequestChanged
}

// dueReason is the reason to PUT although nothing is seen to have changed, if any.
func (in *Input) dueReason() Reason {
	switch {
	case in.forced():
		return ReasonForced
	case in.MaxAge > 0 && !in.bars(gate.Repair) && in.Now.Sub(in.Record.Recorded) >= in.MaxAge:
		return ReasonMaxAge
	case in.owesResend() && in.untilResend() <= 0:
		return ReasonLateWrite
	}
	return ""
}

// retrying reports whether this very request was sent, and has not led to a new baseline.
func (in *Input) retrying() bool {
	return (in.Record.Void() || in.Record.Retry != nil) && in.Request.WasSent(in.Record) && !in.forced()
}

func (in *Input) justWritten() bool { return in.Record.At(StageSucceeded) && in.retrying() }

// mayBeWrittenAfterAll reports whether Azure keeps refusing a PUT that only repeats one which it may well have applied.
func (in *Input) mayBeWrittenAfterAll() bool {
	record := &in.Record
	if !in.retrying() || record.Write != nil || record.retry().Refusals < lastingRefusals {
		return false
	}
	lostCreate := record.LastPut.Reason == ReasonNotFound && record.Unanswered != nil && record.Unanswered.Request == in.Request.digest
	return lostCreate || record.LastPut.Reason == ReasonConfirm
}

func (in *Input) newRules() bool { return in.Record.Rules != in.Request.rules.Digest() }

func (f *facts) fail(err error) { f.err = cmp.Or(f.err, err) }

// hash is that of the first GET alone.
func (f *facts) hash() string {
	if f.lazy.hash == "" {
		hash, err := f.Request.hash(f.first)
		f.lazy.hash = hash
		f.fail(err)
	}
	return f.lazy.hash
}

// unmet lists the declared values that the observed body does not show.
func (f *facts) unmet() []difference {
	if f.lazy.unmet == nil {
		unmet, err := f.Request.differences(f.Record, f.managed(f.Observed.Body))
		f.lazy.unmet = &unmet
		f.fail(err)
	}
	return *f.lazy.unmet
}

// unexplained is unmet without the known differences.
func (f *facts) unexplained() []difference { return without(f.unmet(), digestsOf(f.Record.Known)) }

// changedPaths compares the snapshot with the observed body under today's rules, if there is a snapshot.
func (f *facts) changedPaths() (paths []string, known bool) {
	if f.lazy.changed == nil {
		f.lazy.changed = new([]string)
		if baseline, err := f.snapshot(); err == nil {
			changes, err := f.Request.mask().Diff(baseline, f.Observed.Body)
			for _, change := range changes {
				*f.lazy.changed = append(*f.lazy.changed, change.Path)
			}
			f.lazy.changes, f.lazy.diffed = changes, err == nil
		}
	}
	return *f.lazy.changed, f.lazy.diffed
}

func (f *facts) matchesBaseline() bool {
	same := f.hash() == f.Record.Hash && (f.whole == nil || f.Record.WholeHash == "" || f.wholeHash() == f.Record.WholeHash)
	if !f.newRules() {
		return same
	}
	paths, known := f.changedPaths()
	return known && len(paths) == 0 || !known && same
}

// noLongerExcused lists the declared values that the baseline lacks, and that a rule which is now gone had excused.
func (f *facts) noLongerExcused() []string {
	// New rules can change digests and indexes, so known differences go by their paths alone.
	known := pathsOf(f.Record.Known)
	return slices.DeleteFunc(pathsOf(f.unmet()), func(path string) bool {
		return slices.Contains(known, furtherPaths) || containsPath(known, path)
	})
}

// SameField reports whether two paths are the same, if all elements of an array are taken for one.
func SameField(a, b string) bool { return anyIndex(a) == anyIndex(b) }

func containsPath(paths []string, path string) bool {
	return slices.ContainsFunc(paths, func(other string) bool { return SameField(other, path) })
}

// otherFields returns the paths that are not the same field as any of those to leave out.
func otherFields(paths, leaveOut []string) []string {
	fields := make(map[string]bool, len(leaveOut))
	for _, path := range leaveOut {
		fields[anyIndex(path)] = true
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return fields[anyIndex(path)] })
}
