// Package proxy stands in for ARM's endpoint, and holds back the PUTs of an unmodified client that would change nothing.
//
// It has one upstream and no credential: whatever it sends carries the headers of the request that caused it.
// It is not part of the library that the manual describes, and may change in any release.
package proxy

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/intercept"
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

	DryRun, NoSnapshots, NoLearning, ReportOnly, Paused, Carry bool
	MaxAge                                                     time.Duration
	RulesDir                                                   string

	// FailOpen serves without records while the cluster or the rules cannot be used, and does not exit over them.
	FailOpen bool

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
	// CheckEvery is the time between two checks under FailOpen.
	CheckEvery time.Duration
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
		return fmt.Errorf("--collect-after must be 0 for never, or at least %.0fh, since a Baseline's status.lastSeen is updated only once a day", minCollectAfter.Hours())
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
	log *slog.Logger
	// options lack the rules and the Baselines, and have a key that ends with the process.
	options   intercept.Options
	baselines atomic.Pointer[baselines] // nil with MemoryStore

	lifetime context.Context
	tasks    *errgroup.Group
}

func (p *process) run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	tlsConfig, err := p.followCertificate()
	if err != nil {
		return err
	}
	if err := p.setOptions(); err != nil {
		return err
	}

	upstream, _ := parseUpstream(p.Upstream) // It has been checked.
	transport := newTransport(p.UpstreamRoots)
	defer transport.CloseIdleConnections()
	f := &forwarder{upstream: upstream, transport: transport, log: p.log}
	if p.FailOpen {
		s, err := p.supervise(ctx)
		if err != nil {
			return err
		}
		defer s.release()
		f.interceptor = s.interceptor.Load
	} else {
		interceptor, err := p.newInterceptor(ctx)
		if err != nil {
			return err
		}
		f.interceptor = func() *intercept.Interceptor { return interceptor }
	}
	return p.serve(ctx, f.handler(), tlsConfig)
}

func (p *process) setOptions() (err error) {
	p.options = intercept.Options{
		DryRun: p.DryRun, NoSnapshots: p.NoSnapshots, NoLearning: p.NoLearning, ReportOnly: p.ReportOnly, Paused: p.Paused, Carry: p.Carry,
		Key: fingerprint.RandomKey(), MaxAge: p.MaxAge, ShareReads: true, ConfirmSkips: true, Logger: p.log, Now: p.Now,
	}
	if p.Registerer == nil {
		p.Registerer = ctrlmetrics.Registry
	}
	p.options.Metrics, err = metrics.New(p.Registerer)
	return err
}

// newInterceptor fails unless all that the proxy needs is there.
func (p *process) newInterceptor(ctx context.Context) (_ *intercept.Interceptor, err error) {
	opts := p.options
	if opts.Rules, err = p.loadRules(); err != nil {
		return nil, err
	}
	if p.MemoryStore {
		return intercept.New(opts), nil
	}
	api, err := newAPI(&p.Config)
	if err != nil {
		return nil, err
	}
	if err := checkCluster(ctx, api, &p.Config); err != nil {
		return nil, err
	}
	if opts.Key, err = loadKey(ctx, api, p.Namespace); err != nil {
		return nil, err
	}
	if err := p.watchBaselines(ctx, api); err != nil {
		return nil, err
	}
	opts.Records = p.baselines.Load()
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
