package rules

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadOnlyAndWriteOnlyLeaveTheDigestAlone(t *testing.T) {
	before := Builtin().For("Test.A/widgets", "2024-01-01")
	set, err := before.With("own", []byte(`{readOnly: /properties/born, writeOnly: /properties/steps/*/script}`))
	if err != nil {
		t.Fatal(err)
	}
	if set.Digest() != before.Digest() {
		t.Error("the digest has changed")
	}
	if !set.Root().Step("properties").Step("Born").Has(ReadOnly) {
		t.Error("the cursor does not find the readOnly rule")
	}
	for pointer, want := range map[string]bool{
		"/properties/steps/0/script": true, "/properties/Steps/1/script/text": true,
		"/properties/steps/0": false, "/properties/born": false, "": false,
	} {
		if got := set.WriteOnly(pointer); got != want {
			t.Errorf("WriteOnly(%q) = %t", pointer, got)
		}
	}
}

func TestOriginTellsBuiltinRulesFromAUsers(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "mine.yaml"), []byte(`{type: "*", ignore: /mine/file}`), 0o600); err != nil {
		t.Fatal(err)
	}
	catalog, err := Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	set, err := catalog.For("Microsoft.Storage/storageAccounts", "2024-01-01").With("own", []byte(`ignore: /mine/object`))
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range set.Rules() {
		if rule.Origin.Builtin == strings.HasPrefix(rule.Path, "/mine/") {
			t.Errorf("%s: Builtin is %t", rule.String(), rule.Origin.Builtin)
		}
	}
}
