package tenant

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// defaultAccount is Azure Service Operator's name, and the only one that the operator's role allows.
	defaultAccount = "aso-workload"
	// DefaultAudience is that of federated credentials in the public cloud.
	DefaultAudience = "api://AzureADTokenExchange"
	// assertionLifetime is the shortest that the API server grants.
	assertionLifetime = 10 * time.Minute
)

// account is a service account in a tenant's namespace. Its token names that namespace, which is what Entra ID goes by.
type account struct {
	api                       client.SubResourceClientConstructor
	namespace, name, audience string

	mu      sync.Mutex
	token   string
	renewAt time.Time
}

func (a *account) subject() string { return "system:serviceaccount:" + a.namespace + ":" + a.name }

// assertion returns a token of the account, and keeps it for half its life. It fails with a *TokenError.
func (a *account) assertion(ctx context.Context) (string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Now().Before(a.renewAt) {
		return a.token, nil
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		Audiences: []string{a.audience}, ExpirationSeconds: new(int64(assertionLifetime.Seconds())),
	}}
	holder := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: a.name}}
	if err := a.api.SubResource("token").Create(ctx, holder, request); err != nil {
		return "", a.explain(err)
	}
	a.token, a.renewAt = request.Status.Token, time.Now().Add(assertionLifetime/2)
	return a.token, nil
}

func (a *account) explain(err error) *TokenError {
	needs := fmt.Sprintf("workload identity needs a token of the service account %q", a.name)
	switch {
	case apierrors.IsNotFound(err):
		return &TokenError{Refused: true, message: fmt.Sprintf("%s, which does not exist. Run `kubectl -n %s create serviceaccount %s`, "+
			"and give the identity a federated credential for the subject %s", needs, a.namespace, a.name, a.subject())}
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return &TokenError{Refused: true, message: needs + ", and Kubernetes issues none in a namespace that is being deleted"}
	case apierrors.IsForbidden(err):
		return &TokenError{Refused: true, message: fmt.Sprintf("%s, which the operator may not request. Run `kubectl -n %s create role putless-token-%[3]s "+
			"--verb=create --resource=serviceaccounts/token --resource-name=%[3]s`, and bind that role to the operator's account", needs, a.namespace, a.name)}
	}
	return &TokenError{message: fmt.Sprintf("%s, and Kubernetes gave none: %v", needs, err)}
}

// federated is an identity that presents an account's token.
type federated struct {
	azcore.TokenCredential
	account *account
}

// GetToken gets the account's token first, since azidentity would reduce that failure to text.
func (f federated) GetToken(ctx context.Context, opts policy.TokenRequestOptions) (azcore.AccessToken, error) {
	if _, err := f.account.assertion(ctx); err != nil {
		return azcore.AccessToken{}, err
	}
	return f.TokenCredential.GetToken(ctx, opts)
}
