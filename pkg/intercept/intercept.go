// Package intercept holds back the PUTs of someone else's ARM client that would change nothing.
// It is the one implementation behind the azcore policy and the proxy.
//
// It skips a PUT or forwards it, and changes a request only under Options.Carry. When unsure, it forwards, unless a setting
// says that the write could erase something. Then it refuses.
//
// It is not part of the library that the manual describes, and may change in any release.
package intercept

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/metrics"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/state"
)

// Options configure an Interceptor. Only Key is required.
type Options struct {
	Key     *fingerprint.Key
	Rules   *rules.Catalog
	Metrics *metrics.Metrics
	// Records is where records live, for calls whose context names no other place. The default is memory.
	Records Records
	// DryRun skips no PUT, and counts those that could have been skipped.
	DryRun      bool
	NoSnapshots bool
	ReportOnly  bool
	Paused      bool
	NoLearning  bool
	MaxAge      time.Duration
	// Carry adds to a forwarded PUT the live values that rules preserve, and refuses it if they cannot be read. A dry run overrides it.
	Carry bool
	// RulesError says that Rules lacks some that could not be loaded. Under Carry, any PUT could then erase something.
	RulesError error
	// FailOpen, if set, is told of a write whose record cannot be voided. Without it, that write is refused.
	FailOpen FailOpen
	// ShareReads lets a check and the same caller's GET stand in for each other, within two seconds.
	ShareReads bool
	// ConfirmSkips is for Records whose Peek can lag for long. A skip that the GET alone does not prove is then decided on a fresh record.
	ConfirmSkips bool
	// Logger gets IDs, reasons and paths, never values. The default discards.
	Logger *slog.Logger
	Now    func() time.Time
}

// Interceptor is safe for concurrent use.
type Interceptor struct {
	Options
	store   *state.Store
	memory  *memoryRecords
	tracker tracker
	shared  sharedReads
	parsers *semaphore.Weighted
}

// New returns an Interceptor that has seen nothing yet.
func New(opts Options) *Interceptor {
	i := &Interceptor{Options: opts, store: state.NewStore(opts.Key, !opts.NoSnapshots), memory: newMemoryRecords(), parsers: semaphore.NewWeighted(parseBudget)}
	i.tracker.resources = map[string]*resource{}
	i.Rules = cmp.Or(i.Rules, rules.Builtin())
	i.Logger = cmp.Or(i.Logger, slog.New(slog.DiscardHandler))
	if i.Records == nil {
		i.Records = i.memory
	}
	if i.Now == nil {
		i.Now = time.Now
	}
	return i
}

// Call is a request on its way to ARM.
type Call struct {
	// Request is only read. Its URL names ARM, and not a proxy.
	Request *http.Request
	// Body is that of a PUT. It is nil if it could not be read, or is larger than arm.MaxRequestBytes.
	Body []byte
	// Forward sends the request as it is. It is called once at most.
	Forward func() (*http.Response, error)
	// Send sends a PUT with another body, and these conditions in place of any of the same name. Only Carry needs it.
	Send func(body []byte, conditions http.Header) (*http.Response, error)
	// Get sends a GET with the caller's credentials, and with none of its conditions.
	Get func(*url.URL) (*http.Response, error)
}

// exchange is a Call in progress.
type exchange struct {
	*Interceptor
	Call
	records Records
	sight
	// write is what the gate is asked about. unjudged, if set, ends a sentence on why its purpose cannot be known.
	write    gate.Write
	unjudged string
	// spends is the force-put value that a write uses up although no decision stands behind it.
	spends string
	// reason is why a PUT is forwarded, and carrier what it carries, if anything.
	reason  string
	carrier *carrier
}

// Do answers the call, by forwarding it or in ARM's stead.
func (i *Interceptor) Do(call Call) (*http.Response, error) {
	ctx := call.Request.Context()
	x := &exchange{Interceptor: i, Call: call, records: i.Records}
	if bound, ok := ctx.Value(recordsKey{}).(Records); ok {
		x.records = bound
	}
	i.sweep()

	method, target := call.Request.Method, call.Request.URL
	// Clients that put an ID behind a slash of their own send two.
	named := "/" + strings.TrimLeft(strings.TrimSuffix(target.Path, "/"), "/")
	id, err := arm.ParseID(named)
	isResource := err == nil
	switch method {
	case http.MethodGet:
		return x.get(ctx, id, isResource)
	case http.MethodHead, http.MethodOptions:
		return x.forward()
	}
	if !isResource {
		id, _ = arm.ParseID(path.Dir(named)) // The last segment is an action.
	}
	if !isResource || method == http.MethodPost {
		return x.act(ctx, id)
	}

	resource, err := i.tracker.lock(ctx, id, i.now())
	if err != nil {
		return nil, err
	}
	defer resource.unlock()
	switch method {
	case http.MethodPut:
		return x.put(ctx, resource)
	case http.MethodDelete:
		return x.delete(ctx, resource)
	}
	return x.patch(ctx, resource)
}

func (x *exchange) forward() (*http.Response, error) { return x.Metrics.Request(x.Request, x.Forward) }

// mutate forwards a request that may change what a GET returns.
func (x *exchange) mutate(send func() (*http.Response, error)) (*http.Response, error) {
	x.current, x.unreachable = false, nil
	x.shared.invalidate(x.Request.URL)
	defer x.shared.invalidate(x.Request.URL)
	return x.Metrics.Request(x.Request, send)
}

func (i *Interceptor) now() time.Time { return i.Now().UTC().Truncate(time.Millisecond) }

// sweep forgets the resources that nobody has asked about for long.
func (i *Interceptor) sweep() {
	for _, idle := range i.tracker.sweep(i.now(), i.Metrics.Untrack) {
		i.store.Forget(idle.owner)
		i.store.Forget(idle.cached)
		i.memory.drop(idle.id)
	}
}

// apiVersionOf returns the api-version of a URL whose query holds nothing else.
func apiVersionOf(target *url.URL) (string, bool) {
	query, err := url.ParseQuery(target.RawQuery)
	if versions := query["api-version"]; err == nil && len(query) == 1 && len(versions) == 1 {
		return versions[0], arm.CheckAPIVersion(versions[0]) == nil
	}
	return "", false
}

// apiVersionIn returns the api-version of any URL, as ARM would read it.
func apiVersionIn(target *url.URL) string {
	for name, values := range target.Query() {
		if strings.EqualFold(name, "api-version") {
			return values[0]
		}
	}
	return ""
}

// resourceURL returns where to read the resource of a PUT. Any parameter but the api-version belongs to the PUT.
func resourceURL(put *url.URL) *url.URL {
	if _, plain := apiVersionOf(put); plain {
		return put
	}
	target := *put
	target.RawQuery = url.Values{"api-version": {apiVersionIn(put)}}.Encode()
	return &target
}

// storeTimeout keeps a slow store from costing the caller its own deadline.
const storeTimeout = 5 * time.Second
