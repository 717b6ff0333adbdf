package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// inWorkspace moves to a directory that holds two reads of a resource, and cases made of them.
func inWorkspace(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	body := func(seen string) string {
		return `{"id": "/subscriptions/s/resourceGroups/rg/providers/Example.Widgets/widgets/w", "properties": {"size": 1, "seen": "` + seen + `"}}`
	}
	for name, text := range map[string]string{
		"old.json":     body("a"),
		"new.json":     "\ufeff// today\r\n" + body("b"),
		"desired.json": `{"properties": {"seen": "a"}}`,
		"broken.json":  "{\n\"a\": }",
		"cases.jsonl": `{"name": "moved", "kind": "noise", "expect": "skip", "baseline": ` + body("a") + `, "observed": ` + body("b") + "}\n" +
			`{"name": "same", "baseline": {}, "observed": {}}` + "\n",
		"broken/mine.yaml": "type: A.b/c\nignore: [a]",
	} {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRulesToolsWorkTogether(t *testing.T) {
	inWorkspace(t)
	const origin = "mine/example-widgets-widgets-seen.yaml"
	for _, step := range []struct {
		args string
		code int
		want string
	}{
		{"diff old.json old.json", 0, "old.json: would not PUT\n"},
		{"diff old.json new.json", 1, "  /properties/seen\n    - \"a\"\n    + \"b\"\n"},
		{"diff old.json new.json -o json", 1, `"action":"put","reason":"Drift","paths":["/properties/seen"],"changes":[{"path":"/properties/seen","old":"a","new":"b"}],"unmet":[],"hidden":[]`},
		{"rules test cases.jsonl", 1, `cases.jsonl: line 1: "moved" expects skip, and gives put (Drift: /properties/seen)`},
		{"rules test cases.jsonl --output json", 1, `{"name":"moved","action":"put","reason":"Drift","paths":["/properties/seen"]}` + "\n" +
			`{"name":"same","action":"skip","reason":"Unchanged","paths":[]}` + "\n"},
		{"rules suggest old.json old.json", 1, "nothing has drifted"},
		{"rules suggest cases.jsonl", 0, "  ignore:\n    - /properties/seen\n"},
		{"rules suggest old.json new.json --out mine", 0, "Wrote " + origin},
		{"rules suggest old.json new.json --desired desired.json --out mine", 2, "exists already"},
		{"rules lint mine", 0, "entries: 1, cases: 2, problems: 0"},
		{"rules lint mine --adr-dir broken", 1, origin + ": line 2: the ADR"},
		{"rules test cases.jsonl --rules-dir mine", 0, "noise   1      0    1     0\n"},
		{"rules explain example.widgets/WIDGETS --rules-dir mine", 0, origin + ", ADR example-widgets-widgets-seen\n     4  ignore /properties/seen\n"},
		{"diff old.json new.json --rules-dir mine", 0, "ignore /properties/seen  (" + origin + ":4, ADR example-widgets-widgets-seen)"},
		{"diff old.json new.json --rules-dir mine --desired desired.json", 1, "would PUT"},
		{"diff old.json new.json --rules-dir mine --type Example.Other/things", 1, "would PUT"},
	} {
		code, stdout, stderr := executeCaptured(t, newRootCommand(), strings.Fields(step.args)...)
		if code != step.code || !strings.Contains(stdout+stderr, step.want) {
			t.Errorf("%s: got %d, want %d and %q:\n%s%s", step.args, code, step.code, step.want, stdout, stderr)
		}
	}
}

func TestRulesToolsExitWithTwoOnTrouble(t *testing.T) {
	inWorkspace(t)
	for args, want := range map[string]string{
		"diff":                                       "two JSON files",
		"diff old.json":                              "looks like a file",
		"diff old.json new.json --nope":              "unknown flag",
		"diff old.json new.json -o yaml":             "text or json",
		"diff old.json new.json -n shop":             "--namespace applies only to an object",
		"diff old.json new.json --type widgets":      "must look like",
		"diff old.json missing.json":                 "missing.json",
		"diff old.json broken.json":                  "broken.json: line 2: not valid JSON",
		"diff old.json new.json --rules-dir broken":  "broken/mine.yaml: line 2: path",
		"diff name --kubeconfig missing":             "kubeconfig",
		"rules test old.json":                        "old.json: line 1: baseline is missing",
		"rules test":                                 "--help",
		"rules explain A.b/c --api-version 1/1/2024": "1/1/2024",
		"rules lint":                                 "--adr-dir",
		"rules lint missing":                         "missing",
		"rules explain widgets":                      "must look like",
	} {
		code, stdout, stderr := executeCaptured(t, newRootCommand(), strings.Fields(args)...)
		if code != 2 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: got %d, %q, %q, want %q", args, code, stdout, stderr, want)
		}
	}
}

func TestRulesTestReadsStandardInput(t *testing.T) {
	root := newRootCommand()
	root.SetIn(strings.NewReader(`{"baseline": {"a": 1}, "observed": {}, "kind": "unchanged", "paths": []}`))
	code, stdout, _ := executeCaptured(t, root, "rules", "test", "-", "-o", "json")
	if want := `{"name":"standard input: line 1","action":"put","reason":"Drift","paths":["/a"]}` + "\n"; code != 0 || stdout != want {
		t.Errorf("got %d, %s", code, stdout)
	}
}
