package proxy

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/kube/apiclient"
	"github.com/putless/putless/pkg/reconciler"
)

const roleHint = "Bind the Role in config/aso/rbac.yaml to the proxy's account, in the namespace that POD_NAMESPACE names"

var errNoCRD = errors.New("the cluster has no Baseline CRD. Install it with:\n  putless manifests --crds | kubectl apply --server-side -f -")

// openCluster checks the cluster, and returns its key and its Baselines, whose informer has yet to be run.
func openCluster(ctx context.Context, cfg *Config, log *slog.Logger) (*baselines, *fingerprint.Key, error) {
	// A PUT waits for its tombstone, so only the API server's own fairness paces us.
	unpaced := rest.CopyConfig(cfg.Kubernetes)
	unpaced.QPS, unpaced.RateLimiter = -1, nil
	api, err := apiclient.New(unpaced, apiclient.Timeout)
	if err != nil {
		return nil, nil, err
	}
	if err := checkCluster(ctx, api, cfg); err != nil {
		return nil, nil, err
	}
	key, err := reconciler.LoadKey(ctx, api, cfg.Namespace)
	if apierrors.IsForbidden(err) {
		return nil, nil, fmt.Errorf("%w\n%s", err, roleHint)
	} else if err != nil {
		return nil, nil, fmt.Errorf("%w\nThe key is kept in the proxy's own namespace, %q, which POD_NAMESPACE sets", err, cfg.Namespace)
	}
	watcher, err := apiclient.New(unpaced, 0)
	if err != nil {
		return nil, nil, err
	}
	b := &baselines{api: api, namespace: cfg.Namespace, log: log, now: cfg.Now}
	b.informer, err = b.newInformer(watcher)
	return b, key, err
}

// checkCluster fails early on a missing CRD or permission. Otherwise the informer would retry for ever, or no PUT would be saved.
func checkCluster(ctx context.Context, api client.Client, cfg *Config) error {
	switch err := api.List(ctx, &v1alpha1.BaselineList{}, client.InNamespace(cfg.Namespace), client.Limit(1)); {
	case meta.IsNoMatchError(err) || apierrors.IsNotFound(err):
		return errNoCRD
	case apierrors.IsForbidden(err):
		return fmt.Errorf("%w\n%s", err, roleHint)
	case err != nil:
		return fmt.Errorf("cannot use the Kubernetes API server at %s: %w\nCheck --kubeconfig or KUBECONFIG", cfg.Kubernetes.Host, err)
	}
	var denied []string
	for _, verb := range []string{"get", "watch", "create", "patch", "delete"} {
		review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
			ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: cfg.Namespace, Verb: verb, Group: v1alpha1.GroupVersion.Group, Resource: "baselines"},
		}}
		// A cluster that will not say is no reason to stop.
		if api.Create(ctx, review) == nil && !review.Status.Allowed {
			denied = append(denied, verb)
		}
	}
	if len(denied) > 0 {
		return fmt.Errorf("the proxy may not %s baselines in the namespace %q\n%s", strings.Join(denied, ", "), cfg.Namespace, roleHint)
	}
	return nil
}
