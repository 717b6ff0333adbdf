package armtest

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
)

// Tokens are the same for every Server, because azidentity caches those of
// managed identities for the whole process. They protect nothing.
const (
	bearerPrefix     = "armtest."
	defaultPrincipal = "default"
	tokenLifetime    = 24 * time.Hour
	tokenPath        = "/msi/token"
	identityHeader   = "armtest"
)

// Credential is a stub azcore.TokenCredential that every Server accepts. Its
// zero value is the principal that the token endpoint gives by default.
type Credential struct {
	// Principal tells callers apart: each has its own quota at the front door.
	Principal string
}

// Token returns the bearer token, for requests made by hand.
func (c Credential) Token() string { return bearerPrefix + cmp.Or(c.Principal, defaultPrincipal) }

// GetToken implements azcore.TokenCredential.
func (c Credential) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{Token: c.Token(), ExpiresOn: time.Now().Add(tokenLifetime)}, nil
}

func (s *Server) authenticate(r *http.Request) (principal string, problem *refusal) {
	token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	switch {
	case !ok || token == "":
		return "", refuse(401, "AuthenticationFailed", "The Authorization header holds no bearer token.")
	case !s.options.AnyToken && !strings.HasPrefix(token, bearerPrefix):
		return "", refuse(401, "InvalidAuthenticationToken", "The access token is not one of this emulator's.")
	}
	return token, nil
}

// issueToken speaks App Service's managed identity protocol. Expiry follows the
// real clock, since that is what clients compare it with.
func issueToken(r *http.Request) response {
	query := r.URL.Query()
	switch {
	case r.Header.Get("X-Identity-Header") != identityHeader:
		return refuse(401, "InvalidIdentityHeader", "X-IDENTITY-HEADER must hold the value of IDENTITY_HEADER.").response()
	case query.Get("resource") == "":
		return refuse(400, "MissingResource", "The resource query parameter is required.").response()
	}
	return jsonResponse(http.StatusOK, object{
		"access_token": Credential{Principal: query.Get("client_id")}.Token(),
		"expires_on":   strconv.FormatInt(time.Now().Add(tokenLifetime).Unix(), 10),
		"resource":     query.Get("resource"),
		"token_type":   "Bearer",
	})
}
