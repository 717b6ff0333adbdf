package testenv

import (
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

	"github.com/putless/putless/pkg/armtest"
)

const serviceAccountToken = "token-of-the-service-account"

// Entra stands in for Entra ID's client credentials flow. Its tokens are the ARM emulator's, for the principal CLIENT@TENANT.
type Entra struct {
	scopes journal

	mu   sync.Mutex
	apps map[string]App
}

// App is what a client may prove itself with.
type App struct {
	Secret string
	// Certificate is DER. An assertion must name its thumbprint; the signature is not checked.
	Certificate []byte
	// Federated trusts the operator's service account token.
	Federated bool
	// Hang leaves its requests unanswered.
	Hang bool
}

// StartEntra serves an Entra on loopback, and points Config at it and at a service account token.
func (e *Env) StartEntra() *Entra {
	e.t.Helper()
	entra := &Entra{apps: map[string]App{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{tenant}/v2.0/.well-known/openid-configuration", describeTenant)
	mux.HandleFunc("POST /{tenant}/token", func(w http.ResponseWriter, r *http.Request) { entra.issue(w, r, e.t.Context().Done()) })
	server := httptest.NewTLSServer(mux)
	e.t.Cleanup(server.Close)

	settings := &e.Config.Entra
	settings.Host, settings.Transport, settings.TokenFile = server.URL, server.Client(), filepath.Join(e.t.TempDir(), "token")
	must(e.t, os.WriteFile(settings.TokenFile, []byte(serviceAccountToken), 0o600))
	return entra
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
	case secret != "" && secret == app.Secret, app.Federated && assertion == serviceAccountToken, app.Certificate != nil && names(assertion, app.Certificate):
		token := armtest.Credential{Principal: clientID + "@" + r.PathValue("tenant")}.Token()
		reply(w, http.StatusOK, map[string]string{"access_token": token, "token_type": "Bearer", "expires_in": "3600"})
	default:
		// Quoting the secret is worse than Entra ID does, and shows that it would be removed.
		reply(w, http.StatusUnauthorized, map[string]string{
			"error": "invalid_client", "error_description": "AADSTS7000215: The proof '" + secret + "' is not valid.\r\nTrace ID: 1",
		})
	}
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
