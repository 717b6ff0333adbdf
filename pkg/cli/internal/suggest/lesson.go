package suggest

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/preview/replay"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// lesson is one path that objects of a type have learned.
type lesson struct {
	// path has * for any element of an array.
	path      string
	orderOnly bool

	objects     int
	apiVersions map[string]bool
	// apiVersion is one of those at which no rule covers the path.
	apiVersion string
}

// addTo preserves a tag, which is writable wherever it is found.
func (l *lesson) addTo(spec rulefile.Spec) rulefile.Spec {
	switch path := (rulefile.Text{Value: l.path}); {
	case l.orderOnly:
		spec.Unordered = append(slices.Clip(spec.Unordered), path)
	case strings.HasPrefix(strings.ToLower(l.path), "/tags/"):
		spec.Preserve = append(slices.Clip(spec.Preserve), rulefile.Preserve{Path: path})
	default:
		spec.Ignore = append(slices.Clip(spec.Ignore), path)
	}
	return spec
}

// needsRule reports whether the change still draws a PUT under the catalog and the rules suggested so far.
// It fails if the lesson's own rule would not be borne out.
func (l *lesson) needsRule(catalog *rules.Catalog, resourceType string, earlier rulefile.Spec) (bool, error) {
	if _, problems := rulefile.ParseSpec("", rulefile.Join(l.addTo(rulefile.Spec{}))); len(problems) > 0 {
		return false, errors.New(problems[0].Cause)
	}
	for i, segment := range rulefile.Segments(l.path) {
		if rulefile.IsGlob(segment) && (segment != "*" || i == 0 || strings.EqualFold(l.path, "/tags/*")) {
			return false, errors.New("a name in it holds a *, which a rule would take for a wildcard")
		}
	}
	for _, l.apiVersion = range slices.Sorted(maps.Keys(l.apiVersions)) {
		gives := func(spec rulefile.Spec, t trees, action drift.Action) bool {
			outcome, err := replay.Run(catalog.For(resourceType, l.apiVersion).WithSpecs(spec), t.bodies())
			return err == nil && outcome.Action == action
		}
		if gives(earlier, l.harmless(), drift.Skip) {
			continue
		}
		if with := l.addTo(earlier); !gives(with, l.harmless(), drift.Skip) || !gives(with, l.edit(), drift.Put) {
			return false, errors.New("no rule skips that change and still catches an edit")
		}
		return true, nil
	}
	return false, nil
}

// harmless is the change that was learned.
func (l *lesson) harmless() trees {
	if l.orderOnly {
		return trees{map[string]any{}, l.body([]any{"a", "b"}), l.body([]any{"b", "a"})}
	}
	return trees{map[string]any{}, l.body("before"), l.body("after")}
}

// edit is a change at the same path that must still be repaired.
func (l *lesson) edit() trees {
	if l.orderOnly {
		return trees{l.body([]any{"a", "b"}), l.body([]any{"a", "b"}), l.body([]any{"b", "c"})}
	}
	return trees{l.body("declared"), l.body("declared"), l.body("edited")}
}

// body holds the value at the path, and nothing else.
func (l *lesson) body(value any) any {
	for _, segment := range slices.Backward(segmentsOf(l.path)) {
		if segment == "*" {
			value = []any{value}
		} else {
			value = map[string]any{segment: value}
		}
	}
	return value
}
