package drift

import "github.com/putless/putless/pkg/gate"

// adoption takes the resource as it is for the baseline: with consent, or because the gate allows no PUT that would give one.
func adoption(f *facts) *Decision {
	if !f.adoptable() {
		return nil
	}
	reason, known := ReasonAdopted, []difference(nil)
	switch {
	case f.purposeOfRequest() == gate.Repair && !f.Record.HandedOver:
		// Azure has had this request, as when an edit that it refused is taken back.
		if drifted, _ := f.driftSinceSnapshot(); len(drifted) > 0 || len(f.unexplained()) > 0 || f.etagHasMoved() || f.repairIsUnfinished() {
			return nil
		}
		reason, known = ReasonRecorded, f.unmet()
	case !f.needsNoPut():
		return nil
	case f.Record.Owned.Written && !f.AdoptOnly && (f.noted().Request != f.Request.digest || f.noted().Drifted):
		return nil // The record is lost. A value that an edit took out of the body would stay, and so would drift in an undeclared one.
	}
	next := *f
	next.Record = f.Record.Voided()
	record := next.baseline(known)
	if record.LastDrift = record.LastDrift.ended(); f.ForcePut != "" {
		record.Forced = f.forceDigest() // A value that came with the manifest asks for nothing.
	}
	f.fail(next.err)
	return f.recorded(reason, record)
}

func (in *Input) adoptable() bool {
	consents := in.Adopt && in.ForcePut == "" && in.Record.Void() && in.Record.LastPut == nil && !in.Record.Owned.Written
	return consents || !in.Request.Vouched(in.Record) && in.barred()
}

// needsNoPut reports whether a resource that this object has never written is as declared, the request's nulls included.
func (f *facts) needsNoPut() bool {
	if paths, _ := f.modification(); len(paths) > 0 {
		return false // The function may only remove a value, which is not one that Azure fails to show.
	}
	return len(f.unmet()) == 0 && (f.Record.Owned.Written && !f.Record.HandedOver || len(f.withRemnants(nil)) == 0)
}
