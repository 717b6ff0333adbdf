package drift

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/jsonutil"
)

// Modify makes the body of a PUT from the live resource, which is nil if there is none.
// If it has nothing to change, it returns the bytes that it was given.
type Modify func(live []byte) ([]byte, error)

// ModifyError is the error of a Modify, or says that its result is no body.
type ModifyError struct{ error }

func (e ModifyError) Unwrap() error { return e.error }

// Seed returns the Desired.Body that goes with a Modify: what that makes of nothing. The request is known by it,
// because the real body changes with every value that Azure or others set.
func (m Modify) Seed() []byte {
	if body, err := m(nil); err == nil {
		return body
	}
	return []byte("{}") // The function may refuse to create the resource, and be willing to change it.
}

func (r *Request) modifies() bool { return r.desired.Modify != nil }

// applyModify gives the request the body that its function makes of the observed one. The digest stays that of the seed.
func (f *facts) applyModify() {
	if !f.Request.modifies() || f.Observed.Outcome != Found && f.Observed.Outcome != Missing {
		return
	}
	var live []byte
	if f.Observed.Outcome == Found {
		live = f.Observed.Body
	}
	applied := *f.Request
	var err error
	if applied.desired.Body, err = applied.desired.Modify(live); err != nil {
		f.fail(ModifyError{err})
	} else if applied.built, err = applied.maskOfModified(applied.desired.Body); err != nil {
		f.fail(ModifyError{fmt.Errorf("the modified body is %w", err)})
	} else {
		applied.update, f.Request = nil, &applied
	}
}

func (r *Request) maskOfModified(body []byte) (*fingerprint.Mask, error) {
	declared, _ := fingerprint.WithoutBookkeeping(body)
	return fingerprint.NewMask(r.rules, declared)
}

// modifiesNothing is stricter than modification: a value that rules ignore counts too.
func (f *facts) modifiesNothing() bool {
	live, err := f.Request.maskOfModified(f.first)
	return err == nil && bytes.Equal(live.Request(), f.Request.mask().Request())
}

// modification returns where the function changes the observed body, less what rules ignore, and a digest of those changes.
func (f *facts) modification() (paths []string, digest string) {
	if !f.Request.modifies() {
		return nil, ""
	}
	changes, err := f.Request.mask().Diff(f.first, f.Request.desired.Body)
	if err != nil {
		f.fail(unreadable(err))
	}
	if len(changes) == 0 {
		return nil, ""
	}
	for i, change := range changes {
		paths = append(paths, change.Path)
		changes[i].Path = anyIndex(change.Path) // Someone else's new element may move ours.
	}
	text, _ := jsonutil.Encode(changes) // The values have just been decoded.
	return paths, f.Request.key.Digest("modification", string(text))
}

// nothingToModify spares the PUT of a new or changed function that finds Azure as it wants it.
func nothingToModify(f *facts) *Decision {
	if !f.Request.modifies() || f.Request.Vouched(f.Record) || f.dueReason() != "" && !f.barred() || !f.modifiesNothing() {
		return nil
	}
	next := *f
	next.Record = f.Record.Voided()
	record := next.baseline(nil)
	record.LastDrift = record.LastDrift.ended()
	f.fail(next.err)
	return f.recorded(ReasonRecorded, record)
}

// modified goes by what the function changes, and not by the hash: all else is someone else's, and would be sent back as it is.
// The changes that it still made right after its own PUT are those that Azure never shows, such as a password.
func modified(f *facts) *Decision {
	if !f.Request.modifies() {
		return nil
	}
	paths, digest := f.modification()
	switch {
	case digest == f.Record.Modification:
		return f.settle()
	case digest == "":
		decision := f.settle()
		if decision.Action == Skip { // Azure has come to show those changes, so from now on their absence is drift.
			decision.Record = cmp.Or(decision.Record, new(f.Record))
			decision.Record.Modification = ""
		}
		return decision
	case f.matchesBaseline():
		// Azure has not changed, so the function has, in a way that its seed does not show.
		edited := *f
		edited.Record = f.Record.Superseded()
		decision := edited.put(ReasonRequestChanged, paths)
		if f.fail(edited.err); decision.Action != Put {
			decision.Record = nil // The baseline holds until a PUT is sent.
		}
		return decision
	}
	return f.repair(otherFields(paths, pathsOf(f.Record.Known)))
}
