package proxy_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
)

const (
	benchResources    = 10_000
	requestsPerSecond = 500
	benchPhase        = 4 * time.Second
)

// BenchmarkProxy runs the built binary with the Kubernetes store, and fills it with storage accounts by way of its own PUTs.
// Run it with -benchtime=1x.
func BenchmarkProxy(b *testing.B) {
	azure := armtest.Start(b, armtest.Options{})
	azure.Define("Microsoft.Storage/storageAccounts", func(t *armtest.Behavior) { t.Create = armtest.Synchronous })
	must(b, azure.Put(group, `{"location": "westus2"}`))
	binary, namespace, roots := buildBinary(b), newNamespace(b), filepath.Join(b.TempDir(), "ca.pem")
	_, err := azure.Environment(roots)
	must(b, err)

	filling := startBinary(b, binary, azure.URL(), roots, namespace)
	filling.syncAll(b)
	filled := filling.peakMiB(b)
	filling.stop()

	restarted := startBinary(b, binary, azure.URL(), roots, namespace)
	restarted.syncAll(b)
	if puts := azure.Counts().Puts; puts != benchResources {
		b.Fatalf("Azure had %d PUTs, want %d", puts, benchResources)
	}

	// The direct PUTs come last, since they are writes that the proxy does not see.
	direct, proxied, samples := route{azure.URL(), azure.Client()}, restarted.route, map[string][]time.Duration{}
	for b.Loop() {
		proxied.pace(b, samples, "proxied-sync", http.MethodPut, http.MethodGet)
		proxied.pace(b, samples, "proxied-read", http.MethodGet)
		direct.pace(b, samples, "direct-read", http.MethodGet)
		direct.pace(b, samples, "direct-sync", http.MethodPut, http.MethodGet)
	}
	for _, kind := range []string{"sync", "sync-PUT", "read"} {
		for _, percent := range []int{50, 99} {
			added := percentile(samples["proxied-"+kind], percent) - percentile(samples["direct-"+kind], percent)
			b.ReportMetric(added.Seconds()*1000, fmt.Sprintf("%s-p%d-added-ms", kind, percent))
		}
	}
	b.ReportMetric(filled, "filling-peak-MiB")
	b.ReportMetric(restarted.peakMiB(b), "restarted-peak-MiB")
	b.ReportMetric(0, "ns/op")
}

func buildBinary(b *testing.B) string {
	b.Helper()
	binary := filepath.Join(b.TempDir(), "putless")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-buildvcs=false", "-o", binary, "../../cmd/putless").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return binary
}

func percentile(samples []time.Duration, percent int) time.Duration {
	slices.Sort(samples)
	return samples[len(samples)*percent/100]
}

// route is a way to the emulator.
type route struct {
	endpoint string
	client   *http.Client
}

func (r route) call(b *testing.B, method string, resource int) time.Duration {
	body := ""
	if method == http.MethodPut {
		body = fmt.Sprintf(`{"location": "westus2", "kind": "StorageV2", "sku": {"name": "Standard_LRS"}, "tags": {"team": "shop", "number": "%d"},
			"properties": {"accessTier": "Hot", "allowBlobPublicAccess": false, "minimumTlsVersion": "TLS1_2", "supportsHttpsTrafficOnly": true}}`, resource)
	}
	req := newRequest(b, method, fmt.Sprint(r.endpoint, storageID, resource, version), body)
	began := time.Now()
	if got, err := trySend(r.client, req); err != nil || got.status/100 != 2 {
		b.Errorf("%s: %v %+v", method, err, got)
	}
	return time.Since(began)
}

func (r route) syncAll(b *testing.B) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range 16 {
		workers.Go(func() {
			for i := int(next.Add(1)); i <= benchResources && !b.Failed(); i = int(next.Add(1)) {
				r.call(b, http.MethodPut, i)
				r.call(b, http.MethodGet, i)
			}
		})
	}
	workers.Wait()
}

// pace starts each sequence of calls on time, whether or not the last is over.
func (r route) pace(b *testing.B, samples map[string][]time.Duration, kind string, methods ...string) {
	var mu sync.Mutex
	var sequences sync.WaitGroup
	interval, start := time.Second/requestsPerSecond*time.Duration(len(methods)), time.Now()
	for i := range int(benchPhase / interval) {
		time.Sleep(time.Until(start.Add(time.Duration(i) * interval)))
		sequences.Go(func() {
			for _, method := range methods {
				took := r.call(b, method, i+1)
				mu.Lock()
				samples[kind], samples[kind+"-"+method] = append(samples[kind], took), append(samples[kind+"-"+method], took)
				mu.Unlock()
			}
		})
	}
	sequences.Wait()
}

type proxyProcess struct {
	route
	pid  int
	stop func()
}

func startBinary(b *testing.B, binary, upstream, roots, namespace string) proxyProcess {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), binary, "proxy", "--listen=127.0.0.1:0", "--upstream="+upstream, "--kubeconfig="+plane.Kubeconfig,
		"--tls-cert="+serving.certFile, "--tls-key="+serving.keyFile, "--metrics-bind-address=0", "--health-probe-bind-address=0")
	cmd.Env = []string{"SSL_CERT_FILE=" + roots, "POD_NAMESPACE=" + namespace}
	log, err := cmd.StderrPipe()
	must(b, err)
	must(b, cmd.Start())
	stop := sync.OnceFunc(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // It may be gone already.
		_ = cmd.Wait()
	})
	b.Cleanup(stop)

	lines := bufio.NewScanner(log)
	for lines.Scan() {
		var entry struct{ Msg, Address string }
		if json.Unmarshal(lines.Bytes(), &entry) != nil {
			b.Log(lines.Text())
		} else if entry.Msg == "Serving" {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return proxyProcess{route{endpoint, clientOf(entry.Address, serving.roots, true)}, cmd.Process.Pid, stop}
		}
	}
	b.Fatal("the proxy did not start")
	return proxyProcess{}
}

// peakMiB returns the largest resident set that the process has had.
func (p proxyProcess) peakMiB(b *testing.B) float64 {
	b.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.pid))
	must(b, err)
	_, value, _ := strings.Cut(string(status), "VmHWM:")
	var kib float64
	_, err = fmt.Sscan(value, &kib)
	must(b, err)
	return kib / 1024
}
