//go:build prometheus

package prometheus_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"

	"github.com/putless/putless/pkg/testenv"
)

func TestAnOpenProxyIsReadyAndAlerts(t *testing.T) {
	env, dir, rules := testenv.New(t), t.TempDir(), t.TempDir()
	chain, key, err := cert.GenerateSelfSignedCertKey("localhost", nil, nil)
	must(t, err)
	pair, broken := filepath.Join(dir, "tls.pem"), filepath.Join(rules, "rules.yaml")
	must(t, os.WriteFile(pair, append(chain, key...), 0o600))
	must(t, os.WriteFile(broken, []byte("- preserve: 7"), 0o600))
	binary, metrics, health := testenv.Binary(t), testenv.ReserveAddress(t), testenv.ReserveAddress(t)
	start(t, []string{"KUBECONFIG=" + testenv.Kubeconfig(), "POD_NAMESPACE=" + env.Namespace}, binary, "proxy", "--fail-open", "--rules-dir="+rules,
		"--listen=127.0.0.1:0", "--upstream="+env.Azure.URL(), "--tls-cert="+pair, "--tls-key="+pair,
		"--metrics-bind-address="+metrics, "--health-probe-bind-address="+health)
	prometheus := startPrometheus(t, metrics)
	await := func(expr string) {
		t.Helper()
		env.Await(func() (string, bool) {
			result, err := prometheus.query(expr, time.Now())
			return fmt.Sprintf("%s has no result (error: %v)", expr, err), len(result) > 0
		})
	}

	await(`ALERTS{alertname="PutlessProxyOpen", reason="Rules"}`)
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+health+"/readyz", nil)
	must(t, err)
	resp, err := http.DefaultClient.Do(req)
	must(t, err)
	must(t, resp.Body.Close())
	if resp.StatusCode != http.StatusOK {
		t.Errorf("/readyz answers %s", resp.Status)
	}

	must(t, os.Remove(broken))
	await(`sum(putless_proxy_open) == 0 and on () absent(ALERTS{alertname="PutlessProxyOpen"})`)
}
