package bench

import (
	"fmt"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/test/fleet"
)

const (
	identities = "Microsoft.ManagedIdentity/userAssignedIdentities"
	accounts   = "Microsoft.Storage/storageAccounts"
	groupSize  = 500
)

// estate is what one subscription holds.
type estate struct {
	// name picks the benchmark, and title is for its table.
	name, title string
	holdings    []holding
	// otherReads and otherWrites are what another client sends each hour for the first type, as the same principal.
	otherReads, otherWrites int
}

// holding is the resources of one top-level type, and their children.
type holding struct {
	resourceType string
	count        int
	// thin has items lack the tags, which no rule knows.
	thin bool

	childType string
	children  int
	// broods are the numbers of children of the first parents, and then repeat. Parents that nobody manages are added as needed.
	broods []int
}

var usualBroods = []int{1, 2, 5, 10, 20, 60}

var estates = []estate{
	{name: "500000-mixed", title: "500,000 of mixed types", holdings: []holding{
		{resourceType: identities, count: 80_000, childType: "federatedIdentityCredentials", children: 40_000, broods: []int{1, 2, 5, 10, 20}},
		{resourceType: "Microsoft.ServiceBus/namespaces", count: 10_000, childType: "queues", children: 76_667, broods: usualBroods},
		{resourceType: "Microsoft.Network/privateDnsZones", count: 5_000, childType: "A", children: 50_000, broods: usualBroods},
		{resourceType: "Microsoft.Compute/disks", count: 100_000},
		{resourceType: "Microsoft.Network/publicIPAddresses", count: 40_000},
		{resourceType: "Microsoft.Network/routeTables", count: 30_000},
		{resourceType: "Microsoft.Insights/components", count: 38_333},
		{resourceType: "Microsoft.KeyVault/vaults", count: 20_000},
		{resourceType: accounts, count: 10_000},
	}},
	{name: "20000-storage", title: "20,000 storage accounts", holdings: []holding{{resourceType: accounts, count: 20_000}}},
	{name: "50000-half-quota", title: "50,000, and another client asks for half the quota", holdings: []holding{{resourceType: identities, count: 50_000}}, otherReads: 25 * 3600 / 2, otherWrites: 10 * 3600 / 2},
	{name: "5000-storage-half-quota", title: "5,000 storage accounts, and that other client", holdings: []holding{{resourceType: accounts, count: 5_000}}, otherReads: 800 * 12 / 2, otherWrites: 1200 / 2},
	{name: "50000-unlistable", title: "50,000 that lists cannot help", holdings: []holding{
		{resourceType: identities, childType: "federatedIdentityCredentials", children: 25_000, broods: []int{1}},
		{resourceType: "Microsoft.EventHub/namespaces", count: 12_500},
		{resourceType: "Microsoft.Compute/disks", count: 12_500, thin: true},
	}},
}

func (e estate) size() (resources int) {
	for _, h := range e.holdings {
		resources += h.count + h.children
	}
	return resources
}

func (e estate) build(f *fleet.Fleet) {
	for _, h := range e.holdings {
		if h.thin {
			f.Azure.Define(h.resourceType, func(b *armtest.Behavior) { b.List.Omit = []string{"/tags"} })
		}
		for n := range h.count {
			f.Add(h.id(n))
		}
		for n, left := 0, h.children; left > 0; n++ {
			if n >= h.count {
				f.AddForeign(h.id(n))
			}
			for range min(h.broods[n%len(h.broods)], left) {
				f.Add(fmt.Sprintf("%s/%s/c%d", h.id(n), h.childType, left))
				left--
			}
		}
	}
}

func (h holding) id(n int) string {
	return fmt.Sprintf("/subscriptions/%s/resourceGroups/g%d/providers/%s/r%d", armtest.Subscription, n/groupSize, h.resourceType, n)
}
