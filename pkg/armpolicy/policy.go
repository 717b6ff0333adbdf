// Package armpolicy is an azcore pipeline policy that holds back the PUTs which would change nothing.
// It works with any ARM client of the Azure SDK for Go, and imports no Kubernetes package.
//
// A PUT that repeats the last one costs a GET. If that shows no change, the policy answers with the live body, in a
// form that pollers take for finished. Any other PUT is forwarded: as it is, unless Options.Carry is set.
//
// Records are kept in memory, so a restart costs one PUT per resource. To keep them on Kubernetes objects, see
// [github.com/putless/putless/pkg/armpolicy/kube.Bind].
package armpolicy

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/intercept"
	"github.com/putless/putless/pkg/metrics"
	"github.com/putless/putless/pkg/rules"
)

// Options configure the policy. The zero value is ready to use.
type Options struct {
	// Key protects the records. The default is a random one, under which no other process can read them.
	// For one that lasts, see reconciler.LoadKey.
	Key *fingerprint.Key
	// Rules default to the built-in ones.
	Rules *rules.Catalog
	// Metrics may be nil. They count the requests too, so do not add their own policy as well.
	Metrics *metrics.Metrics
	// DryRun forwards every PUT, and counts those that could have been held back.
	DryRun bool
	// ReportOnly holds back a PUT that would only undo an outside change, and logs and counts that. If the resource is gone,
	// busy or unreadable, the caller gets a 409. The annotation putless.dev/on-drift on a bound object comes first.
	ReportOnly bool
	// Carry adds to a forwarded PUT the live values that rules preserve, such as others' tags and children, and sends it
	// with If-Match. If they cannot be read, the caller gets a 503 and nothing is sent. DryRun overrides it.
	Carry bool
	// MaxAge, if set, lets a PUT through once the last is that old. It repairs drift in values that Azure does not return.
	MaxAge time.Duration
	// NoSnapshots leaves snapshots out. Drift is then logged without its paths, and changed rules can cost a PUT.
	NoSnapshots bool
	// NoLearning keeps PUTting for a field that moves by itself, where repairs have proved that futile.
	NoLearning bool
	// Logger gets IDs, reasons and paths, never values. The default discards.
	Logger *slog.Logger
}

// New returns the policy, which is safe for concurrent use. Give the same one to all clients of a process:
// it must see every write to a resource.
//
// It belongs in PerRetryPolicies, where azcore retries the 503 with which it refuses a write that it cannot record.
// In PerCallPolicies that 503 reaches the caller.
func New(opts Options) (policy.Policy, error) {
	if opts.MaxAge < 0 {
		return nil, fmt.Errorf("armpolicy: Options.MaxAge is negative: %s", opts.MaxAge)
	}
	if opts.Key == nil {
		opts.Key = fingerprint.RandomKey()
	}
	return &interception{intercept.New(intercept.Options{
		Key: opts.Key, Rules: opts.Rules, Metrics: opts.Metrics, Carry: opts.Carry,
		DryRun: opts.DryRun, MaxAge: opts.MaxAge, NoSnapshots: opts.NoSnapshots, NoLearning: opts.NoLearning, ReportOnly: opts.ReportOnly, Logger: opts.Logger,
	})}, nil
}

type interception struct{ interceptor *intercept.Interceptor }

// HoldsBackPuts lets arm.FromSDK leave the policy out. The reconciler must be able to send a PUT that changes nothing.
func (*interception) HoldsBackPuts() {}

// insideKey marks the requests that have passed the policy. Without it, a policy that is listed twice in a pipeline would deadlock.
type insideKey struct{}

func (p *interception) Do(req *policy.Request) (*http.Response, error) {
	ctx := req.Raw().Context()
	if ctx.Value(insideKey{}) != nil {
		return req.Next()
	}
	body, err := putBody(req)
	if err != nil {
		return nil, err
	}

	whole, own := withContextHeaders(req.Raw())
	inside, forwarded := func(ctx context.Context) context.Context { return context.WithValue(ctx, insideKey{}, true) }, false
	resp, err := p.interceptor.Do(intercept.Call{
		Request: whole,
		Body:    body,
		Forward: func() (*http.Response, error) {
			forwarded = true
			return req.WithContext(inside(ctx)).Next()
		},
		Send: func(body []byte, conditions http.Header) (*http.Response, error) {
			clone := req.Clone(inside(own))
			clone.Raw().Header = whole.Header.Clone()
			return put(clone, body, conditions)
		},
		Get: func(target *url.URL) (*http.Response, error) { return get(req.Clone(inside(own)), target) },
	})
	if unsent := req.Raw().Body; !forwarded && unsent != nil {
		unsent.Close() // Close the body, as a transport would. Between retries, azcore makes this a no-op.
	}
	return resp, err
}

// putBody returns nil for a body that cannot be checked, and an error for one that can no longer be sent.
func putBody(req *policy.Request) ([]byte, error) {
	stream := req.Body()
	if req.Raw().Method != http.MethodPut || stream == nil || req.Raw().ContentLength > arm.MaxRequestBytes {
		return nil, nil
	}
	body, err := io.ReadAll(io.LimitReader(stream, arm.MaxRequestBytes+1))
	if err != nil || int64(len(body)) != req.Raw().ContentLength {
		body = nil
	}
	// RewindBody would also undo the wrapper that keeps the body open for a retry.
	if _, err := stream.Seek(0, io.SeekStart); err != nil {
		return nil, fmt.Errorf("armpolicy: rewinding the request body: %w", err)
	}
	return body, nil
}

// put sends a clone with another body and these conditions.
func put(clone *policy.Request, body []byte, conditions http.Header) (*http.Response, error) {
	header := clone.Raw().Header
	if err := clone.SetBody(streaming.NopCloser(bytes.NewReader(body)), cmp.Or(header.Get("Content-Type"), "application/json")); err != nil {
		return nil, err
	}
	maps.DeleteFunc(header, func(name string, _ []string) bool {
		return conditions.Get(name) != "" || strings.EqualFold(name, "Content-MD5")
	})
	maps.Copy(header, conditions)
	return clone.Next()
}

// get turns a clone, which has the rest of the pipeline, into a GET.
func get(clone *policy.Request, target *url.URL) (*http.Response, error) {
	if err := clone.SetBody(nil, ""); err != nil {
		return nil, err
	}
	raw := clone.Raw()
	raw.Method, raw.URL, raw.GetBody = http.MethodGet, new(*target), nil
	maps.DeleteFunc(raw.Header, func(name string, _ []string) bool { return intercept.IsCondition(name) })
	return clone.Next()
}
