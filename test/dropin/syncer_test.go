package dropin_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/testenv"
	"github.com/putless/putless/test/dropin/cluster"
)

const (
	widget = testenv.Group + "/providers/Example.Widgets/widgets/w"
	rules  = testenv.Group + "/providers/Microsoft.Network/networkSecurityGroups/shared"
	size   = "/properties/size"
)

// caller stands in for a reconciler, and keeps the ownership as one would in its status.
type caller struct {
	*world
	syncer    *reconciler.Syncer
	owner     *cluster.Cluster
	ownership map[string]string
}

func newCaller(t *testing.T) *caller {
	c := &caller{world: newWorld(t), ownership: map[string]string{}}
	c.owner = c.create()
	c.restart()
	return c
}

func (c *caller) restart() {
	c.start(func(w *world, mgr manager.Manager) error {
		azure, err := arm.FromSDK(armtest.Credential{}, w.azure.ClientOptions())
		w.must(err)
		c.syncer, err = reconciler.NewSyncer(mgr, reconciler.Options{Client: azure, Key: w.key(), SyncPeriod: time.Second})
		return err
	})
}

func sized(id string, n int) reconciler.Resource {
	return reconciler.Resource{ID: id, APIVersion: "2024-05-01", Model: json.RawMessage(fmt.Sprintf(`{"location": "westus2", "properties": {"size": %d}}`, n))}
}

// until repeats a call until it has that reason, and returns its outcome with the last PUT of any of the calls.
func (c *caller) until(reason string, call func(*reconciler.Syncer, context.Context, client.Object, reconciler.Resource) (reconciler.Outcome, error), r reconciler.Resource) (outcome reconciler.Outcome) {
	c.Helper()
	c.env.Await(func() (string, bool) {
		r.Ownership = c.ownership[r.ID]
		next, err := call(c.syncer, c.Context(), c.owner, r)
		c.must(err)
		if !next.Done && next.RequeueAfter <= 0 {
			c.Fatalf("%+v does not say when to come back", next)
		}
		next.Put, c.ownership[r.ID] = cmp.Or(next.Put, outcome.Put), next.Ownership
		outcome = next
		return fmt.Sprintf("the reason should be %s in %+v", reason, outcome), outcome.Reason == reason
	})
	return outcome
}

func (c *caller) ensure(r reconciler.Resource, reason string) reconciler.Outcome {
	c.Helper()
	return c.until(reason, (*reconciler.Syncer).Ensure, r)
}

func (c *caller) delete(r reconciler.Resource, reason string) reconciler.Outcome {
	c.Helper()
	return c.until(reason, (*reconciler.Syncer).Delete, r)
}

func (c *caller) annotate(annotations string) {
	c.owner = c.patch(`{"metadata": {"annotations": ` + annotations + `}}`)
}

func (c *caller) wantWrites(puts, deletes int) {
	c.Helper()
	if got := c.azure.Counts(); got.Puts != puts || got.Deletes != deletes {
		c.Fatalf("Azure had %+v, want %d PUTs and %d DELETEs", got, puts, deletes)
	}
}

func TestTheOutcomeSaysWhatHappened(t *testing.T) {
	c := newCaller(t)
	if got := c.ensure(sized(widget, 1), "Synced"); !got.Done || got.Put.Reason != "NotFound" || !strings.Contains(string(got.Live), `"size":1`) || got.RequeueAfter < time.Second {
		t.Errorf("the creation gives %+v", got)
	}
	c.env.Edit(widget, `{"properties": {"size": 2}}`)
	if got := c.ensure(sized(widget, 1), "Synced"); got.Put.Reason != "Drift" || !slices.Equal(got.Put.Paths, []string{size}) {
		t.Errorf("the repair gives %+v", got.Put)
	}
	c.env.AwaitEvent("shop", "DriftDetected", widget, size)

	c.azure.Inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusBadRequest, Code: "TooLarge", Count: armtest.Forever})
	refused := c.ensure(sized(widget, 9), "TooLarge")
	if again := c.ensure(sized(widget, 9), "TooLarge"); refused.Done || !refused.Stalled || again.Message != refused.Message {
		t.Errorf("a refusal gives %+v, and then %+v", refused, again)
	}
}

