package e2e_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/testenv"
)

const (
	shopSubscription = "11111111-1111-1111-1111-111111111111"
	shopTenant       = "22222222-2222-2222-2222-222222222222"
	shopClient       = "aaaaaaaa-0000-0000-0000-000000000001"
	otherClient      = "aaaaaaaa-0000-0000-0000-000000000002"
	shopSecret       = "canary~client.secret"

	asShop, asOther, asOperator = shopClient + "@" + shopTenant, otherClient + "@" + shopTenant, "default"

	credentialFrom = "serviceoperator.azure.com/credential-from: "
)

// tenants is a scene with an Entra ID that knows the shop's client secret. It notes who sends each request to ARM.
type tenants struct {
	*scene
	entra *testenv.Entra

	sentMu sync.Mutex
	sent   []*http.Request
}

func newTenants(t *testing.T) *tenants {
	t.Helper()
	s := &tenants{scene: newScene(t)}
	s.entra = s.StartEntra()
	s.entra.Register(shopClient, testenv.App{Secret: shopSecret})
	s.Config.ARM.Policies = []policy.Policy{s}
	return s
}

func (s *tenants) Do(req *policy.Request) (*http.Response, error) {
	s.sentMu.Lock()
	s.sent = append(s.sent, req.Raw().Clone(s.t.Context()))
	s.sentMu.Unlock()
	return req.Next()
}

// wantCallers compares the principals that have sent requests about a resource, in the order of their turns.
func (s *tenants) wantCallers(id string, want ...string) {
	s.t.Helper()
	s.sentMu.Lock()
	defer s.sentMu.Unlock()
	var got []string
	for _, r := range s.sent {
		if strings.HasPrefix(r.URL.Path+"/", id+"/") {
			got = append(got, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer armtest."))
		}
	}
	if got = slices.Compact(got); !slices.Equal(got, want) {
		s.t.Errorf("%s was asked for by %q, want %q", id, got, want)
	}
}

func (s *tenants) deleteSecret(name string) {
	s.t.Helper()
	s.must(s.Client.Delete(s.t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}}))
}

// credentialOf returns the data of a Secret, with further keys and values in turn.
func credentialOf(client string, more ...string) map[string]string {
	data := map[string]string{"AZURE_SUBSCRIPTION_ID": shopSubscription, "AZURE_TENANT_ID": shopTenant, "AZURE_CLIENT_ID": client}
	for pair := range slices.Chunk(more, 2) {
		data[pair[0]] = pair[1]
	}
	return data
}

func shopCredential() map[string]string {
	return credentialOf(shopClient, "AZURE_CLIENT_SECRET", shopSecret+"\n")
}

// countReads counts the operator's requests for single objects of a resource, such as secrets.
func countReads(cfg *testenv.Config, resource string) *atomic.Int64 {
	reads := new(atomic.Int64)
	cfg.Kubernetes = rest.CopyConfig(cfg.Kubernetes)
	cfg.Kubernetes.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return transportFunc(func(r *http.Request) (*http.Response, error) {
			if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/"+resource+"/") {
				reads.Add(1)
			}
			return next.RoundTrip(r)
		})
	})
	return reads
}

