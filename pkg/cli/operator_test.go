package cli

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/putless/putless/pkg/operator"
)

// None of these gets as far as a cluster or a credential.
func TestOperatorRefusesBadInput(t *testing.T) {
	for _, tc := range []struct{ args, period, want string }{
		{args: "--metrics-bind-address 8080", want: `"--metrics-bind-address" flag: it must be host:port`},
		{args: "--health-probe-bind-address :99999", want: `"--health-probe-bind-address" flag: it must be host:port`},
		{args: "--own-credential-namespaces team-*", want: `"team-*" is not the name of a namespace`},
		{args: "--leader-elect=maybe", want: "it must be true, false or auto"},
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

func TestOwnCredentialNamespacesFlag(t *testing.T) {
	const flag = "--" + ownNamespacesFlag + "="
	for args, want := range map[string][]string{
		"":                         nil,
		flag:                       {},
		flag + "*":                 {"*"},
		flag + "a,b " + flag + "c": {"a", "b", "c"},
	} {
		var cfg operator.Config
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		addTenantFlags(flags, &cfg)
		if err := flags.Parse(strings.Fields(args)); err != nil || !reflect.DeepEqual(cfg.OwnCredentialNamespaces, want) || cfg.Entra.SharedToken {
			t.Errorf("%q: got %#v, %v, want %#v and no shared token", args, cfg.OwnCredentialNamespaces, err, want)
		}
	}
}
