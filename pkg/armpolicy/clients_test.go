package armpolicy_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/storage/armstorage"

	"github.com/putless/putless/pkg/armtest"
)

// holdsBack takes a resource through creation, rest, drift and change. The sync sets one tag.
func (w *world) holdsBack(id string, sync func(team string)) {
	w.Helper()
	w.costs(id, 1, func() { sync("a") })

	before := w.azure.Counts()
	sync("a")
	sync("a")
	if got := w.azure.Counts().Since(before); got != (armtest.Counts{Gets: 2}) {
		w.Fatalf("two syncs at rest cost %+v, want two GETs", got)
	}

	w.check(w.azure.Edit(id, `{"tags": {"stray": "x"}}`))
	w.costs(id, 1, func() { sync("a") })
	w.costs(id, 0, func() { sync("a") })
	w.costs(id, 1, func() { sync("b") })
	w.costs(id, 0, func() { sync("b") })
	if got := w.azure.Value(id, "/tags"); got != `{"team":"b"}` {
		w.Fatalf("the tags are %s", got)
	}
}

func TestResourceGroupsClient(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		groups, err := armresources.NewResourceGroupsClient(armtest.Subscription, armtest.Credential{}, w.options)
		w.check(err)
		w.holdsBack(group+"2", func(team string) {
			got, err := groups.CreateOrUpdate(w.Context(), "rg2", armresources.ResourceGroup{Location: new("West US 2"), Tags: map[string]*string{"team": &team}}, nil)
			if w.check(err); *got.Name != "rg2" {
				w.Fatalf("the reply names %q", *got.Name)
			}
		})
	})
}

func TestStorageClientResumedFromAToken(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		accounts, err := armstorage.NewAccountsClient(armtest.Subscription, armtest.Credential{}, w.options)
		w.check(err)
		resumed := 0
		w.holdsBack(group+"/providers/Microsoft.Storage/storageAccounts/data", func(team string) {
			poller, err := accounts.BeginCreate(w.Context(), "rg", "data", armstorage.AccountCreateParameters{
				Location: new("westus2"), Kind: new(armstorage.KindStorageV2), SKU: &armstorage.SKU{Name: new(armstorage.SKUNameStandardLRS)},
				Tags: map[string]*string{"team": &team},
			}, nil)
			if w.check(err); !poller.Done() {
				token, err := poller.ResumeToken()
				w.check(err)
				poller, err = accounts.BeginCreate(w.Context(), "rg", "data", armstorage.AccountCreateParameters{}, &armstorage.AccountsClientBeginCreateOptions{ResumeToken: token})
				w.check(err)
				resumed++
			}
			got, err := poller.PollUntilDone(w.Context(), quickly)
			if w.check(err); *got.Properties.PrimaryEndpoints.Blob != "https://data.blob.core.windows.net/" {
				w.Fatalf("the reply has the endpoint %q", *got.Properties.PrimaryEndpoints.Blob)
			}
		})
		if resumed != 1 {
			w.Fatalf("%d pollers were resumed, want that of the creation", resumed)
		}
	})
}

func TestVirtualNetworksClient(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		networks, err := armnetwork.NewVirtualNetworksClient(armtest.Subscription, armtest.Credential{}, w.options)
		w.check(err)
		w.holdsBack(group+"/providers/Microsoft.Network/virtualNetworks/net", func(team string) {
			poller, err := networks.BeginCreateOrUpdate(w.Context(), "rg", "net", armnetwork.VirtualNetwork{
				Location: new("westus2"), Tags: map[string]*string{"team": &team},
				Properties: &armnetwork.VirtualNetworkPropertiesFormat{AddressSpace: &armnetwork.AddressSpace{AddressPrefixes: []*string{new("10.0.0.0/16")}}},
			}, nil)
			w.check(err)
			got, err := poller.PollUntilDone(w.Context(), quickly)
			if w.check(err); *got.Properties.ProvisioningState != armnetwork.ProvisioningStateSucceeded {
				w.Fatalf("the reply has the state %q", *got.Properties.ProvisioningState)
			}
		})
	})
}

// A load balancer's reply says Succeeded beside its operation, which the SDK therefore never polls.
func TestLoadBalancersClient(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		const id = group + "/providers/Microsoft.Network/loadBalancers/lb"
		balancers, err := armnetwork.NewLoadBalancersClient(armtest.Subscription, armtest.Credential{}, w.options)
		w.check(err)
		sync := func() {
			poller, err := balancers.BeginCreateOrUpdate(w.Context(), "rg", "lb", armnetwork.LoadBalancer{Location: new("westus2")}, nil)
			w.check(err)
			_, err = poller.PollUntilDone(w.Context(), quickly)
			w.check(err)
			time.Sleep(15 * time.Millisecond)
		}
		w.costs(id, 1, sync)
		if polls := w.azure.CountsFor(id).Polls; polls != 1 {
			w.Fatalf("%d polls, want the policy's one, at the SDK's GET", polls)
		}
		w.costs(id, 0, sync) // It polls again if the operation was still running then.
		before := w.azure.CountsFor(id)
		w.costs(id, 0, sync)
		if polls := w.azure.CountsFor(id).Since(before).Polls; polls != 0 || before.Polls > 2 {
			w.Fatalf("%d polls to learn the outcome, and %d more at rest", before.Polls, polls)
		}
	})
}

func TestCapturedResponse(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		for _, want := range []struct {
			status  int
			skipped string
		}{{http.StatusCreated, ""}, {http.StatusOK, "true"}} {
			var captured *http.Response
			_, err := w.resources().BeginCreateOrUpdateByID(policy.WithCaptureResponse(w.Context(), &captured), widget, apiVersion, withPassword("a"), nil)
			w.check(err)
			if captured.Request.Method != http.MethodPut || captured.StatusCode != want.status || captured.Header.Get("X-Putless-Skipped") != want.skipped {
				w.Fatalf("captured %d for a %s, with %v; want %+v", captured.StatusCode, captured.Request.Method, captured.Header, want)
			}
		}
	})
}

func TestProviderRegistration(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		// azcore waits 15 s between polls of a registration, so this one must be over by the first.
		w.azure.Unregister("Microsoft.Example")
		w.azure.Inject(armtest.Fault{Method: http.MethodPost, After: func() { time.Sleep(15 * time.Millisecond) }})
		w.sync(widget, "a", 2)
		w.sync(widget, "a", 0)
	})
}

func TestListedTwice(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		once := slices.Concat(w.options.PerCallPolicies, w.options.PerRetryPolicies)
		w.options.PerCallPolicies, w.options.PerRetryPolicies = once, once
		w.sync(widget, "a", 1)
		w.sync(widget, "a", 0)
	})
}
