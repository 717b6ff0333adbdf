package testenv

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/armtest"
)

const (
	// OperatorSubject is that of the token in the operator's pod.
	OperatorSubject = "system:serviceaccount:kube-public:operator"
	// WorkloadAccount is the service account whose tokens the operator's role allows it to request.
	WorkloadAccount = "aso-workload"
	tokenAudience   = "api://AzureADTokenExchange"
)

// Entra stands in for Entra ID's client credentials flow. Its tokens are the ARM emulator's, for the principal CLIENT@TENANT.
type Entra struct {
	scopes  journal
	cluster client.Client

	mu   sync.Mutex
	apps map[string]App
}

// App is what a client may prove itself with.
type App struct {
	Secret string
	// Certificate is DER. An assertion must name its thumbprint; the signature is not checked.
	Certificate []byte
	// Subject is that of a federated credential. The API server says whether a token is genuine, and has that subject and Entra ID's audience.
	Subject string
	// Hang leaves its requests unanswered.
	Hang bool
}

// StartEntra serves an Entra on loopback, and points Config at it and at a token of OperatorSubject.
func (e *Env) StartEntra() *Entra {
	e.t.Helper()
	entra := &Entra{cluster: e.cluster.client, apps: map[string]App{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{tenant}/v2.0/.well-known/openid-configuration", describeTenant)
	mux.HandleFunc("POST /{tenant}/token", func(w http.ResponseWriter, r *http.Request) { entra.issue(w, r, e.t.Context().Done()) })
	server := httptest.NewTLSServer(mux)
	e.t.Cleanup(server.Close)

	settings := &e.Config.Entra
	settings.Host, settings.Transport, settings.TokenFile = server.URL, server.Client(), filepath.Join(e.t.TempDir(), "token")
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespacePublic, Name: "operator"}}
	must(e.t, client.IgnoreAlreadyExists(e.cluster.client.Create(e.t.Context(), account)))
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{Audiences: []string{tokenAudience}}}
	must(e.t, e.cluster.client.SubResource("token").Create(e.t.Context(), account, request))
	must(e.t, os.WriteFile(settings.TokenFile, []byte(request.Status.Token), 0o600))
	return entra
}

// AddAccount makes a service account, and returns the subject of its tokens.
func (e *Env) AddAccount(name string) (subject string) {
	e.t.Helper()
	must(e.t, e.Client.Create(e.t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	return "system:serviceaccount:" + e.Namespace + ":" + name
}

// Register adds or replaces a client, in every tenant.
func (e *Entra) Register(clientID string, app App) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.apps[clientID] = app
}

// Requests returns the scope of each request for a token so far.
func (e *Entra) Requests() []string { return e.scopes.all() }

func describeTenant(w http.ResponseWriter, r *http.Request) {
	base := "https://" + r.Host + "/" + r.PathValue("tenant")
	reply(w, http.StatusOK, map[string]string{"issuer": base + "/v2.0", "authorization_endpoint": base + "/authorize", "token_endpoint": base + "/token"})
}

func (e *Entra) issue(w http.ResponseWriter, r *http.Request, ended <-chan struct{}) {
	clientID, secret, assertion := r.FormValue("client_id"), r.FormValue("client_secret"), r.FormValue("client_assertion")
	e.mu.Lock()
	app := e.apps[clientID]
	e.mu.Unlock()
	e.scopes.add(r.FormValue("scope"))

	switch {
	case app.Hang:
		<-ended
	case secret != "" && secret == app.Secret, app.Subject != "" && e.subjectOf(r.Context(), assertion) == app.Subject, app.Certificate != nil && names(assertion, app.Certificate):
		token := armtest.Credential{Principal: clientID + "@" + r.PathValue("tenant")}.Token()
		reply(w, http.StatusOK, map[string]string{"access_token": token, "token_type": "Bearer", "expires_in": "3600"})
	default:
		// Quoting the secret is worse than Entra ID does, and shows that it would be removed.
		reply(w, http.StatusUnauthorized, map[string]string{
			"error": "invalid_client", "error_description": "AADSTS7000215: The proof '" + secret + "' is not valid.\r\nTrace ID: 1",
		})
	}
}

// subjectOf returns "" for a token that is not valid, or is meant for another audience.
func (e *Entra) subjectOf(ctx context.Context, token string) string {
	review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token, Audiences: []string{tokenAudience}}}
	if e.cluster.Create(ctx, review) != nil || !review.Status.Authenticated {
		return ""
	}
	return review.Status.User.Username
}

func names(assertion string, certificate []byte) bool {
	encoded, _, _ := strings.Cut(assertion, ".")
	text, _ := base64.RawURLEncoding.DecodeString(encoded)
	header := strings.NewReplacer("+", "-", "/", "_").Replace(string(text))
	short, long := sha1.Sum(certificate), sha256.Sum256(certificate)
	return strings.Contains(header, base64.RawURLEncoding.EncodeToString(short[:])) || strings.Contains(header, base64.RawURLEncoding.EncodeToString(long[:]))
}

func reply(w http.ResponseWriter, status int, body map[string]string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // A client that has gone needs no reply.
}
