// Package arm reads and writes Azure Resource Manager resources of any type by
// their ID.
//
// Each call is one request. The client does not retry, sleep or follow
// redirects: a write returns an [Operation] that the caller may store, and
// polls when it sees fit. A token goes to the configured endpoint only.
//
// Only the names that the manual shows are promised. The rest may change in any release.
package arm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"

	"github.com/putless/putless/pkg/arm/armwire"
	"github.com/putless/putless/pkg/internal/weight"
)

const (
	// MaxRequestBytes is the largest body that a Client sends. It is ARM's limit.
	MaxRequestBytes = weight.MaxRequestBytes
	// MaxResponseBytes is the largest body that a Client reads.
	MaxResponseBytes = weight.MaxReplyBytes

	publicEndpoint = "https://management.azure.com"
	publicAudience = "https://management.core.windows.net/"

	// ARM gives a provider 60 seconds. Waiting longer gets us its 504, which is more informative than a timeout.
	defaultTimeout = 90 * time.Second
)

// Options configures a Client. The zero value talks to the public cloud.
type Options struct {
	// Endpoint is the https URL of ARM, with no path.
	Endpoint string
	// Audience is what tokens are requested for.
	Audience string
	// Transport sends the requests. The default trusts the system roots and
	// honours HTTPS_PROXY. An *http.Client is used with its redirects turned
	// off; a transport of any other type must not follow them.
	Transport policy.Transporter
	// Policies see every request that is sent, token included.
	Policies []policy.Policy
	// Timeout bounds one call. The default is 90 seconds.
	Timeout time.Duration
	// Pacer answers Admit, and learns from every response. The default is one of the client's own.
	// Clients that work in one subscription should share theirs.
	Pacer *Pacer
	// Unpaced makes Admit ignore quotas.
	Unpaced bool
	// Principal tells this client's identity from others on the same Pacer, since each has its own quota.
	Principal string
	// Bulkhead, if set, makes Admit turn away requests to a provider that leaves too many unanswered.
	Bulkhead *Bulkhead
	// Waiting, if set, is called as a call starts to wait for its token and its reply, and done as that ends.
	Waiting func() (done func())
}

// Client talks to one ARM endpoint. It is safe for concurrent use.
type Client struct {
	endpoint *url.URL
	pipeline runtime.Pipeline
	timeout  time.Duration

	pacer     *Pacer
	principal string
	bulkhead  *Bulkhead
	waiting   func() (done func())
}

// Resource is what a GET returned.
type Resource struct {
	Body []byte
	// Foreign is set if Body is not this resource: a gateway's page, say, or an error.
	Foreign bool
	// Status is the HTTP status. Some providers answer 204 for a resource that is absent.
	Status int

	response armwire.Response
}

// ETag is exactly as ARM gave it, in a header or in the body, or "". It may have to parse the body.
func (r Resource) ETag() string { return r.response.ETag() }

// Precondition makes a PUT conditional. Some providers ignore conditions.
type Precondition struct {
	// IfMatch is the etag that the resource must still have.
	IfMatch string
	// IfAbsent asks that the resource not exist yet.
	IfAbsent bool
}

// Reply is ARM's acceptance of a write, which is not proof of its success.
type Reply struct {
	Body []byte
	// Operation is "" when there is nothing to poll. The resource may still be
	// provisioning then, as the provisioningState of a GET will show.
	Operation Operation
	// RetryAfter is the wait that ARM suggests before the first poll, or 0.
	RetryAfter time.Duration
	// Unfinished is set for a 202 and for a reply with an Operation. Its Body need not show what Azure will keep.
	Unfinished bool
	// Foreign is set if the reply is not ARM's own. The write may never have reached ARM.
	Foreign bool
	Receipt Receipt
}

// NewClient returns a client that authenticates with cred. It sends nothing.
func NewClient(cred azcore.TokenCredential, opts Options) (*Client, error) {
	if cred == nil {
		return nil, errors.New("the ARM client needs a credential")
	}
	if opts.Timeout < 0 {
		return nil, fmt.Errorf("invalid ARM timeout %s: it is negative", opts.Timeout)
	}
	endpoint, err := parseEndpoint(cmp.Or(opts.Endpoint, publicEndpoint))
	if err != nil {
		return nil, err
	}
	if opts.Unpaced {
		opts.Pacer = nil
	} else if opts.Pacer == nil {
		opts.Pacer = NewPacer(PacerOptions{})
	}
	return &Client{
		endpoint:  endpoint,
		pipeline:  newPipeline(cred, cmp.Or(opts.Audience, publicAudience), opts),
		timeout:   cmp.Or(opts.Timeout, defaultTimeout),
		pacer:     opts.Pacer,
		principal: opts.Principal,
		bulkhead:  opts.Bulkhead,
		waiting:   opts.Waiting,
	}, nil
}

