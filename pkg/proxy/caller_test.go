package proxy_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	azarm "github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"

	"github.com/putless/putless/pkg/armtest"
)

const (
	version    = "?api-version=2024-05-01"
	syncPeriod = 15 * time.Minute
)

// caller uses the SDK as Azure Service Operator does: one untyped pipeline, no retries, and pollers resumed from tokens.
type caller struct {
	*scene
	endpoint string
	options  *azarm.ClientOptions
	pipeline runtime.Pipeline
}

type document map[string]any

func newCaller(s *scene, endpoint string, transport *http.Client, credential azcore.TokenCredential) *caller {
	options := &azarm.ClientOptions{DisableRPRegistration: true, ClientOptions: policy.ClientOptions{
		Transport: transport,
		Retry:     policy.RetryOptions{MaxRetries: -1},
		Cloud: cloud.Configuration{Services: map[cloud.ServiceName]cloud.ServiceConfiguration{
			cloud.ResourceManager: {Endpoint: endpoint, Audience: "https://management.core.windows.net/"},
		}},
	}}
	sdk, err := azarm.NewClient("caller", "v0.0.0", credential, options)
	must(s.t, err)
	return &caller{scene: s, endpoint: endpoint, options: options, pipeline: sdk.Pipeline()}
}

// call returns a response whose body has been read, and an error unless its status is 2xx.
func (c *caller) call(ctx context.Context, method, id, body string) (*http.Response, error) {
	req, err := runtime.NewRequest(ctx, method, c.endpoint+id+version)
	if err == nil && body != "" {
		err = req.SetBody(streaming.NopCloser(strings.NewReader(body)), "application/json")
	}
	if err != nil {
		return nil, err
	}
	resp, err := c.pipeline.Do(req)
	if err == nil && resp.StatusCode/100 != 2 {
		return nil, runtime.NewResponseError(resp)
	}
	return resp, err
}

func (c *caller) try(method, id, body string) ([]byte, error) {
	resp, err := c.call(c.t.Context(), method, id, body)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return runtime.Payload(resp)
}

func (c *caller) do(method, id, body string) []byte {
	c.t.Helper()
	payload, err := c.try(method, id, body)
	must(c.t, err)
	return payload
}

// begin sends a PUT, and returns the resume token of its operation, or "" if it is over.
func (c *caller) begin(id, body string) (string, error) {
	resp, err := c.call(c.t.Context(), http.MethodPut, id, body)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	poller, err := runtime.NewPoller[document](resp, c.pipeline, nil)
	if err != nil {
		return "", err
	}
	if !poller.Done() {
		return poller.ResumeToken()
	}
	_, err = poller.Result(c.t.Context())
	return "", err
}

// finish polls an operation to its end, and then reads the resource.
func (c *caller) finish(id, token string) error {
	if token != "" {
		poller, err := runtime.NewPollerFromResumeToken[document](token, c.pipeline, nil)
		if err != nil {
			return err
		}
		if _, err := poller.PollUntilDone(c.t.Context(), &runtime.PollUntilDoneOptions{Frequency: time.Second}); err != nil {
			return err
		}
	}
	_, err := c.try(http.MethodGet, id, "")
	return err
}

func (c *caller) write(id, body string) error {
	token, err := c.begin(id, body)
	if err != nil {
		return err
	}
	return c.finish(id, token)
}

// sync is one reconcile, a period after the last.
func (c *caller) sync(id, body string) {
	c.t.Helper()
	c.pass(syncPeriod)
	must(c.t, c.write(id, body))
}

// syncKeepingChildren reads first, and copies the live children into its PUT.
func (c *caller) syncKeepingChildren(id, body, collection string) {
	c.t.Helper()
	c.pass(syncPeriod)
	var live, desired struct {
		Location   string   `json:"location"`
		Properties document `json:"properties"`
	}
	must(c.t, json.Unmarshal([]byte(body), &desired))
	if payload, err := c.try(http.MethodGet, id, ""); statusOf(err) != http.StatusNotFound {
		must(c.t, errors.Join(err, json.Unmarshal(payload, &live)))
		children, _ := live.Properties[collection].([]any)
		for _, child := range children {
			delete(child.(map[string]any), "etag") // ASO's request types have no read-only fields.
		}
		desired.Properties[collection] = children
	}
	merged, err := json.Marshal(desired)
	must(c.t, err)
	must(c.t, c.write(id, string(merged)))
}

func statusOf(err error) int {
	if failure, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return failure.StatusCode
	}
	return 0
}

// reply is a response to a request made by hand.
type reply struct {
	status, proto int
	header        http.Header
	body          string
}

func newRequest(tb testing.TB, method, target, body string) *http.Request {
	tb.Helper()
	req, err := http.NewRequestWithContext(tb.Context(), method, target, strings.NewReader(body))
	must(tb, err)
	req.Header.Set("Authorization", "Bearer "+armtest.Credential{}.Token())
	req.Header.Set("Content-Type", "application/json")
	return req
}

func trySend(through *http.Client, req *http.Request) (reply, error) {
	resp, err := through.Do(req)
	if err != nil {
		return reply{}, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return reply{resp.StatusCode, resp.ProtoMajor, resp.Header, string(body)}, err
}

func send(tb testing.TB, through *http.Client, req *http.Request) reply {
	tb.Helper()
	got, err := trySend(through, req)
	must(tb, err)
	return got
}
