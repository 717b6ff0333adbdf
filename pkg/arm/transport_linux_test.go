package arm_test

import (
	"encoding/pem"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/arm"
)

// A process loads the system roots once, so each client runs in its own.
func TestDefaultTransportTrustsTheSystemRoots(t *testing.T) {
	const variable = "PUTLESS_TEST_ENDPOINT"
	if endpoint := os.Getenv(variable); endpoint != "" {
		client, err := arm.NewClient(credential, arm.Options{Endpoint: endpoint + "/"})
		if err == nil {
			_, err = client.Get(t.Context(), mustID(t, vnet), version)
		}
		if err != nil {
			t.Fatal(err)
		}
		return
	}

	s, roots := newServer(t), filepath.Join(t.TempDir(), "roots.pem")
	get := func() (string, error) {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), variable+"="+s.URL, "SSL_CERT_FILE="+roots)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	if out, err := get(); err == nil || !strings.Contains(out, "x509") {
		t.Errorf("an unknown certificate gave %v: %s", err, out)
	}
	if err := os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := get(); err != nil {
		t.Errorf("a trusted certificate gave %v: %s", err, out)
	}
	s.expect(t, 1)
}
