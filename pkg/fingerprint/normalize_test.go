package fingerprint

import (
	"cmp"
	"strings"
	"testing"
)

func TestWhatCounts(t *testing.T) {
	const (
		autoscale = `preserve: [{path: /pools/*/count, override: true, when: {path: /pools/*/auto}}]`
		pools     = `{"pools": [{"name": "a", "count": 1, "auto": true}, {"name": "b", "count": 1, "auto": false}]}`
		grows     = `preserve: [{path: /size, override: true, ifGreater: true}]`
	)
	for _, c := range []struct {
		name, rules, request, a, b string
		counts                     bool
	}{
		{name: "key order, spacing and escapes", a: `{"a": "é/", "b": 1}`, b: `{"b":1,"\u0061":"\u00e9\/"}`},
		{name: "number spelling", a: `{"a": [100, 0.5, 0, 1e30]}`, b: `{"a": [1.0E2, 5e-1, -0.0, 1000000000000000000000000000000]}`},
		{name: "large integers", a: `{"a": 9007199254740992}`, b: `{"a": 9007199254740993}`, counts: true},
		{name: "number against string", a: `{"a": 1}`, b: `{"a": "1"}`, counts: true},
		{name: "null against absent", a: `{"a": null}`, b: `{}`},
		{name: "empty object against absent", a: `{"a": {}}`, b: `{}`, counts: true},
		{name: "empty array against absent", a: `{"a": []}`, b: `{}`, counts: true},
		{name: "array order", a: `{"a": [1, 2]}`, b: `{"a": [2, 1]}`, counts: true},
		{name: "case in an ID", a: `{"` + group + `A": "` + group + `B"}`, b: `{"` + group + `a": "` + strings.ToUpper(group) + `b"}`},
		{name: "case in a URL path", a: `{"a": "/subscriptions/Gold"}`, b: `{"a": "/subscriptions/gold"}`, counts: true},
		{name: "top-level spelling", a: `{"name": "A", "type": "B", "location": "West US 2"}`, b: `{"name": "a", "type": "b", "location": "westus2"}`},
		{name: "case in a nested name", a: `{"sku": {"name": "A"}}`, b: `{"sku": {"name": "a"}}`, counts: true},
		{name: "etags", a: `{"etag": "1", "properties": {"eTag": "1", "l": [{"ETag": "1"}]}}`, b: `{"properties": {"l": [{"ETag": "2"}]}}`},
		{name: "a tag named etag", a: `{"tags": {"etag": "1"}}`, b: `{"tags": {"etag": "2"}}`, counts: true},
		{name: "a declared etag in the user's map", request: `{"m": {"etag": "1"}}`, a: `{"m": {"etag": "1"}}`, b: `{"m": {"etag": "2"}}`, counts: true},
		{name: "a pasted top-level etag", request: `{"etag": "1"}`, a: `{"etag": "1"}`, b: `{"etag": "2"}`},
		{name: "a child that is updating", a: `{"l": [{"provisioningState": "Succeeded"}]}`, b: `{"l": [{"provisioningState": "Updating"}]}`},
		{name: "a child that failed", a: `{"l": [{"provisioningState": "Succeeded"}]}`, b: `{"l": [{"provisioningState": "failed"}]}`, counts: true},

		{name: "ignored", rules: `ignore: [/p/*/at]`, a: `{"p": [{"at": 1}]}`, b: `{"p": [{"AT": 2}]}`},
		{name: "ignored but declared", rules: `ignore: [/p]`, request: `{"P": {"a": 1}}`, a: `{"p": {"a": 1}}`, b: `{"p": {"a": 2}}`, counts: true},
		{name: "ignored beside the declared", rules: `ignore: [/p]`, request: `{"p": {"a": 1}}`, a: `{"p": {"a": 1}}`, b: `{"p": {"a": 1, "b": 2}}`},
		{name: "ignored and declared null", rules: `ignore: [/p]`, request: `{"p": null}`, a: `{"p": 1}`, b: `{"p": 2}`},
		{name: "ignored but declared empty", rules: `ignore: [/p]`, request: `{"p": []}`, a: `{"p": []}`, b: `{"p": [1]}`, counts: true},
		{name: "declared in another element", rules: `ignore: [/p/*/a]`, request: `{"p": [{}, {"a": 1}]}`, a: `{"p": [{"a": 1}, {}]}`, b: `{"p": [{"a": 2}, {}]}`, counts: true},
		{name: "an identity whose fields are ignored", rules: `ignore: [/ids/*/*]`, a: `{"ids": {}}`, b: `{"ids": {"x": {"clientId": "1"}}}`, counts: true},
		{name: "the first preserved tag", rules: `preserve: [/tags/x-*]`, a: `{}`, b: `{"tags": {"x-1": "1"}}`},
		{name: "the first preserved tag, by name", rules: `preserve: [/tags/x]`, a: `{}`, b: `{"tags": {"x": "1"}}`},
		{name: "a preserved tag that is declared", rules: `preserve: [/tags/x-*]`, request: `{"tags": {"x-1": "1"}}`, a: `{"tags": {"x-1": "1"}}`, b: `{"tags": {"x-1": "2"}}`, counts: true},
		{name: "a foreign element", rules: `preserve: [/l/k8s-*]`, request: `{"l": [{"name": "a"}]}`, a: `{"l": [{"name": "a"}]}`, b: `{"l": [{"name": "k8s-1"}, {"name": "a"}]}`},
		{name: "a stray element", rules: `preserve: [/l/k8s-*]`, request: `{"l": [{"name": "a"}]}`, a: `{"l": [{"name": "a"}]}`, b: `{"l": [{"name": "a"}, {"name": "x"}]}`, counts: true},
		{name: "an autoscaled count", rules: autoscale, request: pools, a: `{"pools": [{"count": 1, "name": "a"}]}`, b: `{"pools": [{"count": 9, "name": "a"}]}`},
		{name: "a fixed count", rules: autoscale, request: pools, a: `{"pools": [{"count": 1, "name": "b"}]}`, b: `{"pools": [{"count": 9, "name": "b"}]}`, counts: true},
		{name: "growth", rules: grows, request: `{"size": 32}`, a: `{"size": 32}`, b: `{"size": 128}`},
		{name: "shrinking", rules: grows, request: `{"size": 32}`, a: `{"size": 32}`, b: `{"size": 16}`, counts: true},
		{name: "an upgrade", rules: grows, request: `{"size": "1.9"}`, a: `{"size": "1.9.3"}`, b: `{"size": "1.10.0"}`},
		{name: "order in a set", rules: `unordered: [/l]`, a: `{"l": [1, {"a": 2}]}`, b: `{"l": [{"a": 2}, 1]}`},
		{name: "a repeat in a set", rules: `unordered: [/l]`, a: `{"l": [1]}`, b: `{"l": [1, 1]}`, counts: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			mask := maskOf(t, c.rules, cmp.Or(c.request, "{}"))
			if a, b := normalized(t, mask, c.a), normalized(t, mask, c.b); (a != b) != c.counts {
				t.Errorf("normalized to %s and %s", a, b)
			}
			if changes := must(mask.Diff([]byte(c.a), []byte(c.b)))(t); (len(changes) > 0) != c.counts {
				t.Errorf("the diff disagrees with the hash: %v", changes)
			}
		})
	}
}

