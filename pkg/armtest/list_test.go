package armtest_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	azruntime "github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/storage/armstorage"

	"github.com/putless/putless/pkg/armtest"
)

const accountType = "Microsoft.Storage/storageAccounts"

func account(groupName, name string) string {
	return subscription + "/resourceGroups/" + groupName + "/providers/" + accountType + "/" + name
}

// newAccounts has a, b and c in the group RG, and d and e in the group other.
func newAccounts(t *testing.T, limits ...armtest.Limit) *world {
	w := newWorld(t, limits...)
	for _, id := range []string{account("RG", "a"), account("RG", "b"), account("RG", "c"), account("other", "d"), account("other", "e")} {
		must(t, w.Put(id, located))
	}
	return w
}

func (w *world) withoutRetries() *arm.ClientOptions {
	options := w.ClientOptions()
	options.Retry.MaxRetries = -1
	return options
}

func (w *world) accounts() *armstorage.AccountsClient {
	client, err := armstorage.NewAccountsClient(armtest.Subscription, armtest.Credential{Principal: w.principal}, w.withoutRetries())
	must(w.t, err)
	return client
}

// pages writes each page's items with a bar between pages, and ends with the error's code if there is one.
func pages[P any](t testing.TB, pager *azruntime.Pager[P], items func(P) string) string {
	var all []string
	for pager.More() {
		page, err := pager.NextPage(t.Context())
		if err != nil {
			return strings.Join(append(all, errorCode(err)), "|")
		}
		all = append(all, items(page))
	}
	return strings.Join(all, "|")
}

// namesOf follows each name with the tag v.
func namesOf(accounts []*armstorage.Account) (names string) {
	for _, a := range accounts {
		names += *a.Name
		if v := a.Tags["v"]; v != nil {
			names += *v
		}
	}
	return names
}

func (w *world) bySubscription() string {
	return pages(w.t, w.accounts().NewListPager(nil), func(p armstorage.AccountsClientListResponse) string { return namesOf(p.Value) })
}

func (w *world) byGroup() string {
	return pages(w.t, w.accounts().NewListByResourceGroupPager("RG", nil),
		func(p armstorage.AccountsClientListByResourceGroupResponse) string { return namesOf(p.Value) })
}

func TestListPaging(t *testing.T) {
	for name, c := range map[string]struct {
		list                    armtest.ListBehavior
		bySubscription, byGroup string
	}{
		"full pages":           {armtest.ListBehavior{}, "ab|cd|e", "ab|c"},
		"short and empty":      {armtest.ListBehavior{PageSizes: []int{1, 0, 0, 3}}, "a|||bcd|e", "a|||bc"},
		"an empty last page":   {armtest.ListBehavior{EmptyLastPage: true}, "ab|cd|e|", "ab|c|"},
		"$skipToken":           {armtest.ListBehavior{SkipToken: "$skipToken"}, "ab|cd|e", "ab|c"},
		"$skiptoken":           {armtest.ListBehavior{SkipToken: "$skiptoken"}, "ab|cd|e", "ab|c"},
		"no subscription list": {armtest.ListBehavior{Unsupported: armtest.BySubscription}, "InvalidResourceType", "ab|c"},
		"no group list":        {armtest.ListBehavior{Unsupported: armtest.ByGroup}, "ab|cd|e", "InvalidResourceType"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newAccounts(t)
			w.Define(accountType, func(b *armtest.Behavior) { b.List = c.list })
			equal(t, w.bySubscription(), c.bySubscription)
			equal(t, w.byGroup(), c.byGroup)
			equal(t, w.Counts(), armtest.Counts{Lists: 2 + strings.Count(c.bySubscription+c.byGroup, "|")})
			if c.list.SkipToken != "" {
				w.get(group+"/providers/"+accountType).want(200, c.list.SkipToken+"=")
			}
		})
	}
}

func TestALaterPageFails(t *testing.T) {
	w := newAccounts(t)
	w.Inject(armtest.Fault{ListOf: widgetType, Status: 403})
	w.Inject(armtest.Fault{ListOf: accountType, Page: 3, Status: 500, Code: "ProviderError"})
	equal(t, w.bySubscription(), "ab|cd|ProviderError")
	equal(t, w.bySubscription(), "ab|cd|e")
	w.get(w.URL()+group+"/providers/"+accountType+"?api-version=1&$skiptoken=0-0--1").want(400, "InvalidSkipToken")
}

