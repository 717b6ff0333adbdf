package kube_test

import (
	"context"
	"fmt"
	"log"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/putless/putless/pkg/armpolicy"
	"github.com/putless/putless/pkg/armpolicy/kube"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/reconciler"
)

func ExampleBind() {
	ctx, azure := context.Background(), armtest.New(armtest.Options{})
	obj := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "shop", UID: "1"}}
	cluster := fake.NewFakeClient(obj)

	for _, run := range []string{"first run", "after a restart"} {
		key, err := reconciler.LoadKey(ctx, cluster, "operators")
		if err != nil {
			log.Fatal(err)
		}
		putless, err := armpolicy.New(armpolicy.Options{Key: key})
		if err != nil {
			log.Fatal(err)
		}
		options := azure.ClientOptions()
		options.PerRetryPolicies = append(options.PerRetryPolicies, putless)
		groups, err := armresources.NewResourceGroupsClient(armtest.Subscription, armtest.Credential{}, options)
		if err != nil {
			log.Fatal(err)
		}

		// In Reconcile:
		ctx := kube.Bind(ctx, cluster, obj)
		if _, err := groups.CreateOrUpdate(ctx, obj.Name, armresources.ResourceGroup{Location: new("westeurope")}, nil); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %d PUT in all\n", run, azure.Counts().Puts)
	}
	// Output:
	// first run: 1 PUT in all
	// after a restart: 1 PUT in all
}
