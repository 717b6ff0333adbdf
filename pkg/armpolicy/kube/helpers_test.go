package kube_test

import (
	"bytes"
	"context"
	"errors"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armpolicy"
	"github.com/putless/putless/pkg/armpolicy/kube"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	widgetType = "Microsoft.Example/widgets"
	widget     = testenv.Group + "/providers/" + widgetType + "/w"
	apiVersion = "2024-01-01"
	password   = "/properties/password"
	// name is that of the object. Any kind with a status would do, and no operator runs.
	name = "owner"
)

var quickly = &runtime.PollUntilDoneOptions{Frequency: 2 * time.Millisecond}

type world struct {
	*testing.T
	env   *testenv.Env
	azure *armtest.Server
	// patch, if set, runs before each patch that a binding sends, and can fail it.
	patch func(dryRun bool) error
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, env: testenv.New(t), azure: armtest.New(armtest.Options{OperationTime: -1, RetryAfter: -1})}
	w.check(w.azure.Put(testenv.Group, `{"location": "westus2"}`))
	w.azure.Define(widgetType, func(b *armtest.Behavior) {
		b.WriteOnly, b.Create, b.Update = []string{password}, armtest.AsyncHeader, armtest.AsyncHeader
	})
	w.env.Create(name, `{type: Microsoft.Resources/resourceGroups, apiVersion: "2024-01-01"}`)
	return w
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) object() *v1alpha1.ARMResource { return w.env.Get(name) }

func (w *world) bind(obj client.Object) context.Context {
	return kube.Bind(w.Context(), hookedClient{w.env.Client, w}, obj)
}

type hookedClient struct {
	client.Client
	world *world
}

func (c hookedClient) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.PatchOption) error {
	if hook := c.world.patch; hook != nil {
		if err := hook(len(new(client.PatchOptions).ApplyOptions(opts).DryRun) > 0); err != nil {
			return err
		}
	}
	return c.Client.Patch(ctx, obj, patch, opts...)
}

var errDown = errors.New("the API server is down")

// replica is one process of an operator. All have the same key.
type replica struct {
	*world
	resources *armresources.Client
}

func (w *world) start() *replica {
	key, err := fingerprint.NewKey(bytes.Repeat([]byte{7}, fingerprint.KeySize))
	w.check(err)
	held, err := armpolicy.New(armpolicy.Options{Key: key})
	w.check(err)
	options := w.azure.ClientOptions()
	options.PerRetryPolicies = []policy.Policy{held}
	options.Retry.MaxRetries = -1
	resources, err := armresources.NewClient(armtest.Subscription, armtest.Credential{}, options)
	w.check(err)
	return &replica{w, resources}
}

func withPassword(value string) armresources.GenericResource {
	return armresources.GenericResource{Location: new("westus2"), Properties: map[string]string{"size": "small", "password": value}}
}

func (r *replica) put(ctx context.Context, id string, body armresources.GenericResource) error {
	poller, err := r.resources.BeginCreateOrUpdateByID(ctx, id, apiVersion, body, nil)
	if err == nil {
		_, err = poller.PollUntilDone(ctx, quickly)
	}
	return err
}

// sync is a reconcile of a freshly read object, of which this many PUTs must reach Azure.
func (r *replica) sync(value string, puts int) {
	r.Helper()
	r.syncIn(r.bind(r.object()), widget, value, puts)
}

func (r *replica) syncIn(ctx context.Context, id, value string, puts int) {
	r.Helper()
	before := r.azure.CountsFor(id)
	r.check(r.put(ctx, id, withPassword(value)))
	if got := r.azure.CountsFor(id).Since(before); got.Puts != puts {
		r.Fatalf("Azure got %+v, want %d PUTs", got, puts)
	}
}
