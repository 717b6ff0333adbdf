package fingerprint

import "slices"

// counterparts maps the indexes of live elements to those of the declared ones that they stand for.
//
// An element with no identity may have drifted, or may hold a value that Azure hides. It is then paired with the
// live one that shows most of its values, if that is at least half of them.
func counterparts(want, got []any, by []string) map[int]int {
	pairs, extra := pairElements(want, got, by)
	declaredAt := make(map[int]int, len(want))
	for declared, live := range pairs {
		declaredAt[live] = declared
	}
	extra = extra[:min(len(extra), maxAnonymous)]
	for declared, element := range want[:min(len(want), maxAnonymous)] {
		if _, paired := pairs[declared]; paired || len(identities(element, by)) > 0 {
			continue
		}
		best, most := -1, max((shownLeaves(element, element)+1)/2, 1)-1
		for at, live := range extra {
			if shown := shownLeaves(element, got[live]); shown > most {
				best, most = at, shown
			}
		}
		if best >= 0 {
			declaredAt[extra[best]] = declared
			extra = slices.Delete(extra, best, best+1)
		}
	}
	return declaredAt
}

// shownLeaves counts the declared values that got shows. An array counts as one.
func shownLeaves(want, got any) (count int) {
	object, isObject := want.(map[string]any)
	if !isObject && want != nil && shows(got, want) {
		return 1
	}
	for name, member := range object {
		count += shownLeaves(member, memberOf(got, name))
	}
	return count
}

// isShared reports whether a declared array leaves room for the elements of others, as a list with a merge key does
// in Kubernetes. Any other array is one value, and an empty one says that there should be no element.
func isShared(want []any, by []string) bool {
	return len(want) > 0 && !slices.ContainsFunc(want, func(element any) bool { return !hasName(element, by) })
}
