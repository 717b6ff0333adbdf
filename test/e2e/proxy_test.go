package e2e_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"
	"k8s.io/client-go/util/cert"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

// proxyRig runs the built binary in front of a test's emulator.
type proxyRig struct {
	*testenv.Env
	t         *testing.T
	dir       string
	variables []string
	client    *http.Client
}

func newProxyRig(t *testing.T) *proxyRig {
	t.Helper()
	return proxyRigOn(t, testenv.New(t))
}

func proxyRigOn(t *testing.T, env *testenv.Env) *proxyRig {
	t.Helper()
	r := &proxyRig{Env: env, t: t, dir: t.TempDir()}
	chain, key, err := cert.GenerateSelfSignedCertKey("localhost", []net.IP{net.IPv4(127, 0, 0, 1)}, nil)
	r.must(errors.Join(err, os.WriteFile(filepath.Join(r.dir, "tls.crt"), chain, 0o600), os.WriteFile(filepath.Join(r.dir, "tls.key"), key, 0o600)))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(chain)
	r.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}
	r.variables, err = r.Azure.Environment(filepath.Join(r.dir, "ca.pem"))
	r.must(err)
	r.variables = append(r.variables, "KUBECONFIG="+testenv.Kubeconfig(), "POD_NAMESPACE="+r.Namespace)
	return r
}

func (r *proxyRig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *proxyRig) command(args ...string) *exec.Cmd {
	binary := testenv.Binary(r.t)
	ctx, cancel := context.WithTimeout(r.t.Context(), 2*time.Minute)
	r.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Dir, cmd.Env = r.dir, r.variables
	return cmd
}

func (r *proxyRig) proxy(flags ...string) *exec.Cmd {
	return r.command(append([]string{
		"proxy", "--listen=127.0.0.1:0", "--upstream=" + r.Azure.URL(), "--tls-cert=tls.crt", "--tls-key=tls.key",
		"--metrics-bind-address=0", "--health-probe-bind-address=0",
	}, flags...)...)
}

// serve returns the proxy's address, and a function that stops it and expects a clean exit.
func (r *proxyRig) serve(flags ...string) (address string, stop func()) {
	r.t.Helper()
	cmd := r.proxy(flags...)
	log, err := cmd.StderrPipe()
	r.must(err)
	r.must(cmd.Start())
	for lines := bufio.NewScanner(log); lines.Scan(); {
		var entry struct{ Msg, Address string }
		if r.t.Log(lines.Text()); json.Unmarshal(lines.Bytes(), &entry) == nil && entry.Msg == "Serving" {
			return entry.Address, func() {
				r.must(cmd.Process.Signal(syscall.SIGTERM))
				rest, err := io.ReadAll(log)
				r.t.Log(string(rest))
				r.must(errors.Join(err, cmd.Wait()))
			}
		}
	}
	r.t.Fatalf("the proxy did not start: %v", cmd.Wait())
	return "", nil
}

// sync PUTs a route table.
func (r *proxyRig) sync(address string) {
	r.t.Helper()
	r.put(address, routesID, `{"location": "westus2", "tags": {"team": "shop"}}`)
}

// put uses the SDK's own client.
func (r *proxyRig) put(address, id, body string) {
	r.t.Helper()
	options := r.Azure.ClientOptions()
	service := options.Cloud.Services[cloud.ResourceManager]
	service.Endpoint = "https://" + address
	options.Cloud.Services[cloud.ResourceManager], options.Transport, options.Retry.MaxRetries = service, r.client, -1
	resources, err := armresources.NewClient(armtest.Subscription, armtest.Credential{}, options)
	r.must(err)
	var resource armresources.GenericResource
	r.must(json.Unmarshal([]byte(body), &resource))
	poller, err := resources.BeginCreateOrUpdateByID(r.t.Context(), id, "2024-05-01", resource, nil)
	r.must(err)
	_, err = poller.PollUntilDone(r.t.Context(), &runtime.PollUntilDoneOptions{Frequency: time.Second})
	r.must(err)
}

func (r *proxyRig) wantExit(cmd *exec.Cmd, code int, texts ...string) {
	r.t.Helper()
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		r.t.Errorf("%q ended with %v, want exit code %d:\n%s", cmd.Args[1:], err, code, out)
	}
	wantText(r.t, string(out), texts...)
}

func TestProxyBinary(t *testing.T) {
	r := newProxyRig(t)
	for range 2 {
		address, stop := r.serve()
		r.sync(address)
		r.sync(address)
		stop()
	}
	r.AwaitPuts(routesID, 1)

	r.wantExit(r.command("diff", routesID), 0, "baseline/routetables-routes-", "would not PUT")
	r.Edit(routesID, `{"tags": {"team": "other"}}`)
	r.wantExit(r.command("diff", strings.ToLower(routesID), "-n", r.Namespace), 1, "/tags/team", `+ "other"`)
	r.wantExit(r.command("diff", "baseline/nothing"), 2, `no Baseline "nothing"`, r.Namespace)
}

func TestProxyBinaryWithNoCluster(t *testing.T) {
	r := newProxyRig(t)
	r.variables = append(r.variables, "KUBECONFIG=nowhere")
	ports := [2]string{testenv.ReserveAddress(t), testenv.ReserveAddress(t)}
	address, stop := r.serve("--store=memory", "--metrics-bind-address="+ports[0], "--health-probe-bind-address="+ports[1])
	defer stop()
	r.sync(address)
	r.sync(address)
	r.AwaitPuts(routesID, 1)

	for url, want := range map[string]string{
		ports[0] + "/metrics": `putless_puts_saved_total{resource_type="microsoft.network/routetables"} 1`,
		ports[1] + "/healthz": "ok",
		ports[1] + "/readyz":  "ok",
	} {
		resp, err := r.client.Get("http://" + url)
		r.must(err)
		body, err := io.ReadAll(resp.Body)
		r.must(errors.Join(err, resp.Body.Close()))
		wantText(t, string(body), want)
	}
}

func TestProxySaysWhyItCannotStart(t *testing.T) {
	r := newProxyRig(t)
	taken := strings.TrimPrefix(r.Azure.URL(), "https://")
	for flag, want := range map[string][]string{
		"--tls-cert=nowhere":                     {"--tls-cert", "no such file"},
		"--tls-cert=ca.pem":                      {"--tls-key", "does not match"},
		"--rules-dir=nowhere":                    {"--rules-dir", "nowhere"},
		"--listen=" + taken:                      {"--listen", "in use"},
		"--metrics-bind-address=" + taken:        {"--metrics-bind-address", "in use"},
		"--health-probe-bind-address=" + taken:   {"--health-probe-bind-address", "in use"},
		"--kubeconfig=" + testenv.BareCluster(t): {"no Baseline CRD", "putless manifests --crds"},
	} {
		r.wantExit(r.proxy(flag), 1, want...)
	}
}
