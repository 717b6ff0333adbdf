package proxy

import (
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	certmetrics "sigs.k8s.io/controller-runtime/pkg/certwatcher/metrics"

	"github.com/putless/putless/pkg/internal/filewatch"
)

type keyPairPEM struct{ certificate, key []byte }

// followCertificate returns a TLS configuration that serves each renewal of the certificate.
//
// It polls the files. controller-runtime's certwatcher fails on a node that has run out of inotify instances,
// and a sidecar that exits takes its pod down. That watcher's two metrics are kept up, for alerts that use them.
func (p *process) followCertificate() (*tls.Config, error) {
	var current atomic.Pointer[tls.Certificate]
	read := func() (keyPairPEM, error) {
		certificate, certificateErr := os.ReadFile(p.CertFile)
		key, keyErr := os.ReadFile(p.KeyFile)
		return keyPairPEM{certificate, key}, errors.Join(certificateErr, keyErr)
	}
	load := func(files keyPairPEM, err error) error {
		certmetrics.ReadCertificateTotal.Inc()
		var pair tls.Certificate
		if err == nil {
			pair, err = tls.X509KeyPair(files.certificate, files.key)
		}
		if err != nil {
			certmetrics.ReadCertificateErrors.Inc()
			return fmt.Errorf("cannot load --tls-cert %s with --tls-key %s: %w", p.CertFile, p.KeyFile, err)
		}
		current.Store(&pair)
		return nil
	}

	first, err := read()
	if err := load(first, err); err != nil {
		return nil, err
	}
	p.tasks.Go(func() error {
		filewatch.Poll(p.lifetime, first, read, func(files keyPairPEM, err error) {
			if err := load(files, err); err != nil {
				p.log.Error("Cannot reload the certificate, so the old one is still served", "error", err)
				return
			}
			p.log.Info("Reloaded the certificate")
		})
		return nil
	})
	return &tls.Config{
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return current.Load(), nil },
		MinVersion:     tls.VersionTLS12,
	}, nil
}
