// Package remedy finds the narrowest rules that end a drift, and checks them before it offers them. It does no I/O.
//
// It is not part of the library that the manual describes, and may change in any release.
package remedy

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/internal/secret"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// Each rule costs a few passes over the bodies, so these two bound the work.
const (
	maxBodyBytes = 1 << 20
	maxRules     = 32
)

// ErrNoRule means that whatever would end the drift would hide other edits too.
var ErrNoRule = errors.New("any rule that ignored this drift would hide other changes too")

// Drift is a difference between two bodies that someone wants to stop counting.
type Drift struct {
	// Rules are those in force.
	Rules             *rules.Set
	Request, Observed []byte
	// Baseline is nil where the difference is between the request and the observed body.
	Baseline []byte
	// Paths picks the differences to end, as Mask.Diff or Mask.Unmet names them. The others must go on counting.
	Paths []string
	// Secret reports whether the request holds a secret at a JSON Pointer.
	Secret func(pointer string) bool
	// NameElements lets a rule pick one element of an array by its name, and so quote a value from a body.
	NameElements bool
}

// Find returns rules under which the paths no longer differ, while edits beside them are still caught and still undone by a PUT.
func Find(d Drift) (rulefile.Spec, error) {
	s, err := newSearch(d)
	if err != nil {
		return rulefile.Spec{}, err
	}
	spec, ok := s.propose()
	if !ok || len(spec.Removals()) > maxRules {
		return rulefile.Spec{}, ErrNoRule
	}
	if !s.ends(spec) {
		if spec = s.withWildcards(spec); !s.ends(spec) {
			return rulefile.Spec{}, ErrNoRule
		}
	}
	if spec = s.minimal(spec); !s.sparesNeighbours(spec) {
		return rulefile.Spec{}, ErrNoRule
	}
	return spec, nil
}

type search struct {
	Drift
	// mask is that of the rules in force.
	mask *fingerprint.Mask
	// shapes are the paths with * for each index, and holders the shapes with all that lies above them.
	paths, shapes, holders pathSet
	// moves are those at the paths.
	moves []move
	probe probe
	// wasSecret judges the values of the body that the moves start from.
	wasSecret func(pointer string) bool
}

func newSearch(d Drift) (*search, error) {
	if max(len(d.Request), len(d.Baseline), len(d.Observed)) > maxBodyBytes {
		return nil, fmt.Errorf("cannot suggest a rule for a body of more than %d MiB", maxBodyBytes>>20)
	}
	mask, err := fingerprint.NewMask(d.Rules, d.Request)
	if err != nil {
		return nil, err
	}
	s := &search{Drift: d, mask: mask, paths: pathSet{}, shapes: pathSet{}, holders: pathSet{}}
	for _, path := range d.Paths {
		pointer := jsontext.Pointer(path)
		s.paths[pointer], s.shapes[ShapeOf(pointer)] = true, true
		s.holders.addWithParents(ShapeOf(pointer))
	}
	reference := d.Baseline
	if reference == nil {
		reference = d.Request
	}
	normalized, err := mask.Normalize(reference)
	if err != nil {
		return nil, err
	}
	s.wasSecret = secret.Test{Ruled: d.Rules.Sensitive}.In(normalized)
	before, err := jsonutil.Decode(normalized)
	if err != nil {
		return nil, err
	}
	after, err := mask.Tree(d.Observed)
	if err != nil {
		return nil, err
	}
	if s.moves = s.atPaths(movesBetween(before, after, d.Baseline == nil)); len(s.moves) == 0 {
		return nil, ErrNoRule
	}
	s.probe, err = newProbe(mask, after, s.moves)
	return s, err
}

// atPaths keeps the moves that the paths speak of.
func (s *search) atPaths(moves []move) []move {
	return slices.DeleteFunc(moves, func(m move) bool {
		switch {
		case s.paths.covers(m.at.before), s.Baseline != nil && s.paths.covers(m.at.after):
			return false
		case m.kind != changed:
			// A comparison by position reports these as changes within the elements.
			return !s.holders[ShapeOf(m.at.list)]
		default:
			// The list of paths may have been cut short, where a field moves in each of many elements.
			return !s.shapes[ShapeOf(m.at.before)] || s.mask.Declares(string(m.at.before))
		}
	})
}

// with returns the mask that a user would get by pasting the rules.
func (s *search) with(spec rulefile.Spec) (*fingerprint.Mask, error) {
	set, err := s.Rules.With("the suggested rule", []byte(Line(spec)))
	if err != nil {
		return nil, err
	}
	return fingerprint.NewMask(set, s.Request)
}

// left lists what still differs at, above or below the paths, in any element.
func (s *search) left(spec rulefile.Spec) ([]fingerprint.Change, error) {
	mask, err := s.with(spec)
	if err != nil {
		return nil, err
	}
	var changes []fingerprint.Change
	if s.Baseline == nil {
		changes, err = mask.Unmet(s.Observed)
	} else {
		changes, err = mask.Diff(s.Baseline, s.Observed)
	}
	return slices.DeleteFunc(changes, func(c fingerprint.Change) bool {
		shape := ShapeOf(jsontext.Pointer(c.Path))
		return !s.shapes.covers(shape) && !s.holders[shape]
	}), err
}

func (s *search) ends(spec rulefile.Spec) bool {
	left, err := s.left(spec)
	return err == nil && len(left) == 0
}

func (s *search) sparesNeighbours(spec rulefile.Spec) bool {
	mask, err := s.with(spec)
	return err == nil && s.probe.passes(mask)
}

// minimal drops the rules that others have made needless.
func (s *search) minimal(spec rulefile.Spec) rulefile.Spec {
	for i := len(spec.Removals()) - 1; i >= 0 && len(spec.Removals()) > 1; i-- {
		if rest := spec.Removals()[i].Rest; s.ends(rest) {
			spec = rest
		}
	}
	return spec
}
