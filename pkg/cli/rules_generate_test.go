package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/rules"
)

const writeOnlySwagger = `{"swagger": "2.0", "paths": {"/{scope}/providers/Test.A/links/{name}": {"put": {}}}}`

func runGenerate(t *testing.T, args ...string) (string, error) {
	t.Helper()
	var out bytes.Buffer
	cmd := newRulesGenerateCommand()
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	cmd.SetArgs(append([]string{}, args...))
	err := cmd.ExecuteContext(t.Context())
	return out.String(), err
}

func swaggerDirectory(t *testing.T, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "api.json"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestRulesGenerateWritesARulesDirectory(t *testing.T) {
	out := filepath.Join(t.TempDir(), "rules")
	printed, err := runGenerate(t, "--swagger", swaggerDirectory(t, writeOnlySwagger), "--out", out)
	if err != nil || !strings.Contains(printed, "providers: 1, resource types: 1, with rules: 1") {
		t.Fatalf("got %q, %v", printed, err)
	}
	catalog, err := rules.Load(out)
	if err != nil {
		t.Fatal(err)
	}
	if !catalog.For("Test.A/links", "2024-01-01").AlwaysPut() {
		t.Error("the type has no GET, yet is not alwaysPut")
	}
}

func TestRulesGenerateReadsBicepAlone(t *testing.T) {
	const types = `[{"$type": "ObjectType"},
		{"$type": "ResourceType", "name": "Test.A/links@2024-01-01", "body": {"$ref": "#/0"}, "readableScopes": 0, "writableScopes": 8}]`
	dir, out := t.TempDir(), t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "types.json"), []byte(types), 0o600); err != nil {
		t.Fatal(err)
	}
	if printed, err := runGenerate(t, "--bicep", dir, "--out", out); err != nil || !strings.Contains(printed, "with rules: 1") {
		t.Fatalf("got %q, %v", printed, err)
	}
	if list, err := os.ReadFile(filepath.Join(out, "types.txt")); err != nil || !strings.HasSuffix(string(list), "\nTest.A/links 2024-01-01\n") {
		t.Errorf("the list of types is %q, %v", list, err)
	}
}

func TestRulesGenerateRefusesBadInput(t *testing.T) {
	broken := swaggerDirectory(t, `{"swagger":`)
	for want, args := range map[string][]string{
		"[swagger bicep] is required":         nil,
		"--swagger: ":                         {"--swagger", filepath.Join(broken, "missing")},
		"--bicep: ":                           {"--bicep", ""},
		broken + ": no types.json found":      {"--bicep", broken},
		"is not a directory":                  {"--swagger", filepath.Join(broken, "api.json")},
		broken + ": api.json: not valid JSON": {"--swagger", broken},
	} {
		out := filepath.Join(t.TempDir(), "rules")
		if _, err := runGenerate(t, append(args, "--out", out)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
		if _, err := os.Stat(out); err == nil {
			t.Errorf("%v: wrote %s all the same", args, out)
		}
	}
}
