package textutil

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the first of the candidates that a name is most likely a misspelling of, or "".
// It allows one slip in a short name and up to three in a long one. Letter case is no slip.
func Nearest(name string, candidates []string) (nearest string) {
	fewest := min(len(name)/6, 2) + 2
	for _, other := range candidates {
		// The distance is at least the difference in length, which is far cheaper to tell.
		if max(len(other)-len(name), len(name)-len(other)) >= fewest || strings.EqualFold(other, name) {
			continue
		}
		if slips := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(other)); slips < fewest {
			nearest, fewest = other, slips
		}
	}
	return nearest
}
