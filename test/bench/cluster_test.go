package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const (
	routeTables  = "Microsoft.Network/routeTables"
	unpaced      = "--read-rate=0"
	itemsPerPage = 50

	readySeries = `putless_resources{state="ready"}`
)

// cluster is a real API server and an emulated Azure, for operators that run as processes of their own.
type cluster struct {
	client    client.Client
	azure     *armtest.Server
	variables []string
	putless   string
	size      int
}

func newCluster(b *testing.B) *cluster { return newClusterOn(b, armtest.Options{}) }

func newClusterOn(b *testing.B, azure armtest.Options) *cluster {
	c := &cluster{azure: armtest.Start(b, azure), putless: build(b, "../../cmd/putless")}
	c.azure.Define(routeTables, func(behavior *armtest.Behavior) {
		behavior.Create, behavior.Update, behavior.Delete = armtest.Synchronous, armtest.Synchronous, armtest.Synchronous
		behavior.List.PageSizes = []int{itemsPerPage}
	})
	check(b, c.azure.Put(testenv.Group, `{"location": "westus2"}`))
	variables, err := c.azure.Environment(filepath.Join(b.TempDir(), "ca.pem"))
	check(b, err)

	kubeconfig := testenv.Cluster(b)
	c.variables = slices.Concat(variables, []string{"KUBECONFIG=" + kubeconfig, "POD_NAMESPACE=default", "GOGC=" + os.Getenv("GOGC")})
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	check(b, err)
	config.QPS = -1
	scheme := runtime.NewScheme()
	check(b, v1alpha1.AddToScheme(scheme))
	check(b, corev1.AddToScheme(scheme))
	c.client, err = client.New(config, client.Options{Scheme: scheme})
	check(b, err)
	return c
}

func (c *cluster) start(b *testing.B, period time.Duration, program string, args ...string) *process {
	return startProcess(b, slices.Concat(c.variables, []string{"AZURE_SYNC_PERIOD=" + period.String()}), program, args...)
}

func (c *cluster) startPutless(b *testing.B, period time.Duration, args ...string) *process {
	return c.start(b, period, c.putless, append([]string{"operator", "--own-credential-namespaces=*", "--health-probe-bind-address=0"}, args...)...)
}

func routeTable(n int) *v1alpha1.ARMResource {
	return &v1alpha1.ARMResource{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: fmt.Sprint("routes-", n)},
		Spec: v1alpha1.ARMResourceSpec{
			Type: routeTables, APIVersion: "2024-05-01", Parent: &v1alpha1.Parent{ID: testenv.Group},
			Body: runtime.RawExtension{Raw: []byte(`{"location": "westus2", "tags": {"team": "shop"}, "properties": {"disableBgpRoutePropagation": true}}`)},
		},
	}
}

func (c *cluster) create(b *testing.B, from, to int) {
	const writers = 4
	var group sync.WaitGroup
	for writer := range writers {
		group.Go(func() {
			for n := from + writer; n < to; n += writers {
				if err := c.client.Create(b.Context(), routeTable(n)); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
}

// grow brings the fleet up to a size, and reports the memory that putless takes to create it.
func (c *cluster) grow(b *testing.B, size int) {
	if c.size >= size {
		return
	}
	creator := c.startPutless(b, time.Hour, unpaced)
	c.create(b, c.size, size)
	c.size = size
	await(b, "the objects to be Ready", func() bool { return creator.scrape()[readySeries] == float64(size) })
	b.ReportMetric(creator.memoryMiB("VmHWM"), "peak-MiB-creating")
	creator.stop()
}
