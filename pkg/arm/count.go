package arm

import (
	"context"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
)

// Counter counts a request, which it makes by calling send.
type Counter func(request *http.Request, send func() (*http.Response, error)) (*http.Response, error)

// WithCounter has the counter see every request that a Client makes with the context, unless one of that client's policies counts it already.
func WithCounter(ctx context.Context, counter Counter) context.Context {
	return context.WithValue(ctx, counterOfContext{}, counter)
}

type counterOfContext struct{}

func (key counterOfContext) Do(req *policy.Request) (*http.Response, error) {
	if count, ok := req.Raw().Context().Value(key).(Counter); ok {
		return count(req.Raw(), req.Next)
	}
	return req.Next()
}

func countsRequests(p policy.Policy) bool {
	_, counts := p.(interface{ CountsRequests() })
	return counts
}
