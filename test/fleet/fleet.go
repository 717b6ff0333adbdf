// Package fleet takes many resources through the real engine, store, pacer and schedule, against the emulator.
// The clock is fake, requests take no time, and there is no Kubernetes.
//
// It is not part of the library that the manual describes, and may change in any release.
package fleet

import (
	"bytes"
	"container/heap"
	"context"
	"maps"
	"net/http"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/state"
)

// What all resources have in common.
const (
	Period     = time.Hour
	APIVersion = "2024-01-01"
	Body       = `{"location": "westus2", "tags": {"team": "shop"}}`
)

// TB is what a test, a benchmark and a property have in common.
type TB interface {
	Helper()
	Fatal(args ...any)
}

// Fleet is Azure, the resources in it, and an operator's queue.
type Fleet struct {
	Azure     *armtest.Server
	Now       time.Time
	Resources []*Resource
	// Exchanged, if set, sees each of the operator's requests, and may change the response.
	Exchanged func(*http.Request, *http.Response)
	// Stepped, if set, is called after each step of putless.
	Stepped func(*Resource, engine.Result)

	tb     TB
	queue  queue
	worker Worker
}

// Resource is an Azure resource, and the object that stands for it.
type Resource struct {
	ID arm.ID
	// Credential is the one that the operator uses for it.
	Credential armtest.Credential
	// DriftedAt is when an outside change was made that has not been repaired.
	DriftedAt time.Time
	// Hinted has steps taken as after a row of the change feed, until one is complete.
	Hinted bool

	annotations map[string]string
	due         time.Time
	// These are lost in a restart.
	seen, prompted bool
	memo           drift.Memo
}

// Owner implements state.Holder.
func (r *Resource) Owner() string { return r.ID.String() }

// Annotations implements state.Holder.
func (r *Resource) Annotations() map[string]string { return r.annotations }

// Annotate implements state.Holder.
func (r *Resource) Annotate(_ context.Context, annotations map[string]string, _ bool) error {
	r.annotations = maps.Clone(annotations)
	return nil
}

// Worker takes a step for a resource, and returns the wait before the next.
type Worker func(*Resource) time.Duration

