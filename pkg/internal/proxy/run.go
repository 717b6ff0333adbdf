// Package proxy stands in for ARM's endpoint, and holds back the PUTs of an unmodified client that would change nothing.
//
// It has one upstream and no credential: whatever it sends carries the headers of the request that caused it.
package proxy

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/step/intercept"
	"github.com/putless/putless/pkg/metrics"
	"github.com/putless/putless/pkg/rules"
)

// DefaultUpstream is ARM in the public cloud.
const DefaultUpstream = "https://management.azure.com"

// Config is all that one proxy needs. Several can run in one process.
type Config struct {
	Listen, Upstream  string
	CertFile, KeyFile string
	// UpstreamRoots defaults to the system's.
	UpstreamRoots *x509.CertPool

	// MemoryStore keeps the records in memory rather than in Baselines.
	MemoryStore bool
	// Kubernetes is needed for Baselines and for MetricsSecure.
	Kubernetes *rest.Config
	// Namespace holds the Baselines and the key.
	Namespace string
	// CollectAfter is how long a Baseline outlives the last request for its resource. Zero is for ever.
	CollectAfter time.Duration

	DryRun, NoSnapshots, NoLearning, ReportOnly, Carry bool
	MaxAge                                             time.Duration
	RulesDir                                           string

	// MetricsAddress and HealthAddress are off if "" or "0".
	MetricsAddress, HealthAddress string
	MetricsSecure                 bool
	// Registerer takes the putless metrics. The default is controller-runtime's, which MetricsAddress serves.
	Registerer prometheus.Registerer
	Logger     logr.Logger

	// Serving, if set, is told the address once requests are served.
	Serving func(net.Addr)
	// Now is the clock, and TidyEvery the time between two looks for Baselines to refresh or collect.
	Now       func() time.Time
	TidyEvery time.Duration
}

// Check finds the mistakes that need no file and no cluster to be seen.
func (cfg *Config) Check() error {
	_, err := parseUpstream(cfg.Upstream)
	switch {
	case err != nil:
		return err
	case cfg.CertFile == "" || cfg.KeyFile == "":
		return errors.New("--tls-cert and --tls-key are required, since Azure's SDKs send a token over HTTPS only")
	case cfg.MaxAge < 0:
		return errors.New("--max-age must not be negative")
	case cfg.CollectAfter != 0 && cfg.CollectAfter < minCollectAfter:
		return fmt.Errorf("--collect-after must be 0 for never, or at least %.0fh, since a Baseline's use is noted once a day", minCollectAfter.Hours())
	}
	return nil
}

// Run serves until ctx ends, and then lets the calls in flight finish and store their records.
func Run(ctx context.Context, cfg Config) error {
	if err := cfg.Check(); err != nil {
		return err
	}
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	// A task's failure starts the shutdown. The tasks run on until the calls in flight, which need them, are over.
	tasks, stopping := errgroup.WithContext(ctx)
	lifetime, end := context.WithCancel(logr.NewContext(context.WithoutCancel(ctx), cfg.Logger))
	defer func() { end(); _ = tasks.Wait() }() // A failure that matters is the cause of stopping.

	p := &process{Config: cfg, log: slog.New(logr.ToSlogHandler(cfg.Logger)), lifetime: lifetime, tasks: tasks}
	err := p.run(stopping)
	if ctx.Err() != nil {
		return nil // Being stopped while starting is no failure.
	}
	return cmp.Or(context.Cause(stopping), err)
}

// process is a running proxy.
type process struct {
	Config
	log       *slog.Logger
	baselines *baselines // nil with MemoryStore

	lifetime context.Context
	tasks    *errgroup.Group
}

func (p *process) run(ctx context.Context) error {
	certificate, err := certwatcher.New(p.CertFile, p.KeyFile)
	if err != nil {
		return fmt.Errorf("cannot load --tls-cert %s with --tls-key %s: %w", p.CertFile, p.KeyFile, err)
	}
	p.tasks.Go(func() error { return certificate.Start(p.lifetime) })

	interceptor, err := p.newInterceptor(ctx)
	if err != nil {
		return err
	}
	upstream, _ := parseUpstream(p.Upstream) // It has been checked.
	transport := newTransport(p.UpstreamRoots)
	defer transport.CloseIdleConnections()
	f := &forwarder{upstream: upstream, transport: transport, interceptor: interceptor, log: p.log}
	return p.serve(ctx, f.handler(), certificate)
}

func (p *process) newInterceptor(ctx context.Context) (_ *intercept.Interceptor, err error) {
	opts := intercept.Options{DryRun: p.DryRun, NoSnapshots: p.NoSnapshots, NoLearning: p.NoLearning, ReportOnly: p.ReportOnly, Carry: p.Carry, MaxAge: p.MaxAge, ShareReads: true, Logger: p.log, Now: p.Now}
	if opts.Rules, err = p.loadRules(); err != nil {
		return nil, err
	}
	if p.Registerer == nil {
		p.Registerer = ctrlmetrics.Registry
	}
	if opts.Metrics, err = metrics.New(p.Registerer); err != nil {
		return nil, err
	}
	if p.MemoryStore {
		secret := make([]byte, fingerprint.KeySize)
		rand.Read(secret)
		opts.Key, err = fingerprint.NewKey(secret)
	} else {
		opts.Key, err = p.watchBaselines(ctx)
		opts.Records = p.baselines
	}
	if err != nil {
		return nil, err
	}
	return intercept.New(opts), nil
}

func (p *process) loadRules() (*rules.Catalog, error) {
	if p.RulesDir == "" {
		return rules.Builtin(), nil
	}
	catalog, err := rules.Load(p.RulesDir)
	if err != nil {
		return nil, fmt.Errorf("--rules-dir: %w", err)
	}
	p.tasks.Go(func() error {
		catalog.Watch(p.lifetime, func(err error) {
			if err != nil {
				p.log.Error("Cannot reload the rules, so the old ones stay in force", "directory", p.RulesDir, "error", err)
				return
			}
			p.log.Info("Reloaded the rules", "directory", p.RulesDir)
		})
		return nil
	})
	return catalog, nil
}

// watchBaselines returns once all of them are in memory.
func (p *process) watchBaselines(ctx context.Context) (*fingerprint.Key, error) {
	b, key, err := openCluster(ctx, &p.Config, p.log)
	if err != nil {
		return nil, err
	}
	b.lifetime, p.baselines = p.lifetime, b
	p.tasks.Go(func() error { b.informer.RunWithContext(p.lifetime); return nil })
	if !cache.WaitForCacheSync(ctx.Done(), b.informer.HasSynced) {
		return nil, ctx.Err()
	}
	p.tasks.Go(func() error { b.tidy(p.lifetime, cmp.Or(p.TidyEvery, defaultTidyEvery), p.CollectAfter); return nil })
	return key, nil
}
