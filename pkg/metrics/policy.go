package metrics

import (
	"net/http"
	"strconv"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
)

// Policy returns an azcore policy that counts requests. It belongs where it
// sees every attempt: in arm.Options.Policies, or an SDK client's PerRetryPolicies.
func (m *Metrics) Policy() policy.Policy { return requestCounter{m} }

type requestCounter struct{ metrics *Metrics }

func (r requestCounter) Do(req *policy.Request) (*http.Response, error) {
	return r.metrics.Request(req.Raw(), req.Next)
}

// Request counts a request to ARM, which it makes by calling send.
func (m *Metrics) Request(req *http.Request, send func() (*http.Response, error)) (*http.Response, error) {
	resp, err := send()
	if m != nil {
		m.c.requests.WithLabelValues(methodLabel(req.Method), codeLabel(resp)).Inc()
	}
	return resp, err
}

func methodLabel(method string) string {
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodPut, http.MethodPatch, http.MethodPost, http.MethodDelete:
		return method
	}
	return other
}

func codeLabel(resp *http.Response) string {
	switch {
	case resp == nil:
		return "error"
	case http.StatusText(resp.StatusCode) == "":
		return other
	}
	return strconv.Itoa(resp.StatusCode)
}
