package suggest

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/diffreport"
	"github.com/putless/putless/pkg/internal/replay"
	"github.com/putless/putless/pkg/internal/rulefile"
	"github.com/putless/putless/pkg/rules"
)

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

// find tries the rules that hide least first: order, then the changed values, then whole arrays.
func (s search) find() (spec rulefile.Spec, err error) {
	for _, widen := range []func(*rulefile.Spec, []string) error{s.addUnordered, s.addRemedy, s.addArrays} {
		paths, err := s.left(spec)
		if err == nil && len(paths) > 0 {
			err = widen(&spec, paths)
		}
		if err != nil {
			return spec, err
		}
	}
	if paths, err := s.left(spec); err != nil {
		return spec, err
	} else if len(paths) > 0 {
		return spec, errors.New("found no rule that hides the change at " + strings.Join(paths, ", "))
	}
	return s.minimal(spec), nil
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

// addArrays gives up a declared array that has lost elements, or whose elements have no identity.
func (s search) addArrays(spec *rulefile.Spec, paths []string) error {
	baseline := diffreport.Decode(s.bodies.Baseline)
	for _, path := range paths {
		if array := arrayAbove(baseline, segmentsOf(path), 0); array != nil {
			path = patternOf(array)
		}
		spec.Preserve = append(spec.Preserve, rulefile.Preserve{Path: rulefile.Text{Value: path}, Override: true})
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
