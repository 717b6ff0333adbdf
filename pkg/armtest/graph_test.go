package armtest_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resourcegraph/armresourcegraph"

	"github.com/putless/putless/pkg/armtest"
)

const inOrder = ` | extend t = todatetime(properties.changeAttributes.timestamp)
	| where t > datetime(2029-12-31T00:00:00Z) | project id, t, properties | order by t asc, id asc`

var ann = armtest.Actor{Name: "ann@example.com", CorrelationID: "c1"}

type graphPage struct {
	armresourcegraph.QueryResponse
	header http.Header
}

func (w *world) query(query string, options armresourcegraph.QueryRequestOptions, subscriptions ...*string) (graphPage, error) {
	client, err := armresourcegraph.NewClient(armtest.Credential{Principal: w.principal}, w.withoutRetries())
	must(w.t, err)
	var raw *http.Response
	page, err := client.Resources(policy.WithCaptureResponse(w.t.Context(), &raw),
		armresourcegraph.QueryRequest{Query: &query, Subscriptions: subscriptions, Options: &options}, nil)
	return graphPage{page.QueryResponse, raw.Header}, err
}

type changeRow struct {
	Properties struct {
		TargetResourceID, ChangeType string
		ChangeAttributes             struct{ ChangedBy, CorrelationID string }
		Changes                      map[string]struct{ NewValue string }
	}
}

// rows follows the skip token, two rows at a time.
func (w *world) rows(table string) (rows []changeRow) {
	for options := (armresourcegraph.QueryRequestOptions{Top: new(int32(2))}); ; {
		page, err := w.query(table+inOrder, options, new(armtest.Subscription))
		must(w.t, err)
		equal(w.t, *page.ResultTruncated, armresourcegraph.ResultTruncatedFalse)
		text, err := json.Marshal(page.Data)
		must(w.t, err)
		var some []changeRow
		must(w.t, json.Unmarshal(text, &some))
		if rows, options.SkipToken = append(rows, some...), page.SkipToken; page.SkipToken == nil {
			return rows
		}
	}
}

