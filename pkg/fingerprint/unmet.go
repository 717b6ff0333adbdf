package fingerprint

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/rules"
)

// maxPathBytes keeps one long key from being copied into the path of everything below it.
const maxPathBytes = 512

// Unmet lists the declared values that a body does not show, and the extra elements of declared arrays.
// Old is what is declared and New what the body has. Letter case, location spelling, number against string and order are forgiven.
func (m *Mask) Unmet(body []byte) ([]Change, error) {
	want, err := m.requestTree()
	if err != nil {
		return nil, err
	}
	got, err := m.Tree(body)
	if err != nil {
		return nil, err
	}
	c := comparison{explain: true}
	c.value(m.root.cursor, "", "", want, got)
	return c.unmet, nil
}

func (m *Mask) requestTree() (any, error) {
	root := *m.root
	root.inRequest = true
	return (&Mask{root: &root}).Tree(m.request)
}

// shows reports whether got holds all that want declares.
func shows(got, want any) bool {
	var c comparison
	c.value(rules.Cursor{}, "", "", want, got)
	return len(c.unmet) == 0
}

// comparison walks a declared value beside a live one.
type comparison struct {
	// explain asks for every difference and its path. Without it, the first one ends the walk.
	explain bool
	unmet   []Change
}

func (c *comparison) report(path jsontext.Pointer, want, got any) {
	c.unmet = append(c.unmet, Change{Path: string(path), Old: want, New: got})
}

func (c *comparison) below(path jsontext.Pointer, segment string) jsontext.Pointer {
	if !c.explain || len(path)+len(segment) > maxPathBytes {
		return path
	}
	return path.AppendToken(segment)
}

// value compares the declared value that goes by name.
func (c *comparison) value(cursor rules.Cursor, path jsontext.Pointer, name string, want, got any) {
	if want == nil || !c.explain && len(c.unmet) > 0 {
		return
	}
	switch declared := want.(type) {
	case map[string]any:
		// An empty object declares nothing, unless its key carries the meaning, as in userAssignedIdentities.
		mayBeAbsent := len(declared) > 0 || !isARMID([]byte(name))
		if live, ok := got.(map[string]any); ok || got == nil && mayBeAbsent {
			c.members(cursor, path, declared, live)
			return
		}
	case []any:
		if live, ok := got.([]any); ok || got == nil {
			c.elements(cursor, path, name, declared, live)
			return
		}
	default:
		if sameScalar(name, want, got) {
			return
		}
	}
	c.report(path, want, got)
}

func (c *comparison) members(cursor rules.Cursor, path jsontext.Pointer, want, got map[string]any) {
	if id, _ := got["id"].(string); len(got) == 1 && isARMID([]byte(id)) && want["id"] != nil {
		want = map[string]any{"id": want["id"]} // A reference. Clients send the whole object that it points at, and Azure keeps only the ID.
	}
	spelling := spellings(got)
	for _, name := range slices.Sorted(maps.Keys(want)) {
		live, ok := got[name]
		if other, found := spelling[strings.ToLower(name)]; !ok && found {
			live = got[other]
		}
		c.value(cursor.Step(name), c.below(path, name), name, want[name], live)
	}
}

// elements walks no pair twice for one answer, which would take time exponential in the depth.
func (c *comparison) elements(cursor rules.Cursor, path jsontext.Pointer, name string, want, got []any) {
	by := cursor.Key()
	pairs, extra := pairElements(want, got, by)
	for index, declared := range want {
		at, inside := c.below(path, strconv.Itoa(index)), cursor.Step(strconv.Itoa(index))
		match, paired := pairs[index]
		switch {
		case paired && hasName(declared, by):
			c.value(inside, at, name, declared, got[match])
		case paired:
			continue // It was paired because it has all the declared values, so there is no difference to report.
		case len(extra) > 0 && !hasName(declared, by) && (c.explain || len(identities(declared, by)) > 0):
			// It has no name or ID, so compare it with the next unpaired live element, and report the values that differ.
			c.value(inside, at, name, declared, got[extra[0]])
			extra = extra[1:]
		case declared != nil:
			c.report(at, declared, nil)
		}
	}
	for _, index := range extra {
		c.report(c.below(path, "-"), nil, got[index])
	}
}

func hasName(element any, by []string) bool {
	_, isObject := element.(map[string]any)
	return isObject && len(identities(element, by)) > 0
}

// pairElements maps the indexes of declared elements to those of live ones, and lists the live ones left over.
func pairElements(want, got []any, by []string) (pairs map[int]int, extra []int) {
	byIdentity := map[string][]int{}
	for index, element := range got {
		for _, id := range identities(element, by) {
			byIdentity[id] = append(byIdentity[id], index)
		}
	}
	pairs = make(map[int]int, len(want))
	taken := make([]bool, len(got))
	for index, element := range want {
		match := -1
		if ids := identities(element, by); len(ids) > 0 {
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
