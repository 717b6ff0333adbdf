package operator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/internal/tenant"
)

const tokenTimeout = 15 * time.Second

// checkCluster finds at once what the cache would retry for minutes and then report as a timeout.
func checkCluster(ctx context.Context, api client.Client, cfg *Config) error {
	namespaces := cfg.TargetNamespaces
	if len(namespaces) == 0 {
		namespaces = []string{""}
	}
	for _, namespace := range namespaces {
		for _, list := range []client.ObjectList{&v1alpha1.ARMResourceList{}, secretKind.metadataList(), configMapKind.metadataList()} {
			switch err := api.List(ctx, list, client.InNamespace(namespace), client.Limit(1)); {
			case meta.IsNoMatchError(err) || apierrors.IsNotFound(err):
				return errors.New("the cluster has no ARMResource CRD. Install it with:\n  putless manifests --crds | kubectl apply --server-side -f -")
			case apierrors.IsForbidden(err):
				return fmt.Errorf("%w\nBind the ClusterRole that `putless manifests` prints to the operator's account", err)
			case err != nil:
				return fmt.Errorf("cannot use the Kubernetes API server at %s: %w\nCheck --kubeconfig or KUBECONFIG", cfg.Kubernetes.Host, err)
			}
		}
	}
	return nil
}

// checkLease finds what leader election would retry for ever, in a pod that looks healthy.
func checkLease(ctx context.Context, api client.Client, cfg *Config, name string) error {
	if !cfg.LeaderElect {
		return nil
	}
	if err := api.Get(ctx, client.ObjectKey{Namespace: cfg.Namespace, Name: name}, &coordinationv1.Lease{}); apierrors.IsForbidden(err) {
		return fmt.Errorf("%w\nFor --leader-elect, let the operator's account get, create and update Leases in its own namespace", err)
	}
	return nil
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
