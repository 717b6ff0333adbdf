// Package testenv is the harness of this project's end-to-end tests: one API server for a package,
// and for each test a namespace, an ARM emulator and an operator, so that tests run in parallel.
//
// It is no part of the public API, and is here only because test/ cannot import pkg/internal.
// To test your own code, use [github.com/putless/putless/pkg/armtest].
package testenv

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/putless/putless/config"
	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/kube/controlplane"
)

// parallel is the default of -parallel. These tests wait far more than they compute.
const parallel = "8"

// cluster is an API server that has the CRDs and the operator's role.
type cluster struct {
	plane  *controlplane.Plane
	client client.Client
	// operator may do only what the shipped ClusterRole allows.
	operator *rest.Config
}

// shared is the package's cluster.
var shared *cluster

// Main is a package's TestMain: it runs the tests on an API server that has the CRD and the operator's role.
// With -short it runs none.
func Main(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	if err := flag.Set("test.parallel", parallel); err != nil {
		return err
	}
	if flag.Parse(); testing.Short() {
		return nil
	}
	if flag.Lookup("test.list").Value.String() != "" {
		m.Run()
		return nil
	}
	silenceLibraries()

	if shared, err = startCluster(context.Background()); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, shared.plane.Stop()) }()
	m.Run()
	return nil
}

func startCluster(ctx context.Context) (*cluster, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	plane, err := controlplane.Start(ctx, controlplane.Options{CRDs: config.FS})
	if err != nil {
		return nil, err
	}
	c := &cluster{plane: plane}
	c.client, err = client.New(plane.Config, client.Options{Scheme: scheme, FieldValidation: metav1.FieldValidationStrict})
	if err == nil {
		c.operator, err = c.addOperatorUser(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, plane.Stop())
	}
	return c, nil
}

// addNamespace makes a namespace, and returns its name.
func (c *cluster) addNamespace(t *testing.T) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	must(t, c.client.Create(t.Context(), namespace))
	return namespace.Name
}

// BareCluster starts another API server, with no CRD, and returns the path of its kubeconfig.
func BareCluster(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("needs an API server")
	}
	return startPlane(t, controlplane.Options{})
}

// Cluster starts an API server with the CRDs for one benchmark alone, and returns the path of its kubeconfig. It needs no Main.
func Cluster(b *testing.B) string {
	b.Helper()
	silenceLibraries()
	return startPlane(b, controlplane.Options{CRDs: config.FS})
}

func startPlane(tb testing.TB, options controlplane.Options) (kubeconfig string) {
	tb.Helper()
	plane, err := controlplane.Start(tb.Context(), options)
	must(tb, err)
	tb.Cleanup(func() { must(tb, plane.Stop()) })
	return plane.Kubeconfig
}

// Kubeconfig returns the path of an administrator's kubeconfig for the package's API server.
func Kubeconfig() string { return shared.plane.Kubeconfig }

// Binary returns the path of putless, built once for the package.
func Binary(t *testing.T) string {
	t.Helper()
	path, err := build()
	must(t, err)
	return path
}

var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(shared.plane.Dir, "putless")
	out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "github.com/putless/putless/cmd/putless").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("building putless: %w\n%s", err, out)
	}
	return path, nil
})

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// silenceLibraries also keeps controller-runtime from printing a stack trace about its missing logger.
var silenceLibraries = sync.OnceFunc(func() {
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
})
