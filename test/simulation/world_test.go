package simulation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
)

const (
	widgetType = "Example.Simulated/widgets"
	groupID    = "/subscriptions/" + armtest.Subscription + "/resourceGroups/g"
	widgetID   = groupID + "/providers/" + widgetType + "/w"
	apiVersion = "2024-01-01"
	period     = 10 * time.Minute
)

// provider is how Azure treats the resource throughout a history.
type provider struct {
	Style         armtest.OperationStyle
	ETag          armtest.ETagStyle
	OperationTime time.Duration
	// Rewrites makes Azure store another value than the declared one.
	Rewrites   bool
	PolicyTags bool
}

// object is a Kubernetes object and its Secret.
type object struct {
	version     int
	size        int
	password    string
	annotations map[string]string
}

func (o object) body() []byte {
	return fmt.Appendf(nil, `{"location": "westus2", "tags": {"team": "a"}, "properties": {"size": %d, "sku": "basic", "password": %q}}`, o.size, o.password)
}

// operator is a process. All that it holds is lost in a crash.
type operator interface {
	// reconcile says when to call it again.
	reconcile(ctx context.Context) time.Duration
}

// world is Azure, a cluster, and one operator between them.
type world struct {
	t      *rapid.T
	now    time.Time
	azure  *armtest.Server
	client *arm.Client
	id     arm.ID

	stored object
	// informed is what the operator sees of stored. It stops following until staleUntil.
	informed   object
	staleUntil time.Time

	start    func(*world) operator
	operator operator
	// due is the next reconciliation, which cannot come before upAt.
	due, upAt time.Time

	// crashIn counts the boundaries of reads and writes that are left before a crash.
	crashIn  int
	downtime time.Duration
	// failWrites is how many annotation writes fail, after they were applied or before.
	failWrites int
	failLate   bool
	// afterPut runs before the first GET that follows a PUT.
	afterPut func()
	wasPut   bool
	// unsettled is set between a PUT and its baseline. An undeclared edit made then is a blind spot.
	unsettled, blind bool
}

func newWorld(t *rapid.T, p provider, start func(*world) operator) *world {
	w := &world{t: t, now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), start: start}
	w.stored = object{size: 1, password: "password-0", annotations: map[string]string{}}
	w.informed, w.due = w.stored, w.now

	w.azure = armtest.New(armtest.Options{Now: func() time.Time { return w.now }, OperationTime: p.OperationTime, RetryAfter: 5 * time.Second})
	w.azure.Define(widgetType, func(b *armtest.Behavior) {
		b.Create, b.Update, b.ETag, b.DisplayLocation = p.Style, p.Style, p.ETag, true
		b.Defaults["/properties/tier"] = "default"
		b.WriteOnly = []string{"/properties/password"}
		b.Volatile = []string{"/properties/seenAt"}
		b.ReadOnly["/properties/resourceGuid"] = "{guid}"
		if p.Rewrites {
			b.Normalize = func(body map[string]any) { body["properties"].(map[string]any)["sku"] = "Basic_v2" }
		}
	})
	if p.PolicyTags {
		w.azure.SetPolicyTags(map[string]string{"policy": "on"})
	}
	w.check(w.azure.Put(groupID, `{"location": "westus2"}`))

	var err error
	w.id, err = arm.ParseID(widgetID)
	w.check(err)
	w.client, err = arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: w.azure.URL(), Transport: w})
	w.check(err)
	return w
}

func (w *world) check(err error) {
	if err != nil {
		w.t.Fatal(err)
	}
}

// run lets time pass.
func (w *world) run(d time.Duration) {
	end := w.now.Add(d)
	for steps := 0; ; steps++ {
		if steps > 5000 {
			w.t.Fatal("the operator spins")
		}
		next := latest(w.due, w.upAt, w.now)
		if w.informed.version != w.stored.version && !w.staleUntil.After(next) && !w.staleUntil.After(end) {
			w.now = latest(w.now, w.staleUntil)
			w.inform()
			continue
		}
		if next.After(end) {
			w.now = end
			return
		}
		w.now = next
		w.reconcile()
	}
}

func latest(first time.Time, others ...time.Time) time.Time {
	for _, other := range others {
		if other.After(first) {
			first = other
		}
	}
	return first
}

// inform brings the informer up to date, and wakes the operator for a change that is not its own.
func (w *world) inform() {
	stripped := len(w.stored.annotations) == 0 && len(w.informed.annotations) > 0
	if w.informed.size != w.stored.size || w.informed.password != w.stored.password || stripped {
		w.due = w.now
	}
	w.informed = w.stored
}

func (w *world) change(edit func(*object)) {
	w.stored.annotations = maps.Clone(w.stored.annotations)
	w.stored.version++
	edit(&w.stored)
}

type crash struct{}

func (w *world) reconcile() {
	defer func() {
		if cause := recover(); cause == (crash{}) {
			w.stop()
		} else if cause != nil {
			panic(cause)
		}
	}()
	if w.operator == nil {
		w.operator, w.informed = w.start(w), w.stored
	}
	w.due = w.now.Add(w.operator.reconcile(w.t.Context()))
}

func (w *world) stop() { w.operator, w.due, w.upAt = nil, w.now, w.now.Add(w.downtime) }

// boundary lies before and after everything that the operator does to the world.
func (w *world) boundary() {
	if w.crashIn--; w.crashIn == 0 {
		panic(crash{})
	}
}

// Do is the network between the operator and Azure.
func (w *world) Do(request *http.Request) (*http.Response, error) {
	w.boundary()
	defer w.boundary()
	if isGet := request.Method == http.MethodGet && strings.HasSuffix(request.URL.Path, widgetID); isGet && w.wasPut {
		if w.wasPut = false; w.afterPut != nil {
			w.afterPut()
			w.afterPut = nil
		}
	}
	if request.Method == http.MethodPut {
		w.wasPut, w.unsettled = true, true
	}
	return w.azure.Do(request)
}

// view is the object as one reconciliation has it. It is a state.Holder.
type view struct {
	object
	world *world
}

func (v *view) Owner() string                  { return "uid" }
func (v *view) Annotations() map[string]string { return v.annotations }

func (v *view) Annotate(_ context.Context, annotations map[string]string, exclusive bool) error {
	w := v.world
	w.boundary()
	defer w.boundary()
	if exclusive && v.version != w.stored.version {
		return errors.New("conflict")
	}
	w.failWrites--
	if w.failWrites < 0 || w.failLate {
		w.change(func(o *object) {
			maps.Copy(o.annotations, annotations)
			maps.DeleteFunc(o.annotations, func(_, value string) bool { return value == "" })
		})
	}
	if w.failWrites >= 0 {
		return errors.New("the API server is unavailable")
	}
	v.version, v.annotations = w.stored.version, w.stored.annotations
	return nil
}
