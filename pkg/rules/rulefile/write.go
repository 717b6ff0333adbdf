package rulefile

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// Join returns the specs as one text for ParseSpec.
func Join(specs ...Spec) []byte {
	var text []byte
	for _, spec := range specs {
		document, _ := yaml.Marshal(spec) // Any text can be written.
		text = append(append(text, "---\n"...), document...)
	}
	return text
}

// Removal is a spec less one rule.
type Removal struct {
	// Key and Rule say what is gone.
	Key  string
	Rule Text
	Rest Spec
}

// Removals lists each way to take away one rule that can turn a PUT, or a wait, into a skip.
func (s Spec) Removals() []Removal {
	var all []Removal
	add := func(key string, list func(*Spec) *[]Text) {
		for i, rule := range *list(&s) {
			rest := s
			*list(&rest) = without(*list(&s), i)
			all = append(all, Removal{key, rule, rest})
		}
	}
	// A path that is both ignored and preserved counts as one rule, since either would do for a skip.
	for i, rule := range s.Ignore {
		rest := s
		rest.Ignore = without(s.Ignore, i)
		rest.Preserve = slices.DeleteFunc(slices.Clone(s.Preserve), func(p Preserve) bool { return p.carries(rule) })
		all = append(all, Removal{"ignore", rule, rest})
	}
	for i, rule := range s.Preserve {
		if slices.ContainsFunc(s.Ignore, rule.carries) {
			continue
		}
		rest := s
		rest.Preserve = without(s.Preserve, i)
		all = append(all, Removal{"preserve", rule.Path, rest})
	}
	add("unordered", func(s *Spec) *[]Text { return &s.Unordered })
	for i, rule := range s.Keyed {
		rest := s
		rest.Keyed = without(s.Keyed, i)
		all = append(all, Removal{"keyed", rule.Path, rest})
	}
	add("instants", func(s *Spec) *[]Text { return &s.Instants })
	add("settledStates", func(s *Spec) *[]Text { return &s.SettledStates })
	return all
}

// carries reports whether all that the rule adds to an ignore rule is that a PUT carries the value.
func (p Preserve) carries(ignored Text) bool {
	return p == Preserve{Path: p.Path} && p.Path.Value == ignored.Value
}

func without[T any](list []T, i int) []T { return slices.Concat(list[:i], list[i+1:]) }
