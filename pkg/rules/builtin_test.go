package rules

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/putless/putless/ignorerules"
)

func TestEveryGeneratedFileLoads(t *testing.T) {
	names, err := fs.Glob(ignorerules.Files, "generated/*.yaml")
	if err != nil || len(names) == 0 {
		t.Fatalf("no generated file: %v", err)
	}
	for _, name := range names {
		provider := strings.TrimSuffix(path.Base(name), ".yaml")
		if provider != strings.ToLower(provider) {
			t.Errorf("%s.yaml is never read: its name must be in lower case", provider)
		}
		generated(provider + "/any") // It panics on a broken file.
	}
	isGenerated := func(rule Rule) bool { return rule.Origin.File == "ignorerules/generated/microsoft.network.yaml" }
	if !slices.ContainsFunc(Builtin().For("MICROSOFT.network/virtualNetworks", "2024-05-01").Rules(), isGenerated) {
		t.Error("a virtual network has no generated rule")
	}
	if entries := generated("../defaults/any"); entries != nil {
		t.Errorf("a provider without a file has %v", entries)
	}
}