func TestTenantCredentialsByNamespaceAndByObject(t *testing.T) {
	s := newTenants(t)
	const audience, partner = "https://management.example/", "33333333-3333-3333-3333-333333333333"
	s.Config.ARM.Audience = audience
	reads, next := countReads(&s.Config, "secrets"), s.Neighbour()
	s.entra.Register(otherClient, testenv.App{Subject: s.AddAccount(testenv.WorkloadAccount)})
	s.Start()
	s.SetSecretData("aso-credential", shopCredential())
	s.SetSecretData("federated", credentialOf(otherClient, "AZURE_ADDITIONAL_TENANTS", partner))
	s.Create("group", group)
	s.Create("routes", routes, credentialFrom+"federated")
	next.Create("profile", profileSpec)

	groupID := s.AwaitReady("group")
	if want := "/subscriptions/" + shopSubscription + "/resourceGroups/group"; groupID != want {
		t.Errorf("the group is %s, want %s", groupID, want)
	}
	next.AwaitReady("profile")
	s.ExpectRest("routes", 1)
	before := reads.Load()
	s.ExpectRest("group", 1)
	if extra := reads.Load() - before; extra != 0 {
		t.Errorf("%d Secrets were read at rest", extra)
	}
	if got := s.entra.Requests(); len(got) != 3 || slices.ContainsFunc(got, func(scope string) bool { return !strings.Contains(scope, audience) }) {
		t.Errorf("tokens were requested for %q, want one for each client and tenant, all for %s", got, audience)
	}
	put, _ := s.Azure.LastPut(routesID)
	wantText(t, put.Header.Get("X-Ms-Authorization-Auxiliary"), "Bearer "+armtest.Credential{Principal: otherClient + "@" + partner}.Token())

	s.Delete("group")
	s.Delete("routes")
	s.AwaitEmpty()
	if s.Azure.Exists(groupID) || s.Azure.Exists(routesID) {
		t.Errorf("Azure still has %q", s.Azure.IDs())
	}
	s.wantCallers(groupID, asShop)
	s.wantCallers(routesID, asOther)
	s.wantCallers(profileID, asOperator)
}

func TestTenantCertificates(t *testing.T) {
	s := newTenants(t)
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	s.must(err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	s.must(err)
	plain := string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})) +
		string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	s.entra.Register(otherClient, testenv.App{Certificate: certificate})
	s.SetSecretData("aso-credential", credentialOf(otherClient, "AZURE_CLIENT_CERTIFICATE", plain))
	s.Start()
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")
	s.wantCallers(profileID, asOther)

	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip("PEM works. PKCS #12 needs openssl, to make one")
	}
	export := exec.CommandContext(t.Context(), "openssl", "pkcs12", "-export", "-passout", "pass:canary",
		"-keypbe", "PBE-SHA1-3DES", "-certpbe", "PBE-SHA1-3DES", "-macalg", "sha1", "-in", writeTenantFile(t, "", plain))
	archive, err := export.Output()
	s.must(err)
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "archive"}, Data: map[string][]byte{"AZURE_CLIENT_CERTIFICATE": archive},
		StringData: credentialOf(otherClient, "AZURE_CLIENT_CERTIFICATE_PASSWORD", "wrong"),
	}
	s.must(s.Client.Create(t.Context(), secret))
	s.Create("routes", routes, credentialFrom+"archive")
	s.awaitReason("routes", "Stalled", "InvalidCredential", "AZURE_CLIENT_CERTIFICATE_PASSWORD")
	secret.Data["AZURE_CLIENT_CERTIFICATE_PASSWORD"] = []byte("canary")
	s.must(s.Client.Update(t.Context(), secret))
	s.AwaitReady("routes")
	s.wantCallers(routesID, asOther)
}

