package suggest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// ErrNothingLearned means that learning has found nothing that the rules lack.
var ErrNothingLearned = errors.New("no object has learned a path that the rules do not already cover")

// Learner is an object of the fleet, and what its status says that it has learned.
type Learner struct {
	Type string
	// APIVersion is "" if unknown.
	APIVersion string
	Learned    []string
}

// typeEvidence is what the objects of one type have learned.
type typeEvidence struct {
	resourceType string
	objects      int
	// lessons are by path in lower case, as status spells it.
	lessons map[string]*lesson
}

// FromLearned makes one suggestion for each type. The notes tell of paths for which no rule can be written.
func FromLearned(catalog *rules.Catalog, fleet []Learner) (suggestions []*Suggestion, notes []string, err error) {
	taken := map[string]bool{}
	for _, evidence := range byType(fleet) {
		var spec rulefile.Spec
		var kept []*lesson
		for _, l := range evidence.ordered() {
			switch needed, err := l.needsRule(catalog, evidence.resourceType, spec); {
			case err != nil:
				notes = append(notes, textutil.Escape(fmt.Sprintf("%s: left out %s: %v", evidence.resourceType, l.path, err)))
			case needed:
				spec, kept = l.addTo(spec), append(kept, l)
			}
		}
		if len(kept) == 0 {
			continue
		}
		name := nameFor(evidence.resourceType, kept[0].path)
		for n, base := 2, name; taken[name]; n++ {
			name = fmt.Sprintf("%s-%d", base, n)
		}
		taken[name] = true
		s, err := evidence.render(name, spec, kept)
		if err != nil {
			return nil, notes, fmt.Errorf("%s: %w", evidence.resourceType, err)
		}
		suggestions = append(suggestions, s)
	}
	if len(suggestions) == 0 {
		return nil, notes, ErrNothingLearned
	}
	return suggestions, notes, nil
}

// byType ignores letter case, as ARM does, and counts an object once for each path.
func byType(fleet []Learner) []*typeEvidence {
	types := map[string]*typeEvidence{}
	for _, object := range fleet {
		if !rulefile.IsType(object.Type) || rulefile.IsGlob(object.Type) {
			continue
		}
		key := strings.ToLower(object.Type)
		if types[key] == nil {
			types[key] = &typeEvidence{resourceType: object.Type, lessons: map[string]*lesson{}}
		}
		evidence, counted := types[key], map[string]bool{}
		evidence.resourceType = min(evidence.resourceType, object.Type)
		evidence.objects++
		for _, learned := range object.Learned {
			key := strings.ToLower(learned)
			if counted[key] {
				continue
			}
			if counted[key] = true; evidence.lessons[key] == nil {
				path, orderOnly := strings.CutSuffix(learned, drift.OrderSuffix)
				evidence.lessons[key] = &lesson{path: path, orderOnly: orderOnly, apiVersions: map[string]bool{}}
			}
			evidence.lessons[key].objects++
			evidence.lessons[key].apiVersions[object.APIVersion] = true
		}
	}
	return slices.SortedFunc(maps.Values(types), func(a, b *typeEvidence) int { return strings.Compare(a.resourceType, b.resourceType) })
}

// ordered puts a lesson before those that its rule would cover.
func (e *typeEvidence) ordered() []*lesson {
	rank := func(l *lesson) int {
		if l.orderOnly {
			return 1
		}
		return 0
	}
	return slices.SortedFunc(maps.Values(e.lessons), func(a, b *lesson) int {
		return cmp.Or(rank(a)-rank(b), slices.Compare(rulefile.Segments(a.path), rulefile.Segments(b.path)))
	})
}

func (e *typeEvidence) render(name string, spec rulefile.Spec, lessons []*lesson) (*Suggestion, error) {
	entry := entryYAML{Type: e.resourceType, ADR: name, Spec: spec}
	var evidence strings.Builder
	fmt.Fprintf(&evidence, "Objects of the type %s: %d. An object learns a path once repairs have failed to put its value back.\n", code(e.resourceType), e.objects)
	evidence.WriteString("Status holds no value from a body, so the values in the cases are made up.\n\n")
	for _, l := range lessons {
		what := "a change at "
		if l.orderOnly {
			what = "a new order of "
		}
		entry.Cases = append(entry.Cases,
			newCase(what+l.path+" is not drift", l.apiVersion, l.harmless(), drift.Skip),
			newCase("an edit to what is declared at "+l.path+" is caught", l.apiVersion, l.edit(), drift.Put))
		fmt.Fprintf(&evidence, "- %d of %d objects learned that %s%s outlasts a PUT.\n", l.objects, e.objects, what, code(l.path))
	}
	evidence.WriteString("\nA rule holds for every object of the type, with no further test. Leave out a path that may be the only sign\n" +
		"of a new secret, or of a resource that was deleted and made again.\n")
	return assemble(name, "What "+code(e.resourceType)+" objects have learned is not drift", evidence.String(), []entryYAML{entry})
}
