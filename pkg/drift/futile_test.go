package drift

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// futileInput has repaired the paths three times in a row, and now reads the observed body.
func futileInput(t *testing.T, request, baseline, observed string, paths ...string) *history {
	t.Helper()
	h := newHistory(t)
	h.want(request, "")
	record, err := h.Request.Baseline([]byte(baseline))
	h.check(err)
	if paths == nil {
		changes, err := h.Request.mask().Diff([]byte(baseline), []byte(observed))
		h.check(err)
		for _, change := range changes {
			paths = append(paths, change.Path)
		}
	}
	record.Sequence, record.Recorded = 1, h.Now
	record.LastDrift = &Drift{Time: h.Now, Paths: firstPaths(paths), Until: h.Now.Add(24 * time.Hour)}
	for range record.LastDrift.Paths {
		record.LastDrift.Repeats = append(record.LastDrift.Repeats, futileAfter)
	}
	h.Record = record
	h.pass(time.Hour)
	return h
}

func (h *history) futileRule(observed string) string {
	h.Helper()
	return h.expect(found(observed), Put, ReasonDrift).Drift.Rule
}

func TestFutileRuleEndsTheDriftAndNoOther(t *testing.T) {
	const stranger = "0.0.0.0/0"
	for name, c := range map[string]struct{ request, baseline, observed, rule, neighbour string }{
		"reordered scalars": {
			`{"ips": ["a", "b"]}`, `{"ips": ["a", "b"]}`, `{"ips": ["b", "a"]}`,
			`{unordered: ["/ips"]}`, `{"ips": ["b", "a", "0.0.0.0/0"]}`,
		},
		"reordered named objects": {
			`{"l": [{"name": "a", "ip": "1"}, {"name": "b", "ip": "2"}]}`,
			`{"l": [{"name": "a", "ip": "1"}, {"name": "b", "ip": "2"}]}`,
			`{"l": [{"name": "b", "ip": "2"}, {"name": "a", "ip": "1"}]}`,
			`{unordered: ["/l"]}`, `{"l": [{"name": "b", "ip": "0.0.0.0/0"}, {"name": "a", "ip": "1"}]}`,
		},
		"reordered nameless objects with stamps": {
			`{"l": [{"ip": "1"}, {"ip": "2"}]}`,
			`{"l": [{"ip": "1", "at": 1}, {"ip": "2", "at": 2}]}`,
			`{"l": [{"ip": "2", "at": 3}, {"ip": "1", "at": 4}]}`,
			`{ignore: ["/l/*/at"], unordered: ["/l"]}`, `{"l": [{"ip": "0.0.0.0/0", "at": 3}, {"ip": "1", "at": 4}]}`,
		},
		"reordered at two levels": {
			`{"l": [["a", "b"], ["c", "d"]]}`, `{"l": [["a", "b"], ["c", "d"]]}`, `{"l": [["d", "c"], ["b", "a"]]}`,
			`{unordered: ["/l", "/l/*"]}`, `{"l": [["d", "c", "0.0.0.0/0"], ["b", "a"]]}`,
		},
		"reordered within an element": {
			`{"l": [{"name": "a", "ips": ["1", "2"]}]}`, `{"l": [{"name": "a", "ips": ["1", "2"]}]}`, `{"l": [{"name": "a", "ips": ["2", "1"]}]}`,
			`{unordered: ["/l/*/ips"]}`, `{"l": [{"name": "a", "ips": ["2", "1", "0.0.0.0/0"]}]}`,
		},
		"a tag with dots and slashes": {
			`{}`, `{}`, `{"tags": {"k8s.io/a~b": "x"}}`,
			`{preserve: [{path: "/tags/k8s.io~1a~0b"}]}`, `{"tags": {"k8s.io/a~b": "x", "k8s.io/other": "0.0.0.0/0"}}`,
		},
		"a declared value, a stamp and a tag at once": {
			`{"size": 1}`, `{"size": 1, "p": {"at": 1}, "tags": {"7": "a"}}`, `{"size": 2, "p": {"at": 2}, "tags": {"7": "b"}}`,
			`{ignore: ["/p/at"], preserve: [{path: "/size", override: true}, {path: "/tags/7"}]}`,
			`{"size": 2, "p": {"at": 2}, "tags": {"7": "b", "8": "0.0.0.0/0"}}`,
		},
		"a key that looks like an index": {
			`{"ports": {"80": "a", "443": "b"}}`, `{"ports": {"80": "a", "443": "b"}}`, `{"ports": {"80": "c", "443": "b"}}`,
			`{preserve: [{path: "/ports/80", override: true}]}`, `{"ports": {"80": "c", "443": "0.0.0.0/0"}}`,
		},
		"an object that comes with its member": {
			`{}`, `{}`, `{"labels": {"owner": "x"}}`,
			`{ignore: ["/labels/owner*"]}`, `{"labels": {"owner": "x", "ip": "0.0.0.0/0"}}`,
		},
		"a field of an undeclared array": {
			`{}`, `{"l": [{"name": "a", "at": 1}, {"name": "b", "at": 1}]}`, `{"l": [{"name": "a", "at": 2}, {"name": "b", "at": 1}]}`,
			`{ignore: ["/l/*/at"]}`, `{"l": [{"name": "a", "at": 2}, {"name": "0.0.0.0/0", "at": 1}]}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := futileInput(t, c.request, c.baseline, c.observed)
			atRest := h.Record
			if rule := h.futileRule(c.observed); rule != c.rule {
				t.Fatalf("the rule is %s, want %s", rule, c.rule)
			}
			h.want(c.request, c.rule)
			h.Record = atRest
			h.expect(found(c.observed), Skip, ReasonUnchanged)
			if put := h.expect(found(c.neighbour), Put, ReasonDrift).Body; strings.Contains(string(put), stranger) {
				t.Errorf("the PUT carries the stranger's edit: %s", put)
			}
		})
	}
}

func TestNoFutileRuleWhereEachWouldHideMore(t *testing.T) {
	const (
		onePool  = `{"pools": [{"name": "ours", "count": 1}]}`
		twoPools = `{"pools": [{"name": "ours", "count": 1}, {"name": "theirs", "count": 2}]}`
		scaled   = `{"pools": [{"name": "ours", "count": 1}, {"name": "theirs", "count": 3}]}`
	)
	huge := `{"n": 1, "text": "` + strings.Repeat("x", 1<<20) + `"}`
	for name, c := range map[string]struct{ request, baseline, observed string }{
		"an undeclared pool scales":        {onePool, twoPools, scaled},
		"one of two declared pools scales": {twoPools, twoPools, scaled},
		"a pool is added":                  {onePool, onePool, twoPools},
		"a declared pool is removed":       {twoPools, twoPools, onePool},
		"a pool is replaced":               {onePool, onePool, `{"pools": [{"name": "theirs", "count": 1}]}`},
		"a name changes case":              {onePool, onePool, `{"pools": [{"name": "OURS", "count": 1}]}`},
		"a field that ours could get": {
			onePool, `{"pools": [{"name": "ours", "count": 1}, {"name": "theirs", "p": {"max": 1}}]}`,
			`{"pools": [{"name": "ours", "count": 1}, {"name": "theirs", "p": {"max": 2}}]}`,
		},
		"an address is added":            {`{"ips": ["a"]}`, `{"ips": ["a"]}`, `{"ips": ["a", "0.0.0.0/0"]}`},
		"an address is added, reordered": {`{"ips": ["a", "b"]}`, `{"ips": ["a", "b"]}`, `{"ips": ["b", "a", "0.0.0.0/0"]}`},
		"a key holds a wildcard":         {`{}`, `{"tags": {}}`, `{"tags": {"*": "x"}}`},
		"a declared secret":              {`{"password": "a"}`, `{"password": "b"}`, `{"password": "c"}`},
		"a body too large to check":      {`{}`, huge, strings.Replace(huge, "1", "2", 1)},
	} {
		t.Run(name, func(t *testing.T) {
			if rule := futileInput(t, c.request, c.baseline, c.observed).futileRule(c.observed); rule != "" {
				t.Errorf("the rule is %s", rule)
			}
		})
	}
}

func TestFutileRuleLeavesOutASingleEdit(t *testing.T) {
	const observed = `{"at": 2, "size": 2}`
	if rule := futileInput(t, `{"size": 1}`, `{"at": 1, "size": 1}`, observed, "/at").futileRule(observed); rule != `{ignore: ["/at"]}` {
		t.Errorf("the rule is %s", rule)
	}
}

func TestFutileRuleCoversMoreElementsThanStatusLists(t *testing.T) {
	body := func(member string) string {
		var elements []string
		for i := range 2000 {
			elements = append(elements, fmt.Sprintf(`{"name": "e%d"%s}`, i, member))
		}
		return `{"l": [` + strings.Join(elements, ",") + `]}`
	}
	observed := body(`, "at": 2`)
	if rule := futileInput(t, body(""), body(`, "at": 1`), observed).futileRule(observed); rule != `{ignore: ["/l/*/at"]}` {
		t.Errorf("the rule is %s", rule)
	}
}

func TestRuleForADeclaredValueThatNeverShows(t *testing.T) {
	for _, c := range []struct{ request, observed, path, rule string }{
		{`{"p": {"Seen": 1, "size": 1}}`, `{"p": {"seen": 7, "size": 1, "more": 1}}`, "/p/Seen", `{preserve: [{path: "/p/seen", override: true}]}`},
		{`{"l": [{"name": "a", "n": 1}]}`, `{"l": [{"name": "A", "n": 7}]}`, "/l/0/n", `{preserve: [{path: "/l/*/n", override: true}]}`},
		{`{"l": [{"name": "a", "n": 1}, {"name": "b", "n": 1}]}`, `{"l": [{"name": "b", "n": 1}, {"name": "a", "n": 7}]}`, "/l/0/n", ""},
		{`{"ips": ["a"]}`, `{"ips": ["a", "b"]}`, "/ips/-", ""},
	} {
		h := newHistory(t)
		h.want(c.request, "")
		h.Observed = found(c.observed)
		if rule := h.suggestRule([]string{c.path}); rule != c.rule {
			t.Errorf("%s read as %s: the rule is %q, want %q", c.request, c.observed, rule, c.rule)
		}
		h.want(c.request, c.rule)
		if unmet, err := h.Request.mask().Unmet(h.Observed.Body); err != nil || (len(unmet) == 0) != (c.rule != "") {
			t.Errorf("%s read as %s under %q: unmet are %v, %v", c.request, c.observed, c.rule, unmet, err)
		}
	}
}