func TestRequestsKeepNullEmptyAndCase(t *testing.T) {
	seen := map[string]bool{}
	for _, request := range []string{`{}`, `{"a": null}`, `{"a": []}`, `{"name": "a"}`, `{"name": "A"}`, `{"etag": "1"}`} {
		canonical := string(maskOf(t, "ignore: [/a]", request).Request())
		if seen[canonical] {
			t.Errorf("%s looks like an earlier request", request)
		}
		seen[canonical] = true
	}
}

func TestUnreadableBodies(t *testing.T) {
	nested := func(levels int) string {
		return `{"a":` + strings.Repeat("[", levels-1) + strings.Repeat("]", levels-1) + "}"
	}
	for _, ruleText := range []string{"", "ignore: [/a]", "preserve: [/a/*/b]"} {
		mask := maskOf(t, ruleText, "{}")
		normalized(t, mask, nested(256))
		for body, want := range map[string]string{
			nested(257):    "nested deeper than 256 levels",
			"":             "not a JSON object",
			"[]":           "not a JSON object",
			`{} {}`:        "something follows",
			`{"a": hunter`: "not valid JSON at byte",
			`{"a": [1,`:    "not valid JSON at byte",
			`{"a": "` + strings.Repeat("x", 16<<20) + `"}`: "larger than 16 MiB",
		} {
			if _, err := mask.Normalize([]byte(body)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.20s under %q: got %v, want %s", body, ruleText, err, want)
			}
		}
	}
}
