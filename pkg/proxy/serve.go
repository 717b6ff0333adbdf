package proxy

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/putless/putless/pkg/kube/metricsauth"
)

const (
	headerTimeout = 30 * time.Second

	// The steps of a shutdown, which together fit in Azure Service Operator's grace period of 10 seconds.
	// A call that is cut off has stored its tombstone already.
	drainTimeout   = 7 * time.Second
	storeTimeout   = time.Second
	releaseTimeout = time.Second
)

// serve returns once ctx has ended and the calls in flight are over.
func (p *process) serve(ctx context.Context, handler http.Handler, tlsConfig *tls.Config) error {
	listener, err := net.Listen("tcp", p.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	if err := errors.Join(p.serveMetrics(), p.serveHealth(ctx)); err != nil {
		return errors.Join(err, listener.Close())
	}

	// Shutdown does not wait for a call whose caller has hung up, though that call may still be storing its record.
	var calls sync.RWMutex
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			calls.RLock()
			defer calls.RUnlock()
			handler.ServeHTTP(w, r)
		}),
		TLSConfig:         tlsConfig,
		ReadHeaderTimeout: headerTimeout,
		HTTP2: &http.HTTP2Config{
			MaxConcurrentStreams: maxStreams, MaxReceiveBufferPerStream: streamWindow, MaxReceiveBufferPerConnection: maxStreams * streamWindow,
			MaxReadFrameSize: streamWindow,
		},
		ErrorLog: slog.NewLogLogger(p.log.Handler(), slog.LevelWarn),
	}
	p.tasks.Go(func() error { return unlessClosed(server.ServeTLS(listener, "", "")) })
	p.log.Info("Serving", "address", listener.Addr().String(), "upstream", p.Upstream, "dryRun", p.DryRun, "paused", p.Paused, "carry", p.Carry && !p.DryRun, "failOpen", p.FailOpen)
	if p.Serving != nil {
		p.Serving(listener.Addr())
	}

	<-ctx.Done()
	p.log.Info("Stopping, once the calls in flight are over")
	draining, cancel := context.WithTimeout(p.lifetime, drainTimeout)
	defer cancel()
	if err := server.Shutdown(draining); err != nil {
		p.log.Warn("Cutting off the calls that are still in flight", "error", errors.Join(err, server.Close()))
	}
	stored := make(chan struct{})
	go func() {
		defer close(stored)
		calls.Lock()
		defer calls.Unlock()
		if b := p.baselines.Load(); b != nil {
			b.removals.Wait() // Any that are cut short are left to be collected.
		}
	}()
	deadline, _ := draining.Deadline()
	select {
	case <-stored:
	case <-time.After(time.Until(deadline) + storeTimeout):
	}
	return nil
}

func unlessClosed(err error) error {
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func (p *process) serveMetrics() (err error) {
	opts := metricsserver.Options{BindAddress: cmp.Or(p.MetricsAddress, "0"), SecureServing: p.MetricsSecure}
	var kubernetes *http.Client
	if p.MetricsSecure {
		opts.FilterProvider = metricsauth.Filter
		if kubernetes, err = rest.HTTPClientFor(p.Kubernetes); err != nil {
			return fmt.Errorf("--metrics-secure: %w", err)
		}
	}
	server, err := metricsserver.NewServer(opts, p.Kubernetes, kubernetes)
	if err != nil || server == nil {
		return err
	}
	p.tasks.Go(func() error {
		if err := server.Start(p.lifetime); err != nil {
			return fmt.Errorf("--metrics-bind-address: %w", err)
		}
		return nil
	})
	return nil
}

// serveHealth starts last, so that any answer means that requests are served. Readiness fails once the shutdown begins.
func (p *process) serveHealth(stopping context.Context) error {
	if cmp.Or(p.HealthAddress, "0") == "0" {
		return nil
	}
	listener, err := net.Listen("tcp", p.HealthAddress)
	if err != nil {
		return fmt.Errorf("--health-probe-bind-address: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("/healthz", healthz.CheckHandler{Checker: healthz.Ping})
	mux.Handle("/readyz", healthz.CheckHandler{Checker: func(*http.Request) error { return stopping.Err() }})
	server := &http.Server{Handler: mux, ReadHeaderTimeout: headerTimeout}
	context.AfterFunc(p.lifetime, func() { _ = server.Close() })
	p.tasks.Go(func() error { return unlessClosed(server.Serve(listener)) })
	return nil
}
