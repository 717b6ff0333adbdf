package fingerprint

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"
)

// TestMain fixes the seed, so that a run is repeatable. Flags given to go test still win.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// Few names, so that rules and bodies meet.
var names = []string{"a", "b", "id", "tags", "x/y", "é"}

func object(t *rapid.T, depth int) map[string]any {
	members := map[string]any{}
	for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 1, 4).Draw(t, "names") {
		members[name] = value(t, depth-1)
	}
	return members
}

func value(t *rapid.T, depth int) any {
	switch kind := rapid.IntRange(0, 2+3*min(depth, 1)).Draw(t, "kind"); kind {
	case 0:
		return rapid.String().Draw(t, "string")
	case 1:
		return json.Number(strconv.FormatInt(rapid.Int64().Draw(t, "number"), 10))
	case 2:
		return rapid.Bool().Draw(t, "bool")
	case 3:
		elements := make([]any, rapid.IntRange(1, 3).Draw(t, "length"))
		for i := range elements {
			elements[i] = value(t, depth-1)
		}
		return elements
	}
	return object(t, depth)
}

// spell writes a value with random key order, spacing, escapes and number spelling.
func spell(t *rapid.T, tree any) string {
	space := rapid.SampledFrom([]string{"", " ", "\r\n\t"}).Draw(t, "space")
	var parts []string
	switch v := tree.(type) {
	case map[string]any:
		for _, name := range rapid.Permutation(slices.Sorted(maps.Keys(v))).Draw(t, "order") {
			parts = append(parts, spell(t, name)+":"+spell(t, v[name]))
		}
		return space + "{" + strings.Join(parts, ",") + "}"
	case []any:
		for _, element := range v {
			parts = append(parts, spell(t, element))
		}
		return "[" + strings.Join(parts, ",") + "]" + space
	case json.Number:
		return space + string(v) + rapid.SampledFrom([]string{"", ".0", "e0", ".00E+0"}).Draw(t, "suffix")
	case string:
		if rapid.Bool().Draw(t, "escaped") {
			for _, unit := range utf16.Encode([]rune(v)) {
				parts = append(parts, fmt.Sprintf(`\u%04X`, unit))
			}
			return `"` + strings.Join(parts, "") + `"` + space
		}
	}
	return string(must(json.Marshal(tree))(t))
}

// edit changes one scalar in place, and returns its path.
func edit(t *rapid.T, tree any) []string {
	step := func(segment string, inner any, set func(any)) []string {
		text, isScalar := scalarText(inner)
		if !isScalar {
			return append([]string{segment}, edit(t, inner)...)
		}
		set(text + "!")
		return []string{segment}
	}
	if members, ok := tree.(map[string]any); ok {
		name := rapid.SampledFrom(slices.Sorted(maps.Keys(members))).Draw(t, "member")
		return step(name, members[name], func(v any) { members[name] = v })
	}
	elements := tree.([]any)
	index := rapid.IntRange(0, len(elements)-1).Draw(t, "index")
	return step(strconv.Itoa(index), elements[index], func(v any) { elements[index] = v })
}

// someRules returns rules of every kind but override, and the patterns of those that hide something.
func someRules(t *rapid.T) (text string, hiding [][]string) {
	byKind := map[string][]string{}
	for range rapid.IntRange(0, 6).Draw(t, "rules") {
		kind := rapid.SampledFrom([]string{"ignore", "preserve", "unordered", "sensitive"}).Draw(t, "key")
		segments := rapid.SliceOfN(rapid.SampledFrom(append([]string{"*", "*", "*"}, names...)), 1, 3).Draw(t, "pattern")
		var pointer jsontext.Pointer
		for _, segment := range segments {
			pointer = pointer.AppendToken(segment)
		}
		if byKind[kind] = append(byKind[kind], string(pointer)); kind == "ignore" || kind == "preserve" {
			hiding = append(hiding, segments)
		}
	}
	return string(must(json.Marshal(byKind))(t)), hiding
}

