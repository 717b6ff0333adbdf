package armpolicy_test

import (
	"net/http"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/putless/putless/pkg/armtest"
)

func TestACallerThatReadsModifiesAndWrites(t *testing.T) {
	const network = group + "/providers/Microsoft.Network/virtualNetworks/net"
	for name, conditional := range map[string]bool{"blindly": false, "with If-Match": true} {
		t.Run(name, func(t *testing.T) {
			inBothPlaces(t, func(w *world) {
				networks, err := armnetwork.NewVirtualNetworksClient(armtest.Subscription, armtest.Credential{}, w.options)
				w.check(err)
				w.check(w.azure.Put(network, `{"location": "westus2", "properties": {"subnets": [{"name": "a", "properties": {"addressPrefix": "10.0.0.0/24"}}]}}`))
				read := func(team string) armnetwork.VirtualNetwork {
					live, err := networks.Get(w.Context(), "rg", "net", nil)
					w.check(err)
					live.Tags = map[string]*string{"team": &team}
					return live.VirtualNetwork
				}
				write := func(body armnetwork.VirtualNetwork) error {
					ctx := w.Context()
					if conditional {
						ctx = policy.WithHTTPHeader(ctx, http.Header{"If-Match": {*body.Etag}})
					}
					poller, err := networks.BeginCreateOrUpdate(ctx, "rg", "net", body, nil)
					if err == nil {
						_, err = poller.PollUntilDone(w.Context(), quickly)
					}
					return err
				}

				first := read("a")
				w.costs(network, 1, func() { w.check(write(first)) })
				before := w.azure.Counts()
				for range 3 {
					w.check(write(read("a")))
				}
				if got := w.azure.Counts().Since(before); got != (armtest.Counts{Gets: 6}) {
					w.Fatalf("three syncs at rest cost %+v, want two GETs each", got)
				}
				if conditional {
					w.costs(network, 1, func() {
						if err := write(first); statusOf(err) != http.StatusPreconditionFailed {
							w.Fatalf("an old etag got %v, want Azure's 412", err)
						}
					})
					w.costs(network, 0, func() { w.check(write(read("a"))) })
				}
				w.costs(network, 1, func() { w.check(write(read("b"))) })
			})
		})
	}
}

func TestAHeaderInTheContextForwardsThePut(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		w.sync(widget, "a", 1)
		w.costs(widget, 1, func() {
			w.check(w.put(policy.WithHTTPHeader(w.Context(), http.Header{"Force-Upgrade": {"1"}}), widget, "a"))
		})
		w.sync(widget, "a", 1)
	})
}
