package drift

import (
	"slices"

	"github.com/putless/putless/pkg/fingerprint"
)

// ReasonRestored means that the record comes from a backup, and that a later PUT may have changed a value which no GET shows.
const ReasonRestored Reason = "Restored"

// AfterRestore returns what still holds of a record that comes from a backup. Anything may have happened since,
// so it keeps the baseline, which a GET can check, and gives up ownership and all work in progress.
func (r *Record) AfterRestore() Record {
	record := *r
	if r.Void() {
		record = r.Voided()
	}
	record.Restored = true
	record.Written, record.Presumed, record.WasOurs = false, false, false
	record.Write, record.Retry, record.Deletion, record.BusySince = nil, nil, nil, zeroTime
	return record
}

// OnlyRestored reports whether nothing but a backup ties the record to its resource.
func (r *Record) OnlyRestored() bool { return r.Restored && !r.Written && r.Write == nil }

// hidesValues reports whether the observed body leaves out or masks a value that an update sends.
func (f *facts) hidesValues() bool {
	unmet, err := f.Request.updateMask().Unmet(f.Observed.Body)
	return err != nil || slices.ContainsFunc(unmet, func(change fingerprint.Change) bool {
		return change.Old != nil && (isMasked(change.New) || f.Request.Secret(change.Path))
	})
}
