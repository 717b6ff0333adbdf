package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/operator"
)

// None of these gets as far as a cluster or a credential.
func TestOperatorRefusesBadInput(t *testing.T) {
	for _, tc := range []struct{ args, period, want string }{
		{args: "--metrics-bind-address 8080", want: `"--metrics-bind-address" flag: it must be host:port`},
		{args: "--health-probe-bind-address :99999", want: `"--health-probe-bind-address" flag: it must be host:port`},
		{args: "--nonsense", want: "putless operator --help"},
		{period: "hourly", want: `AZURE_SYNC_PERIOD: "hourly"`},
		{want: "cannot load the kubeconfig"},
	} {
		t.Run(tc.want, func(t *testing.T) {
			t.Setenv("AZURE_SYNC_PERIOD", tc.period)
			args := append([]string{"operator", "--kubeconfig", filepath.Join(t.TempDir(), "missing")}, strings.Fields(tc.args)...)
			code, stdout, stderr := executeCaptured(t, newRootCommand(), args...)
			if code != 1 || stdout != "" || strings.Count(stderr, tc.want) != 1 || strings.Contains(stderr, "Usage") {
				t.Errorf("got %d, %q, %q, want %q once", code, stdout, stderr, tc.want)
			}
		})
	}
}

func TestOperatorNamespace(t *testing.T) {
	const contents = `{current-context: c, contexts: [{name: c, context: {cluster: c, namespace: context}}], clusters: [{name: c, cluster: {server: "https://127.0.0.1:1"}}]}`
	dir := t.TempDir()
	kubeconfig, pod := filepath.Join(dir, "kubeconfig"), filepath.Join(dir, "namespace")
	if err := errors.Join(os.WriteFile(kubeconfig, []byte(contents), 0o600), os.WriteFile(pod, []byte("pod\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct{ variable, file, want string }{
		{"variable", pod, "variable"},
		{"", pod, "pod"},
		{"", filepath.Join(dir, "missing"), "context"},
	} {
		cfg := operator.Config{Settings: operator.Settings{Namespace: tc.variable}}
		if err := useCluster(&cfg, kubeconfig, tc.file); err != nil || cfg.Namespace != tc.want {
			t.Errorf("got %q, %v, want %q", cfg.Namespace, err, tc.want)
		}
	}
}

func TestScopesTurnTenantWorkloadIdentityOff(t *testing.T) {
	for args, want := range map[string]bool{
		"":                true,
		"--scopes-file=f": false,
		"--scopes-file=f --tenant-workload-identity": true,
		"--tenant-workload-identity=false":           false,
	} {
		cmd := newOperatorCommand()
		if err := cmd.ParseFlags(strings.Fields(args)); err != nil || allowsWorkloadIdentity(cmd) != want {
			t.Errorf("%q: got %t, %v, want %t", args, allowsWorkloadIdentity(cmd), err, want)
		}
	}
}
