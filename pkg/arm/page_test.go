package arm_test

import (
	"strings"
	"testing"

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
	first, err := client.FirstPage(t.Context(), group, "resources", "2021-04-01")
	if err != nil || len(first.IDs) != 1 {
		t.Fatalf("the first page is %+v, %v", first, err)
	}
	if last, err := client.NextPage(t.Context(), group, first.Next); err != nil || len(last.IDs) != 1 || last.IDs[0] == first.IDs[0] || last.Next != "" {
		t.Errorf("the last page is %+v, %v", last, err)
	}
	// The transport is in memory, so even a broken guard would dial nothing.
	elsewhere := strings.Replace(first.Next, azure.URL(), "https://127.0.0.1:1", 1)
	if _, err := client.NextPage(t.Context(), group, elsewhere); err == nil || !strings.Contains(err.Error(), "nextLink") {
		t.Errorf("a link to another host gave %v", err)
	}
}
