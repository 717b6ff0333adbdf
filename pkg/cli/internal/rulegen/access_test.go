package rulegen

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestReadOnlyNamesWhatIsBelievedAndNotIgnored(t *testing.T) {
	got := entriesOf(t, directory(widget(list(state,
		`"createdAt": `+flagged, `"resourceGuid": `+flagged, `"thumbprint": `+flagged,
		`"httpEnabled": `+flagged, `"clientId": `+plain))))["Test.A/widgets"]
	want := []string{"/properties/createdAt", "/properties/resourceGuid", "/properties/thumbprint"}
	if diff := cmp.Diff(want, got.ReadOnly); diff != "" {
		t.Error(diff)
	}
}

func TestWriteOnlyFromTheSwagger(t *testing.T) {
	got := entriesOf(t, directory(widget(list(
		`"script": {"type": "string", "x-ms-mutability": ["create", "update"]}`,
		`"size": {"type": "string", "x-ms-mutability": ["create", "read"]}`,
		`"token": {"type": "string", "x-ms-mutability": ["create"], "x-ms-secret": true}`,
		`"steps": `+array(object(`"protectedSettings": {"type": "object"}`)),
		`"adminPassword": `+plain, `"hasPassword": `+plain, `"createMode": `+plain, `"lastSecret": `+flagged))))["Test.A/widgets"]
	want := []string{"/properties/adminPassword", "/properties/createMode", "/properties/script", "/properties/steps/*/protectedSettings"}
	if diff := cmp.Diff(want, got.WriteOnly); diff != "" {
		t.Error(diff)
	}
}

func TestBicepsWriteOnlyFlag(t *testing.T) {
	inner := map[string]*field{"size": {}}
	for name, c := range map[string]struct {
		field
		want bool
	}{
		"a value, in the newest api-version": {field{hiddenAt: "2024", shownAt: "2023"}, true},
		"a value, in an old one":             {field{hiddenAt: "2023", shownAt: "2024"}, false},
		"a value, in one subtype of several": {field{hiddenAt: "2024", shownAt: "2024"}, false},
		"an object, in all":                  {field{hiddenAt: "2024", members: inner}, true},
		"an object, in the newest":           {field{hiddenAt: "2024", shownAt: "2023", members: inner}, false},
	} {
		if got := isWriteOnly("a", &c.field); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
