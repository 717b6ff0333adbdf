package v1alpha1_test

import (
	"fmt"
	"log"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

func Example() {
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		log.Fatal(err)
	}
	var group v1alpha1.ARMResource
	err := runtime.DecodeInto(serializer.NewCodecFactory(scheme).UniversalDeserializer(), []byte(`
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata: {name: shop}
spec:
  type: Microsoft.Resources/resourceGroups
  apiVersion: "2024-03-01"
  body: {location: westeurope}
`), &group)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(group.Name, group.Spec.Type, string(group.Spec.Body.Raw))
	// Output: shop Microsoft.Resources/resourceGroups {"location":"westeurope"}
}
