//go:build unix

package e2e_test

import (
	"bytes"
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/testenv"
)

// The real binary is stopped for longer than its lease lasts, and wakes to find a successor and work to do.
func TestALeaderThatWakesAfterItsLeaseWritesNothing(t *testing.T) {
	const routeTable = `{type: Microsoft.Network/routeTables, apiVersion: "2024-05-01", parent: {id: ` + testenv.Group + `}, body: {location: westus2}}`
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	env, binary := testenv.New(t), testenv.Binary(t)
	variables, err := env.Azure.Environment(filepath.Join(t.TempDir(), "ca.pem"))
	check(err)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	var output bytes.Buffer
	leader := exec.CommandContext(ctx, binary, "operator", "--own-credential-namespaces=*", "--leader-elect", "--metrics-bind-address=0", "--health-probe-bind-address=0")
	leader.Env = slices.Concat(variables, []string{"KUBECONFIG=" + testenv.Kubeconfig(), "POD_NAMESPACE=" + env.Namespace, "AZURE_TARGET_NAMESPACES=" + env.Namespace})
	leader.Stderr = &output
	check(leader.Start())
	defer func() { cancel(); _ = leader.Wait() }() // For a test that fails early.
	env.Create("kept", routeTable)
	env.Create("deleted", routeTable)
	env.AwaitReady("kept")
	env.AwaitReady("deleted")

	check(leader.Process.Signal(syscall.SIGSTOP))
	time.Sleep(16 * time.Second) // The lease lasts 15 s on the leader's own clock, which no test can move.
	lease := &unstructured.Unstructured{}
	lease.SetGroupVersionKind(coordinationv1.SchemeGroupVersion.WithKind("Lease"))
	lease.SetName("putless-operator")
	check(env.Client.Patch(t.Context(), lease, client.RawPatch(types.MergePatchType, []byte(
		`{"spec": {"holderIdentity": "successor", "leaseDurationSeconds": 3600, "renewTime": "`+time.Now().UTC().Format(metav1.RFC3339Micro)+`"}}`))))
	env.Patch("kept", `{"spec": {"body": {"tags": {"edited": "yes"}}}}`)
	env.Delete("deleted")
	env.Create("new", routeTable)
	before, version := env.Azure.Counts(), env.Get("new").ResourceVersion
	check(leader.Process.Signal(syscall.SIGCONT))

	if err := leader.Wait(); leader.ProcessState.ExitCode() != 1 {
		t.Fatalf("the former leader ended with %v, want exit code 1:\n%s", err, &output)
	}
	if sent := env.Azure.Counts().Since(before); sent.Puts+sent.Deletes > 0 || env.Get("new").ResourceVersion != version {
		t.Errorf("after waking, the former leader sent %+v, and left %+v", sent, env.Get("new"))
	}
	wantText(t, output.String(), "another one may be the leader now")
}
