package arm_test

import (
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armpolicy"
	"github.com/putless/putless/pkg/armtest"
)

func TestClientsArePacedUnlessTheySayOtherwise(t *testing.T) {
	azure, id := armtest.Start(t, armtest.Options{}), mustID(t, vnet)
	own := func(opts arm.Options) func() (*arm.Client, error) {
		client, err := arm.NewClient(armtest.Credential{}, opts)
		return func() (*arm.Client, error) { return client, err }
	}
	for name, c := range map[string]struct {
		client func() (*arm.Client, error)
		paced  bool
	}{
		"with no options":            {own(arm.Options{}), true},
		"unpaced":                    {own(arm.Options{Unpaced: true}), false},
		"a new one for each request": {func() (*arm.Client, error) { return arm.FromSDK(armtest.Credential{}, azure.ClientOptions()) }, true},
	} {
		paced := false
		for range 1000 {
			client, err := c.client()
			if err != nil {
				t.Fatal(err)
			}
			paced = paced || client.Admit(id, arm.Writes, arm.Urgent) > 0
		}
		if paced != c.paced {
			t.Errorf("%s: paced is %t", name, paced)
		}
	}
}

func TestFromSDKLeavesThePolicyOut(t *testing.T) {
	azure, id := armtest.New(armtest.Options{}), mustID(t, "/subscriptions/"+armtest.Subscription+"/resourceGroups/g")
	putless, _ := armpolicy.New(armpolicy.Options{})
	options := azure.ClientOptions()
	options.PerRetryPolicies = append(options.PerRetryPolicies, putless)
	client, err := arm.FromSDK(armtest.Credential{}, options)
	for i := 0; i < 2 && err == nil; i++ {
		_, err = client.Put(t.Context(), id, version, []byte(`{"location": "westus2"}`), arm.Precondition{})
	}
	if puts := azure.Counts().Puts; err != nil || puts != 2 {
		t.Errorf("%d PUTs were sent: %v", puts, err)
	}

	options.Cloud = cloud.Configuration{ActiveDirectoryAuthorityHost: "https://login.example"}
	_, err = arm.FromSDK(armtest.Credential{}, options)
	wantMention(t, err, "no endpoint")
}
