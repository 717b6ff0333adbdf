// Package knowntypes looks up the resource types that Azure's schemas describe.
//
// Azure gains types all the time, so one that is missing here deserves a warning, never a refusal.
//
// It is not part of the library that the manual describes, and may change in any release.
package knowntypes

import (
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
)

// maxTypos is how many letters may be wrong in a name that is still taken for a misspelling.
const maxTypos = 3

// namelessType is missing from the list, because its IDs end without a name.
const namelessType = "Microsoft.Network/connections/sharedKey"

type knownType struct{ key, name, apiVersion string }

// all is in order of key, the name in lower case.
var all = sync.OnceValue(func() []knownType {
	var types []knownType
	for name, apiVersion := range linesOf("types.txt") {
		types = append(types, knownType{strings.ToLower(name), name, apiVersion})
	}
	return types
})

func find(resourceType string) (knownType, bool) {
	i, found := slices.BinarySearchFunc(all(), strings.ToLower(resourceType), func(t knownType, key string) int { return strings.Compare(t.key, key) })
	if !found {
		return knownType{}, false
	}
	return all()[i], true
}

// Has reports whether Azure has the type, in any letter case. Types that can only be read count too.
func Has(resourceType string) bool {
	_, found := find(resourceType)
	return found || strings.EqualFold(resourceType, namelessType)
}

// Any reports whether the name of some type, in lower case, satisfies the function.
func Any(matches func(name string) bool) bool {
	return slices.ContainsFunc(all(), func(t knownType) bool { return matches(t.key) })
}

// APIVersion returns the newest stable api-version of a type, or the newest preview of one that has no other.
// It is empty if none is known.
func APIVersion(resourceType string) string {
	known, _ := find(resourceType)
	return known.apiVersion
}

// Nearest returns the known type that was probably meant, as Azure spells it, or "" if none is close.
func Nearest(resourceType string) string {
	key := strings.ToLower(resourceType)
	nearest, fewest := "", maxTypos+1
	for _, known := range all() {
		// The distance is at least the difference in length, which is far cheaper to tell.
		if max(len(key)-len(known.key), len(known.key)-len(key)) >= fewest {
			continue
		}
		if typos := levenshtein.ComputeDistance(key, known.key); typos < fewest {
			nearest, fewest = known.name, typos
		}
	}
	return nearest
}
