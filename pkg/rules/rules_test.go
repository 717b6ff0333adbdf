package rules

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func load(t *testing.T, files map[string]string) (*Catalog, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(dir)
}

func own(t *testing.T, text string) *Set {
	t.Helper()
	set, err := new(Set).With("test", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func ignores(set *Set, segments ...string) bool {
	cursor := set.Root()
	for _, segment := range segments {
		cursor = cursor.Step(segment)
	}
	return cursor.Has(Ignore)
}

func TestLayersAddUp(t *testing.T) {
	catalog, err := load(t, map[string]string{
		"a.yaml":    "type: example.widgets/WIDGETS\nignore: [/all]\n---\n- type: Example.Widgets/*\n  apiVersion: 2024-01-01\n  ignore: [/old]",
		".hidden":   "{",
		"README.md": "{",
	})
	if err != nil {
		t.Fatal(err)
	}
	old, err := catalog.For("Example.Widgets/widgets", "2024-01-01").With("object", []byte(`{"ignore": ["/own"]}`))
	if err != nil {
		t.Fatal(err)
	}
	if !ignores(old, "systemData", "lastModifiedAt") || !ignores(old, "all") || !ignores(old, "old") || !ignores(old, "own") {
		t.Errorf("a layer is missing from %v", old.Rules())
	}
	if current := catalog.For("Example.Widgets/widgets", "2025-01-01"); !ignores(current, "all") || ignores(current, "old") || ignores(current, "own") {
		t.Errorf("another api-version has %v", current.Rules())
	}
	if ignores(catalog.For("Example.Gadgets/widgets", "2024-01-01"), "all") {
		t.Error("a rule applies to another type")
	}
}

func TestPathsMatchWithinOneSegment(t *testing.T) {
	set := own(t, `ignore: ["/tags/hidden-link:~1a*z", "/list/*/id", "/a*b*b"]`)
	for path, want := range map[string]bool{
		"tags hidden-link:/a/b/z": true,
		"TAGS Hidden-Link:/az":    true,
		"tags hidden-link:/a":     false,
		"list 3 id":               true,
		"list 3 x id":             false,
		"list id":                 false,
		"abb":                     true,
		"ab":                      false,
	} {
		if got := ignores(set, strings.Fields(path)...); got != want {
			t.Errorf("%s: matched %t", path, got)
		}
	}
}

func TestBrokenFileIsRefusedWithFileLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"type: A.b/c\nignores: [/a]":                                    `line 2: unknown key "ignores"`,
		"type: A.b/c\nignore:\n- /a\n- properties.b":                    `line 4: path "properties.b" must be a JSON Pointer`,
		"type: A.b/c\nignore: [/a//b]":                                  "line 2: path \"/a//b\" has an empty segment",
		"type: A.b/c\nignore: [/a/**]":                                  "line 2: path \"/a/**\": there is no **",
		"type: A.b/c\nignore: [/a~b]":                                   "write ~ as ~0",
		"ignore: [/a]":                                                  "line 1: type is missing",
		"type: storage":                                                 `line 1: type "storage" must look like`,
		"type: A.b/c\npreserve:\n- override: true":                      "line 3: preserve needs a path",
		"type: A.b/c\npreserve:\n- {path: /a, ifGreater: true}":         "line 3: ifGreater narrows override",
		"type: A.b/c\npreserve:\n- {path: /a/b, when: {path: /c/*/on}}": "may hold * only in the part that it shares",
	} {
		if _, err := load(t, map[string]string{"mine.yaml": text}); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "mine.yaml") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestDigestFollowsWhatBearsOnTheHash(t *testing.T) {
	base := own(t, "ignore: [/a, /b]").Digest()
	for text, same := range map[string]bool{
		"ignore: [/B, /a, /a]": true,
		"{ignore: [/a, /b], sensitive: [/c], settledStates: [X]}": true,
		"ignore: [/a]":                        false,
		"{ignore: [/a], preserve: [/b]}":      false,
		"{ignore: [/a, /b], unordered: [/c]}": false,
	} {
		if got := own(t, text).Digest() == base; got != same {
			t.Errorf("%s: same digest %t", text, got)
		}
	}
}

func TestSensitive(t *testing.T) {
	set := own(t, "sensitive: [/properties/value]")
	for path, want := range map[string]bool{
		"/properties/value/0":                    true,
		"/properties/administratorLoginPassword": false,
		"/tags/owner":                            false,
	} {
		if got := set.Sensitive(path); got != want {
			t.Errorf("%s: sensitive %t", path, got)
		}
	}
}
