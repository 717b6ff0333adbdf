package rulelint

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	head    = "type: Example.Widgets/widgets\nadr: why\n"
	skipped = "- {name: s, baseline: {a: 1}, observed: {a: 2}, expect: skip}\n"
	caught  = "- {name: c, baseline: {b: 1}, observed: {b: 2}, expect: put}\n"
	cases   = "cases:\n" + skipped + caught
)

func TestDir(t *testing.T) {
	for text, want := range map[string][]string{
		head + "ignore: [/a]\n" + cases:                                                     nil,
		head + "apiVersion: 2024-*\npreserve: [/a]\nsensitive: /b\n" + cases:                nil,
		head + "alwaysPut: true\ncases: {name: e, baseline: {}, observed: {}, expect: put}": nil,
		head + "settledStates: [Up]\ncases:\n" + caught + "- {name: u, baseline: &b {properties: {provisioningState: Up}}, observed: *b, expect: skip}": nil,

		"type: A.b/c\nignore: [/a]\n" + cases:                      {"line 1: adr is missing"},
		"type: A.b/c\nadr: other\nignore: [/a]\n" + cases:          {"line 2: the ADR other.md is not in"},
		"type: A.b/c\nadr: ../why\nignore: [/a]\n" + cases:         {"line 2: adr \"../why.md\" must name a file within"},
		"type: A.b/*\nadr: why\nignore: [/a]\n" + cases:            {"line 5: case \"s\" needs a type", "line 6: case \"c\" needs a type"},
		head + "ignore: [/a]":                                      {"line 1: cases are missing"},
		head + cases:                                               {"line 1: the entry holds no rule"},
		"type: '*'\nadr: why\npermanentErrors: {code: A, cure: b}": nil,
		head + "readOnly: /a\nwriteOnly: /b":                       nil,
		head + "ignore: /a\npreserve: /a\n" + cases:                nil,
		head + "writeWith: PATCH":                                  nil,
		head + "writeWith: PATCH\nignore: [/a]":                    {"line 1: cases are missing"},
		"type: '*'\nadr: why\ndelete: {query: {force: true}}":      {"line 1: type * spans providers"},
		head + "ignore: [/a]\ncases:\n" + skipped:                  {"line 1: a put case is missing"},
		head + "ignore:\n- /a\n- /z\n" + cases:                     {"line 5: no skip case needs ignore /z"},
		head + "ignore: [/a]\nsettledStates: [Up]\n" + cases:       {"line 4: no skip case needs settledStates Up"},
		head + "ignore: [/a, /b]\n" + cases:                        {"line 3: no skip case needs ignore /b", "line 6: case \"c\" expects put, and gives skip"},
		head + "ignore: [/a]\nsensitive: [/z]\n" + cases:           {"line 4: no case changes a value under sensitive /z"},
		head + "alwaysPut: true\ncases:\n" + caught:                {"line 3: alwaysPut needs a put case whose"},
		head + "ignore: [a]\nunorderd: [/b]\n---\ntype: A.b/c":     {"line 3: path", "line 4: unknown key", "line 6: adr is missing", "line 6: the entry holds no rule"},

		// A built-in rule makes this case skip, and the entry's own does nothing for it.
		head + "ignore: [/z]\ncases:\n" + caught + "- {name: s, baseline: {systemData: {lastModifiedAt: a}}, observed: {systemData: {lastModifiedAt: b}}, expect: skip}": {"line 3: no skip case needs"},
	} {
		dir := t.TempDir()
		for name, content := range map[string]string{"mine.yaml": text, "why.md": "# Why"} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		files, err := ReadDir(dir)
		result := Files(files, InDirs(dir))
		if err != nil || len(result.Problems) != len(want) {
			t.Errorf("%s\ngot %v, %v, want %q", text, result.Problems, err, want)
			continue
		}
		for i, problem := range result.Problems {
			if !strings.Contains(problem.String(), "mine.yaml: "+want[i]) {
				t.Errorf("%s\ngot %v, want %s", text, problem, want[i])
			}
		}
	}
}

func TestDirWithoutRulesIsNoPass(t *testing.T) {
	if _, err := ReadDir(t.TempDir()); !strings.Contains(fmt.Sprint(err), "holds no .yaml") {
		t.Errorf("got %v", err)
	}
}

func TestBuiltinRulesPass(t *testing.T) {
	result, err := Builtin("../../../../docs/adr")
	if err != nil || result.Cases == 0 {
		t.Fatalf("%+v, %v", result, err)
	}
	for _, problem := range append(result.Problems, result.Warnings...) {
		t.Error(problem)
	}
}
