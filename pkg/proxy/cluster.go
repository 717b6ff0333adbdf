package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/kube/apiclient"
	"github.com/putless/putless/pkg/metrics"
	"github.com/putless/putless/pkg/reconciler"
)

const roleHint = "Bind the Role in config/aso/rbac.yaml to the proxy's account, in the namespace that POD_NAMESPACE names"

var errNoCRD = errors.New("the cluster has no Baseline CRD. Install it with:\n  putless manifests --crds | kubectl apply --server-side -f -")

// fault is an error with the reason for which it makes a proxy fail open.
type fault struct {
	error
	reason metrics.OpenReason
}

func (f fault) Unwrap() error { return f.error }

func because(reason metrics.OpenReason, err error) error {
	if err == nil {
		return nil
	}
	return fault{err, reason}
}

func reasonOf(err error) metrics.OpenReason {
	if known, ok := errors.AsType[fault](err); ok || err == nil {
		return known.reason
	}
	return metrics.OpenAPIServer
}

// kubernetesError adds the cure to an error that a missing role causes.
func kubernetesError(err error) error {
	if apierrors.IsForbidden(err) {
		return because(metrics.OpenRole, fmt.Errorf("%w\n%s", err, roleHint))
	}
	return err
}

// unpaced leaves the pacing to the API server's own fairness, since a PUT waits for its tombstone.
func unpaced(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.QPS, config.RateLimiter = -1, nil
	return config
}

func newAPI(cfg *Config) (client.Client, error) {
	return apiclient.NewForProxy(unpaced(cfg.Kubernetes), apiclient.Timeout)
}

func loadKey(ctx context.Context, api client.Client, namespace string) (*fingerprint.Key, error) {
	key, err := reconciler.LoadKey(ctx, api, namespace)
	if err == nil || apierrors.IsForbidden(err) {
		return key, kubernetesError(err)
	}
	return nil, because(metrics.OpenKey, fmt.Errorf("%w\nThe key is kept in the proxy's own namespace, %q, which POD_NAMESPACE sets", err, namespace))
}

// watchBaselines starts the watch unless it runs, and returns once all Baselines are in memory.
func (p *process) watchBaselines(ctx context.Context, api client.Client) error {
	b := p.baselines.Load()
	if b == nil {
		watcher, err := apiclient.NewForProxy(unpaced(p.Kubernetes), watchFor+apiclient.Timeout)
		if err != nil {
			return err
		}
		b = &baselines{api: api, namespace: p.Namespace, log: p.log, now: p.Now}
		if b.informer, err = b.newInformer(watcher); err != nil {
			return err
		}
		b.lifetime, b.stop = context.WithCancel(p.lifetime)
		p.tasks.Go(func() error { b.informer.RunWithContext(b.lifetime); return nil })
		p.tasks.Go(func() error { b.tidy(b.lifetime, cmp.Or(p.TidyEvery, defaultTidyEvery), p.CollectAfter); return nil })
		p.baselines.Store(b)
	}
	if !cache.WaitForCacheSync(ctx.Done(), b.informer.HasSynced) {
		return fmt.Errorf("the Baselines are not loaded yet: %w", ctx.Err())
	}
	return nil
}

// checkCluster fails early on a missing CRD or permission. Otherwise the informer would retry for ever, or no PUT would be saved.
func checkCluster(ctx context.Context, api client.Client, cfg *Config) error {
	switch err := api.List(ctx, &v1alpha1.BaselineList{}, client.InNamespace(cfg.Namespace), client.Limit(1)); {
	case apierrors.IsNotFound(err):
		return because(metrics.OpenCRD, errNoCRD)
	case apierrors.IsForbidden(err):
		return kubernetesError(err)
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
		return because(metrics.OpenRole, fmt.Errorf("the proxy may not %s baselines in the namespace %q\n%s", strings.Join(denied, ", "), cfg.Namespace, roleHint))
	}
	return nil
}
