package compat_test

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/client-go/util/cert"
)

// startProxy runs `putless proxy` until the test ends. It returns a function that sends it a request for proxiedID.
func startProxy(t *testing.T, upstream string, variables []string) func(method, body string) []byte {
	t.Helper()
	cmd := putless(t, variables, "proxy", "--listen=127.0.0.1:0", "--upstream="+upstream, "--tls-cert=tls.crt", "--tls-key=tls.key",
		"--metrics-bind-address=0", "--health-probe-bind-address=0", "--max-age=0", "--collect-after=0") // A recording grows old.
	chain, key, err := cert.GenerateSelfSignedCertKey("localhost", []net.IP{net.IPv4(127, 0, 0, 1)}, nil)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(cmd.Dir, "tls.crt"), chain, 0o600))
	must(t, os.WriteFile(filepath.Join(cmd.Dir, "tls.key"), key, 0o600))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(chain)
	caller := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}

	log, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // The end of the test has killed it.
	for lines := bufio.NewScanner(log); lines.Scan(); {
		var entry struct{ Msg, Address string }
		if t.Log(lines.Text()); json.Unmarshal(lines.Bytes(), &entry) == nil && entry.Msg == "Serving" {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return func(method, body string) []byte {
				return call(t, caller, method, "https://"+entry.Address+proxiedID, body)
			}
		}
	}
	t.Fatal("the proxy did not start")
	return nil
}
