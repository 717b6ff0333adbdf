package e2e_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/testenv"
)

// writeTenantFile makes up a path if given none.
func writeTenantFile(t *testing.T, path, text string) string {
	t.Helper()
	path = cmp.Or(path, filepath.Join(t.TempDir(), "file"))
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheOperatorsCredentialServesOnlyNamedNamespaces(t *testing.T) {
	s := newTenants(t)
	s.Start()
	s.Create("routes", routes)
	s.AwaitReady("routes")

	// This is an upgrade, in the operator's own namespace.
	s.Stop()
	before := s.Azure.Counts()
	s.Config.OwnCredentialNamespaces = nil
	s.Create("group", group)
	s.Create("profile", profileSpec, skipPolicy)
	s.Start()
	flag, value := "--own-credential-namespaces=default,"+s.Namespace+" ", `ownCredentialNamespaces: ["default", "`+s.Namespace+`"]`
	for _, name := range []string{"routes", "group", "profile"} {
		s.awaitReason(name, "Stalled", "ScopeRefused", flag, value, "aso-credential")
	}
	s.Delete("routes")
	s.awaitReason("routes", "Stalled", "ScopeRefused", flag, "detach-on-delete")
	if counts, id := s.Azure.Counts().Since(before), s.Get("group").Status.ID; counts.Total() > 0 || id != "" {
		t.Errorf("Azure had %+v, and the group has the ID %q", counts, id)
	}

	s.Config.OwnCredentialNamespaces = []string{"default", s.Namespace}
	s.Restart()
	s.AwaitReady("group")
	s.awaitObjectGone("routes")
	s.wantDeletes(1)
	s.wantPuts(routesID, 1)
}

func TestScopesLimitTheOperatorsCredential(t *testing.T) {
	s := newTenants(t)
	const (
		outside   = testenv.Group + "2"
		accountID = outside + "/providers/Microsoft.Storage/storageAccounts/account"
		account   = `{type: Microsoft.Storage/storageAccounts, apiVersion: "2023-05-01", name: account, parent: {id: ` + outside + `},
			body: {location: westus2}, exports: [{secretName: keys, key: key, action: listKeys, path: /keys/0/value}]}`
	)
	s.must(s.Azure.Put(accountID, `{"location": "westus2", "kind": "StorageV2", "sku": {"name": "Standard_LRS"}}`))
	unlisted := s.Neighbour()
	s.Config.SyncPeriod, s.Config.OwnCredentialNamespaces = reconciler.Never, nil
	s.Config.ScopesFile = writeTenantFile(t, "", s.Namespace+": ["+strings.ToUpper(testenv.Group)+"]")
	s.Start()

	s.Create("routes", routes)
	s.Create("managed", account)
	s.Create("watched", account, "putless.dev/reconcile-policy: skip")
	unlisted.Create("profile", profileSpec)
	s.AwaitReady("routes")
	s.awaitReason("managed", "Stalled", "ScopeRefused", accountID, "--scopes-file")
	s.awaitReason("watched", "Stalled", "ScopeRefused")
	unlisted.AwaitCondition("profile", "Stalled", "--scopes-file")
	s.wantCallers(outside)
	s.wantCallers(profileID)

	unlisted.SetSecretData("aso-credential", shopCredential())
	unlisted.AwaitReady("profile")

	writeTenantFile(t, s.Config.ScopesFile, s.Namespace+": [")
	s.Await(func() (string, bool) {
		return "the log should tell of the broken file", strings.Contains(s.Log(), "Cannot reload the scopes")
	})
	s.Patch("routes", "spec: {body: {tags: {team: new}}}")
	s.AwaitReady("routes")

	writeTenantFile(t, s.Config.ScopesFile, s.Namespace+": ["+outside+"]")
	s.AwaitReady("watched")
	s.awaitReason("routes", "Stalled", "ScopeRefused")
	s.Delete("routes")
	s.awaitReason("routes", "Stalled", "ScopeRefused", "detach-on-delete")
	if counts := s.Azure.CountsFor(routesID); counts.Deletes != 0 {
		t.Errorf("a DELETE left the scope: %+v", counts)
	}
}

func TestResourceRefReadsAsItsSource(t *testing.T) {
	s := newTenants(t)
	s.Config.SyncPeriod = reconciler.Never
	s.Config.ScopesFile = writeTenantFile(t, "", s.Namespace+": ["+profileID+"]")
	s.SetSecretData("shop", shopCredential())
	s.Start()
	s.Create("routes", routes, credentialFrom+"shop")
	s.AwaitReady("routes")
	s.Create("profile", profileSpec+"valuesFrom: [{path: /tags/copy, resourceRef: {name: routes, path: /tags/team}}]")
	s.AwaitReady("profile")
	wantValue(t, s.Env, profileID, "/tags/copy", "shop")
	s.wantCallers(profileID, asOperator)

	// After a restart the referrer has to read the source, which now has no right to be read.
	s.Stop()
	s.Patch("routes", "metadata: {annotations: {"+credentialFrom+"null, putless.dev/credential: operator}}")
	s.Start()
	s.awaitReason("profile", "Reconciling", "WaitingForValue", "--scopes-file")
	s.wantCallers(routesID, asShop)
}
