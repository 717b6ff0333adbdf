// Package tenant keeps namespaces apart in Azure: it makes ARM clients from the credentials that tenants keep in Secrets,
// and says which namespaces may use the operator's own.
package tenant

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
)

const (
	// asoTokenFile is where Azure Service Operator's pod has its service account token.
	asoTokenFile   = "/var/run/secrets/tokens/azure-identity"
	publicAudience = "https://management.core.windows.net/"
)

// Entra is the operator's part in every credential, which no Secret can change.
type Entra struct {
	// Host is the authority's URL, and defaults to the public cloud's.
	Host string
	// Transport defaults to azcore's.
	Transport policy.Transporter
	// Audience is that of the service account tokens which workload identity presents. It defaults to DefaultAudience.
	Audience string
	// SharedToken has workload identity present the operator's own token, from TokenFile, unless a Secret names an account.
	// Every namespace can then use every identity that trusts that token.
	SharedToken bool
	TokenFile   string
	// OwnClientIDs and OwnUser are the operator's, in Azure and in Kubernetes. No Secret may name either for workload identity.
	OwnClientIDs []string
	OwnUser      string
}

// Home is the namespace of a Secret, whose service accounts alone it can use.
type Home struct {
	Namespace string
	API       client.SubResourceClientConstructor
}

// Scope is what tokens for ARM are requested for.
func Scope(opts arm.Options) string { return cmp.Or(opts.Audience, publicAudience) + "/.default" }

// Credential is a tenant's identity. It is safe for concurrent use.
type Credential struct {
	// Subscription is the parent of objects that name none.
	Subscription arm.ID

	client *arm.Client
	// tokens has the home tenant's first, and then those of the additional tenants.
	tokens []*tokenSource
}

// NewCredential reads the data of a Secret. It sends nothing, and its error holds no value from the Secret.
func NewCredential(data map[string][]byte, home Home, entra Entra, opts arm.Options) (*Credential, error) {
	s, err := parse(data)
	if err != nil {
		return nil, err
	}
	identity, cure, err := entra.identity(s, home)
	if err != nil {
		return nil, err
	}
	c := &Credential{}
	for _, tenant := range append([]string{s.tenant}, s.additionalTenants...) {
		c.tokens = append(c.tokens, &tokenSource{
			identity: identity, request: policy.TokenRequestOptions{Scopes: []string{Scope(opts)}, TenantID: tenant},
			cure: cure, hidden: s.clientSecret, onWait: opts.Waiting,
		})
	}
	if c.Subscription, err = arm.ParseID("/subscriptions/" + s.subscription); err != nil {
		return nil, err
	}
	opts.Principal = s.client
	if len(c.tokens) > 1 {
		opts.Policies = append([]policy.Policy{auxiliaryTokens(c.tokens[1:])}, opts.Policies...)
	}
	c.client, err = arm.NewClient(c.tokens[0], opts)
	return c, err
}

// Client returns the ARM client once it has its tokens. It fails with a *TokenError, and never waits for long.
func (c *Credential) Client(ctx context.Context) (*arm.Client, error) {
	for _, source := range c.tokens {
		if _, err := source.get(ctx); err != nil {
			return nil, err
		}
	}
	return c.client, nil
}

