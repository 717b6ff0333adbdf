package fingerprint

import (
	"slices"
	"strings"
	"testing"
)

func TestDiffNamesPaths(t *testing.T) {
	mask := maskOf(t, "unordered: [/set]", "{}")
	changes := must(mask.Diff(
		[]byte(`{"long": [1, 2, 3], "short": [1], "set": [1, 3], "n": 9007199254740992}`),
		[]byte(`{"long": [1], "short": [1, 2, 3], "set": [3, 2, 1], "n": 9007199254740993, "tags": {"a/b": "x"}}`)))(t)
	want := []string{"/long/1", "/long/2", "/n", "/set", "/short/1", "/short/2", "/tags/a~1b"}
	if got := pathsOf(changes); !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	if last := changes[len(changes)-1]; last.Old != nil || last.New != "x" {
		t.Errorf("the new tag is %+v", last)
	}
}

// nestedRule has the shape of an Azure Policy. It is deep enough never to finish if each level doubles the work.
func nestedRule(leaf string) string {
	return strings.Repeat(`{"all": [`, 60) + leaf + strings.Repeat("]}", 60)
}

func TestUnmet(t *testing.T) {
	for _, c := range []struct {
		name, rules, request, live string
		want                       []string
	}{
		{name: "forgiven", request: `{"A": "x", "n": 1.0, "geo": [{"locationName": "westus2"}], "l": [1, 2], "e": [], "o": {}, "z": null}`,
			live: `{"a": "X", "n": "1", "geo": [{"locationName": "West US 2"}], "l": [2, 1], "z": 1, "more": 1}`},
		{name: "another value", request: `{"p": {"a": "x y"}}`, live: `{"p": {"a": "xy"}}`, want: []string{"/p/a"}},
		{name: "missing", request: `{"p": {"a": "", "b": false}}`, live: `{}`, want: []string{"/p/a", "/p/b"}},
		{name: "extra element", request: `{"l": [], "m": [1]}`, live: `{"l": [1], "m": [1, 1]}`, want: []string{"/l/-", "/m/-"}},
		{name: "by name", request: `{"l": [{"name": "a", "v": 1}, {"name": "b", "v": 2}]}`,
			live: `{"l": [{"name": "B", "v": 1}, {"name": "a", "v": 1}]}`, want: []string{"/l/1/v"}},
		{name: "by content", request: `{"l": [{"ip": 1}, {"ip": 2}]}`, live: `{"l": [{"ip": 2, "x": 1}, {"ip": 3}]}`, want: []string{"/l/0/ip"}},
		{name: "a missing identity", request: `{"ids": {"` + group + `a": {}}}`, live: `{"ids": {}}`,
			want: []string{"/ids/~1subscriptions~100000000-0000-0000-0000-000000000000~1resourcegroups~1a"}},
		{name: "deeply nested and the same", request: nestedRule("1"), live: nestedRule("1")},
		{name: "deeply nested and different", request: nestedRule("1"), live: nestedRule("2"), want: []string{strings.Repeat("/all/0", 60)}},
		{name: "someone else's", rules: `preserve: [{path: /n, override: true}, /l/*]`, request: `{"n": 1, "l": []}`, live: `{"n": 2, "l": [1]}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := pathsOf(must(maskOf(t, c.rules, c.request).Unmet([]byte(c.live)))(t)); !slices.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

func TestCarry(t *testing.T) {
	for _, c := range []struct{ name, rules, request, live, want string }{
		{"nothing to carry", `preserve: [/p/subnets]`, `{"a": 1}`, `{"a": 2, "p": {}}`, ``},
		{"left out", `preserve: [/p/subnets]`, `{"a": null}`, `{"p": {"subnets": [{"n": 9007199254740993}], "x": 1}}`, `{"a":null,"p":{"subnets":[{"n":9007199254740993}]}}`},
		{"declared", `preserve: [/l, /m]`, `{"l": [], "m": null}`, `{"l": [1], "m": [1]}`, ``},
		{"tags", `preserve: [/tags/x-*]`, `{"Tags": {"x-1": "a"}}`, `{"tags": {"X-1": "b", "x-2": "<", "y": "c"}}`, `{"Tags":{"x-1":"a","x-2":"<"}}`},
		{"foreign elements", `preserve: [/l/*]`, `{"l": [{"name": "a", "v": 1}]}`, `{"l": [{"name": "b"}, {"name": "a", "v": 2}]}`, `{"l":[{"name":"a","v":1},{"name":"b"}]}`},
		{"when", `preserve: [{path: /l/*/n, override: true, when: {path: /l/*/mode, oneOf: [auto]}}]`,
			`{"l": [{"name": "a", "n": 1}, {"name": "b", "n": 1, "mode": "Auto"}]}`, `{"l": [{"name": "b", "n": 7}, {"name": "a", "n": 8}, {"name": "c", "n": 9}]}`,
			`{"l":[{"n":1,"name":"a"},{"mode":"Auto","n":7,"name":"b"}]}`},
		{"the larger", `preserve: [{path: /*, override: true, ifGreater: true}]`, `{"a": 32, "b": 128}`, `{"a": 64, "b": 64}`, `{"a":64,"b":128}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := must(maskOf(t, c.rules, c.request).Carry([]byte(c.live), Merge{}))(t); string(got) != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestHiddenNamesTheRule(t *testing.T) {
	mask := maskOf(t, `{ignore: [/p/at], unordered: [/set], preserve: [/tags/x-*, {path: /n, override: true, ifGreater: true}]}`, `{"n": 1}`)
	var got []string
	for _, hidden := range must(mask.Hidden(
		[]byte(`{"p": {"at": 1, "v": 1}, "set": [1, 2], "n": 1}`),
		[]byte(`{"p": {"at": 2, "v": 2}, "set": [2, 1], "n": 2, "tags": {"x-1": "", "y": ""}}`)))(t) {
		got = append(got, hidden.Path+": "+hidden.Rule.String())
	}
	want := []string{"/n: preserve /n override if greater", "/p/at: ignore /p/at", "/set/0: unordered /set", "/set/1: unordered /set", "/tags/x-1: preserve /tags/x-*"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