// New returns a fleet with no resources. The options' clock is replaced.
func New(tb TB, options armtest.Options) *Fleet {
	f := &Fleet{tb: tb, Now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	options.Now = f.clock
	f.Azure = armtest.New(options)
	return f
}

func (f *Fleet) clock() time.Time { return f.Now }

func (f *Fleet) check(err error) {
	if err != nil {
		f.tb.Helper()
		f.tb.Fatal(err)
	}
}

// Add creates a resource in Azure, and an object for it.
func (f *Fleet) Add(id string) *Resource {
	parsed, err := arm.ParseID(id)
	f.check(err)
	f.AddForeign(id)
	f.Resources = append(f.Resources, &Resource{ID: parsed})
	return f.Resources[len(f.Resources)-1]
}

// AddForeign creates a resource that no object stands for.
func (f *Fleet) AddForeign(id string) { f.check(f.Azure.Put(id, Body)) }

// Adopt gives each resource its record, slowly enough for any quota. The clock then stands at a midnight.
func (f *Fleet) Adopt() {
	step := f.Putless(engine.BulkReadsNever)
	for _, r := range f.Resources {
		f.Now = f.Now.Add(time.Second)
		if step(r); len(r.annotations) == 0 {
			f.tb.Fatal(r.ID, "was not adopted")
		}
	}
	f.Now = f.Now.Truncate(24 * time.Hour).Add(48 * time.Hour)
}

// Start begins an operator that remembers nothing, with every resource due. With nil, none runs.
func (f *Fleet) Start(worker Worker) {
	f.worker, f.queue = worker, append(f.queue[:0], f.Resources...)
	for _, r := range f.queue {
		r.due, r.seen, r.memo = f.Now, false, drift.Memo{}
	}
}

// Prompt has a resource synced now, as after an edit of its object.
func (f *Fleet) Prompt(r *Resource) {
	r.prompted = true
	f.Wake(r)
}

// Wake brings a resource's next step forward to now.
func (f *Fleet) Wake(r *Resource) {
	r.due = f.Now
	heap.Init(&f.queue)
}

// Run lets time pass, and takes each step when it is due.
func (f *Fleet) Run(d time.Duration) {
	end := f.Now.Add(d)
	for f.worker != nil && !f.queue[0].due.After(end) {
		r := f.queue[0]
		if r.due.After(f.Now) {
			f.Now = r.due
		}
		// The engine reads the clock in whole milliseconds.
		r.due = f.Now.Add(max(f.worker(r), 1) + time.Millisecond - 1).Truncate(time.Millisecond)
		heap.Fix(&f.queue, 0)
	}
	f.Now = end
}

// Edit changes a declared value of a resource from outside.
func (f *Fleet) Edit(r *Resource) {
	f.drift(r, f.Azure.Edit(r.ID.String(), `{"tags": {"team": "edited"}}`))
}

// Delete removes a resource from outside.
func (f *Fleet) Delete(r *Resource) { f.drift(r, f.Azure.Delete(r.ID.String())) }

func (f *Fleet) drift(r *Resource, err error) {
	if f.check(err); r.DriftedAt.IsZero() {
		r.DriftedAt = f.Now
	}
}

// Repaired reports, once for each drift, that it has been undone, and how long that took.
func (f *Fleet) Repaired(r *Resource) (took time.Duration, repaired bool) {
	if r.DriftedAt.IsZero() || f.Azure.Value(r.ID.String(), "/tags/team") != "shop" {
		return 0, false
	}
	took, r.DriftedAt = f.Now.Sub(r.DriftedAt), time.Time{}
	return took, true
}

// Do is the operator's network.
func (f *Fleet) Do(request *http.Request) (*http.Response, error) {
	response, err := f.Azure.Do(request)
	if err == nil && f.Exchanged != nil {
		f.Exchanged(request, response)
	}
	return response, err
}

// Putless returns the worker of a new process.
func (f *Fleet) Putless(mode engine.BulkReads) Worker {
	key, err := fingerprint.NewKey(bytes.Repeat([]byte{1}, fingerprint.KeySize))
	f.check(err)
	e := &engine.Engine{Key: key, Store: state.NewStore(key, true), Now: f.clock}
	f.check(e.ReadInBulk(mode))
	options := arm.Options{Endpoint: f.Azure.URL(), Transport: f, Pacer: arm.NewPacer(arm.PacerOptions{Now: f.clock})}
	clients, body := map[armtest.Credential]*arm.Client{}, []byte(Body)
	return func(r *Resource) time.Duration {
		if clients[r.Credential] == nil {
			clients[r.Credential], err = arm.NewClient(r.Credential, options)
			f.check(err)
		}
		request, err := r.memo.NewRequest(key, rules.Builtin().For(r.ID.Type(), APIVersion), drift.Desired{ID: r.ID.String(), APIVersion: APIVersion, Body: body})
		f.check(err)
		goal := engine.Goal{Request: request, Period: Period, Adopt: true, Occasion: r.occasion()}
		result := e.Sync(context.Background(), engine.Target{Client: clients[r.Credential], ID: r.ID, APIVersion: APIVersion, Holder: r}, goal)
		r.Hinted = r.Hinted && result.Phase != engine.Settled
		if f.Stepped != nil {
			f.Stepped(r, result)
		}
		switch {
		case result.Err != nil:
			return max(result.After, time.Second)
		case result.Phase == engine.Settled && (result.After == 0 || result.Next < result.After):
			return result.Next
		}
		return result.After
	}
}

func (r *Resource) occasion() engine.Occasion {
	defer func() { r.seen, r.prompted = true, false }()
	switch {
	case r.Hinted:
		return engine.Hinted
	case r.prompted:
		return engine.Prompted
	case !r.seen:
		return engine.Startup
	}
	return engine.Due
}

type queue []*Resource

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].due.Before(q[j].due) }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (*queue) Push(any)            { panic("resources never come") }
func (*queue) Pop() any            { panic("resources never go") }
