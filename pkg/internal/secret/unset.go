package secret

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Unset returns the paths of the empty texts that hide no secret, among the values of a body.
//
// Azure shows "" both for a secret that it hides and for one that was never set, and may require the latter in a PUT.
// Another empty text in the same object shows that the feature is unused, as containerName does beside connectionString.
// Where a rule knows the place, that text must be about the same thing, as radiusServerAddress is beside radiusServerSecret.
// A connection string needs no such care, since Azure masks only the key within one.
func Unset(values []Value, ruled func(pointer string) bool) map[string]bool {
	const maxCompared = 64
	empty := map[jsontext.Pointer][]jsontext.Pointer{}
	for _, v := range values {
		if path := jsontext.Pointer(v.Path); v.Text == "" && len(empty[path.Parent()]) < maxCompared {
			empty[path.Parent()] = append(empty[path.Parent()], path)
		}
	}
	topic := func(path jsontext.Pointer) string {
		word, _, _ := strings.Cut(spell(path.LastToken()), " ")
		return word
	}
	unset := map[string]bool{}
	for _, members := range empty {
		// Two secrets that are hidden side by side prove nothing about each other.
		witnesses := slices.DeleteFunc(slices.Clone(members), func(path jsontext.Pointer) bool { return Test{Ruled: ruled}.Place(string(path)) })
		for _, path := range members {
			strict := ruled(string(path)) && !strings.HasSuffix(spell(path.LastToken()), "connection string")
			unset[string(path)] = slices.ContainsFunc(witnesses, func(other jsontext.Pointer) bool { return !strict || topic(other) == topic(path) })
		}
	}
	return unset
}
