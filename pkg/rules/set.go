package rules

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/weight"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// Set is the merged rules of one resource. It is immutable, and its zero value holds no rule.
type Set struct {
	rules  []Rule
	root   Cursor
	digest string
}

func newSet(all []Rule) *Set {
	root := newNode()
	var shaping []string
	for i := range all {
		rule := &all[i]
		if len(rule.segments) == 0 {
			continue
		}
		root.add(rule)
		if rule.Kind.shapesHash() {
			shaping = append(shaping, fmt.Sprintf("%q", strings.ToLower(rule.String())))
		}
	}
	slices.Sort(shaping)
	sum := sha256.Sum256([]byte(strings.Join(slices.Compact(shaping), "\n")))
	return &Set{rules: all, root: root.alone, digest: base64.RawURLEncoding.EncodeToString(sum[:12])}
}

// With returns the set plus an object's own rules, given as YAML or JSON. The name says where they are written.
func (s *Set) With(name string, text []byte) (*Set, error) {
	added, err := ownRules(name, text)
	if err != nil {
		return nil, err
	}
	return s.plus(added), nil
}

func ownRules(name string, text []byte) ([]Rule, error) {
	if len(text) == 0 {
		return nil, nil
	}
	spec, problems := rulefile.ParseSpec(name, text)
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return flatten(&spec, Origin{File: name, ADR: spec.ADR.Value}), nil
}

// These limit an object's own rules. A segment may be two bytes long, and takes some 400 for as long as the object exists.
// A second read is sent at each sync, and does not wait for quota.
const (
	maxOwnSegments    = 8192
	maxOwnSecondReads = 16
)

// WithLimited is With for rules that a tenant has written. Past a limit it returns a weight.ErrLimit,
// and with it the set plus those of the rules that have no path, which are all that a deletion needs.
func (s *Set) WithLimited(name string, text []byte) (*Set, error) {
	added, err := ownRules(name, text)
	if err != nil {
		return nil, err
	}
	var segments, secondReads int
	for i := range added {
		if segments += max(len(added[i].segments), 1); added[i].Kind == kindAlsoRead {
			secondReads++
		}
	}
	switch {
	case segments > maxOwnSegments:
		err = fmt.Errorf("%s: the rules together have more than %w of %d path segments: use * to cover several paths with one", name, weight.ErrLimit, maxOwnSegments)
	case secondReads > maxOwnSecondReads:
		err = fmt.Errorf("%s: alsoRead has more than %w of %d entries", name, weight.ErrLimit, maxOwnSecondReads)
	default:
		return s.plus(added), nil
	}
	return s.plus(slices.DeleteFunc(added, func(r Rule) bool { return len(r.segments) > 0 || r.Kind == kindAlsoRead })), err
}

// WithSpecs is With for rules that have been parsed already.
func (s *Set) WithSpecs(specs ...rulefile.Spec) *Set {
	var added []Rule
	for i := range specs {
		added = append(added, flatten(&specs[i], Origin{})...)
	}
	return s.plus(added)
}

// WithoutPreserve returns the set less its preserve rules.
func (s *Set) WithoutPreserve() *Set {
	return newSet(slices.DeleteFunc(s.Rules(), func(r Rule) bool { return r.Kind == Preserve }))
}

func (s *Set) plus(added []Rule) *Set {
	if len(added) == 0 {
		return s
	}
	return newSet(slices.Concat(s.rules, added))
}

// Rules lists the rules, layer by layer.
func (s *Set) Rules() []Rule { return slices.Clone(s.rules) }

// Digest changes when, and only when, a rule that bears on the hash does.
func (s *Set) Digest() string { return s.digest }

// Root returns the cursor at the top of a body.
func (s *Set) Root() Cursor { return s.root }

// AlwaysPut reports whether a GET says nothing about the need for a PUT.
func (s *Set) AlwaysPut() bool {
	return slices.ContainsFunc(s.rules, func(r Rule) bool { return r.Kind == AlwaysPut })
}

// WriteOnly reports whether the value at a JSON Pointer lies at or under a writeOnly rule.
func (s *Set) WriteOnly(pointer string) bool { return s.liesUnder(WriteOnly, pointer) }

// Settled reports whether a rule names the provisioningState as one of rest.
func (s *Set) Settled(state string) bool {
	return slices.ContainsFunc(s.rules, func(r Rule) bool { return r.Kind == kindSettledState && strings.EqualFold(r.Path, state) })
}

// Sensitive reports whether the value at a JSON Pointer lies under a sensitive rule.
func (s *Set) Sensitive(pointer string) bool { return s.liesUnder(Sensitive, pointer) }

func (s *Set) liesUnder(kind Kind, pointer string) bool {
	cursor := s.root
	for segment := range jsontext.Pointer(pointer).Tokens() {
		cursor = cursor.Step(segment)
		if cursor.Has(kind) {
			return true
		}
	}
	return false
}