func TestWhatExistsNeedsConsent(t *testing.T) {
	c := newCaller(t)
	c.must(c.azure.Put(widget, `{"location": "westus2", "tags": {"theirs": "yes"}, "properties": {"size": 7}}`))
	c.delete(sized(widget, 1), "NeverWritten")
	if got := c.ensure(sized(widget, 1), "AlreadyExists"); !got.Stalled || got.Done {
		t.Errorf("got %+v", got)
	}
	c.delete(sized(widget, 1), "NotDeleted")
	c.wantWrites(0, 0)

	adopting := sized(widget, 1)
	adopting.Adopt = true
	c.ensure(adopting, "Synced")
	if c.azure.Value(widget, size) != "1" || c.azure.Value(widget, "/tags/theirs") != "yes" {
		t.Errorf("Azure has %s", c.azure.Value(widget, ""))
	}
	c.delete(sized(widget, 1), "Deleted")
	if got := c.get().Annotations; len(got) > 0 || c.ownership[widget] != "" {
		t.Errorf("the deletion leaves %q and %q", got, c.ownership[widget])
	}

	c.must(c.azure.Put(widget, `{"location": "westus2"}`))
	c.delete(sized(widget, 1), "NeverWritten")
	writes := c.writes.Load()
	if c.delete(sized(widget, 1), "NeverWritten"); c.writes.Load() != writes {
		t.Error("a Delete with nothing to do writes to Kubernetes")
	}
	c.wantWrites(1, 1)
}

func TestOwnershipOutlastsTheRecordAndTheReverse(t *testing.T) {
	c := newCaller(t)
	c.ensure(sized(widget, 1), "Synced")
	stored := c.ownership[widget]
	clear(c.ownership)
	c.restart()
	c.ensure(sized(widget, 1), "Synced")
	c.wantWrites(1, 0)

	c.annotate("null")
	c.restart()
	c.ensure(sized(widget, 1), "Synced")
	c.wantWrites(2, 0)

	c.must(c.azure.Put(widget+"2", `{"location": "westus2"}`))
	c.ownership[widget+"2"] = stored
	c.ensure(sized(widget+"2", 1), "AlreadyExists")
}

func TestAGroupIsDeletedOnlyWithWhatIsMeantToGo(t *testing.T) {
	c := newCaller(t)
	own, stranger := group+"/providers/Example.Widgets/widgets/own", group+"/providers/Example.Widgets/widgets/stranger"
	shop := reconciler.Resource{ID: group, APIVersion: "2021-04-01", Model: c.owner.Group()}
	c.ensure(shop, "Synced")
	c.ensure(sized(own, 1), "Synced")
	c.must(c.azure.Put(stranger, `{"location": "westus2"}`))
	if got := c.delete(shop, "NotEmpty"); !strings.Contains(got.Message, "widgets/own") || !got.Stalled {
		t.Errorf("an owner that stays gets %+v", got)
	}

	c.patch(`{"metadata": {"finalizers": ["` + cluster.Finalizer + `"]}}`)
	c.must(c.client.Delete(t.Context(), c.owner))
	c.owner = c.get()
	if got := c.delete(shop, "NotEmpty"); strings.Contains(got.Message, "widgets/own") || !strings.Contains(got.Message, "widgets/stranger") {
		t.Errorf("an owner that goes gets %+v", got)
	}
	c.must(c.azure.Delete(stranger))
	c.delete(shop, "Deleted")
	c.delete(shop, "Deleted")
	c.wantWrites(2, 1)
}

func TestTheOwnersAnnotationsHoldWritesBack(t *testing.T) {
	for annotation, want := range map[string]struct{ drift, deletion string }{
		`"putless.dev/paused": "true"`:                                    {"Paused", "Paused"},
		`"putless.dev/reconcile-policy": "skip"`:                          {"Watching", "Detached"},
		`"putless.dev/on-drift": "report", "putless.dev/protect": "true"`: {"Reported", "Protected"},
	} {
		t.Run(want.drift, func(t *testing.T) {
			c := newCaller(t)
			c.ensure(sized(widget, 1), "Synced")
			stale := c.owner.DeepCopy()
			c.annotate("{" + annotation + "}")
			c.env.Edit(widget, `{"properties": {"size": 2}}`)

			if got, err := c.syncer.Ensure(t.Context(), stale, sized(widget, 1)); err != nil || got.Put != nil {
				t.Errorf("an owner that lacks the annotation gets %+v and %v", got, err)
			}
			if got := c.ensure(sized(widget, 1), want.drift); !got.Drifted {
				t.Errorf("got %+v", got)
			}
			c.delete(sized(widget, 1), want.deletion)
			c.wantWrites(1, 0)
		})
	}
}

func TestARequestFromAnOutdatedSpecIsNotSent(t *testing.T) {
	c := newCaller(t)
	c.ensure(sized(widget, 1), "Synced")
	c.patch(`{"spec": {"apiPort": "1"}}`)
	if got, err := c.syncer.Ensure(t.Context(), c.owner, sized(widget, 2)); err != nil || got.Done || got.RequeueAfter == 0 {
		t.Errorf("got %+v and %v", got, err)
	}
	c.wantWrites(1, 0)
}

