package armpolicy_test

import (
	"context"
	"fmt"
	"log"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"

	"github.com/putless/putless/pkg/armpolicy"
	"github.com/putless/putless/pkg/armtest"
)

func Example() {
	azure := armtest.New(armtest.Options{})
	options := azure.ClientOptions() // For Azure itself: &arm.ClientOptions{}

	putless, err := armpolicy.New(armpolicy.Options{})
	if err != nil {
		log.Fatal(err)
	}
	options.PerRetryPolicies = append(options.PerRetryPolicies, putless)

	groups, err := armresources.NewResourceGroupsClient(armtest.Subscription, armtest.Credential{}, options)
	if err != nil {
		log.Fatal(err)
	}
	sync := func(when string) string {
		group, err := groups.CreateOrUpdate(context.Background(), "shop", armresources.ResourceGroup{Location: new("westeurope")}, nil)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("PUTs %s: %d\n", when, azure.Counts().Puts)
		return *group.ID
	}

	id := sync("after creation")
	sync("at rest")
	if err := azure.Edit(id, `{"tags": {"owner": "someone"}}`); err != nil {
		log.Fatal(err)
	}
	sync("after an edit in the portal")
	// Output:
	// PUTs after creation: 1
	// PUTs at rest: 1
	// PUTs after an edit in the portal: 2
}
