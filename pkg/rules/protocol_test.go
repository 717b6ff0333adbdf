package rules

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/corpus"
)

func TestWhatComesWithItsParent(t *testing.T) {
	for _, test := range []struct {
		resourceType, own         string
		noDelete, comesWithParent bool
	}{
		{resourceType: "Microsoft.Storage/storageAccounts/blobServices", noDelete: true},
		{resourceType: "Microsoft.DBforPostgreSQL/flexibleServers/configurations", noDelete: true},
		{resourceType: "Microsoft.DBforMySQL/flexibleServers/configurations", noDelete: true},
		{resourceType: "Microsoft.Web/sites/config", noDelete: true},
		{resourceType: "Microsoft.Web/sites/config", own: "noDelete: false"},
		{resourceType: "Microsoft.Storage/storageAccounts/managementPolicies", comesWithParent: true},
		{resourceType: "Microsoft.Storage/storageAccounts/managementPolicies", own: "comesWithParent: false"},
		{resourceType: "Microsoft.Sql/managedInstances/databases/backupLongTermRetentionPolicies", comesWithParent: true},
		{resourceType: "Example.Things/widgets/settings", own: "noDelete: true", noDelete: true},
		{resourceType: "Example.Things/widgets/settings", own: "comesWithParent: true", comesWithParent: true},
		{resourceType: "Microsoft.Storage/storageAccounts/blobServices/containers"},
		{resourceType: "Microsoft.KeyVault/vaults/secrets"},
		{resourceType: "Microsoft.Insights/diagnosticSettings"},
		{resourceType: "Microsoft.Sql/servers/administrators"},
		{resourceType: "Microsoft.AzureStackHCI/virtualMachineInstances"},
		{resourceType: "Microsoft.Web/sites/backups"},
	} {
		builtin := Builtin().For(test.resourceType, "2024-01-01")
		set, err := builtin.With("own", []byte(test.own))
		if err != nil {
			t.Fatal(err)
		}
		if set.NoDelete() != test.noDelete || set.ComesWithParent() != test.comesWithParent {
			t.Errorf("%+v: got noDelete %t and comesWithParent %t", test, set.NoDelete(), set.ComesWithParent())
		}
		if set.Digest() != builtin.Digest() {
			t.Errorf("%+v: the rule changes the digest", test)
		}
	}
}

func TestEveryTypeOfTheSamplesNeedsConsent(t *testing.T) {
	files, err := filepath.Glob("../../config/samples/*.yaml")
	if err != nil {
		t.Fatal(err)
	}
	nested, err := filepath.Glob("../../config/samples/*/*.yaml")
	if err != nil {
		t.Fatal(err)
	}
	types := 0
	for _, file := range append(files, nested...) {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`type: (Microsoft\.\S+)`).FindAllStringSubmatch(string(text), -1) {
			types++
			if set := Builtin().For(match[1], "2024-01-01"); set.NoDelete() || set.ComesWithParent() {
				t.Errorf("%s: %s would be taken over without consent", file, match[1])
			}
		}
	}
	if types == 0 {
		t.Error("the samples name no type")
	}
}

func TestCorpusDeletesNothingThatHasNoDelete(t *testing.T) {
	type exchange struct {
		Method, URL string
		Status      int
	}
	recorded := corpus.Read[exchange](t, "errors.jsonl.gz")
	for _, operation := range corpus.Read[struct{ Exchanges []exchange }](t, "operations.jsonl.gz") {
		recorded = append(recorded, operation.Exchanges...)
	}
	deletes := 0
	for _, e := range recorded {
		if e.Method != http.MethodDelete || e.Status == http.StatusMethodNotAllowed {
			continue
		}
		target, err := url.Parse(e.URL)
		if err != nil {
			t.Fatal(err)
		}
		id, err := arm.ParseID(target.Path)
		if err != nil {
			t.Fatal(err)
		}
		if deletes++; Builtin().For(id.Type(), target.Query().Get("api-version")).NoDelete() {
			t.Errorf("%s has the rule noDelete, although a DELETE of it was recorded", id.Type())
		}
	}
	if t.Logf("%d DELETEs", deletes); deletes == 0 {
		t.Error("the corpus has no DELETE")
	}
}
