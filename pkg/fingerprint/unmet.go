package fingerprint

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Unmet lists the declared values that a body does not show, and the extra elements of declared arrays.
// Old is what is declared and New what the body has. Letter case, location spelling, number against string and order are forgiven.
func (m *Mask) Unmet(body []byte) ([]Change, error) {
	want, err := m.normalizedTree(m.request)
	if err != nil {
		return nil, err
	}
	got, err := m.normalizedTree(body)
	if err != nil {
		return nil, err
	}
	var unmet []Change
	compareDeclared("", "", want, got, func(c Change) { unmet = append(unmet, c) })
	return unmet, nil
}

// shows reports whether got holds all that want declares.
func shows(got, want any) bool {
	all := true
	compareDeclared("", "", want, got, func(Change) { all = false })
	return all
}

// compareDeclared walks the declared value, which goes by name.
func compareDeclared(path jsontext.Pointer, name string, want, got any, report func(Change)) {
	switch declared := want.(type) {
	case nil:
		return
	case map[string]any:
		// An empty object says nothing, unless its key is the point, as in userAssignedIdentities.
		if live, ok := got.(map[string]any); ok || got == nil && (len(declared) > 0 || !isARMID([]byte(name))) {
			compareMembers(path, declared, live, report)
			return
		}
	case []any:
		if live, ok := got.([]any); ok || got == nil {
			compareElements(path, name, declared, live, report)
			return
		}
	default:
		if sameScalar(name, want, got) {
			return
		}
	}
	report(Change{Path: string(path), Old: want, New: got})
}

func compareMembers(path jsontext.Pointer, want, got map[string]any, report func(Change)) {
	spelling := spellings(got)
	for _, name := range slices.Sorted(maps.Keys(want)) {
		live, ok := got[name]
		if other, found := spelling[strings.ToLower(name)]; !ok && found {
			live = got[other]
		}
		compareDeclared(path.AppendToken(name), name, want[name], live, report)
	}
}

func compareElements(path jsontext.Pointer, name string, want, got []any, report func(Change)) {
	pairs, extra := pairElements(want, got)
	for index, declared := range want {
		at := path.AppendToken(strconv.Itoa(index))
		match, paired := pairs[index]
		if !paired && len(extra) > 0 && !hasName(declared) {
			// With nothing to know it by, take it for the next leftover, and name the values that differ.
			match, paired, extra = extra[0], true, extra[1:]
		}
		if paired {
			compareDeclared(at, name, declared, got[match], report)
		} else if declared != nil {
			report(Change{Path: string(at), Old: declared})
		}
	}
	for _, index := range extra {
		report(Change{Path: string(path.AppendToken("-")), New: got[index]})
	}
}

func hasName(element any) bool {
	_, isObject := element.(map[string]any)
	return isObject && len(identities(element)) > 0
}

// pairElements maps the indexes of declared elements to those of live ones, and lists the live ones left over.
func pairElements(want, got []any) (pairs map[int]int, extra []int) {
	byIdentity := map[string][]int{}
	for index, element := range got {
		for _, id := range identities(element) {
			byIdentity[id] = append(byIdentity[id], index)
		}
	}
	pairs = make(map[int]int, len(want))
	taken := make([]bool, len(got))
	for index, element := range want {
		match := -1
		if ids := identities(element); len(ids) > 0 {
			for candidates := byIdentity[ids[0]]; len(candidates) > 0 && match < 0; candidates = candidates[1:] {
				if !taken[candidates[0]] {
					match, byIdentity[ids[0]] = candidates[0], candidates[1:]
				}
			}
		} else {
			match = findShowing(element, got, taken, index)
		}
		if match >= 0 {
			pairs[index], taken[match] = match, true
		}
	}
	for index := range got {
		if !taken[index] {
			extra = append(extra, index)
		}
	}
	return pairs, extra
}

// findShowing looks for a free element that shows want, starting where it would be had the order held.
func findShowing(want any, got []any, taken []bool, start int) int {
	for offset := range min(len(got), maxAnonymous) {
		if index := (start + offset) % len(got); !taken[index] && shows(got[index], want) {
			return index
		}
	}
	return -1
}

func sameScalar(name string, want, got any) bool {
	a, _ := scalarText(want)
	b, ok := scalarText(got)
	if !ok {
		return false
	}
	if name = strings.ToLower(name); strings.Contains(name, "location") || strings.Contains(name, "region") {
		a, b = strings.ReplaceAll(a, " ", ""), strings.ReplaceAll(b, " ", "")
	}
	_, wantNumber := want.(json.Number)
	_, gotNumber := got.(json.Number)
	if wantNumber != gotNumber {
		a, b = asNumber(a), asNumber(b)
	}
	return strings.EqualFold(a, b)
}

func asNumber(text string) string {
	if value := jsontext.Value(text); value.Kind() == '0' && value.IsValid() && strings.TrimSpace(text) == text {
		return string(appendNumber(nil, value))
	}
	return text
}
