package e2e_test

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

func TestOperatorSaysWhyItCannotStart(t *testing.T) {
	for name, c := range map[string]struct {
		flag, variable string
		noCRD          bool
		want           []string
	}{
		"unknown flag":  {flag: "--sync=1m", want: []string{"--sync", "--help"}},
		"bad flag":      {flag: "--metrics-bind-address=8080", want: []string{"--metrics-bind-address", "host:port"}},
		"no rules":      {flag: "--rules-dir=nowhere", want: []string{"--rules-dir", "nowhere"}},
		"bad period":    {variable: "AZURE_SYNC_PERIOD=15", want: []string{"AZURE_SYNC_PERIOD", "such as 15m"}},
		"bad policy":    {variable: "DEFAULT_RECONCILE_POLICY=skp", want: []string{"DEFAULT_RECONCILE_POLICY", `"skp"`}},
		"no CRD":        {noCRD: true, want: []string{"no ARMResource CRD", "putless manifests --crds"}},
		"no credential": {variable: "AZURE_TOKEN_CREDENTIALS=EnvironmentCredential", want: []string{"Azure", "AZURE_CLIENT_ID"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			azure, dir := armtest.Start(t, armtest.Options{}), t.TempDir()
			env, err := azure.Environment(filepath.Join(dir, "ca.pem"))
			if err != nil {
				t.Fatal(err)
			}
			kubeconfig, binary := testenv.Kubeconfig(), testenv.Binary(t)
			if c.noCRD {
				kubeconfig = testenv.BareCluster(t)
			}

			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			cmd := exec.CommandContext(ctx, binary, "operator", "--metrics-bind-address=0", "--health-probe-bind-address=0")
			cmd.Dir, cmd.Env = dir, slices.Concat(env, []string{"KUBECONFIG=" + kubeconfig})
			if c.flag != "" {
				cmd.Args = append(cmd.Args, c.flag)
			}
			if c.variable != "" {
				cmd.Env = append(cmd.Env, c.variable)
			}
			out, err := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() != 1 {
				t.Errorf("the operator ended with %v, want exit code 1", err)
			}
			wantText(t, string(out), c.want...)
			if counts := azure.Counts(); counts.Total() > 0 {
				t.Errorf("Azure had %+v", counts)
			}
		})
	}
}
