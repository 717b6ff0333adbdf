// Package install_test applies what we ship to a real API server, and runs the operator as its Deployment says.
// The tests that need helm, kustomize or kubectl have the build tag installers, and `make test-install` runs them.
package install_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/putless/putless/pkg/cli"
)

// asPutless makes this test binary the putless command, which spares a build and keeps the race detector on.
const asPutless = "RUN_AS_PUTLESS"

func TestMain(m *testing.M) {
	if os.Getenv(asPutless) != "" {
		os.Exit(cli.Main(os.Args[1:]))
	}
	log.SetLogger(logr.Discard())
	m.Run()
}

func putless(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = []string{asPutless + "=1"}
	return cmd
}

func output(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return stdout
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	check := func(context.Context) (bool, error) { return t.Failed() || done(), nil }
	if err := wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, 2*time.Minute, true, check); err != nil || t.Failed() {
		t.Fatalf("gave up waiting until %s", what)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
