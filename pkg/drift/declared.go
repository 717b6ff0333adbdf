package drift

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/putless/putless/pkg/fingerprint"
)

// maxDeclaredBytes keeps a record small whatever the body.
const maxDeclaredBytes = 16 << 10

// declarations are what a record remembers of earlier requests, so that it can tell what has left. They are stored sealed,
// since the identities of array elements are values. Names and meanings are fixed.
type declarations struct {
	// Written is what accepted PUTs have declared, until a baseline shows that it is gone from Azure.
	Written fingerprint.Places `json:"written,omitempty"`
	// Offered is what was declared at an adoption, or by a PUT that may not have been applied. It may be someone else's,
	// so it is carried when it leaves, and only reported.
	Offered fingerprint.Places `json:"offered,omitempty"`
	// Nulls are those that have had their effect.
	Nulls fingerprint.Places `json:"nulls,omitempty"`
	// Fresh is what the last PUT was the first to declare, and Before a digest of what Azure showed there. A baseline clears them.
	Fresh  fingerprint.Places `json:"fresh,omitempty"`
	Before string             `json:"before,omitempty"`
	// Secrets are the paths of the values that came from a secret store.
	Secrets []string `json:"secrets,omitempty"`
}

// declaredIn returns nothing for a record that has none, so that nothing has left.
func (r *Request) declaredIn(record Record) declarations { return record.declarations(r.key) }

func (r *Record) declarations(key *fingerprint.Key) (earlier declarations) {
	if text, err := key.OpenSnapshot(r.Declared); err == nil {
		_ = json.Unmarshal(text, &earlier) // It was sealed by seal.
	}
	return earlier
}

// seal gives up the deepest places until the rest fits.
func (r *Request) seal(d declarations) string {
	slices.Sort(d.Secrets)
	d.Secrets = slices.Compact(d.Secrets)
	for depth := 6; ; depth-- {
		text, _ := json.Marshal(d) // It holds only maps and strings.
		if sealed := r.key.Snapshot(text); sealed != "" && len(sealed) <= maxDeclaredBytes {
			return sealed
		}
		d.Written, d.Offered, d.Nulls = d.Written.Upto(depth), d.Offered.Upto(depth), d.Nulls.Upto(depth)
		if d.Fresh = nil; depth < 1 {
			d = declarations{}
		}
	}
}

// Recalling returns the request, with the places of the earlier requests' secrets among those of its own. Azure may still show them there.
func (r *Request) Recalling(record Record) *Request {
	recalling := *r
	recalling.desired.Secrets = map[string]string{}
	for _, path := range r.declaredIn(record).Secrets {
		recalling.desired.Secrets[path] = ""
	}
	maps.Copy(recalling.desired.Secrets, r.desired.Secrets)
	return &recalling
}

// declaredOnceSent returns Record.Declared for a tombstone.
func (f *facts) declaredOnceSent() string {
	earlier := f.Request.declaredIn(f.Record)
	values, _ := f.Request.mask().Places()
	if earlier.Fresh = nil; f.Observed.Outcome == Found {
		earlier.Fresh = values.Less(earlier.Written.Union(earlier.Offered))
		earlier.Before = f.digestAt(earlier.Fresh)
	}
	switch {
	case f.Observed.Outcome == Missing:
		return f.Request.seal(declarations{Offered: values, Nulls: f.nulls(nil)})
	case f.Record.Declared == "" && (f.Record.Owned.Written || !f.AsksOwnership):
		earlier.Nulls = f.nulls(nil) // Nobody knows which of them are new.
	case !f.Record.Void() && f.Record.LastPut != nil && !f.owesResend():
		earlier.Offered = nil // What had to be reported of it has been.
	}
	if !f.hurried { // The interception would not take this back after a refusal.
		earlier.Offered = earlier.Offered.Union(values)
	}
	return f.Request.seal(earlier)
}

// takeBackFailedPut forgets the places that the last PUT was the first to declare, if it has failed and changed nothing there.
// Otherwise, to undo an edit that Azure accepted and then failed would erase the values that others have at those places.
func (f *facts) takeBackFailedPut() {
	if !f.Record.OperationFailed || f.Record.Write != nil || f.Record.Unanswered != nil {
		return
	}
	if earlier := f.Request.declaredIn(f.Record); earlier.Fresh != nil && f.digestAt(earlier.Fresh) == earlier.Before {
		earlier.Written, earlier.Offered = earlier.Written.Less(earlier.Fresh), earlier.Offered.Less(earlier.Fresh)
		f.Record.Declared = f.Request.seal(earlier)
	}
}

// digestAt covers what Azure shows at the places. It is "" for none.
func (f *facts) digestAt(places fingerprint.Places) string {
	if places == nil {
		return ""
	}
	values, _ := f.Request.mask().ValuesAt(f.wholeOrFirst(), places) // A body that cannot be read is reported by the hash.
	text, _ := json.Marshal(values)                                  // They were decoded from JSON.
	return f.Request.key.Digest("values", string(text))
}

