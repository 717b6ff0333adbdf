package operator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/operator/internal/tenant"
)

const tokenTimeout = 15 * time.Second

// checkCluster finds at once what the cache would retry for minutes and then report as a timeout. It leaves RBAC to checkAccess.
func checkCluster(ctx context.Context, api client.Client, cfg *Config) error {
	switch err := api.List(ctx, &v1alpha1.ARMResourceList{}, client.InNamespace(watchedNamespaces(cfg)[0]), client.Limit(1)); {
	case meta.IsNoMatchError(err) || apierrors.IsNotFound(err):
		return errors.New("the cluster has no ARMResource CRD. Install it with:\n  putless manifests --crds | kubectl apply --server-side -f -")
	case err != nil && !apierrors.IsForbidden(err):
		return fmt.Errorf("cannot use the Kubernetes API server at %s: %w\nCheck --kubeconfig or KUBECONFIG", cfg.Kubernetes.Host, err)
	}
	return nil
}

// whoAmI returns the operator's user name in Kubernetes.
func whoAmI(ctx context.Context, api client.Writer) (string, error) {
	review := &authenticationv1.SelfSubjectReview{}
	if err := api.Create(ctx, review); err != nil {
		return "", fmt.Errorf("cannot ask which account the operator has, which the built-in ClusterRole system:basic-user allows: %w", err)
	}
	return review.Status.UserInfo.Username, nil
}

// checkCredential also notes whose token it got, since a managed identity needs no AZURE_CLIENT_ID.
func checkCredential(ctx context.Context, cfg *Config) error {
	if cfg.Credential == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, tokenTimeout)
	defer cancel()
	token, err := cfg.Credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{tenant.Scope(cfg.ARM)}})
	if err != nil {
		return fmt.Errorf("cannot get an Azure token: %w\n"+
			"Give the pod a workload or managed identity, or set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET, or run `az login`. "+
			"If every namespace brings its own credential, pass --own-credential=false", err)
	}
	cfg.Entra.OwnClientIDs = append(slices.Clone(cfg.Entra.OwnClientIDs), tenant.ClientIDOf(token.Token))
	return nil
}
