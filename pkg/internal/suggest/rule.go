package suggest

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/diffreport"
	"github.com/putless/putless/pkg/internal/replay"
	"github.com/putless/putless/pkg/internal/rulefile"
	"github.com/putless/putless/pkg/rules"
)

// maxWidenings is how many levels above a change a rule may go.
const maxWidenings = 8

// search looks for rules under which a pair of bodies no longer drifts.
type search struct {
	base   *rules.Set
	bodies replay.Bodies
}

// left lists the paths that still drift once the spec is added.
func (s search) left(spec rulefile.Spec) ([]string, error) {
	set, err := s.base.With("the suggested rule", rulefile.Join(spec))
	if err != nil {
		return nil, err
	}
	changes, err := replay.Changes(set, s.bodies)
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths, err
}

// find tries the rules that hide least first: order, then the changed values, then what holds them.
func (s search) find() (spec rulefile.Spec, err error) {
	steps := []func(*rulefile.Spec, []string) error{s.addUnordered, s.addRemedy, addWildcards}
	for i := range len(steps) + maxWidenings {
		paths, err := s.left(spec)
		if err != nil || len(paths) == 0 {
			return s.minimal(spec), err
		}
		widen := s.addContainers
		if i < len(steps) {
			widen = steps[i]
		}
		if err := widen(&spec, paths); err != nil {
			return spec, err
		}
	}
	return spec, errors.New("found no rule that hides the change")
}

func (s search) addUnordered(spec *rulefile.Spec, paths []string) error {
	baseline, tried := diffreport.Decode(s.bodies.Baseline), map[jsontext.Pointer]bool{}
	for _, path := range paths {
		for depth := 0; ; depth++ {
			array := arrayAbove(baseline, segmentsOf(path), depth)
			if array == nil {
				break
			}
			pointer := pointerOf(array)
			if tried[pointer] {
				continue
			}
			tried[pointer] = true
			rule := rulefile.Text{Value: patternOf(array)}
			left, err := s.left(rulefile.Spec{Unordered: []rulefile.Text{rule}})
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(left, func(path string) bool { return pointer.Contains(jsontext.Pointer(path)) }) {
				spec.Unordered = append(spec.Unordered, rule)
			}
		}
	}
	return nil
}

// addRemedy adds the rules that status names for futile PUTs.
func (s search) addRemedy(spec *rulefile.Spec, paths []string) error {
	request, err := drift.NewRequest(replay.Key(), s.base, drift.Desired{Body: s.bodies.Desired})
	if err != nil {
		return err
	}
	remedy, problems := rulefile.ParseSpec("the suggested rule", []byte(request.Remedy(paths)))
	spec.Ignore, spec.Preserve = remedy.Ignore, remedy.Preserve
	return problems.Err()
}

// addWildcards deals with an object that came into being with a hidden member. Only /labels/owner* hides an empty /labels too.
func addWildcards(spec *rulefile.Spec, paths []string) error {
	widen := func(rule *rulefile.Text) {
		if slices.Contains(paths, string(jsontext.Pointer(rule.Value).Parent())) && !strings.HasSuffix(rule.Value, "*") {
			rule.Value += "*"
		}
	}
	for i := range spec.Ignore {
		widen(&spec.Ignore[i])
	}
	for i := range spec.Preserve {
		widen(&spec.Preserve[i].Path)
	}
	return nil
}

// addContainers gives up a whole array or object, such as an array that has lost a declared element.
func (s search) addContainers(spec *rulefile.Spec, paths []string) error {
	mask, err := fingerprint.NewMask(s.base, s.bodies.Desired)
	if err != nil {
		return err
	}
	baseline := diffreport.Decode(s.bodies.Baseline)
	for _, path := range paths {
		if array := arrayAbove(baseline, segmentsOf(path), 0); array != nil {
			path = string(pointerOf(array))
		}
		rule := rulefile.Preserve{Path: rulefile.Text{Value: path}, Override: mask.Declares(path)}
		if !slices.Contains(spec.Preserve, rule) {
			spec.Preserve = append(spec.Preserve, rule)
		}
	}
	return nil
}

// minimal drops the rules that others have made needless.
func (s search) minimal(spec rulefile.Spec) rulefile.Spec {
	for i := len(spec.Removals()) - 1; i >= 0; i-- {
		rest := spec.Removals()[i].Rest
		if left, err := s.left(rest); err == nil && len(left) == 0 {
			spec = rest
		}
	}
	return spec
}

func pointerOf(segments []string) (pointer jsontext.Pointer) {
	for _, segment := range segments {
		pointer = pointer.AppendToken(segment)
	}
	return pointer
}

// patternOf puts * for each index.
func patternOf(segments []string) string {
	segments = slices.Clone(segments)
	for i, segment := range segments {
		if strings.Trim(segment, "0123456789") == "" {
			segments[i] = "*"
		}
	}
	return string(pointerOf(segments))
}