// declaredOnceAccepted returns Record.Declared once Azure has accepted the request.
func (r *Request) declaredOnceAccepted(record Record) string {
	earlier := r.declaredIn(record)
	values, _ := r.mask().Places()
	earlier.Written, earlier.Secrets = earlier.Written.Union(values), slices.AppendSeq(earlier.Secrets, maps.Keys(r.desired.Secrets))
	return r.seal(earlier)
}

// remnant is a value that Azure shows although the request has given it up.
type remnant struct {
	Difference
	place fingerprint.Places
	null  bool
}

// remnants lists those of a body. Once a null has had its effect, what Azure shows there is a default, and no remnant.
// It counts again when someone has changed that value, and then until it goes.
func (r *Request) remnants(record Record, body []byte) (all []remnant) {
	earlier := r.declaredIn(record)
	changed := slices.Concat(orZero(record.LastPut).Changes, digestsOf(record.Lingering))
	atBaseline := sync.OnceValue(func() map[string]bool {
		baseline, err := r.key.OpenSnapshot(record.Snapshot)
		if err != nil || record.Write != nil {
			return nil
		}
		digests := map[string]bool{}
		found, _ := r.mask().Remnants(baseline, nil) // It has been read before.
		for _, one := range found {
			digests[r.remnantDigest(one)] = true
		}
		return digests
	})
	name := r.remnantNamer(record, body)
	found, _ := r.mask().Remnants(body, earlier.Written.Union(earlier.Offered)) // A body that cannot be read is reported by the hash.
	for _, one := range found {
		digest := r.remnantDigest(one)
		isDefault := one.Null && earlier.Nulls.Has(one.Place) && !slices.Contains(changed, digest) && (atBaseline() == nil || atBaseline()[digest])
		if len(all) < maxDifferences && !isDefault {
			all = append(all, remnant{Difference{Path: truncate(one.Path), Named: name(one), Digest: digest}, one.Place, one.Null})
		}
	}
	return all
}

func (r *Request) remnantDigest(one fingerprint.Remnant) string {
	text, _ := json.Marshal([]any{one.Place, one.Value}) // They were decoded from JSON.
	return r.key.Digest("remnant", string(text))
}

// withRemnants adds to the paths that a PUT is to change those of the values that it is to remove.
func (f *facts) withRemnants(paths []string) []string {
	written := f.Request.declaredIn(f.Record).Written
	for _, one := range f.Request.remnants(f.Record, f.wholeOrFirst()) {
		if (one.null || written.Has(one.place)) && !slices.Contains(paths, one.Path) {
			paths = append(paths, one.Path)
		}
	}
	return paths
}

// anyRemnant stands in Sent.Changes for the remnants of a resource that was not read before its PUT.
const anyRemnant = "*"

// lingering lists the remnants that are as they were before our PUT. Any other value there is a default, or someone else's.
func (f *facts) lingering() []remnant {
	before := slices.Concat(orZero(f.Record.LastPut).Changes, digestsOf(f.Record.Lingering))
	if len(before) == 0 {
		return nil // The search would decode the whole body.
	}
	return slices.DeleteFunc(f.Request.remnants(f.Record, f.wholeOrFirst()), func(one remnant) bool {
		//safeguard:what-lingers-is-reported
		lingers := slices.Contains(before, one.Digest) || slices.Contains(before, anyRemnant)
		return !lingers
	})
}

// nulls returns those of the request, unless Azure has ignored one.
func (f *facts) nulls(lingering []remnant) fingerprint.Places {
	if slices.ContainsFunc(lingering, func(one remnant) bool { return one.null }) {
		return f.Request.declaredIn(f.Record).Nulls
	}
	_, nulls := f.Request.mask().Places()
	return nulls
}

// account notes in a baseline what the request declares, and what Azure still has of earlier ones.
func (f *facts) account(record *Record) {
	earlier, lingering := f.Request.declaredIn(f.Record), f.lingering()
	values, _ := f.Request.mask().Places()
	now := declarations{Offered: values, Nulls: f.nulls(lingering), Secrets: slices.Collect(maps.Keys(f.Request.desired.Secrets))}
	if f.Request.WasSent(f.Record) {
		now.Written, now.Offered = values, nil
	}
	//safeguard:places-outlast-a-late-put
	if f.owesResend() {
		// A PUT that may still land would bring back what has left.
		now.Written, now.Offered = now.Written.Union(earlier.Written), now.Offered.Union(earlier.Offered)
		now.Secrets = append(now.Secrets, earlier.Secrets...)
	}
	record.Lingering = nil
	for _, one := range lingering {
		record.Lingering, now.Secrets = append(record.Lingering, one.Difference), append(now.Secrets, earlier.Secrets...)
		if earlier.Written.Has(one.place) {
			// An element is kept with all that was declared in it, since it may be declared again with less.
			//safeguard:element-lingers-with-its-members
			members := earlier.Written.Within(one.place)
			now.Written = now.Written.Union(one.place).Union(members)
		} else if !one.null {
			now.Offered = now.Offered.Union(one.place)
		}
	}
	record.Declared = f.Request.seal(now)
}