func parseEndpoint(s string) (*url.URL, error) {
	u, err := url.Parse(s)
	switch {
	case strings.Contains(s, "@"): // Even where the URL cannot be parsed, the errors below must not quote a password.
		return nil, errors.New("invalid ARM endpoint: it must not hold a user name or a password")
	case err != nil || u.Scheme != "https" || u.Hostname() == "":
		return nil, fmt.Errorf("invalid ARM endpoint %s: it must be an https URL such as %s", quote(s), publicEndpoint)
	case strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "":
		return nil, fmt.Errorf("invalid ARM endpoint %s: it must have no path, query or fragment", quote(s))
	}
	return &url.URL{Scheme: u.Scheme, Host: u.Host}, nil
}

// Get reads a resource. A missing one is an *Error of class NotFound.
func (c *Client) Get(ctx context.Context, id ID, apiVersion string) (Resource, error) {
	return c.GetWith(ctx, id, apiVersion, nil)
}

// GetWith is Get with further query parameters, unescaped. They cannot set the api-version.
func (c *Client) GetWith(ctx context.Context, id ID, apiVersion string, parameters map[string]string) (Resource, error) {
	query, err := furtherQuery(parameters)
	if err != nil {
		return Resource{}, refusal("InvalidQuery", err)
	}
	resp, err := c.read(ctx, request{method: http.MethodGet, query: query}, id, "", apiVersion)
	if err != nil {
		return Resource{}, err
	}
	if err := weigh(ctx, resp); err != nil {
		return Resource{}, err
	}
	return Resource{Body: resp.Body, Foreign: resp.Foreign(), Status: resp.Status, response: resp}, nil
}

// Ask POSTs an action, such as listKeys, and returns the reply's body. The caller must know that it changes nothing.
func (c *Client) Ask(ctx context.Context, id ID, apiVersion, action string) ([]byte, error) {
	if err := checkAction(action); err != nil {
		return nil, refusal("InvalidAction", err)
	}
	resp, err := c.read(ctx, request{method: http.MethodPost}, id, "/"+action, apiVersion)
	if err != nil {
		return nil, err
	}
	if err := weigh(ctx, resp); err != nil {
		return nil, err
	}
	if resp.Status == http.StatusAccepted {
		return nil, &Error{
			Status: resp.Status, Code: "AsynchronousAction", Class: Permanent,
			Message: action + " started a long-running operation, and only actions that answer at once are supported",
		}
	}
	return resp.Body, nil
}

// Put creates or replaces a resource.
func (c *Client) Put(ctx context.Context, id ID, apiVersion string, body []byte, when Precondition) (Reply, error) {
	return c.upload(ctx, http.MethodPut, id, apiVersion, body, when)
}

// Patch changes the values that the body names, in a resource that exists.
func (c *Client) Patch(ctx context.Context, id ID, apiVersion string, body []byte, when Precondition) (Reply, error) {
	return c.upload(ctx, http.MethodPatch, id, apiVersion, body, when)
}

func (c *Client) upload(ctx context.Context, method string, id ID, apiVersion string, body []byte, when Precondition) (Reply, error) {
	if len(body) > MaxRequestBytes {
		return Reply{}, refusal("RequestTooLarge", fmt.Errorf("the body has %d bytes, and ARM takes at most %d MiB", len(body), MaxRequestBytes>>20))
	}
	header, err := when.header()
	if err != nil {
		return Reply{}, refusal("InvalidPrecondition", err)
	}
	return c.write(ctx, request{method: method, header: header, body: body}, id, apiVersion)
}

func (p Precondition) header() (map[string]string, error) {
	switch {
	case p.IfAbsent && p.IfMatch != "":
		return nil, errors.New("IfMatch and IfAbsent exclude each other")
	case p.IfAbsent:
		return map[string]string{"If-None-Match": "*"}, nil
	case p.IfMatch != "" && !armwire.ValidETag(p.IfMatch):
		return nil, fmt.Errorf("the etag %s cannot be sent in a header", quote(p.IfMatch))
	case p.IfMatch != "":
		return map[string]string{"If-Match": p.IfMatch}, nil
	}
	return map[string]string{}, nil
}

