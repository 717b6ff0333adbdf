package armtest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"

	"github.com/putless/putless/pkg/armtest"
)

func Example() {
	ctx := context.Background()
	azure := armtest.New(armtest.Options{})
	groups, err := armresources.NewResourceGroupsClient(armtest.Subscription, armtest.Credential{}, azure.ClientOptions())
	if err != nil {
		log.Fatal(err)
	}

	created, err := groups.CreateOrUpdate(ctx, "shop", armresources.ResourceGroup{Location: new("West US 2")}, nil)
	if err != nil {
		log.Fatal(err)
	}
	// Someone edits the group in the portal.
	if err := azure.Edit(*created.ID, `{"tags": {"owner": "finance"}}`); err != nil {
		log.Fatal(err)
	}
	read, err := groups.Get(ctx, "shop", nil)
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(*read.Location, *read.Tags["owner"])
	fmt.Println("PUTs:", azure.CountsFor(*created.ID).Puts)
	// Output:
	// westus2 finance
	// PUTs: 1
}
