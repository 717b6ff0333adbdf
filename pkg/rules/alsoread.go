package rules

import "slices"

// kindAlsoRead names a child that is read along with the resource. Its properties count as the members of the object at Path.
const kindAlsoRead Kind = "alsoRead"

// SecondReads lists the alsoRead rules, one for each child.
func (s *Set) SecondReads() []Rule {
	var reads []Rule
	for i := range s.rules {
		if rule := &s.rules[i]; rule.Kind == kindAlsoRead && !slices.ContainsFunc(reads, func(r Rule) bool { return r.Get == rule.Get }) {
			reads = append(reads, *rule)
		}
	}
	return reads
}
