package drift

import (
	"fmt"
	"slices"

	"github.com/putless/putless/pkg/fingerprint"
)

// missesToLearn is how many repairs must have left a field as it was.
const missesToLearn = 2

// startTrials returns the fields for the tombstone of a repair, with what is needed to judge it later.
func (f *facts) startTrials() []Field {
	fields := f.withStreaks()
	for _, m := range f.moves() {
		at := slices.IndexFunc(fields, func(field Field) bool { return field.Path == m.path })
		if at < 0 && len(fields) < maxFields && f.learnable(m) {
			at, fields = len(fields), append(fields, Field{Path: m.path, OrderOnly: m.onlyReorders(), Streak: 1})
		}
		if at < 0 || fields[at].Controlled {
			continue
		}
		field := &fields[at]
		if !field.covers(m) {
			*field = Field{Path: m.path, Streak: 1} // That its order moves by itself says nothing of its values.
		}
		//safeguard:value-that-comes-back
		if field.OrderOnly {
			field.Old = nil // Few orders are possible, so an earlier one is bound to come up again.
		}
		// A value that has come back may be the late effect of the last repair, and a PUT is not expected to undo that.
		// Nor does the order that a PUT leaves say anything of values.
		if f.Request.matching(field.Old, m.to) > 0 || m.onlyReorders() && !field.OrderOnly {
			continue
		}
		old, drifted := f.Request.samples(m)
		field.Old, field.Drifted = slices.Concat(field.Old[:min(len(field.Old), maxSamples)], old), drifted
	}
	return fields
}

// learnable excludes what the request declares.
func (f *facts) learnable(m move) bool {
	declared := func(leaf fingerprint.Leaf) bool { return f.Request.mask().Declares(leaf.Path) }
	//safeguard:declared-values-are-not-learned
	isDeclared := slices.ContainsFunc(m.from, declared) || slices.ContainsFunc(m.to, declared)
	return len(m.path) <= maxPathBytes && !isDeclared
}

// withStreaks returns a copy of the fields in which this sync is counted.
func (f *facts) withStreaks() []Field {
	fields := slices.Clone(f.Record.Fields)
	for i := range fields {
		if !slices.ContainsFunc(f.moves(), fields[i].covers) {
			fields[i].Streak = 0
		} else if !f.retrying() {
			fields[i].Streak++
		}
	}
	return fields
}

// withoutTrials is for a PUT whose result says nothing about an earlier drift.
func withoutTrials(fields []Field) []Field {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].Drifted = nil
	}
	return fields
}

func onTrial(field Field) bool { return field.Drifted != nil }

// judged returns the fields after a look at what a repair has left: its reply, or the new baseline.
func (r *Request) judged(fields []Field, body []byte, judge func(*Field, []fingerprint.Leaf)) []Field {
	if !slices.ContainsFunc(fields, onTrial) {
		return fields
	}
	after, err := r.mask().Fields(body)
	if err != nil {
		return withoutTrials(fields)
	}
	fields = slices.Clone(fields)
	for i, field := range fields {
		if onTrial(field) {
			judge(&fields[i], after[field.Path])
		}
	}
	return fields
}

// judgeByReply can only show that a PUT controls the field. The trial goes on until there is a baseline.
func (r *Request) judgeByReply(field *Field, now []fingerprint.Leaf) {
	switch {
	case len(now) == 0:
		// The PUT may have erased the field, or the reply may be thinner than a GET. If the field used to be absent and the baseline
		// has it all the same, a quick editor may have added it again, so it has to move between two reads.
		field.Omitted, field.MovedByPut = true, field.MovedByPut || r.isPutBack(field, now)
	case r.isPutBack(field, now):
		*field = Field{Path: field.Path, Controlled: true}
	case !field.OrderOnly && r.matching(field.Drifted, now) < len(field.Drifted):
		// The baseline may hold someone's edit, which no PUT puts back. Two PUTs that set the same value control the field too.
		//safeguard:set-alike-by-two-replies
		if set := r.key.Digest("set", fmt.Sprint(now)); set != field.Set {
			field.Set = set
		} else {
			*field = Field{Path: field.Path, Controlled: true}
		}
	}
}

// judgeByBaseline ends the trial.
func (r *Request) judgeByBaseline(field *Field, now []fingerprint.Leaf) {
	//safeguard:put-back-by-the-baseline
	if r.isPutBack(field, now) {
		*field = Field{Path: field.Path, Controlled: true}
		return
	}
	if r.matching(field.Drifted, now) < len(field.Drifted) {
		// If the field returns to the drifted value, it is this baseline that was off, as when it comes from a stale replica.
		field.MovedByPut, field.Old = true, slices.Concat(field.Old, field.Drifted)
	}
	field.Misses, field.Drifted = field.Misses+1, nil
}

// isPutBack reports whether a PUT has restored the field. One old value is proof enough, unless only the order had changed:
// then all must be back, since one element often returns to its old place by chance.
func (r *Request) isPutBack(field *Field, now []fingerprint.Leaf) bool {
	back := r.matching(field.Old, now)
	return back > 0 && (!field.OrderOnly || back == len(field.Old))
}
