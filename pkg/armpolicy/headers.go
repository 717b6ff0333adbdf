package armpolicy

import (
	"context"
	"maps"
	"net/http"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/putless/putless/pkg/intercept"
)

// withContextHeaders returns the request as it will be sent, and a context for the policy's own requests, which has none of its conditions.
// azcore adds the headers of policy.WithHTTPHeader after all policies, and most clients have no other way to send If-Match.
func withContextHeaders(raw *http.Request) (*http.Request, context.Context) {
	ctx := raw.Context()
	added := headersIn()(ctx)
	if len(added) == 0 {
		return raw, ctx
	}
	whole := raw.Clone(ctx)
	for name, values := range added {
		whole.Header[http.CanonicalHeaderKey(name)] = values
	}
	unconditional := added.Clone()
	maps.DeleteFunc(unconditional, func(name string, _ []string) bool { return intercept.IsCondition(name) })
	return whole, policy.WithHTTPHeader(ctx, unconditional)
}

// headersIn gives the getter that azcore lacks. Its key is private, so a pipeline that sends nothing is watched as it asks for it.
var headersIn = sync.OnceValue(func() func(context.Context) http.Header {
	spy := &keySpy{Context: policy.WithHTTPHeader(context.Background(), http.Header{}), read: func(context.Context) http.Header { return nil }}
	pipeline := runtime.NewPipeline("putless", "v1", runtime.PipelineOptions{}, &policy.ClientOptions{Transport: spy})
	request, _ := runtime.NewRequest(spy, http.MethodGet, "https://putless.invalid") // The URL is valid.
	_, _ = pipeline.Do(request)                                                      // The spy has seen all that matters.
	return spy.read
})

type keySpy struct {
	context.Context
	read func(context.Context) http.Header
}

func (s *keySpy) Value(key any) any {
	value := s.Context.Value(key)
	if _, isHeader := value.(http.Header); isHeader {
		s.read = func(ctx context.Context) http.Header {
			header, _ := ctx.Value(key).(http.Header)
			return header
		}
	}
	return value
}

func (*keySpy) Do(request *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody, Request: request}, nil
}
