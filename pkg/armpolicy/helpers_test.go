package armpolicy_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"

	"github.com/putless/putless/pkg/armpolicy"
	"github.com/putless/putless/pkg/armtest"
)

const (
	group      = "/subscriptions/" + armtest.Subscription + "/resourceGroups/rg"
	widgetType = "Microsoft.Example/widgets"
	widget     = group + "/providers/" + widgetType + "/w"
	apiVersion = "2024-01-01"
	password   = "/properties/password"
)

var quickly = &runtime.PollUntilDoneOptions{Frequency: 2 * time.Millisecond}

// world is an emulator, and the options of clients that reach it through one policy.
type world struct {
	*testing.T
	azure   *armtest.Server
	options *arm.ClientOptions
	perCall bool
}

func newWorld(t *testing.T, perCall bool, opts armpolicy.Options) *world {
	return worldOn(t, armtest.Start(t, armtest.Options{OperationTime: 10 * time.Millisecond, RetryAfter: -1}), perCall, opts)
}

func worldOn(t *testing.T, azure *armtest.Server, perCall bool, opts armpolicy.Options) *world {
	w := &world{T: t, perCall: perCall, azure: azure}
	w.check(w.azure.Put(group, `{"location": "westus2"}`))
	w.azure.Define(widgetType, func(b *armtest.Behavior) { b.WriteOnly, b.ETag = []string{password}, armtest.StrongETag })

	held, err := armpolicy.New(opts)
	w.check(err)
	w.options = w.azure.ClientOptions()
	w.options.Retry.RetryDelay, w.options.Retry.TryTimeout = time.Millisecond, time.Minute
	if perCall {
		w.options.PerCallPolicies = []policy.Policy{held}
	} else {
		w.options.PerRetryPolicies = []policy.Policy{held}
	}
	return w
}

// inBothPlaces runs a test with the policy at each of its places in the pipeline.
func inBothPlaces(t *testing.T, test func(*world)) {
	t.Parallel()
	t.Run("per retry", func(t *testing.T) { test(newWorld(t, false, armpolicy.Options{})) })
	t.Run("per call", func(t *testing.T) { test(newWorld(t, true, armpolicy.Options{})) })
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) answerWith(style armtest.OperationStyle) {
	w.azure.Define(widgetType, func(b *armtest.Behavior) { b.Create, b.Update = style, style })
}

func (w *world) resources() *armresources.Client {
	client, err := armresources.NewClient(armtest.Subscription, armtest.Credential{}, w.options)
	w.check(err)
	return client
}

func withPassword(value string) armresources.GenericResource {
	return armresources.GenericResource{Location: new("westus2"), Properties: map[string]string{"size": "small", "password": value}}
}

// put is an operator's sync: a PUT from a new client, polled to its end.
func (w *world) put(ctx context.Context, id, value string) error {
	poller, err := w.resources().BeginCreateOrUpdateByID(ctx, id, apiVersion, withPassword(value), nil)
	if err != nil {
		return err
	}
	if _, err = poller.PollUntilDone(ctx, quickly); err != nil {
		return err
	}
	// A poller can be done before its operation is, and the next PUT would then conflict with it.
	time.Sleep(15 * time.Millisecond)
	return nil
}

// sync fails unless it succeeds, with this many PUTs reaching Azure.
func (w *world) sync(id, value string, puts int) {
	w.Helper()
	w.costs(id, puts, func() { w.check(w.put(w.Context(), id, value)) })
}

func (w *world) costs(id string, puts int, action func()) {
	w.Helper()
	before := w.azure.CountsFor(id)
	action()
	if got := w.azure.CountsFor(id).Since(before); got.Puts != puts {
		w.Fatalf("Azure got %+v, want %d PUTs", got, puts)
	}
}

// send makes the requests that no generated client would.
func (w *world) send(method, target, body string, header http.Header) {
	w.Helper()
	client, err := arm.NewClient("example", "v1.0.0", armtest.Credential{}, w.options)
	w.check(err)
	req, err := runtime.NewRequest(w.Context(), method, client.Endpoint()+target)
	w.check(err)
	w.check(req.SetBody(streaming.NopCloser(strings.NewReader(body)), "application/json"))
	for name, values := range header {
		req.Raw().Header[name] = values
	}
	resp, err := client.Pipeline().Do(req)
	w.check(err)
	w.check(resp.Body.Close())
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return refusal.StatusCode
	}
	return 0
}
