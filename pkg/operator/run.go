// Package operator starts the operator: it checks the settings, the cluster and the credential, and wires the manager.
//
// It is not part of the library that the manual describes, and may change in any release.
package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/kube/apiclient"
	"github.com/putless/putless/pkg/kube/metricsauth"
	"github.com/putless/putless/pkg/metrics"
	"github.com/putless/putless/pkg/operator/adapter"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/operator/internal/tenant"
	"github.com/putless/putless/pkg/operator/internal/workers"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/rules"
)

const defaultWorkers = 8

// Config is all that one operator needs. Several can run in one process.
type Config struct {
	Kubernetes *rest.Config
	// Credential is the operator's own. Without one, every object needs a Secret.
	Credential azcore.TokenCredential
	// ARM applies to every credential, and Entra to those in Secrets.
	ARM   arm.Options
	Entra tenant.Entra
	// Registerer takes the putless metrics. The default is controller-runtime's, which MetricsAddress serves.
	Registerer prometheus.Registerer
	// Logger defaults to controller-runtime's.
	Logger logr.Logger

	Settings
}

// Run checks the settings, the cluster and the credential, in that order, and then reconciles until ctx ends.
func Run(ctx context.Context, cfg Config) error {
	mgr, err := build(ctx, &cfg)
	if ctx.Err() != nil {
		return nil //nolint:nilerr // Being stopped while starting is no failure.
	}
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func build(ctx context.Context, cfg *Config) (manager.Manager, error) {
	subscription, err := armresource.SubscriptionScope(cfg.SubscriptionID)
	if err != nil {
		return nil, err
	}
	shard, err := parseShard(cfg.ShardSelector)
	if err != nil {
		return nil, err
	}
	opts, err := reconcilerOptions(cfg)
	if err != nil {
		return nil, err
	}
	a := adapter.Options{
		Namespace: cfg.Namespace, Reserved: cfg.ReservedNames, Subscription: subscription, ARM: armOptions(cfg, opts.Metrics),
		Shard: shard, CacheWith: func(transform toolscache.TransformFunc) cache.Options { return cacheOptions(cfg, transform) },
	}
	pool := workers.NewPool(opts.MaxConcurrentReconciles)
	a.ARM.Bulkhead, a.ARM.Waiting = arm.NewBulkhead(opts.MaxConcurrentReconciles), pool.Waiting
	if a.Own, err = ownClient(cfg.Credential, a.ARM); err != nil {
		return nil, fmt.Errorf("AZURE_RESOURCE_MANAGER_ENDPOINT: %w", err)
	}
	if a.Grants, err = loadGrants(cfg); err != nil {
		return nil, err
	}

	managerOpts := managerOptions(cfg, shard)
	cfg.Kubernetes = reconciler.FenceLeader(cfg.Kubernetes, &managerOpts)
	api, err := apiclient.New(cfg.Kubernetes, apiclient.Timeout)
	if err != nil {
		return nil, err
	}
	if err := checkCluster(ctx, api, cfg); err != nil {
		return nil, err
	}
	if err := checkAccess(ctx, api, cfg, leaseName(shard)); err != nil {
		return nil, err
	}
	if cfg.Entra.OwnUser, err = whoAmI(ctx, api); err != nil {
		return nil, err
	}
	if err := checkCredential(ctx, cfg); err != nil {
		return nil, err
	}
	if opts.Key, err = reconciler.LoadKey(ctx, api, cfg.Namespace); err != nil {
		return nil, fmt.Errorf("%w\nThe key is kept in the operator's own namespace, %q, which POD_NAMESPACE sets", err, cfg.Namespace)
	}

	managerOpts.Scheme = api.Scheme()
	mgr, err := newManager(cfg.Kubernetes, managerOpts)
	if err != nil {
		return nil, err
	}
	if opts.Rules != nil {
		if err := mgr.Add(rulesReloader{opts.Rules, mgr.GetLogger().WithValues("directory", cfg.RulesDir)}); err != nil {
			return nil, err
		}
	}
	if cfg.Adopt {
		if err := mgr.Add(adoptWarning(mgr.GetLogger())); err != nil {
			return nil, err
		}
	}
	a.API, a.Entra = api, cfg.Entra
	return mgr, adapter.Setup(ctx, mgr, a, opts, func(b *builder.Builder) { b.WithOptions(pool.ControllerOptions()) })
}

func reconcilerOptions(cfg *Config) (opts reconciler.Options, err error) {
	opts = cfg.Options
	opts.ASOAnnotations = true
	opts.MaxConcurrentReconciles = cmp.Or(opts.MaxConcurrentReconciles, defaultWorkers)
	if cfg.RulesDir != "" {
		if opts.Rules, err = rules.Load(cfg.RulesDir); err != nil {
			return opts, fmt.Errorf("--rules-dir: %w", err)
		}
	}
	registerer := cfg.Registerer
	if registerer == nil {
		registerer = ctrlmetrics.Registry
	}
	opts.Metrics, err = metrics.New(registerer)
	return opts, err
}

func loadGrants(cfg *Config) (_ tenant.Grants, err error) {
	var scopes *tenant.Scopes
	if cfg.ScopesFile != "" {
		if scopes, err = tenant.LoadScopes(cfg.ScopesFile); err != nil {
			return tenant.Grants{}, fmt.Errorf("--scopes-file: %w", err)
		}
	}
	return tenant.NewGrants(cfg.OwnCredentialNamespaces, scopes), nil
}

// armOptions are shared by the clients of all credentials.
func armOptions(cfg *Config, m *metrics.Metrics) arm.Options {
	azure := cfg.ARM
	azure.Pacer, azure.Unpaced = arm.NewPacer(arm.PacerOptions{ReadRate: cfg.ReadRate, WriteRate: cfg.WriteRate}), cfg.ReadRate <= 0 || cfg.WriteRate <= 0
	azure.Policies = append(slices.Clone(azure.Policies), m.Policy())
	return azure
}

// ownClient returns nil for no credential, and checks the options all the same.
func ownClient(credential azcore.TokenCredential, opts arm.Options) (*arm.Client, error) {
	if credential == nil {
		_, err := arm.NewClient(struct{ azcore.TokenCredential }{}, opts)
		return nil, err
	}
	return arm.NewClient(credential, opts)
}

func managerOptions(cfg *Config, shard labels.Selector) manager.Options {
	opts := manager.Options{
		Logger:                        lazily(cfg.Logger),
		Cache:                         cacheOptions(cfg, slim),
		Client:                        client.Options{FieldOwner: "putless"},
		Controller:                    config.Controller{SkipNameValidation: new(true)},
		Metrics:                       metricsserver.Options{BindAddress: cmp.Or(cfg.MetricsAddress, "0"), SecureServing: cfg.MetricsSecure},
		HealthProbeBindAddress:        cfg.HealthAddress,
		PprofBindAddress:              cfg.PprofAddress,
		LeaderElection:                cfg.LeaderElect,
		LeaderElectionID:              leaseName(shard),
		LeaderElectionNamespace:       cfg.Namespace,
		LeaderElectionReleaseOnCancel: true,
	}
	if cfg.MetricsSecure {
		opts.Metrics.FilterProvider = metricsauth.Filter
	}
	if shard != nil {
		opts.Cache.ByObject = map[client.Object]cache.ByObject{&v1alpha1.ARMResource{}: {Label: shard}}
	}
	return opts
}

func newManager(kubernetes *rest.Config, opts manager.Options) (manager.Manager, error) {
	mgr, err := manager.New(kubernetes, opts)
	if err != nil {
		return nil, err
	}
	cacheSynced := func(req *http.Request) error {
		ctx, cancel := context.WithTimeout(req.Context(), 500*time.Millisecond)
		defer cancel()
		if !mgr.GetCache().WaitForCacheSync(ctx) {
			return errors.New("the cache is still filling")
		}
		return nil
	}
	return mgr, errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("cache", cacheSynced))
}

// targetNamespaces returns nil for all.
func targetNamespaces(cfg *Config) map[string]cache.Config {
	if len(cfg.TargetNamespaces) == 0 {
		return nil
	}
	namespaces := map[string]cache.Config{}
	for _, namespace := range cfg.TargetNamespaces {
		namespaces[namespace] = cache.Config{}
	}
	return namespaces
}