func TestWrongTenantCredentialsNeverFallBack(t *testing.T) {
	s := newTenants(t)
	const ownClient, slowClient = "aaaaaaaa-0000-0000-0000-00000000000f", "aaaaaaaa-0000-0000-0000-000000000003"
	s.Config.Entra.OwnClientIDs, s.Config.MaxConcurrentReconciles = []string{ownClient}, 1
	s.entra.Register(ownClient, testenv.App{Subject: s.AddAccount(testenv.WorkloadAccount)})
	s.entra.Register(slowClient, testenv.App{Hang: true})
	next := s.Neighbour()
	next.SetSecretData("elsewhere", shopCredential())
	s.SetSecretData("aso-credential", shopCredential())

	type outcome struct{ condition, reason, text string }
	cases := map[string]struct {
		data map[string]string
		outcome
	}{
		"wrong":     {credentialOf(shopClient, "AZURE_CLIENT_SECRET", "canary-old"), outcome{"Reconciling", "CredentialFailed", "AADSTS7000215"}},
		"untrusted": {credentialOf(shopClient), outcome{"Reconciling", "CredentialFailed", "federated credential"}},
		"slow":      {credentialOf(slowClient), outcome{"Reconciling", "CredentialFailed", "Entra ID"}},
		"misplaced": {credentialOf(shopSecret), outcome{"Stalled", "InvalidCredential", "AZURE_CLIENT_ID must hold"}},
		"own":       {credentialOf(strings.ToUpper(ownClient)), outcome{"Stalled", "InvalidCredential", "the operator's own"}},
		"elsewhere": {nil, outcome{"Reconciling", "NoCredential", `Secret "elsewhere" does not exist`}},
	}
	for name, tc := range cases {
		if tc.data != nil {
			s.SetSecretData(name, tc.data)
		}
		s.Create(name, routes, credentialFrom+name)
	}
	s.Create("across", routes, credentialFrom+next.Namespace+"/elsewhere")
	s.Start()
	next.Create("profile", profileSpec)

	next.AwaitSyncs(next.AwaitReady("profile"), 3)
	s.awaitReason("across", "Stalled", "InvalidCredential", "in this namespace")
	told := ""
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		s.awaitReason(name, cases[name].condition, cases[name].reason, cases[name].text)
		told += fmt.Sprint(s.Get(name).Status)
	}
	s.wantCallers(routesID)
	if told += s.Log(); strings.Contains(told, "canary") {
		t.Errorf("a secret shows in:\n%s", told)
	}
}

func TestReplacingAMistypedCredentialNeverFallsBack(t *testing.T) {
	for reason, tc := range map[string]struct {
		condition string
		data      map[string]string
	}{
		"InvalidCredential": {"Stalled", credentialOf("mistyped")},
		"CredentialFailed":  {"Reconciling", credentialOf(shopClient, "AZURE_CLIENT_SECRET", "mistyped")},
	} {
		t.Run(reason, func(t *testing.T) {
			s := newTenants(t)
			s.SetSecretData("aso-credential", tc.data)
			s.Start()
			s.Create("routes", routes)
			s.awaitReason("routes", tc.condition, reason, "aso-credential")
			s.Stop()
			s.deleteSecret("aso-credential")
			s.Start()
			s.awaitReason("routes", "Reconciling", "NoCredential", "restore the Secret")
			s.SetSecretData("aso-credential", shopCredential())
			s.AwaitReady("routes")
			s.wantCallers(routesID, asShop)
		})
	}
}

// With no sync by the clock, only the watch can bring a changed Secret into use.
func TestTenantCredentialIsReloaded(t *testing.T) {
	s := newTenants(t)
	s.Config.Credential, s.Config.SubscriptionID, s.Config.SyncPeriod = nil, "", reconciler.Never
	s.entra.Register(otherClient, testenv.App{Subject: s.AddAccount(testenv.WorkloadAccount)})
	s.Start()
	s.Create("group", group)
	s.awaitReason("group", "Reconciling", "NoCredential", "no credential of its own")
	s.SetSecretData("aso-credential", credentialOf(shopClient, "AUTH_MODE", "podidentity"))
	s.awaitReason("group", "Stalled", "InvalidCredential", "pod identity is not supported")
	s.SetSecretData("aso-credential", shopCredential())
	id := s.AwaitReady("group")

	s.SetSecretData("aso-credential", credentialOf(otherClient))
	s.Await(func() (string, bool) {
		s.sentMu.Lock()
		defer s.sentMu.Unlock()
		return "the new identity should be used", strings.HasSuffix(s.sent[len(s.sent)-1].Header.Get("Authorization"), asOther)
	})
	s.wantCallers(id, asShop, asOther)
	s.wantPuts(id, 1)
}