// identity also returns what to do if Entra ID refuses it.
func (e Entra) identity(s secret, home Home) (identity azcore.TokenCredential, cure string, err error) {
	// Instance discovery is off throughout: the operator chose the host, which needs no vouching by the public cloud's.
	common := azcore.ClientOptions{
		Cloud:     cloud.Configuration{ActiveDirectoryAuthorityHost: cmp.Or(e.Host, cloud.AzurePublic.ActiveDirectoryAuthorityHost)},
		Transport: e.Transport,
		Retry:     policy.RetryOptions{MaxRetries: -1},
	}
	const check = "Check " + keyTenant + ", " + keyClient + " and "
	switch {
	case s.clientSecret != "":
		identity, err = azidentity.NewClientSecretCredential(s.tenant, s.client, s.clientSecret, &azidentity.ClientSecretCredentialOptions{
			ClientOptions: common, AdditionallyAllowedTenants: s.additionalTenants, DisableInstanceDiscovery: true,
		})
		return identity, check + keySecret, err

	case len(s.certificate) > 0:
		chain, key, err := azidentity.ParseCertificates(s.certificate, s.password)
		if err == nil {
			identity, err = azidentity.NewClientCertificateCredential(s.tenant, s.client, chain, key, &azidentity.ClientCertificateCredentialOptions{
				ClientOptions: common, AdditionallyAllowedTenants: s.additionalTenants, DisableInstanceDiscovery: true,
			})
		}
		if err != nil { // The parsers' errors may quote their input.
			return nil, "", fmt.Errorf("%s must hold a certificate and its RSA key, either as unencrypted PEM with no password, "+
				"or as PKCS #12 (openssl pkcs12 -export -legacy) with its password in %s", keyCertificate, keyPassword)
		}
		return identity, check + keyCertificate, nil
	}

	if identity, cure, err = e.workloadIdentity(s, home, common); err != nil {
		return nil, "", fmt.Errorf("with neither %s nor %s it asks for workload identity, and %w", keySecret, keyCertificate, err)
	}
	return identity, check + "that the identity has a federated credential for " + cure, nil
}

// workloadIdentity also returns whom the identity has to trust.
func (e Entra) workloadIdentity(s secret, home Home, common azcore.ClientOptions) (identity azcore.TokenCredential, trusted string, err error) {
	if slices.ContainsFunc(e.OwnClientIDs, func(own string) bool { return strings.EqualFold(own, s.client) }) {
		return nil, "", fmt.Errorf("%s is the operator's own: name an identity of yours", keyClient)
	}
	if e.SharedToken && s.account == "" {
		file := cmp.Or(e.TokenFile, asoTokenFile)
		if _, err := os.Stat(file); err != nil {
			return nil, "", fmt.Errorf("the operator's pod has no token at %s: add one of those keys, or have the pod set up for workload identity", file)
		}
		identity, err = azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{
			ClientOptions: common, AdditionallyAllowedTenants: s.additionalTenants, DisableInstanceDiscovery: true,
			TenantID: s.tenant, ClientID: s.client, TokenFilePath: file,
		})
		return identity, "the operator's service account", err
	}

	a := &account{api: home.API, namespace: home.Namespace, name: cmp.Or(s.account, defaultAccount), audience: cmp.Or(e.Audience, DefaultAudience)}
	if a.subject() == e.OwnUser {
		return nil, "", fmt.Errorf("the service account %q is the operator's own: name another in %s", a.name, keyAccount)
	}
	identity, err = azidentity.NewClientAssertionCredential(s.tenant, s.client, a.assertion, &azidentity.ClientAssertionCredentialOptions{
		ClientOptions: common, AdditionallyAllowedTenants: s.additionalTenants, DisableInstanceDiscovery: true,
	})
	return federated{identity, a}, fmt.Sprintf("the subject %s and the audience %s", a.subject(), a.audience), err
}

// auxiliaryTokens lets a request refer to resources in other tenants.
type auxiliaryTokens []*tokenSource

func (sources auxiliaryTokens) Do(req *policy.Request) (*http.Response, error) {
	var bearers []string
	for _, source := range sources {
		token, err := source.get(req.Raw().Context())
		if err != nil {
			return nil, &arm.Error{Code: "CredentialFailed", Message: err.Error(), Class: arm.Transient}
		}
		bearers = append(bearers, "Bearer "+token.Token)
	}
	req.Raw().Header.Set("X-Ms-Authorization-Auxiliary", strings.Join(bearers, ", "))
	return req.Next()
}
