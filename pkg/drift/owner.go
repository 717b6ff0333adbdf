package drift

import (
	"cmp"
	"slices"

	"github.com/putless/putless/pkg/ownership"
)

// ReasonAlreadyExists is the reason to wait for an object whose resource is someone else's.
const ReasonAlreadyExists = Reason(ownership.AlreadyExists)

// decideOwnership puts the question to package ownership, and brings the record into line with the answer.
func (f *facts) decideOwnership() {
	record, before := &f.Record, f.Record.Owned
	//safeguard:consent
	consent := f.Adopt && !f.AdoptOnly
	asked := ownership.Facts{
		State: before, Puts: record.puts(), Sight: f.sight(), Consent: consent,
		NoDelete: f.Request.rules.AlwaysExists(), ComesWithParent: f.Request.rules.ComesWithParent(),
	}
	if asked.Sight == ownership.Missing && record.retry().Recover != "" && !before.MayWrite() {
		asked.State.Reason = "" // A soft-deleted resource has always read as missing, so there is no 404 to confirm.
	}
	inQuestion := asked.Sight == ownership.Found && !before.Owns()
	if inQuestion {
		asked.Failed, asked.AsDeclared, asked.AsBaseline = isFailure(f.state), f.showsDeclared(), f.isAsBaseline()
		// "only" consents to no more than an adoption that needs no PUT.
		asked.Consent = asked.Consent || f.Adopt && f.needsNoPut() && record.restsIn(f.Request.rules, f.state)
	}
	record.Owned = ownership.Decide(asked)
	f.lazy = facts{}.lazy // What is managed depends on the ownership, and so does whether the baseline stays.

	// What the record says of earlier PUTs is not about a resource that someone else made. A backup's baseline still tells what has drifted.
	keepsBaseline := asked.AsBaseline || record.Restored && !record.Void() && record.Owned.Owns()
	if inQuestion && record.Owned.Reason != ownership.Creating && !keepsBaseline {
		*record = record.Disowned(record.Owned)
	}
	switch {
	case !before.MayWrite() && !record.Owned.Owns():
		f.amended = false // Nothing is stored for a resource that is not ours, unless a PUT is to follow.
	case record.Owned != before && record.Sequence != 0:
		f.amended = true
	}
}

// Disowned returns all that is left of a record when its object loses the resource: a PUT that may still land,
// and the traces of the secrets that Azure may still quote.
func (r *Record) Disowned(owned ownership.State) Record {
	return Record{
		Sequence: r.Sequence, ID: r.ID, APIVersion: r.APIVersion, Owned: owned, Unanswered: r.Voided().Unanswered,
		Secrets: r.Secrets, SecretsLost: r.SecretsLost,
	}
}

func (r *Record) puts() ownership.Puts {
	switch {
	case r.Write != nil || r.Unanswered != nil && !r.Unanswered.Time.IsZero():
		return ownership.Unanswered
	case r.Unanswered != nil:
		return ownership.Forgotten
	}
	return ownership.Refused
}

// accepted is the ownership once Azure has accepted a PUT.
func accepted(owned ownership.State) ownership.State {
	return ownership.Decide(ownership.Facts{State: owned, Puts: ownership.Accepted})
}

func (f *facts) sight() ownership.Sight {
	switch outcome := f.Observed.Outcome; {
	case outcome == Found:
		return ownership.Found
	case outcome != Missing && f.Record.Owned.Reason == ownership.AlreadyExists, outcome == NoGet && f.Record.readable():
		return ownership.Unseen // A GET has worked before, so this refusal does not mean that the type has none.
	case outcome == NoGet, outcome == Refused && f.Request.rules.AlwaysPut():
		return ownership.NoGet
	case outcome != Missing, f.justWritten(), f.untilReplicated() > 0:
		return ownership.Unseen
	case f.Request.rules.AlwaysPut():
		return ownership.NoGet // Some types that have no GET answer it with 404.
	case f.Record.retry().Recover != "" && f.retrying() && (f.MayRecover() || f.backoffLeft() != nil):
		return ownership.SoftDeleted // Once the wait is over, another PUT finds out whether the name is free.
	}
	return ownership.Missing
}

// showsDeclared allows for secrets, which Azure does not show.
func (f *facts) showsDeclared() bool {
	return !slices.ContainsFunc(f.unmet(), func(d difference) bool { return !d.withheld })
}

// isAsBaseline goes by the snapshot too, since the hash depends on the request, which may have changed.
func (f *facts) isAsBaseline() bool {
	if f.Record.Hash == "" {
		return false
	}
	paths, known := f.changedPaths()
	return f.hash() == f.Record.Hash || known && (len(paths) == 0 || f.allMoves(func(field Field) bool { return field.Learned }))
}

// notOurs keeps every later check from a resource that the object has no right to write.
func notOurs(f *facts) *Decision {
	switch {
	case !f.AsksOwnership || f.Record.Owned.Owns():
		return nil
	case f.Observed.Outcome == Unread:
		return notRead(f)
	case f.sight() == ownership.Unseen:
		return cmp.Or(missing(f), wait(ReasonReadFailed, 0))
	case f.Record.Owned.MayWrite():
		return nil
	case f.Record.Owned.Reason == "":
		return wait(ReasonReadLag, f.staleWindow())
	}
	decision := &Decision{Action: Wait, Reason: ReasonAlreadyExists, Withheld: ReasonRecover}
	if f.Observed.Outcome == Found {
		decision.Withheld, decision.Paths = ReasonNoRecord, f.withRemnants(pathsOf(f.unmet()))
		if isFailure(f.state) {
			decision.Withheld = ReasonFailed
		}
	}
	if f.AdoptOnly {
		decision.Reason = ReasonNotAdopted
	}
	return decision
}
