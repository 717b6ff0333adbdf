package cli

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/internal/textutil"
)

func TestEmulatorServesWhatItPrints(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, out := io.Pipe()
	cmd := newEmulatorCommand()
	cmd.SetArgs([]string{"--policy-tag", "team=core", "--throttle"})
	cmd.SetOut(out)
	cmd.SetErr(io.Discard)
	done := make(chan error, 1)
	go func() {
		done <- cmd.ExecuteContext(ctx)
		_ = out.Close()
	}()

	variables := map[string]string{}
	for lines := bufio.NewScanner(printed); variables["SSL_CERT_FILE"] == "" && lines.Scan(); {
		name, value, _ := strings.Cut(strings.TrimPrefix(lines.Text(), "export "), "=")
		variables[name] = strings.Trim(value, "'")
	}
	endpoint := variables["AZURE_RESOURCE_MANAGER_ENDPOINT"]
	if !strings.HasPrefix(endpoint, "https://127.0.0.1:") {
		t.Fatalf("the endpoint is %q, want one on loopback", endpoint)
	}
	certificate, err := os.ReadFile(variables["SSL_CERT_FILE"])
	if err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}

	url := endpoint + "/subscriptions/" + variables["AZURE_SUBSCRIPTION_ID"] + "/resourceGroups/rg?api-version=2021-04-01"
	req, err := http.NewRequestWithContext(ctx, http.MethodPut, url, strings.NewReader(`{"location":"westus2"}`))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+armtest.Credential{}.Token())
	resp, err := client.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if body, err := io.ReadAll(resp.Body); err != nil || !strings.Contains(string(body), `"team":"core"`) {
		t.Errorf("got %s (%v), want the policy's tag", body, err)
	}
	if left := resp.Header.Get("x-ms-ratelimit-remaining-subscription-writes"); left != "199" {
		t.Errorf("%q writes are left, want 199", left)
	}

	stop()
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(variables["SSL_CERT_FILE"]); err == nil {
		t.Error("the temporary certificate was left behind")
	}
}

func TestEmulatorNamesBadFlags(t *testing.T) {
	for flag, value := range map[string]string{
		"--listen":         "no-port",
		"--operation-time": "0s",
		"--ca-file":        filepath.Join(t.TempDir(), "missing", "ca.pem"),
	} {
		cmd := newEmulatorCommand()
		cmd.SetArgs([]string{flag, value})
		cmd.SetOut(io.Discard)
		cmd.SetErr(io.Discard)
		if err := cmd.ExecuteContext(t.Context()); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%s %s: got %v, want an error that names the flag", flag, value, err)
		}
	}
}

func TestEmulatorQuotesVariables(t *testing.T) {
	if got, want := textutil.Exports("", []string{"A=it's $x=1"}), `export A='it'\''s $x=1'`+"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
