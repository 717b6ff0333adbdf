package drift

import (
	"slices"
	"strings"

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
	record.Restored, record.Owned, record.Unsure = true, r.Owned.Restored(), nil
	record.SecretsLost = r.SecretsLost || r.Secrets != "" // One may have been rotated since the backup.
	record.Write, record.Retry, record.Deletion, record.BusySince = nil, nil, nil, zeroTime
	return record
}

// hidesValues reports whether the observed body leaves out or masks a value that an update sends.
func (f *facts) hidesValues() bool {
	unmet, err := f.Request.updateMask().Unmet(f.Observed.Body)
	return err != nil || slices.ContainsFunc(unmet, func(change fingerprint.Change) bool {
		return change.Old != nil && (isMasked(change.New) || f.Request.Secret(change.Path))
	})
}

// MayMoveTo reports whether the record's holder may stand for the resource. It may not abandon one that it is bound to,
// except that a backup may be restored into another subscription.
func (r *Record) MayMoveTo(id string) bool {
	subscription := func(id string) string {
		rest, _ := strings.CutPrefix(strings.ToLower(id), "/subscriptions/")
		name, _, _ := strings.Cut(rest, "/")
		return name
	}
	return r.ID == "" || strings.EqualFold(r.ID, id) || !r.Bound() || r.Restored && !r.Owned.MayWrite() && subscription(r.ID) != subscription(id)
}
