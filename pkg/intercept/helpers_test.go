package intercept

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/state"
)

// The tests of package armpolicy drive this one with real clients. Those here need a clock, or several callers.

const (
	group      = "/subscriptions/" + armtest.Subscription + "/resourceGroups/rg"
	widgetType = "Microsoft.Example/widgets"
	widget     = group + "/providers/" + widgetType + "/w"
	query      = "?api-version=2024-01-01"
	password   = "/properties/password"
)

type world struct {
	*testing.T
	azure   *armtest.Server
	now     time.Time
	options Options
}

func newWorld(t *testing.T, style armtest.OperationStyle) *world {
	t.Parallel()
	w := &world{T: t, now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	now := func() time.Time { return w.now }
	key, err := fingerprint.NewKey(bytes.Repeat([]byte{1}, fingerprint.KeySize))
	w.check(err)
	w.options = Options{Key: key, Now: now, Records: newMemoryRecords()}
	w.azure = armtest.New(armtest.Options{Now: now})
	w.check(w.azure.Put(group, `{"location": "westus2"}`))
	w.azure.Define(widgetType, func(b *armtest.Behavior) { b.WriteOnly, b.Create, b.Update = []string{password}, style, style })
	return w
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) pass(d time.Duration) { w.now = w.now.Add(d) }

func (w *world) id() arm.ID {
	id, err := arm.ParseID(widget)
	w.check(err)
	return id
}

func (w *world) holder() state.Holder {
	holder, err := w.options.Records.Open(w.Context(), w.id())
	w.check(err)
	return holder
}

// caller sends requests through one interceptor, as one principal.
type caller struct {
	*world
	through   *Interceptor
	principal string
	// header is added to the caller's own requests.
	header http.Header
}

// start returns the caller of a new replica. All replicas share their records.
func (w *world) start() caller { return caller{world: w, through: New(w.options)} }

type answer struct {
	status int
	header http.Header
	body   string
}

func (c caller) send(method, target, body string) answer {
	c.Helper()
	if strings.HasPrefix(target, "/") {
		target = c.azure.URL() + target + query
	}
	request := c.request(method, target, body)
	maps.Copy(request.Header, c.header)
	resp, err := c.through.Do(Call{
		Request: request,
		Body:    []byte(body),
		Forward: func() (*http.Response, error) { return c.azure.Do(request) },
		Get:     func(u *url.URL) (*http.Response, error) { return c.azure.Do(c.request(http.MethodGet, u.String(), "")) },
	})
	c.check(err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	c.check(err)
	return answer{resp.StatusCode, resp.Header, string(text)}
}

func (c caller) request(method, target, body string) *http.Request {
	request, err := http.NewRequestWithContext(c.Context(), method, target, strings.NewReader(body))
	c.check(err)
	request.Header.Set("Authorization", "Bearer "+armtest.Credential{Principal: c.principal}.Token())
	request.Header.Set("Content-Type", "application/json")
	return request
}

func bodyWith(value string) string {
	return `{"location": "westus2", "properties": {"size": "small", "password": "` + value + `"}}`
}

func (c caller) get() string { return c.send(http.MethodGet, widget, "").body }

// forwarded and held send a PUT, and fail unless it does or does not reach Azure. The first returns where to poll.
func (c caller) forwarded(value string) string {
	c.Helper()
	return c.put(value, 1).header.Get("Azure-AsyncOperation")
}

func (c caller) held(value string) {
	c.Helper()
	c.put(value, 0)
}

func (c caller) put(value string, puts int) answer {
	c.Helper()
	before := c.azure.Counts()
	got := c.send(http.MethodPut, widget, bodyWith(value))
	if sent := c.azure.Counts().Since(before).Puts; sent != puts || got.status/100 != 2 {
		c.Fatalf("the PUT of %q reached Azure %d times, want %d; the answer was %+v", value, sent, puts, got)
	}
	return got
}
