package remedy

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// propose gives each field that moved one rule for all elements or, where that hides too much, a rule for each by name.
func (s *search) propose() (spec rulefile.Spec, ok bool) {
	byName := map[jsontext.Pointer]bool{}
	for _, m := range s.moves {
		if m.at.ambiguous || len(spec.Removals()) > maxRules {
			return spec, false
		}
		switch m.kind {
		case reordered:
			spec.Unordered = appendNew(spec.Unordered, text(m.at.every))
		case cameOrWent:
			// Where the request leaves the array out, a PUT that carried one element would delete the others.
			if s.NameElements && s.mask.Declares(string(m.at.list)) {
				spec.Preserve = appendNew(spec.Preserve, rulefile.Preserve{Path: text(m.at.named)})
			}
		case changed:
			if path := string(m.at.before); s.mask.Declares(path) && (s.Secret(path) || s.wasSecret(path)) {
				return spec, false // A PUT would carry what Azure shows in its place, and a new secret would never be sent.
			}
			if IdentifiesElement(m.at.every) {
				return spec, false // Another element could take this one's place unseen.
			}
			if _, known := byName[m.at.every]; !known {
				byName[m.at.every] = s.NameElements && m.at.named != m.at.every && !s.sparesNeighbours(s.hiding(rulefile.Spec{}, m, false))
			}
			spec = s.hiding(spec, m, byName[m.at.every])
		}
	}
	return spec, len(spec.Removals()) > 0
}

// hiding adds the weakest kind of rule that hides a changed value. Only preserve can pick an element by name.
func (s *search) hiding(spec rulefile.Spec, m move, byName bool) rulefile.Spec {
	path := m.at.every
	if byName {
		path = m.at.named
	}
	if declared := s.mask.Declares(string(m.at.before)); declared || byName || isTag(path) {
		spec.Preserve = appendNew(spec.Preserve, rulefile.Preserve{Path: text(path), Override: declared})
	} else {
		spec.Ignore = appendNew(spec.Ignore, text(path))
	}
	return spec
}

// withWildcards deals with an object that came into being with an ignored member. Only /labels/owner* hides an empty /labels too.
func (s *search) withWildcards(spec rulefile.Spec) rulefile.Spec {
	left, err := s.left(spec)
	if err != nil {
		return spec
	}
	for i, rule := range spec.Ignore {
		parent := jsontext.Pointer(rule.Value).Parent()
		if slices.ContainsFunc(left, func(c fingerprint.Change) bool { return jsontext.Pointer(c.Path) == parent }) {
			spec.Ignore[i].Value += "*"
		}
	}
	return spec
}

func text(path jsontext.Pointer) rulefile.Text { return rulefile.Text{Value: string(path)} }

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
