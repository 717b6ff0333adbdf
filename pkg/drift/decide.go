package drift

import (
	"cmp"
	"strings"
	"time"
)

const (
	// missingWindow is how long a resource that we wrote may read as missing, since ARM replicates with a delay.
	missingWindow = time.Minute
	// staleWindow is how long a read may show what our write replaced.
	staleWindow = 5 * time.Second
	// stuckAfter is how long a resource may be busy before that is taken as its way of resting, or of failing.
	stuckAfter = 30 * time.Minute
	// maxRaces is how many failed preconditions in a row suggest that a provider's etags are of no use.
	maxRaces = 5
)

// Decide says what to do next. It fails only if the observed body cannot be read.
func Decide(in Input) (Decision, error) {
	if in.MaxAge > 0 {
		in.MaxAge = max(in.MaxAge, time.Second)
	}
	switch {
	case in.Observed.Outcome == Found && in.AtRest() && in.Request.memo.recalls(in.Record, in.Observed.Body):
		return in.unchanged(), nil
	case in.Record.At(StageRunning):
		return Decision{Action: Poll, Reason: ReasonProvisioning}, nil
	case in.backingOff():
		return wait(ReasonBackingOff, in.Record.Retry.NotBefore.Sub(in.Now)), nil
	case in.Request.rules.AlwaysPut(), in.Observed.Outcome == NoGet:
		return in.withoutBaseline()
	}
	switch in.Observed.Outcome {
	case Unread:
		return Decision{Action: Read}, nil
	case Missing:
		return in.missing()
	case Found:
		return in.found()
	default:
		return in.readFailed()
	}
}

// AtRest reports whether nothing but a GET could show a reason to PUT.
func (in *Input) AtRest() bool {
	record := &in.Record
	return in.Request.Vouched(*record) && record.Write == nil && record.BusySince.IsZero() && in.scheduleReason() == ""
}

func (in *Input) unchanged() Decision {
	return Decision{Action: Skip, Reason: ReasonUnchanged, After: in.untilMaxAge(0)}
}

func wait(reason Reason, after time.Duration) Decision {
	return Decision{Action: Wait, Reason: reason, After: after}
}

// withoutBaseline decides for a type whose GET, if it has one, says nothing about the need for a PUT.
func (in *Input) withoutBaseline() (Decision, error) {
	if in.justWritten() {
		record := in.Request.vouch(in.Record.Voided())
		record.Recorded, record.Known = in.Now, nil
		return Decision{Action: Skip, Reason: ReasonRecorded, After: in.MaxAge, Record: &record}, nil
	}
	reason := cmp.Or(in.recordReason(), in.scheduleReason())
	if reason == "" {
		left := in.Period - in.Now.Sub(in.Record.Recorded)
		if in.Period == 0 || left > 0 {
			return wait(ReasonNotDue, in.untilMaxAge(max(left, 0))), nil
		}
		reason = ReasonAlwaysPut
	}
	if in.Request.mask().Preserves() {
		switch in.Observed.Outcome {
		case Unread:
			return Decision{Action: Read}, nil
		case Refused, Unavailable:
			return wait(ReasonReadFailed, 0), nil
		case Found, Missing, NoGet:
		}
	}
	return in.put(reason, nil)
}

// readFailed takes an error for neither drift nor absence, but does not let it hold up a request that Azure has not had.
func (in *Input) readFailed() (Decision, error) {
	reason := in.recordReason()
	if reason == "" || in.justWritten() || in.adoptable() || in.Observed.Outcome == Unavailable || in.Request.mask().Preserves() {
		return wait(ReasonReadFailed, 0), nil
	}
	return in.put(reason, nil)
}

func (in *Input) missing() (Decision, error) {
	if in.justWritten() {
		if in.sinceWrite() < missingWindow {
			return wait(ReasonReadLag, in.recheckAfter(in.sinceWrite())), nil
		}
		return in.backOff(ReasonNotFound), nil
	}
	// One replica has shown the resource. Another may not have it yet.
	if left := in.staleWindow() - in.Now.Sub(in.Record.Recorded); left > 0 && in.recordReason() == "" {
		return wait(ReasonReadLag, left), nil
	}
	return in.put(ReasonNotFound, nil)
}

func (in *Input) found() (Decision, error) {
	record := in.Record
	switch state := provisioningState(in.Observed.Body); {
	case isFailure(state):
		return in.failed()
	case isSuccess(state):
		record.Resting = ""
	case in.resting(state):
	case in.Record.At(StageSucceeded) && in.sinceWrite() >= stuckAfter:
		record.Resting = truncate(state)
	default:
		return in.busy()
	}
	record.BusySince = time.Time{}
	changed := record.Resting != in.Record.Resting || !in.Record.BusySince.IsZero()
	in.Record = record

	decision, err := in.settled()
	if changed && decision.Record == nil {
		decision.Record = &record
	}
	if decision.Reason == ReasonUnchanged && decision.Record == nil {
		in.Request.memo.note(record, in.Observed.Body)
	}
	return decision, err
}

func (in *Input) resting(state string) bool {
	return in.Request.rules.Settled(state) || strings.EqualFold(state, in.Record.Resting)
}

func (in *Input) busy() (Decision, error) {
	if in.Record.At(StageSucceeded) {
		decision := wait(ReasonProvisioning, in.recheckAfter(in.sinceWrite()))
		if record, changed := in.Record.StillRunning(in.Now); changed {
			decision.Record = &record
		}
		return decision, nil
	}
	if in.Record.BusySince.IsZero() {
		record := in.Record
		record.BusySince = in.Now
		return Decision{Action: Wait, Reason: ReasonBusy, After: in.recheckAfter(0), Record: &record}, nil
	}
	if busy := in.Now.Sub(in.Record.BusySince); busy < stuckAfter {
		return wait(ReasonBusy, in.recheckAfter(busy)), nil
	}
	return in.put(ReasonStuck, nil)
}