func TestSpellingNeverChangesAHash(t *testing.T) {
	key := keyOf(t, 1)
	rapid.Check(t, func(t *rapid.T) {
		ruleText, _ := someRules(t)
		request, body := object(t, 3), object(t, 4)
		a, b := maskOf(t, ruleText, spell(t, request)), maskOf(t, ruleText, spell(t, request))
		if string(a.Request()) != string(b.Request()) {
			t.Fatalf("the request came out as %s and as %s", a.Request(), b.Request())
		}
		if one, other := normalized(t, a, spell(t, body)), normalized(t, b, spell(t, body)); key.Hash([]byte(one)) != key.Hash([]byte(other)) {
			t.Fatalf("the body came out as %s and as %s", one, other)
		}
	})
}

func expectEditShows(t *rapid.T, key *Key, mask *Mask, before, after string) {
	if one, other := normalized(t, mask, before), normalized(t, mask, after); key.Hash([]byte(one)) == key.Hash([]byte(other)) {
		t.Fatalf("%s and %s both came out as %s", before, after, one)
	}
	if len(must(mask.Diff([]byte(before), []byte(after)))(t)) == 0 {
		t.Fatalf("no diff between %s and %s", before, after)
	}
}

func TestAnEditOutsideTheRulesChangesTheHash(t *testing.T) {
	key := keyOf(t, 1)
	rapid.Check(t, func(t *rapid.T) {
		ruleText, hiding := someRules(t)
		body := object(t, 4)
		before, path := spell(t, body), edit(t, body)
		for _, pattern := range hiding {
			covers := func(segment, step string) bool {
				_, notIndex := strconv.Atoi(step) // An element also goes by its name.
				return segment == "*" || segment == step || notIndex == nil
			}
			if len(pattern) <= len(path) && slices.EqualFunc(pattern, path[:len(pattern)], covers) {
				t.Skip("the edit is under a rule")
			}
		}
		expectEditShows(t, key, maskOf(t, ruleText, spell(t, object(t, 3))), before, spell(t, body))
	})
}

func TestNoRuleButOverrideHidesADeclaredValue(t *testing.T) {
	key := keyOf(t, 1)
	rapid.Check(t, func(t *rapid.T) {
		ruleText, _ := someRules(t)
		body := object(t, 4)
		request := spell(t, body)
		edit(t, body)
		expectEditShows(t, key, maskOf(t, ruleText, request), request, spell(t, body))
	})
}

func TestCarryKeepsEveryDeclaredValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ruleText, _ := someRules(t)
		request := spell(t, object(t, 3))
		carried := must(maskOf(t, ruleText, request).Carry([]byte(spell(t, object(t, 3))), Merge{}))(t)
		if carried == nil {
			return
		}
		for _, unmet := range must(maskOf(t, "", request).Unmet(carried))(t) {
			if unmet.Old != nil {
				t.Fatalf("%s lost %s of %s", carried, unmet.Path, request)
			}
		}
	})
}

func FuzzNormalize(f *testing.F) {
	f.Add(`{"l": [{"name": "a", "n": 1.50e3}], "tags": {"x": "\ud83d"}}`, `{"l": [{"n": "2", "name": "A", "etag": 1}, null], "s": [2, 1], "location": "A b"}`)
	f.Fuzz(func(t *testing.T, request, body string) {
		plain := maskOf(t, "unordered: [/s]", "{}")
		once, err := plain.Normalize([]byte(body))
		if err != nil {
			return
		}
		if twice := normalized(t, plain, string(once)); !json.Valid(once) || twice != string(once) {
			t.Fatalf("%s came out as %s, and that as %s", body, once, twice)
		}
		if _, err := plain.Normalize([]byte(request)); err != nil {
			return
		}
		mask := maskOf(t, `{ignore: [/*/*], preserve: [/l/*, {path: /l/*/n, override: true, ifGreater: true, when: {path: /l/*/name}}]}`, request)
		must(mask.Unmet([]byte(body)))(t)
		must(mask.Hidden([]byte(request), []byte(body)))(t)
		if carried := must(mask.Carry([]byte(body), Merge{}))(t); carried != nil && !json.Valid(carried) {
			t.Fatalf("carried into %s", carried)
		}
	})
}