func TestCallsShareAnOwner(t *testing.T) {
	c := newCaller(t)
	var calls errgroup.Group
	for i := range 6 {
		calls.Go(func() error {
			outcome, err := c.syncer.Ensure(t.Context(), c.owner, sized(fmt.Sprint(widget, i), 1))
			if err == nil && !outcome.Done {
				err = fmt.Errorf("%+v", outcome)
			}
			return err
		})
	}
	c.must(calls.Wait())
	c.must(c.client.Status().Update(t.Context(), c.owner)) // The owner has the resourceVersion of the last record.
	c.restart()
	for i := range 6 {
		c.ensure(sized(fmt.Sprint(widget, i), 1), "Synced")
	}
	c.wantWrites(6, 0)
}

// withOurRule replaces a whole element, as most operators do, and so drops the ID and the defaults that Azure has given it.
func withOurRule(destination string) reconciler.Resource {
	name := "ours"
	return reconciler.Resource{ID: rules, APIVersion: "2024-05-01", Adopt: true, Modify: reconciler.Modify(func(group *armnetwork.SecurityGroup) error {
		if group.ID == nil {
			return errors.New("the security group is not ours to create")
		}
		all := &group.Properties.SecurityRules
		if *all = slices.DeleteFunc(*all, func(rule *armnetwork.SecurityRule) bool { return *rule.Name == name }); destination != "" {
			*all = append(*all, &armnetwork.SecurityRule{Name: &name, Properties: &armnetwork.SecurityRulePropertiesFormat{DestinationPortRange: &destination}})
		}
		return nil
	})}
}

func TestAFunctionOfTheLiveResource(t *testing.T) {
	const ours, theirs = rules + "/securityRules/ours", rules + "/securityRules/a-stranger"
	c := newCaller(t)
	if _, err := c.syncer.Ensure(t.Context(), c.owner, withOurRule("80")); err == nil || !strings.Contains(err.Error(), "not ours to create") {
		t.Errorf("with no resource, got %v", err)
	}
	c.must(c.azure.Put(rules, `{"location": "westus2", "properties": {"newerThanTheSDK": true}}`))
	// Someone writes between our GET and our PUT.
	c.azure.Inject(armtest.Fault{Method: http.MethodPut, Before: func() { c.must(c.azure.Put(theirs, `{"properties": {"priority": 1}}`)) }})
	c.ensure(withOurRule("80"), "Synced")
	c.wantWrites(2, 0)

	c.must(c.azure.Put(theirs+"2", `{"properties": {"priority": 2}}`))
	c.restart()
	c.ensure(withOurRule("80"), "Synced")
	c.wantWrites(2, 0)

	c.env.Edit(ours, `{"properties": {"destinationPortRange": "22"}}`)
	c.ensure(withOurRule("80"), "Synced")
	if c.ensure(withOurRule("443"), "Synced"); c.azure.Value(ours, port) != "443" {
		t.Errorf("the rule is %s", c.azure.Value(ours, ""))
	}
	c.ensure(withOurRule(""), "Synced")
	c.ensure(withOurRule(""), "Synced")
	c.wantWrites(5, 0)
	if c.azure.Exists(ours) || !c.azure.Exists(theirs) || !c.azure.Exists(theirs+"2") || c.azure.Value(rules, "/properties/newerThanTheSDK") != "true" {
		t.Errorf("Azure has %s", c.azure.Value(rules, ""))
	}
}

type unmarshalable struct{}

func (unmarshalable) MarshalJSON() ([]byte, error) { return nil, errors.New("a cycle") }

func TestBadInputIsNamedAndSendsNothing(t *testing.T) {
	for want, spoil := range map[string]func(*caller, *reconciler.Resource){
		"does not marshal":    func(_ *caller, r *reconciler.Resource) { r.Model = unmarshalable{} },
		"not a JSON object":   func(_ *caller, r *reconciler.Resource) { r.Model = (*armnetwork.SecurityGroup)(nil) },
		"a Model or a Modify": func(_ *caller, r *reconciler.Resource) { r.Model = nil },
		"invalid ARM ID":      func(_ *caller, r *reconciler.Resource) { r.ID = "widgets/../w" },
		"api-version":         func(_ *caller, r *reconciler.Resource) { r.APIVersion = "latest?" },
		"no UID":              func(c *caller, _ *reconciler.Resource) { c.owner = shop() },
		"no room for another record": func(c *caller, _ *reconciler.Resource) {
			c.annotate(`{"large": "` + strings.Repeat("x", 230<<10) + `"}`)
		},
	} {
		t.Run(want, func(t *testing.T) {
			c, resource := newCaller(t), sized(widget, 1)
			spoil(c, &resource)
			if got, err := c.syncer.Ensure(t.Context(), c.owner, resource); err == nil || !strings.Contains(err.Error(), want) || got.Done {
				t.Errorf("got %+v and %v", got, err)
			}
			c.wantWrites(0, 0)
		})
	}
}