func (w *world) changes(table string) string {
	var lines []string
	for _, row := range w.rows(table) {
		p := row.Properties
		line := fmt.Sprint(p.ChangeType, " ", strings.ToLower(path.Base(p.TargetResourceID)), " by ", p.ChangeAttributes.ChangedBy)
		for _, at := range slices.Sorted(maps.Keys(p.Changes)) {
			line += " " + at + "=" + p.Changes[at].NewValue
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func TestChangeTablesCoverWhatResourceGraphDoes(t *testing.T) {
	w := newAccounts(t)
	must(t, w.Put(vnet, `{"location":"westus2","properties":{"subnets":[{"name":"a"}]}}`))
	w.RecordChanges(armtest.ChangeTables{})
	for _, err := range []func() error{
		func() error {
			return w.As(ann).Edit(vnet+"/subnets/a", `{"properties":{"addressPrefix":"10.0.0.0/24"}}`)
		},
		func() error { return w.As(ann).Edit(vnet, `{}`) },
		func() error { return w.As(ann).Put(account("RG", "a")+"/blobServices/default", `{}`) },
		func() error { return w.As(ann).Put(group+"/providers/Microsoft.Authorization/locks/l", `{}`) },
		func() error { return w.Edit(group, `{"tags":{"a":"b"}}`) },
		func() error { return w.As(ann).Delete(account("RG", "b")) },
	} {
		must(t, err())
		w.wait()
	}
	w.principal = "app"
	w.put(group+"/providers/Microsoft.Network/routeTables/t", located, "x-ms-correlation-request-id", "c2").want(201)
	w.wait()

	equal(t, w.changes("resourcechanges"), `Update net by ann@example.com properties.subnets[0].properties.addressPrefix=10.0.0.0/24
Delete b by ann@example.com
Create t by app
Update t by app properties.provisioningState=Succeeded`)
	equal(t, w.changes("resourcecontainerchanges"), "Update rg by Unknown tags.a=b")
	var correlations string
	for _, row := range w.rows("resourcechanges") {
		correlations += row.Properties.ChangeAttributes.CorrelationID
	}
	equal(t, correlations, "c1c1c2c2")
}

func TestRowsComeLateGoMissingAndRepeat(t *testing.T) {
	w := newAccounts(t)
	edit := func(name string) {
		must(t, w.As(ann).Edit(account("RG", name), `{"tags":{"v":"2"}}`))
		w.wait()
	}
	const rest = " by ann@example.com tags.v=2"
	w.RecordChanges(armtest.ChangeTables{Lag: 30 * time.Second})
	edit("a")
	w.RecordChanges(armtest.ChangeTables{LoseEvery: 2, RepeatEvery: 3})
	edit("b")
	edit("c")
	equal(t, w.changes("resourcechanges"), "Update c"+rest+"\nUpdate c"+rest)
	w.now = w.now.Add(27 * time.Second)
	equal(t, w.changes("resourcechanges"), "Update a"+rest+"\nUpdate c"+rest+"\nUpdate c"+rest)

	var none armresourcegraph.QueryRequestOptions
	page, err := w.query("resourcechanges"+strings.Replace(inOrder, "2029-12-31T00:00:00", "2030-01-01T00:00:00", 1), none)
	must(t, err)
	equal(t, *page.Count, 2)
	page, err = w.query("resourcechanges | take 2", armresourcegraph.QueryRequestOptions{Top: new(int32(1))})
	must(t, err)
	equal(t, fmt.Sprint(*page.ResultTruncated, page.SkipToken), "true<nil>")
}

func TestResourceGraphRefuses(t *testing.T) {
	w := newAccounts(t)
	var none armresourcegraph.QueryRequestOptions
	w.RecordChanges(armtest.ChangeTables{MaxReplyBytes: 200, Unreadable: func(caller armtest.Credential, subscription string) bool {
		return caller.Principal == "guest" && subscription == armtest.Subscription
	}})
	must(t, w.Delete(account("RG", "a")))
	for query, want := range map[string]string{
		"resources": "InvalidQuery", "resourcechanges | order by t": "InvalidQuery", "resourcechanges": "ResponsePayloadTooLarge",
	} {
		if _, err := w.query(query, none); errorCode(err) != "BadRequest" || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", query, err, want)
		}
	}

	w.principal = "guest"
	_, err := w.query("resourcechanges", none, new(armtest.Subscription))
	equal(t, errorCode(err), "AccessDenied")
	w.wait()
	for left := 13; left >= 0; left-- {
		page, err := w.query("resourcechanges", none, new(armtest.Subscription), new("another"))
		must(t, err)
		equal(t, fmt.Sprint(*page.Count, " ", page.header.Get("x-ms-user-quota-remaining"), " ", page.header.Get("x-ms-user-quota-resets-after")),
			fmt.Sprint("0 ", left, " 00:00:04"))
	}
	_, err = w.query("resourcechanges", none)
	equal(t, errorCode(err), "RateLimiting")
	w.now = w.now.Add(4 * time.Second)
	w.Inject(armtest.Fault{ID: armtest.ResourceGraph, Status: 503})
	_, err = w.query("resourcechanges", none)
	equal(t, errorCode(err), "ServiceUnavailable")
	_, err = w.query("resourcechanges", none)
	must(t, err)
	equal(t, w.CountsFor(armtest.ResourceGraph), armtest.Counts{Queries: 21, Throttled: 1})
}

func TestSystemDataNamesTheLastWriter(t *testing.T) {
	w := newWorld(t)
	w.Define(widgetType, func(b *armtest.Behavior) { b.ReadOnly["/systemData/createdAt"] = "{time}" })
	w.put(widget, located).without("lastModified")
	w.RecordChanges(armtest.ChangeTables{})
	w.principal = "app"
	equal(t, w.put(widget, located).field("systemData", "lastModifiedBy"), "app")
	must(t, w.As(ann).Put(widget+"/parts/p", `{}`))
	must(t, w.Edit(widget, `{"tags":{"by":"the service"}}`))
	equal(t, w.get(widget).field("systemData", "lastModifiedBy"), "app")
	w.wait()
	must(t, w.As(ann).Edit(widget, `{"tags":{"by":"ann"}}`))
	w.get(widget).want(200, `"lastModifiedAt":"2030-01-01T00:00:01.0000000Z","lastModifiedBy":"ann@example.com","lastModifiedByType":"User"`)
	w.get(widget + "/parts/p").without("systemData")
}