func TestTenantObjectsOutliveTheirSecret(t *testing.T) {
	s := newTenants(t)
	s.SetSecretData("aso-credential", shopCredential())
	s.Start()
	s.Create("routes", routes)
	s.Create("profile", profileSpec)
	s.AwaitReady("routes")
	s.AwaitReady("profile")

	s.deleteSecret("aso-credential")
	s.awaitReason("routes", "Reconciling", "NoCredential", "restore the Secret", "putless.dev/credential")
	s.Restart()
	s.Delete("routes")
	s.awaitReason("routes", "Stalled", "NoCredential", "detach-on-delete")
	s.wantCallers(routesID, asShop)
	s.wantCallers(profileID, asShop)

	s.Patch("profile", "metadata: {annotations: {putless.dev/credential: operator}}")
	s.AwaitReady("profile")
	s.wantCallers(profileID, asShop, asOperator)
	s.wantPuts(profileID, 1)

	s.SetSecretData("aso-credential", shopCredential())
	s.Delete("profile")
	s.AwaitEmpty()
	s.wantCallers(routesID, asShop)
	if s.Azure.Exists(routesID) {
		t.Error("the route table is still in Azure")
	}
}

func TestTenantRegistersAProvider(t *testing.T) {
	s := newTenants(t)
	s.Config.MaxConcurrentReconciles = 1
	s.Azure.Unregister("Microsoft.Network")
	const registration = "/subscriptions/" + armtest.Subscription + "/providers/Microsoft.Network/register"
	allow := s.Azure.Inject(armtest.Fault{Method: http.MethodPost, Count: armtest.Forever, Status: http.StatusForbidden, Code: "AuthorizationFailed"})
	s.SetSecretData("aso-credential", shopCredential())
	s.Start()
	s.Create("routes", routes)
	s.awaitReason("routes", "Reconciling", "MissingSubscriptionRegistration", "az provider register --namespace Microsoft.Network")
	s.Create("group", group)
	s.AwaitReady("group")

	allow()
	s.AwaitReady("routes")
	s.wantCallers(registration, asShop)
}

func TestTheOperatorsSecretsAreNoValues(t *testing.T) {
	s := newScene(t)
	next := s.Neighbour()
	const values = "\nvaluesFrom: [{path: /tags/value, secretKeyRef: {name: %s, key: key}}]"
	s.SetSecret("putless-settings", "key", "canary")
	next.SetSecret("putless-settings", "key", "theirs")
	s.Config.ReservedNames = []string{"azure-settings"}
	s.Start()
	for _, name := range []string{"putless-key", "putless-settings", "azure-settings"} {
		s.Create(name, routes+fmt.Sprintf(values, name))
		s.awaitReason(name, "Stalled", "SecretRefused", "spec.valuesFrom[0]", name, "the operator's own")
	}
	s.Create("borrower", routes, "serviceoperator.azure.com/credential-from: putless-settings")
	s.awaitReason("borrower", "Stalled", "SecretRefused", "credential-from")
	s.wantPuts(routesID, 0)

	next.Create("routes", routes+fmt.Sprintf(values, "putless-settings"))
	if got := s.Azure.Value(next.AwaitReady("routes"), "/tags/value"); got != "theirs" {
		t.Errorf("a Secret of that name in another namespace gave %v", got)
	}
}

func TestNoExportConfiguresTheOperator(t *testing.T) {
	s := newScene(t)
	next := s.Neighbour()
	const exports = "\nexports: [{%s: %s, key: key, path: /name}]"
	s.Config.ReservedNames = []string{"azure-rules"}
	s.Start()
	for name, field := range map[string]string{
		"putless-settings": "secretName", "putless-rules": "configMapName", "putless-scopes": "configMapName", "azure-rules": "configMapName",
	} {
		s.Create(name, routes+fmt.Sprintf(exports, field, name))
		s.awaitReason(name, "Stalled", "SecretRefused", "spec.exports[0]", name, "the operator's own")
	}
	s.wantPuts(routesID, 0)

	next.Create("routes", routes+fmt.Sprintf(exports, "secretName", "putless-settings"))
	next.AwaitReady("routes")
	s.must(next.Client.Get(t.Context(), client.ObjectKey{Name: "putless-settings"}, &corev1.Secret{}))
}
