package arm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/putless/putless/pkg/arm/armwire"
	"github.com/putless/putless/pkg/internal/httpbody"
)

// Every worker talks to one host, for which net/http keeps 2 by default.
const idleConnections = 128

// newPipeline builds on azcore's plain pipeline, because its ARM pipeline adds
// provider registration, which writes to the subscription and sleeps.
func newPipeline(cred azcore.TokenCredential, audience string, opts Options) runtime.Pipeline {
	bearer := runtime.NewBearerTokenPolicy(credential{cred}, []string{audience + "/.default"}, nil)
	own := []policy.Policy{bearer}
	if !slices.ContainsFunc(opts.Policies, countsRequests) {
		own = append(own, counterOfContext{})
	}
	return runtime.NewPipeline("putless", "v1", runtime.PipelineOptions{PerRetry: own}, &policy.ClientOptions{
		Retry:            policy.RetryOptions{MaxRetries: -1},
		Telemetry:        policy.TelemetryOptions{ApplicationID: "putless"},
		PerRetryPolicies: opts.Policies,
		Transport:        boundedTransport{withoutRedirects(opts.Transport)},
	})
}

// withoutRedirects stops net/http from following a redirect, which could carry
// the token to another port or a subdomain, and would turn a PUT into a GET.
func withoutRedirects(transport policy.Transporter) policy.Transporter {
	if transport == nil {
		transport = &http.Client{Transport: defaultTransport()}
	}
	given, ok := transport.(*http.Client)
	if !ok {
		return transport
	}
	client := *given
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client
}

// defaultTransport is one for all clients, or each credential would have its own connections to ARM.
var defaultTransport = sync.OnceValue(func() *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSHandshakeTimeout: 30 * time.Second,
		MaxIdleConnsPerHost: idleConnections,
		IdleConnTimeout:     90 * time.Second,
		ForceAttemptHTTP2:   true,
		// Without pings, a dead HTTP/2 connection would hold up every worker.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second, PingTimeout: 15 * time.Second},
	}
})

// boundedTransport reads each body before azcore can, which has no limit.
type boundedTransport struct{ next policy.Transporter }

func (t boundedTransport) Do(req *http.Request) (*http.Response, error) {
	resp, err := t.next.Do(req)
	if err != nil || resp.Body == nil {
		return resp, err
	}
	stream := resp.Body
	defer func() { _ = stream.Close() }()

	body, whole, err := httpbody.Hold(&resp.Body, resp.ContentLength, MaxResponseBytes)
	if err != nil {
		return nil, fmt.Errorf("reading ARM's response: %w", err)
	}
	if !whole {
		return nil, &tooLargeError{resp.StatusCode}
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

type tooLargeError struct{ status int }

func (*tooLargeError) Error() string {
	return fmt.Sprintf("ARM's response is larger than the limit of %d MiB", MaxResponseBytes>>20)
}

// sendError is a failure to get a response, with no query in its text.
type sendError struct {
	text  string
	cause error
}

func (e *sendError) Error() string { return e.text }
func (e *sendError) Unwrap() error { return e.cause }

// withoutQuery hides the query of a URL, which is a signature in a poll. The
// chain resumes below the errors that quote it, such as a *url.Error.
func withoutQuery(err error, query string) error {
	hidden := &sendError{text: armwire.HideQueries(err.Error(), query)}
	for ; err != nil; err = errors.Unwrap(err) {
		if text := err.Error(); armwire.HideQueries(text, query) != text {
			hidden.cause = nil
		} else if hidden.cause == nil {
			hidden.cause = err
		}
	}
	return hidden
}
