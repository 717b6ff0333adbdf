package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/rules/rulefile"
)

// kindAlsoRead names a second GET. The properties in its reply count as the members of the object at Path.
const kindAlsoRead Kind = "alsoRead"

func secondRead(read rulefile.AlsoRead, origin Origin) Rule {
	rule := Rule{Kind: kindAlsoRead, Path: read.At.Value, Get: read.Get, Query: map[string]string{}, Origin: origin}
	for name, value := range read.Query {
		rule.Query[name] = value.Value
	}
	return rule
}

// source describes the GET of an alsoRead rule, relative to the resource.
func (r *Rule) source() string {
	var parameters []string
	for _, name := range slices.Sorted(maps.Keys(r.Query)) {
		parameters = append(parameters, name+"="+r.Query[name])
	}
	return strings.TrimSuffix(r.Get+"?"+strings.Join(parameters, "&"), "?")
}

// SecondReads lists the alsoRead rules, one for each GET.
func (s *Set) SecondReads() []Rule {
	var reads []Rule
	for i := range s.rules {
		if rule := &s.rules[i]; rule.Kind == kindAlsoRead && !slices.ContainsFunc(reads, func(r Rule) bool { return r.source() == rule.source() }) {
			reads = append(reads, *rule)
		}
	}
	return reads
}
