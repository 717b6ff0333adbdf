package knowntypes

import (
	"strings"
	"testing"
)

func TestHas(t *testing.T) {
	for resourceType, want := range map[string]bool{
		"Microsoft.KeyVault/vaults":                  true,
		"MICROSOFT.KEYVAULT/VAULTS/SECRETS":          true,
		"Microsoft.Resources/resourceGroups":         true,
		"Microsoft.KeyVault/locations/deletedVaults": true, // It can only be read.
		"Microsoft.Media/mediaServices":              true, // Only the Swagger has it.
		"Microsoft.KeyVault/valuts":                  false,
		"Microsoft.KeyVault":                         false,
		"":                                           false,
	} {
		if got := Has(resourceType); got != want {
			t.Errorf("Has(%q) = %t", resourceType, got)
		}
	}
}

func TestEveryListedTypeIsFound(t *testing.T) {
	if len(all()) < 3000 {
		t.Errorf("only %d types are listed", len(all()))
	}
	for _, known := range all() {
		if !Has(known.name) {
			t.Errorf("%s is out of order", known.name)
		}
	}
}

func TestNearest(t *testing.T) {
	for misspelt, want := range map[string]string{
		"Microsoft.KeyVault/valuts":        "Microsoft.KeyVault/vaults",
		"microsoft.keyvault/vaults":        "Microsoft.KeyVault/vaults",
		"Microsft.Storage/storageAccount":  "Microsoft.Storage/storageAccounts",
		"Contoso.Widgets/widgets":          "",
		"Microsoft.KeyVault/somethingElse": "",
		"":                                 "",
	} {
		if got := Nearest(misspelt); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", misspelt, got, want)
		}
	}
}

func TestAPIVersion(t *testing.T) {
	if got := APIVersion("microsoft.sql/servers"); got < "2021-11-01" || strings.Contains(got, "preview") {
		t.Errorf("got %q, want a recent stable version", got)
	}
	if got := APIVersion("Microsoft.Insights/diagnosticSettings"); got == "" {
		t.Error("an extension type has no version")
	}
	if got := APIVersion("Contoso.Widgets/widgets"); got != "" {
		t.Errorf("got %q for an unknown type", got)
	}
}
