package arm_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
)

func TestPagesStayOnTheEndpoint(t *testing.T) {
	azure := armtest.New(armtest.Options{PageSize: 1})
	group, _ := arm.ParseID("/subscriptions/" + armtest.Subscription + "/resourceGroups/rg")
	for _, name := range []string{"a", "b"} {
		if err := azure.Put(group.String()+"/providers/Microsoft.Network/routeTables/"+name, `{"location": "westus2"}`); err != nil {
			t.Fatal(err)
		}
	}
	client, err := arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: azure.URL(), Transport: azure})
	if err != nil {
		t.Fatal(err)
	}
	table, _ := arm.NewID(group, "Microsoft.Network/routeTables", "a")
	tables, _ := table.Siblings()
	first, err := client.ReadPage(t.Context(), tables, "2021-04-01", "")
	if err != nil || len(first.IDs) != 1 {
		t.Fatalf("the first page is %+v, %v", first, err)
	}
	if last, err := client.ReadPage(t.Context(), tables, "2021-04-01", first.Next); err != nil || len(last.IDs) != 1 || last.IDs[0] == first.IDs[0] || last.Next != "" {
		t.Errorf("the last page is %+v, %v", last, err)
	}
	// The transport is in memory, so even a broken guard would dial nothing.
	elsewhere := strings.Replace(first.Next, azure.URL(), "https://127.0.0.1:1", 1)
	if _, err := client.ReadPage(t.Context(), tables, "2021-04-01", elsewhere); err == nil || !strings.Contains(err.Error(), "nextLink") {
		t.Errorf("a link to another host gave %v", err)
	}
}

func (p *paced) siblings(id arm.ID) arm.Collection {
	of, ok := id.Siblings()
	if !ok {
		p.Fatalf("%s has no siblings", id)
	}
	return of
}

func TestAThrottledPageHoldsUpGetsOnlyIfARMItselfRefusedIt(t *testing.T) {
	for code, holdsGets := range map[string]bool{
		"TooManyRequests": false, "ResourceCollectionRequestsThrottled": false, "SubscriptionRequestsThrottled": true,
	} {
		for _, resourceType := range []string{"Microsoft.Storage/storageAccounts", "Microsoft.Network/routeTables", "Example.Widgets/widgets"} {
			p := newPaced(t, nil)
			id := p.id(armtest.Subscription, resourceType, 0)
			p.azure.Inject(armtest.Fault{Status: http.StatusTooManyRequests, Code: code, RetryAfter: time.Minute})
			if _, err := p.ReadPage(t.Context(), p.siblings(id), "2024-01-01", ""); err == nil {
				t.Fatal("the page was not refused")
			}
			page, get := p.AdmitPage(p.siblings(id), arm.Repair), p.Admit(id, arm.Reads, arm.Urgent)
			if page != time.Minute || get > 0 != holdsGets {
				t.Errorf("after %s for %s, a page waits %s, and a GET %s", code, resourceType, page, get)
			}
		}
	}
}

func TestAThrottledGetHoldsUpPages(t *testing.T) {
	p := newPaced(t, nil)
	p.azure.Inject(armtest.Fault{Status: http.StatusTooManyRequests, Code: "TooManyRequests", RetryAfter: time.Minute})
	p.read(p.widget(0))
	if wait := p.AdmitPage(p.siblings(p.widget(0)), arm.Repair); wait != time.Minute {
		t.Errorf("a page waits %s", wait)
	}
}

func TestAPageOfCountlessItemsIsRefused(t *testing.T) {
	for items, refused := range map[int]bool{50_000: false, 50_001: true} {
		p := newPaced(t, nil)
		p.azure.Inject(armtest.Fault{Status: http.StatusOK, Body: `{"value": [{}` + strings.Repeat(",{}", items-1) + `]}`})
		page, err := p.ReadPage(t.Context(), p.siblings(p.widget(0)), "2024-01-01", "")
		if refused && (err == nil || !strings.Contains(err.Error(), "50000 items")) || !refused && len(page.Items) != items {
			t.Errorf("a page of %d items gave %d, and %v", items, len(page.Items), err)
		}
	}
}