func (c *Client) read(ctx context.Context, req request, id ID, suffix, apiVersion string) (armwire.Response, error) {
	resp, err := c.call(ctx, req, id, suffix, apiVersion)
	// A foreign reply is an *Error only for a read. After a write it leaves the outcome unknown.
	if tooLarge, ok := errors.AsType[*tooLargeError](err); ok {
		return resp, &Error{Status: tooLarge.status, Code: "ResponseTooLarge", Message: tooLarge.Error(), Class: Permanent}
	}
	return resp, err
}

// weigh refuses a reply that is short enough, and would still take too much memory to work on.
func weigh(ctx context.Context, resp armwire.Response) error {
	w := weight.Of(resp.Body)
	weight.Used(ctx, w)
	if err := w.Check(weight.Reply); err != nil {
		return &Error{Status: resp.Status, Code: "ResponseTooLarge", Message: "ARM's response " + err.Error(), Class: Permanent}
	}
	return nil
}

func (c *Client) write(ctx context.Context, req request, id ID, apiVersion string) (Reply, error) {
	resp, err := c.call(ctx, req, id, "", apiVersion)
	if err != nil {
		return Reply{}, err
	}
	body := resp.Body
	if weigh(ctx, resp) != nil {
		body = nil // The write is accepted all the same.
	}
	return Reply{
		Body: body, Operation: Operation(resp.Operation().Encode()), RetryAfter: resp.RetryAfter(),
		Unfinished: !resp.Finished(), Foreign: resp.Foreign(), Receipt: receiptIn(resp.Header),
	}, nil
}

// call sends req to a resource, and turns any status but 2xx into an *Error.
func (c *Client) call(ctx context.Context, req request, id ID, suffix, apiVersion string) (armwire.Response, error) {
	if id.IsZero() {
		return armwire.Response{}, refusal("InvalidResourceID", errors.New("the ARM ID is empty"))
	}
	if err := CheckAPIVersion(apiVersion); err != nil {
		return armwire.Response{}, refusal("InvalidAPIVersion", err)
	}
	req.id = id
	req.url = c.endpoint.String() + id.escapedPath() + suffix + "?api-version=" + apiVersion + req.query
	resp, err := c.send(ctx, req)
	if err != nil {
		return resp, err
	}
	return resp, ErrorIn(resp)
}

type request struct {
	// id is the resource whose quotas the request draws on.
	id          ID
	method, url string
	header      map[string]string
	body        []byte
	// query follows the api-version, escaped.
	query string
	// traffic is set where the method does not tell it.
	traffic Traffic
}

func (c *Client) send(ctx context.Context, r request) (armwire.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()

	req, err := runtime.NewRequest(ctx, r.method, r.url)
	if err != nil {
		return armwire.Response{}, withoutQuery(err, "")
	}
	req.Raw().Header.Set("Accept", "application/json")
	for name, value := range r.header {
		req.Raw().Header.Set(name, value)
	}
	if r.body != nil {
		if err := req.SetBody(streaming.NopCloser(bytes.NewReader(r.body)), "application/json"); err != nil {
			return armwire.Response{}, err
		}
	}

	traffic := cmp.Or(r.traffic, trafficOf(r.method))
	resp, err := c.exchange(req, c.laneOf(r.id, traffic)) //nolint:bodyclose // The pipeline has read and closed the body.
	var body []byte
	if err == nil {
		body, err = runtime.Payload(resp)
	}
	if refused, ok := errors.AsType[*Error](err); ok {
		return armwire.Response{}, refused
	}
	if err != nil {
		return armwire.Response{}, withoutQuery(err, req.Raw().URL.RawQuery)
	}
	response := armwire.NewResponse(req.Raw(), resp, body)
	if c.pacer != nil && !r.id.IsZero() {
		c.pacer.observe(c.principal, r.id, traffic, response)
	}
	return response, nil
}

// exchange is the part of a call that can hang.
func (c *Client) exchange(req *policy.Request, l lane) (*http.Response, error) {
	if c.bulkhead != nil {
		c.bulkhead.count(l, 1)
		defer c.bulkhead.count(l, -1)
	}
	if c.waiting != nil {
		defer c.waiting()()
	}
	return c.pipeline.Do(req)
}
