package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestProxyRefusesBadFlags(t *testing.T) {
	empty := filepath.Join(t.TempDir(), "empty")
	if err := os.WriteFile(empty, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for flag, want := range map[string]string{
		"--store=etcd":                           "kubernetes or memory",
		"--upstream=http://127.0.0.1:1":          "--upstream must be https://",
		"--upstream=https://127.0.0.1:1/arm":     "--upstream must be https://",
		"--upstream=https://me:hunter2@[::1]:1":  "--upstream must be https://",
		"--tls-key=":                             "--tls-key are required",
		"--max-age=-1h":                          "--max-age",
		"--collect-after=1h":                     "at least 48h",
		"--health-probe-bind-address=8091":       "host:port",
		"--kubeconfig=" + empty + "-not-present": "--store=memory",
	} {
		code, _, stderr := executeCaptured(t, newRootCommand(), "proxy", "--upstream=https://127.0.0.1:1", "--kubeconfig="+empty, "--tls-cert="+empty, "--tls-key="+empty, flag)
		if code != 1 || !strings.Contains(stderr, want) || strings.Contains(stderr, "hunter2") {
			t.Errorf("%s: got %d, %q, want 1, %q", flag, code, stderr, want)
		}
	}
}
