package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/config"
	"github.com/putless/putless/hack"
	"github.com/putless/putless/pkg/kube/manifestfile"
)

// NewWithControllers is New on a control plane of the test's own, which has the real kube-controller-manager and the
// shipped admission policy. The test may delete its namespace or the CRD. The operator keeps its key in another
// namespace, as an installed one does. It needs no Main.
//
// Only conda-forge supplies kube-controller-manager, so call it only from tests with the build tag "controllers".
func NewWithControllers(t *testing.T) *Env {
	t.Helper()
	silenceLibraries()
	t.Parallel()
	program, err := findControllerManager()
	must(t, err)
	c, err := startCluster(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, c.plane.Stop()) })
	must(t, c.plane.StartControllers(program))

	e := c.newEnv(t)
	e.Config.Namespace = c.addNamespace(t)
	e.installAdmissionPolicy()
	return e
}

var findControllerManager = sync.OnceValues(func() (string, error) {
	cmd := exec.Command("bash", "-c", hack.Program, "program.sh", "kube-controller-manager")
	cmd.Stderr = os.Stderr
	path, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("looking for kube-controller-manager: %w", err)
	}
	return strings.TrimSpace(string(path)), nil
})

// installAdmissionPolicy returns once the API server enforces it, which is a moment after it is stored.
func (e *Env) installAdmissionPolicy() {
	e.t.Helper()
	text, err := config.FS.ReadFile("admission/protect.yaml")
	must(e.t, err)
	manifests, err := manifestfile.Parse("protect.yaml", text)
	must(e.t, err)
	for _, m := range manifests {
		must(e.t, e.Client.Create(e.t.Context(), m.Unstructured))
	}
	probe := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "probe", Annotations: map[string]string{"putless.dev/protect": "true"}}}
	must(e.t, e.Client.Create(e.t.Context(), probe))
	e.Await(func() (string, bool) {
		err := e.Client.Delete(e.t.Context(), probe, client.DryRunAll)
		return fmt.Sprintf("deleting a protected namespace gave %v", err), apierrors.IsForbidden(err)
	})
}

// Kubeconfig returns the path of an administrator's kubeconfig for the test's API server.
func (e *Env) Kubeconfig() string { return e.cluster.plane.Kubeconfig }

// NamespaceObject names the test's Namespace, for Client and AwaitGone.
func (e *Env) NamespaceObject() *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: e.Namespace}}
}

// CRD names the CRD of ARMResources, for Client and AwaitGone. Delete it only on a control plane of the test's own.
func CRD() client.Object {
	crd := &unstructured.Unstructured{}
	crd.SetAPIVersion("apiextensions.k8s.io/v1")
	crd.SetKind("CustomResourceDefinition")
	crd.SetName("armresources.putless.dev")
	return crd
}

// AwaitGone waits until an object of any kind, of which it needs only the name, no longer exists.
func (e *Env) AwaitGone(object client.Object) {
	e.t.Helper()
	e.Await(func() (string, bool) {
		err := e.Client.Get(e.t.Context(), client.ObjectKeyFromObject(object), object)
		must(e.t, client.IgnoreNotFound(err))
		return fmt.Sprintf("%s is still there: %+v", object.GetName(), object), err != nil
	})
}
