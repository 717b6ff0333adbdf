package metrics

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/putless/putless/pkg/arm/armwire"
	"github.com/putless/putless/pkg/internal/httpbody"
)

// maxPeekBytes is far more than any 429 needs to state its cause.
const maxPeekBytes = 64 << 10

// Policy returns an azcore policy that counts requests. It belongs where it
// sees every attempt: in arm.Options.Policies, or an SDK client's PerRetryPolicies.
func (m *Metrics) Policy() policy.Policy { return requestCounter{m} }

type requestCounter struct{ metrics *Metrics }

// CountsRequests keeps the reconciler from counting them a second time.
func (requestCounter) CountsRequests() {}

func (r requestCounter) Do(req *policy.Request) (*http.Response, error) {
	return r.metrics.Request(req.Raw(), req.Next)
}

// Request counts and times a request to ARM, which it makes by calling send, and notes what the response says of quotas.
func (m *Metrics) Request(req *http.Request, send func() (*http.Response, error)) (*http.Response, error) {
	if m == nil || req.Context().Value(feedQueryKey{}) != nil {
		return send()
	}
	start := time.Now()
	resp, err := send()
	end, method := time.Now(), oneOf(methods, req.Method)
	m.c.requests.WithLabelValues(method, codeLabel(resp)).Inc()
	m.c.durations.WithLabelValues(method).Observe(end.Sub(start).Seconds())
	if resp != nil {
		m.c.quotas.note(kindOf(req.Method), resp.Header, end)
		if throttled(req, resp) {
			m.c.throttled.WithLabelValues(kindOf(req.Method)).Inc()
		}
	}
	return resp, err
}

// throttled tells a spent quota from a lock on one resource, for which some providers also answer 429.
func throttled(req *http.Request, resp *http.Response) bool {
	return resp.StatusCode == http.StatusTooManyRequests &&
		armwire.NewResponse(req, resp, peek(resp)).Failure().Class == armwire.Throttled
}

// peek returns the start of a body, decompressed. The next reader gets the same bytes and the same error as without it.
func peek(resp *http.Response) []byte {
	if resp.Body == nil {
		return nil
	}
	start, _, _ := httpbody.Hold(&resp.Body, -1, maxPeekBytes)
	if strings.EqualFold(resp.Header.Get("Content-Encoding"), "gzip") {
		if plain, err := gzip.NewReader(bytes.NewReader(start)); err == nil {
			start, _ = io.ReadAll(io.LimitReader(plain, maxPeekBytes)) // A 429 whose cause cannot be read counts as throttling.
		}
	}
	return start
}
