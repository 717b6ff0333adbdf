package reconciler_test

import (
	"context"
	"fmt"
	"log"

	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/putless/putless/pkg/reconciler"
)

// Setup needs a cluster. For a whole operator, see test/example in the repository.
func ExampleLoadKey() {
	cluster := fake.NewFakeClient() // In an operator: client.New(mgr.GetConfig(), client.Options{}), which has no cache.
	first, err := reconciler.LoadKey(context.Background(), cluster, "operators")
	if err != nil {
		log.Fatal(err)
	}
	afterRestart, err := reconciler.LoadKey(context.Background(), cluster, "operators")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("same key:", first.Digest("example") == afterRestart.Digest("example"))
	// Output: same key: true
}