func TestChildrenAreListedByParentAndItemsCanBeThin(t *testing.T) {
	w := newWorld(t)
	must(t, w.Put(vnet, `{"location":"westus2","properties":{"subnets":[{"name":"a"},{"name":"b"},{"name":"c"}]}}`))
	subnets, err := armnetwork.NewSubnetsClient(armtest.Subscription, armtest.Credential{}, w.ClientOptions())
	must(t, err)
	equal(t, pages(t, subnets.NewListPager("RG", "net", nil), func(p armnetwork.SubnetsClientListResponse) (names string) {
		for _, subnet := range p.Value {
			names += *subnet.Name
		}
		return names
	}), "ab|c")

	const vnetType = "Microsoft.Network/virtualNetworks"
	list := group + "/providers/" + vnetType
	equal(t, w.get(list).body, `{"value":[`+w.get(vnet).body+`]}`)
	w.Define(vnetType, func(b *armtest.Behavior) {
		b.List.Omit = []string{"/properties/subnets/*/properties/delegations"}
		b.List.Override["/location"] = "West US 2"
	})
	w.get(list).want(200, "West US 2", "privateEndpointNetworkPolicies").without("delegations")
	w.get(vnet).want(200, "westus2", "delegations")
	must(t, w.Edit(vnet+"/subnets/a", `{"properties":{"addressPrefix":"10.0.0.0/24"}}`))
	w.get(list).want(200, "10.0.0.0/24").without("delegations")
}

func TestStaleItems(t *testing.T) {
	changed := []string{account("RG", "a"), account("RG", "b"), account("RG", "f")}
	for name, freeze := range map[string]func(*world) []func(){
		"a type": func(w *world) []func() { return []func(){w.FreezeLists(accountType)} },
		"items": func(w *world) []func() {
			return []func(){w.FreezeListItem(changed[0]), w.FreezeListItem(changed[1]), w.FreezeListItem(changed[2])}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newAccounts(t)
			releases := freeze(w)
			must(t, w.Edit(changed[0], `{"tags":{"v":"2"}}`))
			must(t, w.Delete(changed[1]))
			must(t, w.Put(changed[2], located))
			equal(t, w.bySubscription(), "ac|d|eb")
			equal(t, w.byGroup(), "ac|b")
			w.get(changed[0]).want(200, `"v":"2"`)
			w.get(changed[1]).want(404)
			for _, release := range releases {
				release()
			}
			equal(t, w.bySubscription(), "a2c|fd|e")
		})
	}
}

func TestPartialViewsAreSilent(t *testing.T) {
	w := newAccounts(t)
	release := w.HideFromLists(group, armtest.Credential{Principal: "guest"})
	equal(t, w.bySubscription(), "ab|cd|e")
	w.principal = "guest"
	equal(t, w.bySubscription(), "|d|e")
	release()
	equal(t, w.bySubscription(), "ab|cd|e")
}

func TestListQuotas(t *testing.T) {
	w := newAccounts(t, slices.Concat(armtest.FrontDoorLimits(), armtest.ProviderLimits(), armtest.ListLimits())...)
	for range 33 {
		equal(t, w.bySubscription(), "ab|cd|e")
	}
	equal(t, w.bySubscription(), "ab|TooManyRequests")
	equal(t, w.get(account("RG", "a")).want(200).header.Get("x-ms-ratelimit-remaining-subscription-reads"), fmt.Sprint(250-101-1))
	w.now = w.now.Add(6 * time.Second)
	equal(t, w.byGroup(), "ab|c")
	equal(t, w.byGroup(), "TooManyRequests")

	machines := w.get(subscription + "/providers/Microsoft.Compute/virtualMachines")
	equal(t, machines.header.Get("x-ms-ratelimit-remaining-resource"), "Microsoft.Compute/HighCostGet;899")

	zones := group + "/providers/Microsoft.Network/dnsZones/"
	must(t, w.Put(zones+"a.example", located))
	must(t, w.Put(zones+"b.example", located))
	for range 60 {
		w.get(zones + "a.example/A").want(200)
	}
	w.get(zones + "a.example/TXT").want(429)
	w.get(zones + "b.example/A").want(200)
}

// BenchmarkListPage lists a subscription over and over. The time for a page should not grow with the store.
func BenchmarkListPage(b *testing.B) {
	for _, size := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			heap := func() float64 {
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				return float64(stats.HeapAlloc)
			}
			w, before := newWorld(b), heap()
			const tableType = "Microsoft.Network/routeTables"
			w.Define(tableType, func(b *armtest.Behavior) { b.List.PageSizes = []int{50} })
			for i := range size {
				must(b, w.Put(fmt.Sprintf("%s/resourceGroups/g%d/providers/%s/t%d", subscription, i/20, tableType, i), `{"location":"westus2","tags":{"a":"b"}}`))
			}
			var links []string
			for link := subscription + "/providers/" + tableType; link != ""; link = w.get(link).field("nextLink") {
				links = append(links, link)
			}
			held := heap() - before
			for i := 0; b.Loop(); i++ {
				w.get(links[i%len(links)])
			}
			b.ReportMetric(held/float64(size), "B/resource")
		})
	}
}
