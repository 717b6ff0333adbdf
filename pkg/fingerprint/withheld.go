package fingerprint

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// Withheld lists the undeclared values that no PUT can carry, because Azure hides them: those that the body masks, and
// those that a rule calls sensitive or write-only and that the body lacks, if it has the object that would hold them.
// hides is as in Merge, and takes nil for a value that is absent.
func (m *Mask) Withheld(body []byte, hides func(pointer string, value any) bool) []string {
	live, _ := jsonutil.Decode(body) // A body that cannot be read is reported by its hash.
	var names []string
	createOnly := m.set.CreateOnly()
	for _, rule := range m.set.Rules() {
		if slices.Contains(createOnly, rule.Path) {
			continue // No update sends it, so none can lose it.
		}
		if name := jsontext.Pointer(rule.Path).LastToken(); (rule.Kind == rules.Sensitive || rule.Kind == rules.WriteOnly) && !rulefile.IsGlob(name) {
			names = append(names, name)
		}
	}
	paths := withheld(m.top(nil), m.root.declared.only(), live, names, hides)
	slices.Sort(paths)
	return slices.Compact(paths)
}

// withheld looks in every object for the names with which the rules end.
func withheld(s spot, request, live any, names []string, hides func(string, any) bool) (paths []string) {
	if s.readOnly {
		return nil
	}
	switch current := live.(type) {
	case map[string]any:
		inRequest, spelling := membersOf(request), spellings(current)
		absent := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return spelling[strings.ToLower(name)] != "" })
		for _, name := range slices.AppendSeq(absent, maps.Keys(current)) {
			declared, _ := inRequest(name)
			paths = append(paths, withheld(s.member(name), declared, current[name], names, hides)...)
		}
	case []any:
		array, _ := request.([]any)
		declaredAt := counterparts(array, current, s.at.key())
		for index, element := range current {
			var declared any
			if at, paired := declaredAt[index]; paired {
				declared = array[at]
			}
			child, _ := s.element(index, element)
			paths = append(paths, withheld(child, declared, element, names, hides)...)
		}
	default:
		byRule := s.at != nil && (s.at.cursor.Has(rules.Sensitive) || s.at.cursor.Has(rules.WriteOnly))
		if request == nil && (byRule || live != nil && live != "") && hides(string(s.path), live) {
			paths = append(paths, string(s.path))
		}
	}
	return paths
}
