package armtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
)

const (
	// inMemoryURL is under a name that never resolves, so no request can stray.
	inMemoryURL = "https://management.armtest.invalid"
	audience    = "https://management.core.windows.net/"
)

type listener struct {
	url            string
	certificatePEM []byte
	server         *http.Server
	transport      *http.Transport
}

// Listen serves TLS on a TCP address, such as "127.0.0.1:0", until Close. The
// certificate is made on the spot, for the address's host and for loopback.
func (s *Server) Listen(address string) error {
	s.lock()
	defer s.mu.Unlock()
	if s.listener != nil {
		return errors.New("the emulator has already been told to listen")
	}
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return err
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	certificate, err := newCertificate(host)
	if err != nil {
		return fmt.Errorf("making a certificate: %w", err)
	}
	socket, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	_, port, _ := net.SplitHostPort(socket.Addr().String())
	roots := x509.NewCertPool()
	roots.AddCert(certificate.Leaf)
	l := &listener{
		url:            "https://" + net.JoinHostPort(host, port),
		certificatePEM: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Leaf.Raw}),
		server: &http.Server{
			Handler:           s,
			TLSConfig:         &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12},
			ReadHeaderTimeout: time.Minute,
			// Clients that are killed in mid-handshake are routine in tests.
			ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
		},
		transport: &http.Transport{
			TLSClientConfig:     &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
			MaxIdleConnsPerHost: 64,
		},
	}
	s.listener = l
	go func() {
		_ = l.server.ServeTLS(socket, "", "") // returns when closed
		_ = socket.Close()
	}()
	return nil
}

// Close stops listening and drops all connections. The state can still be read.
func (s *Server) Close() {
	if l := s.listening(); l != nil {
		l.transport.CloseIdleConnections()
		_ = l.server.Close()
	}
}

func (s *Server) listening() *listener {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.listener
}

// URL returns the ARM endpoint. Until the Server listens, it is one that only
// the Server's own transport reaches.
func (s *Server) URL() string {
	if l := s.listening(); l != nil {
		return l.url
	}
	return inMemoryURL
}

// Client returns a client that reaches the Server: over TLS if it listens, and
// otherwise in memory. It adds no token: see [Credential.Token].
func (s *Server) Client() *http.Client {
	if l := s.listening(); l != nil {
		return &http.Client{Transport: l.transport}
	}
	return &http.Client{Transport: s}
}

// ClientOptions returns new options that point an Azure SDK client at the
// Server, through [Server.Client]. Use them with a [Credential].
func (s *Server) ClientOptions() *arm.ClientOptions {
	return &arm.ClientOptions{ClientOptions: policy.ClientOptions{
		Transport: s.Client(),
		Cloud: cloud.Configuration{Services: map[cloud.ServiceName]cloud.ServiceConfiguration{
			cloud.ResourceManager: {Endpoint: s.URL(), Audience: audience},
		}},
	}}
}

// Environment writes the certificate to caFile, and returns the NAME=value
// pairs that make another process trust the Server, use it as ARM and get its
// tokens from it. The Server must be listening.
func (s *Server) Environment(caFile string) ([]string, error) {
	l := s.listening()
	if l == nil {
		return nil, errors.New("another process cannot reach the emulator until it listens")
	}
	caFile, err := filepath.Abs(caFile)
	if err == nil {
		err = os.WriteFile(caFile, l.certificatePEM, 0o600)
	}
	if err != nil {
		return nil, fmt.Errorf("writing the emulator's certificate: %w", err)
	}
	return []string{
		"AZURE_RESOURCE_MANAGER_ENDPOINT=" + l.url,
		"AZURE_RESOURCE_MANAGER_AUDIENCE=" + audience,
		"AZURE_SUBSCRIPTION_ID=" + Subscription,
		"AZURE_TOKEN_CREDENTIALS=ManagedIdentityCredential",
		"IDENTITY_ENDPOINT=" + l.url + tokenPath,
		"IDENTITY_HEADER=" + identityHeader,
		"SSL_CERT_FILE=" + caFile,
	}, nil
}

// newCertificate makes a certificate that is its own authority.
func newCertificate(host string) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "ARM emulator"},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().AddDate(1, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		IsCA:        true, BasicConstraintsValid: true,
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
	}
	if ip := net.ParseIP(host); ip != nil {
		template.IPAddresses = append(template.IPAddresses, ip)
	} else {
		template.DNSNames = append(template.DNSNames, host)
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}
