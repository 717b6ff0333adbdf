package bench

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

// BenchmarkSiblings creates 20 subnets of one network at once, and deletes them at once. The network takes one write at a time, for two seconds.
func BenchmarkSiblings(b *testing.B) {
	const subnets, mostSeconds, mostWrites = 20, 55, 30
	const network = testenv.Group + "/providers/Microsoft.Network/virtualNetworks/network"
	c := newClusterOn(b, armtest.Options{OperationTime: 2 * time.Second})
	check(b, c.azure.Put(network, `{"location": "westus2"}`))
	for n := range subnets {
		check(b, c.client.Create(b.Context(), &v1alpha1.ARMResource{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: fmt.Sprint("subnet-", n)},
			Spec: v1alpha1.ARMResourceSpec{
				Type: "Microsoft.Network/virtualNetworks/subnets", APIVersion: "2024-05-01", Parent: &v1alpha1.Parent{ID: network},
				Body: runtime.RawExtension{Raw: fmt.Appendf(nil, `{"properties": {"addressPrefix": "10.0.%d.0/24"}}`, n)},
			},
		}))
	}
	measure := func(what string, begin func(), done func() bool) {
		before, started := c.azure.Counts(), time.Now()
		begin()
		await(b, what, done)
		took, sent := time.Since(started).Seconds(), c.azure.Counts().Since(before)
		printRow("Siblings", what, fmt.Sprintf("%.0f s", took), number(sent.Puts+sent.Deletes))
		if took > mostSeconds || sent.Puts+sent.Deletes > mostWrites {
			b.Errorf("%s took %.0f s and %+v, and may take %d s and %d writes", what, took, sent, mostSeconds, mostWrites)
		}
	}
	var p *process
	measure("creating", func() { p = c.startPutless(b, time.Hour) }, func() bool { return p.scrape()[readySeries] == subnets })
	measure("deleting", func() {
		check(b, c.client.DeleteAllOf(b.Context(), &v1alpha1.ARMResource{}, client.InNamespace("default")))
	}, func() bool {
		var left v1alpha1.ARMResourceList
		check(b, c.client.List(b.Context(), &left))
		return len(left.Items) == 0
	})
}
