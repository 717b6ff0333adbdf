package armtest_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
)

const (
	subscription = "/subscriptions/" + armtest.Subscription
	group        = subscription + "/resourceGroups/RG"
	widgetType   = "Example.Things/widgets"
	widget       = group + "/providers/" + widgetType + "/w"
	vnet         = group + "/providers/Microsoft.Network/virtualNetworks/net"
	located      = `{"location":"westus2"}`
)

// world is an in-memory emulator with a resource group and a clock that the test moves.
type world struct {
	*armtest.Server
	t         testing.TB
	now       time.Time
	principal string
}

func newWorld(t testing.TB, limits ...armtest.Limit) *world {
	w := &world{t: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	w.Server = armtest.New(armtest.Options{Now: func() time.Time { return w.now }, Limits: limits, PageSize: 2})
	must(t, w.Put(group, located))
	return w
}

func (w *world) wait() { w.now = w.now.Add(time.Second) }

type reply struct {
	t      testing.TB
	status int
	header http.Header
	body   string
}

// send takes an ID or a whole URL, and headers as pairs of name and value.
func (w *world) send(method, url, body string, headers ...string) reply {
	w.t.Helper()
	if strings.HasPrefix(url, "/") {
		url = w.URL() + url + "?api-version=2024-01-01"
	}
	req, err := http.NewRequestWithContext(w.t.Context(), method, url, strings.NewReader(body))
	must(w.t, err)
	req.Header.Set("Authorization", "Bearer "+armtest.Credential{Principal: w.principal}.Token())
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := w.Client().Do(req)
	must(w.t, err)
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	must(w.t, err)
	return reply{w.t, resp.StatusCode, resp.Header, string(data)}
}

func (w *world) get(url string) reply {
	w.t.Helper()
	return w.send(http.MethodGet, url, "")
}

func (w *world) put(id, body string, headers ...string) reply {
	w.t.Helper()
	return w.send(http.MethodPut, id, body, headers...)
}

// apply sends a PUT that must be accepted, and lets its operation end.
func (w *world) apply(id, body string) {
	w.t.Helper()
	if r := w.put(id, body); r.status >= 300 {
		w.t.Fatalf("PUT %s: %d %s", id, r.status, r.body)
	}
	w.wait()
}

func (r reply) want(status int, parts ...string) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("got %d %s, want %d", r.status, r.body, status)
	}
	for _, part := range parts {
		if !strings.Contains(r.body, part) {
			r.t.Fatalf("got %s, want it to hold %s", r.body, part)
		}
	}
	return r
}

func (r reply) without(part string) {
	r.t.Helper()
	if strings.Contains(r.body, part) {
		r.t.Fatalf("got %s, want it without %s", r.body, part)
	}
}

func (r reply) field(names ...string) string {
	r.t.Helper()
	var value any
	must(r.t, json.Unmarshal([]byte(r.body), &value))
	for _, name := range names {
		members, _ := value.(map[string]any)
		if value = members[name]; value == nil {
			return ""
		}
	}
	return fmt.Sprint(value)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func differ(t testing.TB, a, b string) {
	t.Helper()
	if a == b {
		t.Fatalf("got %q twice, want a change", a)
	}
}
