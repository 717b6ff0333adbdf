package observe

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/arm/armwire"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/rules"
)

const (
	network = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/hub"
	subnet  = network + "/subnets/default"
	page    = "<html><body>Sign in to the proxy</body></html>"
)

type answer struct {
	status int
	body   string
}

func (a answer) Do(r *http.Request) (*http.Response, error) {
	return &http.Response{Request: r, StatusCode: a.status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(a.body))}, nil
}

func (a answer) client(t *testing.T) (*arm.Client, arm.ID) {
	t.Helper()
	client, err := arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: "https://127.0.0.1", Transport: a})
	if err != nil {
		t.Fatal(err)
	}
	id, err := arm.ParseID(subnet)
	if err != nil {
		t.Fatal(err)
	}
	return client, id
}

func withID(id string) string { return `{"name": "x", "id": "` + id + `", "properties": {}}` }

func TestWhatAGetProves(t *testing.T) {
	for name, c := range map[string]struct {
		answer
		want drift.Outcome
	}{
		"the resource":                   {answer{200, withID(subnet)}, drift.Found},
		"its ID in capitals":             {answer{200, withID(strings.ToUpper(subnet))}, drift.Found},
		"its ID with a misspelt type":    {answer{200, withID(network[1:] + "/subnet/default")}, drift.Found},
		"a body with no ID":              {answer{200, `{"value": "a shared key"}`}, drift.Found},
		"the resource, with an error":    {answer{200, `{"error": {"code": "X"}, "id": "` + subnet + `"}`}, drift.Found},
		"nothing":                        {answer{200, ""}, drift.Unavailable},
		"an empty object":                {answer{200, "{}"}, drift.Unavailable},
		"null":                           {answer{200, "null"}, drift.Unavailable},
		"an error":                       {answer{200, `{"error": {"code": "X"}, "region": "west"}`}, drift.Unavailable},
		"a bare error":                   {answer{200, `{"code": "X", "message": "y"}`}, drift.Unavailable},
		"a health check":                 {answer{200, `{"status": "ok"}`}, drift.Unavailable},
		"a list":                         {answer{200, `{"value": [` + withID(subnet) + `], "nextLink": null}`}, drift.Unavailable},
		"an array":                       {answer{200, "[" + withID(subnet) + "]"}, drift.Unavailable},
		"a page":                         {answer{200, page}, drift.Unavailable},
		"its sibling":                    {answer{200, withID(network + "/subnets/other")}, drift.Unavailable},
		"its parent":                     {answer{200, withID(network)}, drift.Unavailable},
		"its namesake in another parent": {answer{200, withID(network + "2/subnets/default")}, drift.Unavailable},
		"a group of its name":            {answer{200, withID("/subscriptions/s/resourceGroups/default")}, drift.Unavailable},
		"a 202":                          {answer{202, withID(subnet)}, drift.Unavailable},

		"ARM's 404":                  {answer{404, `{"error": {"code": "ResourceNotFound"}}`}, drift.Missing},
		"an empty 404":               {answer{404, ""}, drift.Missing},
		"a problem report":           {answer{404, `{"title": "Not Found", "status": 404}`}, drift.Missing},
		"a JSON string":              {answer{404, `"It does not exist."`}, drift.Missing},
		"a gateway's page":           {answer{404, page}, drift.Unavailable},
		"a gateway's text":           {answer{404, "404 page not found"}, drift.Unavailable},
		"a gateway's JSON":           {answer{404, `{"message": "no Route matched"}`}, drift.Unavailable},
		"a 404 about the type":       {answer{404, `{"error": {"code": "InvalidResourceType"}}`}, drift.Refused},
		"a 404 about a subscription": {answer{404, `{"error": {"code": "SubscriptionNotFound"}}`}, drift.Refused},
		"ARM's 405":                  {answer{405, `{"Message": "No GET."}`}, drift.NoGet},
		"a gateway's 405":            {answer{405, page}, drift.Unavailable},
		"a gateway's 502":            {answer{502, page}, drift.Unavailable},
		"a gateway's 403":            {answer{403, page}, drift.Unavailable},
		"a list of errors":           {answer{200, `{"errors": [{"code": 1}]}`}, drift.Unavailable},
		"an operation":               {answer{200, `{"id": "1", "status": "Succeeded"}`}, drift.Unavailable},
		"a 429":                      {answer{429, ""}, drift.Unavailable},
		"a 403":                      {answer{403, ""}, drift.Refused},
	} {
		t.Run(name, func(t *testing.T) {
			client, id := c.client(t)
			response := armwire.Response{Method: http.MethodGet, URL: &url.URL{Path: subnet}, Status: c.status, Body: []byte(c.body)}
			for reader, got := range map[string]Reading{"Get": Get(t.Context(), client, id, "2024-01-01", nil), "Reply": Reply(id, response, nil)} {
				if found := c.want == drift.Found; got.Outcome != c.want || (got.Err == nil) != found || (got.Body != nil) != found {
					t.Errorf("%s: outcome %d, error %v and body %q; want the outcome %d", reader, got.Outcome, got.Err, got.Body, c.want)
				}
			}
		})
	}
}

