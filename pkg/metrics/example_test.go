package metrics_test

import (
	"fmt"
	"log"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/putless/putless/pkg/metrics"
)

func Example() {
	registry := prometheus.NewRegistry() // In an operator: controller-runtime's metrics.Registry.
	counters, err := metrics.New(registry)
	if err != nil {
		log.Fatal(err)
	}
	// The reconciler or the policy does this, given the counters in its options.
	counters.PutSaved("Microsoft.Storage/storageAccounts")

	families, err := registry.Gather()
	if err != nil {
		log.Fatal(err)
	}
	for _, family := range families {
		if family.GetName() != "putless_puts_saved_total" {
			continue
		}
		if family.GetName() == "putless_puts_saved_total" {
			series := family.GetMetric()[0]
			fmt.Println(family.GetName(), series.GetLabel()[0].GetValue(), series.GetCounter().GetValue())
		}
	}
	// Output: putless_puts_saved_total microsoft.storage/storageaccounts 1
}
