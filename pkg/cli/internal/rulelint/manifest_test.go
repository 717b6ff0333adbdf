package rulelint

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/putless/putless/pkg/rules/rulefile"
)

const (
	vault    = "apiVersion: putless.dev/v1alpha1\nkind: ARMResource\nmetadata: {name: v}\nspec:\n  type: Microsoft.KeyVault/vaults\n"
	foreign  = "kind: Account\nmetadata:\n  name: a\n  annotations:\n    putless.dev/rules: "
	ruleTail = "adr: why\nignore: [/a]\n" + cases
)

func readTestADR(file string) ([]byte, error) {
	switch file {
	case "why.md":
		return []byte("# Why\n\nThe draft is gone."), nil
	case "draft.md":
		return []byte("# Why\n\n" + strings.Replace(DraftMark, " or ", "\r\nor ", 1)), nil
	}
	return nil, errors.New("no such ADR")
}

func TestManifestsAndWarnings(t *testing.T) {
	for text, want := range map[string][]string{
		vault: nil,
		vault + "  rules: {}\n---\nkind: Secret\nmetadata: {name: s}\ntype: Opaque": nil,
		vault + "  rules: {adr: why, ignore: [/a]}":                                 nil,
		foreign + "'{adr: why, preserve: /a}'":                                      nil,
		"kind: ClusterRole\nspec: {rules: [1]}":                                     nil,

		vault + "  rules: {ignore: [/a]}":                                                {"line 6: ARMResource v: adr is missing in spec.rules"},
		vault + "  rules:\n    ignore: [a]\n    adr: other":                              {`line 7: path "a"`, "line 8: no such ADR"},
		vault + "  rules: {adr: why, preserve: [/a]}":                                    {"line 6: warning: ARMResource v: the API server takes no short forms"},
		foreign + "|\n      adr: other\n      ignores: [/a]":                             {"line 6: no such ADR", `line 7: the annotation putless.dev/rules: unknown key "ignores"`},
		foreign + "{ignore: [/a]}":                                                       {"line 5: expected text in the annotation"},
		"kind: List\nitems:\n- kind: ARMResource\n  spec:\n    rules: {alwaysPut: true}": {"line 5: ARMResource: adr is missing"},
		`{"kind": "ARMResourceList", "items": [{"spec": {"rules": {"adr": "draft"}}}]}`:  {"line 1: warning: the ADR draft.md is still a draft"},

		strings.Replace(vault, "vaults", "valuts", 1):                                       {"line 5: warning: the unknown type Microsoft.KeyVault/valuts is not in Azure's schemas: did you mean Microsoft.KeyVault/vaults?"},
		"type:\n- microsoft.keyvault/VAULTS\n- '*/vaults/*'\n- Microsoft.Kv/*\n" + ruleTail: {"line 4: warning: the unknown type Microsoft.Kv/* matches none"},
		"type: Microsoft.KeyVault/vaults\n" + ruleTail + "---\n" + vault:                    {"line 8: warning: a manifest lies among rule files"},
		"type: Microsoft.KeyVault/vaults\nkind: x\n" + ruleTail:                             {`line 2: unknown key "kind"`},
	} {
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		for _, saved := range []string{text, "\ufeff" + text, utf16} {
			result := Files([]rulefile.File{{Name: "f.yaml", Data: []byte(saved)}}, readTestADR)
			got := slices.Concat(result.Problems, result.Warnings)
			if !slices.EqualFunc(got, want, func(p rulefile.Problem, want string) bool { return strings.HasPrefix(p.String(), "f.yaml: "+want) }) {
				t.Errorf("%q\ngot %v\nwant %q", saved, got, want)
			}
		}
	}
}
