package tenant

import (
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	authenticationv1 "k8s.io/api/authentication/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
)

const someGUID = "aaaaaaaa-0000-0000-0000-000000000001"

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestNewCredentialRefuses(t *testing.T) {
	mounted := Entra{SharedToken: true, TokenFile: write(t, filepath.Join(t.TempDir(), "token"), "token")}
	for name, tc := range map[string]struct {
		key, value string
		entra      Entra
		want       string
	}{
		"no subscription":        {keySubscription, "", mounted, keySubscription},
		"a path for a tenant":    {keyTenant, "../canary", mounted, keyTenant},
		"ADFS":                   {keyTenant, "adfs", mounted, keyTenant},
		"another GUID spelling":  {keyClient, strings.ReplaceAll(someGUID, "-", ""), mounted, keyClient},
		"an empty secret":        {keySecret, "\n", mounted, "is empty"},
		"no certificate":         {keyCertificate, "canary", mounted, "PKCS #12"},
		"any tenant":             {keyAdditionalTenants, "*", mounted, keyAdditionalTenants},
		"too many tenants":       {keyAdditionalTenants, "a.b, c.d, e.f, g.h", mounted, "up to 3"},
		"pod identity":           {keyAuthMode, "podidentity", mounted, "pod identity"},
		"older pod identity":     {keyPodIdentity, "true", mounted, "pod identity"},
		"an authority":           {"AZURE_AUTHORITY_HOST", "https://canary.invalid", mounted, "remove the key"},
		"an endpoint":            {"AZURE_RESOURCE_MANAGER_ENDPOINT", "https://canary.invalid", mounted, "remove the key"},
		"a token file":           {"AZURE_FEDERATED_TOKEN_FILE", "canary", mounted, "remove the key"},
		"no token":               {keyAuthMode, "workloadidentity", Entra{SharedToken: true, TokenFile: mounted.TokenFile + "-none"}, "has no token at"},
		"an account elsewhere":   {keyAccount, "canary/aso-workload", Entra{}, "bare name"},
		"the operator's account": {keyAccount, "putless", Entra{OwnUser: "system:serviceaccount:shop:putless"}, "operator's own"},
		"the operator's own":     {keyAuthMode, "", Entra{OwnClientIDs: []string{strings.ToUpper(someGUID)}}, "operator's own"},
	} {
		t.Run(name, func(t *testing.T) {
			valid := map[string][]byte{keySubscription: []byte(someGUID + "\n"), keyTenant: []byte("shop.example"), keyClient: []byte(someGUID)}
			if _, err := NewCredential(valid, Home{}, mounted, arm.Options{}); err != nil {
				t.Fatal(err)
			}
			data := maps.Clone(valid)
			data[tc.key] = []byte(tc.value)
			if _, err := NewCredential(data, Home{Namespace: "shop"}, tc.entra, arm.Options{}); err == nil || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "canary") {
				t.Errorf("got %v, want an error with %q and no value", err, tc.want)
			}
		})
	}
}

// slowIdentity answers after its delay, with a token for an hour.
type slowIdentity struct{ delay, calls atomic.Int64 }

func (i *slowIdentity) GetToken(ctx context.Context, _ policy.TokenRequestOptions) (azcore.AccessToken, error) {
	i.calls.Add(1)
	select {
	case <-ctx.Done():
		return azcore.AccessToken{}, ctx.Err()
	case <-time.After(time.Duration(i.delay.Load())):
		return azcore.AccessToken{Token: "token", ExpiresOn: time.Now().Add(time.Hour)}, nil
	}
}

func TestASilentEntraHoldsCallersUpOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		identity := &slowIdentity{}
		source := &tokenSource{identity: identity}
		expect := func(when string, succeeds bool, took time.Duration, calls int64) {
			t.Helper()
			start := time.Now()
			for range 100 {
				_, err := source.get(t.Context())
				if failure, _ := errors.AsType[*TokenError](err); (err == nil) != succeeds || failure != nil && failure.Refused {
					t.Fatalf("%s: got %v", when, err)
				}
			}
			synctest.Wait()
			if time.Since(start) != took || identity.calls.Load() != calls {
				t.Fatalf("%s: 100 callers took %s after %d requests, want %s and %d", when, time.Since(start), identity.calls.Load(), took, calls)
			}
		}
		identity.delay.Store(int64(time.Hour))
		expect("at first", false, patience, 1)
		time.Sleep(fetchTimeout)
		expect("after the failure", false, 0, 1)

		identity.delay.Store(int64(time.Second))
		time.Sleep(fetchPause)
		expect("during the retry", false, 0, 2)
		time.Sleep(2 * time.Second)
		expect("after the retry", true, 0, 2)
		time.Sleep(time.Hour - renewAhead)
		expect("during a renewal", true, 0, 3)
		time.Sleep(2 * time.Hour)
		expect("after it expired", true, time.Second, 4)
	})
}

func TestWaitingForATokenIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		identity, waited := &slowIdentity{}, time.Duration(0)
		identity.delay.Store(int64(time.Second))
		source := &tokenSource{identity: identity, onWait: func() func() {
			start := time.Now()
			return func() { waited += time.Since(start) }
		}}
		if _, err := source.get(t.Context()); err != nil || waited != time.Second {
			t.Errorf("got %v after a reported wait of %s, want a token after 1s", err, waited)
		}
	})
}

func TestClientIDOf(t *testing.T) {
	for claims, want := range map[string]string{`{"appid":"a"}`: "a", `{"azp":"b"}`: "b", `opaque`: ""} {
		if got := ClientIDOf("header." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".signature"); got != want {
			t.Errorf("%s: got %q, want %q", claims, got, want)
		}
	}
}

func TestScopesMatchWholeSegments(t *testing.T) {
	const group = "/subscriptions/s/resourceGroups/kit"
	scopes, err := LoadScopes(write(t, filepath.Join(t.TempDir(), "scopes"), "\ufeffshop: [/SUBSCRIPTIONS/S/resourcegroups/Kit/]\r\nadmin: [/]\r\n007:\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string][]string{
		group:                        {"shop", "admin"},
		group + "/providers/A.B/c/d": {"shop", "admin"},
		group + "2":                  {"admin"},
		"/subscriptions/s":           {"admin"},
		"/providers/A.B/c/d":         {"admin"},
		"/subscriptions/s/resourceGroups/\u212ait": {"admin"},
	} {
		id, err := arm.ParseID(text)
		got := slices.DeleteFunc([]string{"shop", "admin", "007", "unlisted"}, func(namespace string) bool { return NewGrants(nil, scopes).Check(namespace, id) != nil })
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s is open to %q, %v, want %q", text, got, err, want)
		}
	}
}

func TestGrants(t *testing.T) {
	scopes, err := LoadScopes(write(t, filepath.Join(t.TempDir(), "scopes"), "shop: [/subscriptions/s]\nlimited: [/subscriptions/t]\nbarred: []"))
	if err != nil {
		t.Fatal(err)
	}
	id, err := arm.ParseID("/subscriptions/s/resourceGroups/g")
	if err != nil {
		t.Fatal(err)
	}
	for name, tc := range map[string]struct {
		grants Grants
		want   string
	}{
		"by default":              {NewGrants(nil, nil), "default"},
		"none":                    {NewGrants([]string{}, nil), ""},
		"named ones":              {NewGrants([]string{"shop", "other"}, nil), "shop other"},
		"all":                     {NewGrants([]string{AllNamespaces}, nil), "default shop limited barred other"},
		"a file alone":            {NewGrants(nil, scopes), "shop"},
		"a file limits the named": {NewGrants([]string{"limited", "barred", "other"}, scopes), "shop other"},
		"a file limits all":       {NewGrants([]string{AllNamespaces}, scopes), "default shop other"},
	} {
		got := slices.DeleteFunc(strings.Fields("default shop limited barred other"), func(namespace string) bool { return tc.grants.Check(namespace, id) != nil })
		if strings.Join(got, " ") != tc.want {
			t.Errorf("%s: the credential serves %q, want %q", name, got, tc.want)
		}
	}
}

func TestAnAccountsTokenIsKeptForHalfItsLife(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		issuer := &tokenIssuer{}
		a := &account{api: issuer}
		for _, step := range []struct {
			after time.Duration
			want  string
		}{{0, "1"}, {assertionLifetime/2 - time.Second, "1"}, {time.Second, "2"}} {
			time.Sleep(step.after)
			if got, err := a.assertion(t.Context()); err != nil || got != step.want {
				t.Errorf("after another %s, got the token %q, %v, want %q", step.after, got, err, step.want)
			}
		}
	})
}

// tokenIssuer numbers its tokens.
type tokenIssuer struct {
	client.SubResourceClient
	issued int
}

func (i *tokenIssuer) SubResource(string) client.SubResourceClient { return i }

func (i *tokenIssuer) Create(_ context.Context, _, request client.Object, _ ...client.SubResourceCreateOption) error {
	i.issued++
	request.(*authenticationv1.TokenRequest).Status.Token = strconv.Itoa(i.issued)
	return nil
}

func TestLoadScopesRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"shop: /subscriptions/s":                       "lists of ARM IDs",
		"shop: []\nshop: [/]":                          "a key appears twice",
		"shop: []\n---\nother: [/]":                    "one YAML document",
		`"*": [/]`:                                     "not the name of a namespace",
		`shop: [""]`:                                   "invalid ARM ID",
		"shop: [/subscriptions]":                       "invalid ARM ID",
		"shop: [/subscriptions/s/resourceGroups/..]":   "invalid ARM ID",
		"shop: [/subscriptions/s/resourceGroups/rg-*]": "takes no *",
	} {
		if _, err := LoadScopes(write(t, filepath.Join(t.TempDir(), "scopes"), text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
	}
	if _, err := LoadScopes(filepath.Join(t.TempDir(), "none")); err == nil {
		t.Error("a missing file was taken as scopes")
	}
}
