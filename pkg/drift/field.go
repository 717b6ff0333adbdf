package drift

import (
	"maps"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/fingerprint"
)

const (
	// maxFields and maxSamples keep a record small whatever the body.
	maxFields  = 64
	maxSamples = 8
)

// OrderSuffix marks, among the paths that [Record.Learned] lists, an array of which only the order is learned.
const OrderSuffix = " (order)"

// Field is what repairs have shown about one undeclared field of one request.
type Field struct {
	// Path has * for each array index.
	Path string `json:"path"`
	// OrderOnly says that the values have only ever changed places.
	OrderOnly bool `json:"orderOnly,omitempty"`

	// Misses counts the repairs that did not put the old value back.
	Misses int `json:"misses,omitempty"`
	// Streak counts the latest syncs in a row at which the field had moved.
	Streak int `json:"streak,omitempty"`
	// Controlled says that a PUT has put the old value back. Such a field is never learned.
	Controlled bool `json:"controlled,omitempty"`
	// MovedByPut says that after a repair the field had yet another value, as a stamp of the last write would.
	MovedByPut bool `json:"movedByPut,omitempty"`
	// Omitted says that the reply to a repair left the field out, which does not tell whether the PUT erased it.
	Omitted bool `json:"omitted,omitempty"`
	// Learned says that a change here alone draws no PUT.
	Learned bool `json:"learned,omitempty"`

	// Old holds samples of the values that repairs were to put back.
	Old []Sample `json:"old,omitempty"`
	// Set is the digest of the field's values in the reply to the last repair that changed them.
	Set string `json:"set,omitempty"`
	// Drifted holds samples of the values that drew the repair which is under way, if one is.
	Drifted []Sample `json:"drifted,omitempty"`
}

// Sample is the keyed digest of a path and its value or, with a leading minus, of a path that has no value.
type Sample string

// Learned lists the paths at which a change draws no PUT. For an array whose order alone is learned, " (order)" follows.
func (r *Record) Learned() []string {
	var paths []string
	for _, field := range r.Fields {
		if array := strings.LastIndex(field.Path+"/", "/*/"); field.Learned && field.OrderOnly && array >= 0 {
			paths = append(paths, field.Path[:array]+OrderSuffix)
		} else if field.Learned {
			paths = append(paths, field.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// HasLearned reports whether a learned field lies at or below a JSON Pointer. It is for reports, and decides nothing.
func (r *Record) HasLearned(pointer string) bool {
	return slices.ContainsFunc(r.Fields, func(field Field) bool {
		return field.Learned && strings.HasPrefix(field.Path+"/", anyIndex(pointer)+"/")
	})
}

// NewlyLearned lists the learned paths that an earlier record lacks.
func (r *Record) NewlyLearned(earlier Record) []string {
	before := earlier.Learned()
	return slices.DeleteFunc(r.Learned(), func(path string) bool { return slices.Contains(before, path) })
}

// leaves are the values of a body, by field.
type leaves map[string][]fingerprint.Leaf

// move is a field that differs between two bodies.
type move struct {
	path     string
	from, to []fingerprint.Leaf
}

func movesBetween(before, after leaves) []move {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(paths)
	var moves []move
	for _, path := range slices.Compact(paths) {
		if !slices.Equal(before[path], after[path]) {
			moves = append(moves, move{path, before[path], after[path]})
		}
	}
	return moves
}

func (m move) onlyReorders() bool {
	sorted := func(all []fingerprint.Leaf) (values []string) {
		for _, leaf := range all {
			values = append(values, leaf.Value)
		}
		slices.Sort(values)
		return values
	}
	return slices.Equal(sorted(m.from), sorted(m.to))
}

// covers reports whether the evidence about a field is about this kind of move.
func (field *Field) covers(m move) bool {
	return field.Path == m.path && (!field.OrderOnly || m.onlyReorders())
}

// samples describes, before and after, the first leaves that moved.
func (r *Request) samples(m move) (old, drifted []Sample) {
	from, to := byPath(m.from), byPath(m.to)
	for _, leaf := range slices.Concat(m.from, m.to) {
		if before := r.sample(leaf.Path, from[leaf.Path]); from[leaf.Path] != to[leaf.Path] && !slices.Contains(old, before) {
			old, drifted = append(old, before), append(drifted, r.sample(leaf.Path, to[leaf.Path]))
		}
		if len(old) == maxSamples {
			break
		}
	}
	return old, drifted
}

// sample takes "" for a value that is absent.
func (r *Request) sample(path, value string) Sample {
	if value == "" {
		return Sample("-" + r.key.Digest("absent", path))
	}
	return Sample("+" + r.key.Digest("leaf", path, value))
}

// matching counts the samples that are true of a field's leaves.
func (r *Request) matching(samples []Sample, field []fingerprint.Leaf) (count int) {
	seen := map[Sample]bool{}
	for _, leaf := range field {
		seen[r.sample(leaf.Path, leaf.Value)], seen[r.sample(leaf.Path, "")] = true, true
	}
	for _, sample := range samples {
		if absent := strings.HasPrefix(string(sample), "-"); seen[sample] != absent {
			count++
		}
	}
	return count
}

func byPath(all []fingerprint.Leaf) map[string]string {
	values := make(map[string]string, len(all))
	for _, leaf := range all {
		values[leaf.Path] = leaf.Value
	}
	return values
}
