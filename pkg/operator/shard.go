package operator

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

const unshardedLease = "putless-operator"

// parseShard returns nil for a selector that takes every object.
func parseShard(text string) (labels.Selector, error) {
	selector, err := labels.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("--shard-selector must be a label selector, such as putless.dev/shard=a or !putless.dev/shard: %w", err)
	}
	if selector.Empty() {
		return nil, nil
	}
	return selector, nil
}

// leaseName is the same for all spellings of a selector, so that they exclude each other.
func leaseName(selector labels.Selector) string {
	if selector == nil {
		return unshardedLease
	}
	requirements, _ := selector.Requirements()
	var terms []string
	for _, r := range requirements {
		operator := r.Operator()
		switch operator {
		case selection.Equals, selection.DoubleEquals:
			operator = selection.In
		case selection.NotEquals:
			operator = selection.NotIn
		}
		terms = append(terms, fmt.Sprintf("%s %s %q", r.Key(), operator, r.Values().List()))
	}
	slices.Sort(terms)
	digest := sha256.Sum256([]byte(strings.Join(slices.Compact(terms), ",")))
	return fmt.Sprintf("%s-%x", unshardedLease, digest[:8])
}