func TestOnlyARMAcceptsAPut(t *testing.T) {
	for reply, accepted := range map[answer]bool{
		{200, withID(subnet)}:             true,
		{200, `{"name": "default"}`}:      true,
		{202, ""}:                         true,
		{202, `{"operation": "Upsert"}`}:  true,
		{204, ""}:                         true,
		{200, ""}:                         false,
		{200, "{}"}:                       false,
		{200, page}:                       false,
		{202, page}:                       false,
		{201, withID(network)}:            false,
		{200, `{"error": {"code": "X"}}`}: false,
		{202, `{"error": {"code": "X"}}`}: false,
	} {
		client, id := reply.client(t)
		if _, err := Written(client.Put(t.Context(), id, "2024-01-01", []byte("{}"), arm.Precondition{})); (err == nil) != accepted {
			t.Errorf("%v: got the error %v, want accepted to be %t", reply, err, accepted)
		}
	}
}

func TestRulesNameOtherAbsences(t *testing.T) {
	set, err := new(rules.Set).With("test", []byte("absentOn: [{status: 204}, {status: 403, code: AuthorizationFailed}, {status: 400}]"))
	if err != nil {
		t.Fatal(err)
	}
	for reply, want := range map[answer]drift.Outcome{
		{204, ""}: drift.Missing,
		{403, `{"error": {"code": "authorizationFailed"}}`}: drift.Missing,
		{403, `{"error": {"code": "DisallowedByPolicy"}}`}:  drift.Refused,
		{400, `{"error": {"code": "Any"}}`}:                 drift.Missing,
		{400, page}:                                         drift.Unavailable,
		{200, ""}:                                           drift.Unavailable,
	} {
		client, id := reply.client(t)
		response := armwire.Response{Method: http.MethodGet, URL: &url.URL{Path: subnet}, Status: reply.status, Body: []byte(reply.body)}
		for reader, got := range map[string]Reading{"Get": Get(t.Context(), client, id, "2024-01-01", set), "Reply": Reply(id, response, set)} {
			if got.Outcome != want || got.Forbidden() != (want == drift.Missing && reply.status == http.StatusForbidden) {
				t.Errorf("%s of %v: outcome %d and error %v, want the outcome %d", reader, reply, got.Outcome, got.Err, want)
			}
		}
	}
}

func TestSecondReadsShareTheLimitOfAReply(t *testing.T) {
	set, err := new(rules.Set).With("", []byte("alsoRead: [{get: a/1, at: /a}, {get: a/2, at: /b}, {get: a/3, at: /c}]"))
	if err != nil {
		t.Fatal(err)
	}
	_, id := answer{}.client(t)
	large, sent := Reading{Observation: drift.Observation{Outcome: drift.Found, Body: []byte(`"` + strings.Repeat("a", 6<<20) + `"`)}}, 0
	got := large.WithParts(id, set, func(Second) Reading { sent++; return large })
	if sent != 2 || got.Parts[1].Outcome != drift.Unavailable || got.Err == nil || !strings.Contains(got.Err.Error(), "limit of 16 MiB") {
		t.Errorf("after %d second reads the error is %v", sent, got.Err)
	}
}
