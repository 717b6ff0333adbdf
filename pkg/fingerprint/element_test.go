package fingerprint

import (
	"slices"
	"testing"
)

const (
	scannerRule = `preserve: [{path: /l/*, where: {path: /resourceId, like: "*/scanners/*"}}]`
	filterRule  = `keyed: [{path: /l, by: [name, source]}]`
	poolRule    = `{keyed: [{path: /l, by: [pool]}], preserve: [/l/*]}`
	filters     = `{"l": [{"name": "a", "source": "in", "on": true}, {"name": "a", "source": "out", "on": false}]}`
)

func TestRulesAboutElementsAndInstants(t *testing.T) {
	for _, c := range []struct {
		name, rules, request, live string
		// changed is since a baseline that equals the request.
		changed, unmet []string
		carried        string
	}{
		{name: "a chosen element", rules: scannerRule, request: `{}`, live: `{"l": [{"ResourceID": "/x/Scanners/s"}]}`, carried: `{"l":[{"ResourceID":"/x/Scanners/s"}]}`},
		{name: "a stranger beside it", rules: scannerRule, request: `{"l": [{"resourceId": "mine"}]}`,
			live:    `{"l": [{"resourceId": "/x/scanners/s"}, {"resourceId": "mine"}, {"resourceId": "other"}]}`,
			changed: []string{"/l/1/resourceId"}, unmet: []string{"/l/-"}, carried: `{"l":[{"resourceId":"mine"},{"resourceId":"/x/scanners/s"}]}`},
		{name: "a chosen element that is declared", rules: scannerRule, request: `{"l": [{"resourceId": "/x/scanners/s"}]}`, live: `{"l": []}`,
			changed: []string{"/l"}, unmet: []string{"/l/0"}},
		{name: "a stranger where none is declared", rules: scannerRule, request: `{"l": []}`, live: `{"l": [ {"resourceId": "other"} , {"resourceId": "\/\u0073canners/s"}]}`,
			changed: []string{"/l"}, unmet: []string{"/l/-"}, carried: `{"l":[{"resourceId":"/scanners/s"}]}`},
		{name: "scalars", rules: `preserve: [{path: /l/*, where: {like: "10.*"}}]`, request: `{"l": ["a"]}`, live: `{"l": ["10.1", "a"]}`, carried: `{"l":["a","10.1"]}`},
		{name: "a field of chosen elements", rules: `preserve: [{path: /l/*/n, where: {path: /p/auto, like: true}}]`,
			request: `{"l": [{"name": "a", "p": {"auto": true}}, {"name": "b"}]}`, live: `{"l": [{"name": "a", "n": 1, "p": {"auto": true}}, {"name": "b", "n": 1}]}`,
			changed: []string{"/l/1/n"}, carried: `{"l":[{"n":1,"name":"a","p":{"auto":true}},{"name":"b"}]}`},
		{name: "names that repeat", rules: filterRule, request: filters,
			live: `{"l": [{"name": "a", "source": "out", "on": false}, {"name": "a", "source": "in", "on": true}]}`},
		{name: "values that change places", rules: filterRule, request: filters,
			live:    `{"l": [{"name": "a", "source": "out", "on": true}, {"name": "a", "source": "in", "on": false}]}`,
			changed: []string{"/l/0/on", "/l/1/on"}, unmet: []string{"/l/0/on", "/l/1/on"}},
		{name: "a key that is gone", rules: filterRule, request: filters, live: `{"l": [{"name": "a", "source": "out", "on": false}]}`,
			changed: []string{"/l/0/name", "/l/0/on", "/l/0/source"}, unmet: []string{"/l/0"}},
		{name: "a new key", rules: `keyed: {path: /l, by: name}`, request: `{"l": [{"name": "b"}]}`, live: `{"l": [{"name": "b"}, {"name": "a"}]}`,
			changed: []string{"/l/0/name"}, unmet: []string{"/l/-"}},
		{name: "an edit beside a foreign element", rules: poolRule, request: `{"l": [{"pool": "b", "n": 1}]}`, live: `{"l": [{"pool": "a", "n": 1}, {"pool": "b", "n": 2}]}`,
			changed: []string{"/l/0/n"}, unmet: []string{"/l/0/n"}, carried: `{"l":[{"n":1,"pool":"b"},{"n":1,"pool":"a"}]}`},
		{name: "part of a key left to Azure", rules: `{keyed: [{path: /l, by: [name, source]}], preserve: [/l/*]}`,
			request: `{"l": [{"name": "a"}]}`, live: `{"l": [{"name": "a", "source": "in"}]}`, changed: []string{"/l"}},
		{name: "one instant", rules: `instants: [/*]`, request: `{"a": "2025-03-01T08:00:00.10Z", "b": "2025-03-01T08:00:00Z"}`,
			live: `{"a": "2025-03-01T08:00:00.1\u002B00:00", "b": "2025-03-01T09:00:00+01:00"}`},
		{name: "not one instant", rules: `instants: [/*]`, request: `{"a": "2025-03-01T08:00:00Z", "b": "2025-03-01T08:00:00Z", "c": "2025-03-01T08:00:00.0000000001Z"}`,
			live:    `{"a": "2025-03-01T08:00:00+01:00", "b": "2025-03-01T08:00:00", "c": "2025-03-01T08:00:00.0000000002Z"}`,
			changed: []string{"/a", "/b", "/c"}, unmet: []string{"/a", "/b", "/c"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			mask := maskOf(t, c.rules, c.request)
			if got := pathsOf(must(mask.Diff([]byte(c.request), []byte(c.live)))(t)); !slices.Equal(got, c.changed) {
				t.Errorf("changed: %v, want %v", got, c.changed)
			}
			if got := pathsOf(must(mask.Unmet([]byte(c.live)))(t)); !slices.Equal(got, c.unmet) {
				t.Errorf("unmet: %v, want %v", got, c.unmet)
			}
			if got := must(mask.Carry([]byte(c.live), Merge{}))(t); string(got) != c.carried {
				t.Errorf("carried: %s, want %s", got, c.carried)
			}
		})
	}
}

func TestEditInAKeyedArrayIsNotCalledHidden(t *testing.T) {
	mask := maskOf(t, `{keyed: {path: /l, by: name}, instants: /at}`, `{}`)
	hidden := must(mask.Hidden(
		[]byte(`{"at": "2025-03-01T08:00:00Z", "l": [{"name": "b", "n": 1}, {"name": "a"}]}`),
		[]byte(`{"at": "2025-03-01T08:00:00+00:00", "l": [{"name": "b", "n": 2}, {"name": "a"}]}`)))(t)
	if len(hidden) != 1 || hidden[0].Rule.String() != "instants /at" {
		t.Errorf("got %+v", hidden)
	}
}

func TestConditionThatFailsPreservesNothing(t *testing.T) {
	const rule = `preserve: [{path: /n, when: {path: /p/auto}}]`
	if maskOf(t, rule, `{"p": {}}`).Preserves() || !maskOf(t, rule, `{"p": {"auto": true}}`).Preserves() {
		t.Error("Preserves does not follow the condition")
	}
}