// failed repeats the PUT whatever the hash says: that is the documented cure.
func (in *Input) failed() (Decision, error) {
	if !in.justWritten() {
		return in.put(ReasonFailed, nil)
	}
	if left := in.staleWindow() - in.sinceWrite(); left > 0 && in.Record.LastPut.Reason == ReasonFailed {
		return wait(ReasonReadLag, left), nil
	}
	return in.backOff(ReasonFailed), nil
}

// backOff gives up on a write that Azure accepted and that did not work out, so that the next comes later each time.
func (in *Input) backOff(reason Reason) Decision {
	record := in.Record.Failed(Failure{Kind: FailedLater}, in.Now, in.Period)
	return Decision{Action: Wait, Reason: reason, After: record.Retry.NotBefore.Sub(in.Now), Record: &record}
}

func (in *Input) settled() (Decision, error) {
	if in.justWritten() {
		return in.takeBaseline()
	}
	reason := cmp.Or(in.recordReason(), in.scheduleReason())
	if reason == "" && in.Record.Hash != "" {
		return in.compare()
	}
	unmet, err := in.Request.differences(in.Observed.Body)
	if err != nil {
		return Decision{}, err
	}
	if len(unmet) == 0 && in.adoptable() {
		return in.record(ReasonAdopted, nil)
	}
	return in.put(cmp.Or(reason, ReasonNoRecord), pathsOf(without(unmet, digestsOf(in.Record.Known))))
}

// recordReason is the reason to PUT that the record gives by itself, if any.
func (in *Input) recordReason() Reason {
	switch {
	case in.Request.Vouched(in.Record):
		return ""
	case in.retrying():
		return in.Record.LastPut.Reason
	case in.Record.Void() && in.Record.LastPut == nil:
		return ReasonNoRecord
	}
	return ReasonRequestChanged
}

func (in *Input) scheduleReason() Reason {
	switch {
	case in.forced():
		return ReasonForced
	case in.MaxAge > 0 && in.Now.Sub(in.Record.Recorded) >= in.MaxAge:
		return ReasonMaxAge
	}
	return ""
}

// put prepares a PUT and its tombstone. Without that, a request that is changed, sent and changed back would be skipped for ever.
func (in *Input) put(reason Reason, paths []string) (Decision, error) {
	request := in.Request
	tombstone := in.Record.Voided()
	tombstone.ID, tombstone.APIVersion = request.desired.ID, request.desired.APIVersion
	tombstone.Write = &Write{Stage: StageSent, Since: in.Now}
	tombstone.LastPut = &Sent{Time: in.Now, Reason: reason, Paths: firstPaths(paths), Request: request.digest}
	if in.ForcePut != "" {
		tombstone.Forced = in.forceDigest()
	}
	if !in.retrying() {
		tombstone.Retry = nil
	} else if reason == in.Record.LastPut.Reason {
		tombstone.LastPut.Paths = in.Record.LastPut.Paths
	}
	if reason == ReasonRequestChanged {
		tombstone.LastDrift = tombstone.LastDrift.forgiven()
	}

	decision := Decision{Action: Put, Reason: reason, Paths: paths, Record: &tombstone, Body: request.desired.Body}
	// With values to preserve, the condition is never given up: a blind PUT could destroy them.
	decision.Conditional = request.mask().Preserves()
	if in.Observed.Outcome != Found {
		return decision, nil
	}
	decision.Conditional = decision.Conditional || tombstone.races() < maxRaces
	carried, err := request.mask().Carry(in.Observed.Body)
	if err != nil {
		return Decision{}, unreadable(err)
	}
	if carried != nil {
		decision.Body = carried
	}
	return decision, nil
}

// retrying reports whether this very request was sent, and has not led to a baseline.
func (in *Input) retrying() bool {
	return in.Record.Void() && in.Request.WasSent(in.Record) && !in.forced()
}

func (in *Input) justWritten() bool { return in.Record.At(StageSucceeded) && in.retrying() }

func (in *Input) backingOff() bool {
	return in.Record.Retry != nil && in.Now.Before(in.Record.Retry.NotBefore) && in.retrying()
}

func (in *Input) adoptable() bool {
	return in.Adopt && in.ForcePut == "" && in.Record.Void() && in.Record.LastPut == nil
}

func (in *Input) forced() bool { return in.ForcePut != "" && in.forceDigest() != in.Record.Forced }

func (in *Input) forceDigest() string { return in.Request.key.Digest("force-put", in.ForcePut) }

func (in *Input) sinceWrite() time.Duration { return in.Now.Sub(in.Record.Write.Since) }

func (in *Input) staleWindow() time.Duration { return min(staleWindow, pace(in.Period)) }

// recheckAfter looks less often the longer a wait has lasted.
func (in *Input) recheckAfter(waited time.Duration) time.Duration {
	return min(max(waited/4, time.Second), time.Minute, pace(in.Period))
}

// untilMaxAge shortens a wait, where zero is none, to the time when the baseline expires.
func (in *Input) untilMaxAge(after time.Duration) time.Duration {
	if left := in.MaxAge - in.Now.Sub(in.Record.Recorded); in.MaxAge > 0 && (after == 0 || left < after) {
		return left
	}
	return after
}

// pace is the period for the purpose of spacing PUTs, which is needed even if syncs are not periodic.
func pace(period time.Duration) time.Duration { return cmp.Or(period, DefaultPeriod) }
