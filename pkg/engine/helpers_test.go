package engine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"testing"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/state"
)

const (
	widgetType = "Example.Test/widgets"
	groupID    = "/subscriptions/" + armtest.Subscription + "/resourceGroups/g"
	widgetID   = groupID + "/providers/" + widgetType + "/w"
	period     = time.Hour
	page       = "<html>Sign in</html>"
)

// rig is the engine and the emulator, on a clock that only the test moves.
type rig struct {
	*testing.T
	now    time.Time
	azure  *armtest.Server
	engine *engine.Engine
	holder *flakyHolder
	target engine.Target
	goal   engine.Goal
	// undeclared goes into the next request that is declared.
	undeclared drift.Undeclared
	// rewrite, if set, may change each response on its way back.
	rewrite func(*http.Request, *http.Response)
}

// flakyHolder calls before ahead of each write, and fails if that does.
type flakyHolder struct {
	annotations map[string]string
	before      func(exclusive bool) error
}

func (h *flakyHolder) Owner() string                  { return "uid" }
func (h *flakyHolder) Annotations() map[string]string { return h.annotations }

func (h *flakyHolder) Annotate(_ context.Context, annotations map[string]string, exclusive bool) error {
	if h.before != nil {
		if err := h.before(exclusive); err != nil {
			return err
		}
	}
	h.annotations = annotations
	return nil
}

func orExit[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func widget(size int, password string) string {
	if password == "" {
		return fmt.Sprintf(`{"tags": {"team": "a"}, "properties": {"size": %d}}`, size)
	}
	return fmt.Sprintf(`{"tags": {"team": "a"}, "properties": {"size": %d, "password": %q}}`, size, password)
}

func newRig(t *testing.T, behaviors ...func(*armtest.Behavior)) *rig {
	r := &rig{T: t, now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), holder: &flakyHolder{}}
	r.azure = armtest.New(armtest.Options{Now: r.clock, OperationTime: 10 * time.Second})
	r.azure.Define(widgetType, func(b *armtest.Behavior) {
		b.WriteOnly = []string{"/properties/password"}
		for _, change := range behaviors {
			change(b)
		}
	})
	r.must(r.azure.Put(groupID, `{"location": "westus2"}`))
	r.target = engine.Target{
		Client: orExit(arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: r.azure.URL(), Transport: r, Unpaced: true})),
		ID:     orExit(arm.ParseID(widgetID)), APIVersion: "2024-01-01", Holder: r.holder,
	}
	r.restart()
	r.declare(widget(1, "first"), "")
	return r
}

// restingRig has created the resource, a period ago.
func restingRig(t *testing.T, behaviors ...func(*armtest.Behavior)) *rig {
	r := newRig(t, behaviors...)
	r.settle()
	r.pass(period)
	return r
}

func asynchronous(b *armtest.Behavior) {
	b.Create, b.Update, b.Delete = armtest.AsyncHeader, armtest.AsyncHeader, armtest.AsyncHeader
}

func (r *rig) Do(request *http.Request) (*http.Response, error) {
	response, err := r.azure.Do(request)
	if err == nil && r.rewrite != nil {
		r.rewrite(request, response)
	}
	return response, err
}

func (r *rig) clock() time.Time { return r.now }

// pass rounds up, since the engine reads the clock in whole milliseconds.
func (r *rig) pass(d time.Duration) {
	r.now = r.now.Add(d + time.Millisecond - 1).Truncate(time.Millisecond)
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) restart() {
	key := orExit(fingerprint.NewKey(bytes.Repeat([]byte{1}, fingerprint.KeySize)))
	r.engine = &engine.Engine{Key: key, Store: state.NewStore(key, true), Now: r.clock}
}

func (r *rig) declare(body, ruleText string) {
	set := orExit(new(rules.Set).With("test", []byte(ruleText)))
	desired := drift.Desired{ID: widgetID, APIVersion: r.target.APIVersion, Body: []byte(body), Undeclared: r.undeclared}
	r.goal = engine.Goal{Request: orExit(drift.NewRequest(r.engine.Key, set, desired)), Period: period}
}

func (r *rig) inject(fault armtest.Fault) (remove func()) {
	fault.ID = widgetID
	return r.azure.Inject(fault)
}

func (r *rig) sync() engine.Result { return r.engine.Sync(r.Context(), r.target, r.goal) }

func (r *rig) remove() engine.Result {
	return r.engine.Remove(r.Context(), r.target, engine.Removal{Request: func() (*drift.Request, error) { return r.goal.Request, nil }, Period: period, Rules: r.goal.Request.Rules()})
}

// syncAndDie takes a step of which nothing is stored but the tombstone.
func (r *rig) syncAndDie() {
	r.holder.before = func(exclusive bool) error {
		if exclusive {
			return nil
		}
		return errors.New("killed")
	}
	r.sync()
	r.holder.before = nil
	r.restart()
}

// until takes steps, each when it is due, until one ends in the phase.
func (r *rig) until(step func() engine.Result, phase engine.Phase) engine.Result {
	r.Helper()
	var result engine.Result
	for range 200 {
		if result = step(); result.Phase == phase {
			return result
		}
		if result.Phase == engine.Deleted || result.Phase == engine.Abandoned {
			break
		}
		r.pass(max(result.After, time.Second))
	}
	r.Fatalf("never reached phase %d: the last step ended in %d for %s, with %v", phase, result.Phase, result.Decision.Reason, result.Err)
	return result
}

func (r *rig) settle() engine.Result {
	r.Helper()
	return r.until(r.sync, engine.Settled)
}

func (r *rig) wantPuts(want int) {
	r.Helper()
	if got := r.azure.CountsFor(widgetID).Puts; got != want {
		r.Errorf("Azure had %d PUTs, want %d", got, want)
	}
}

// wantRest lets a day pass, in which there must be no PUT beyond the total.
func (r *rig) wantRest(puts int) {
	r.Helper()
	for range 24 {
		r.pass(period)
		if result := r.sync(); result.Decision.Reason != drift.ReasonUnchanged {
			r.Fatalf("at rest, a sync ended for %s, with %v", result.Decision.Reason, result.Err)
		}
	}
	r.wantPuts(puts)
}

func (r *rig) wantValue(path, want string) {
	r.Helper()
	if got := r.azure.Value(widgetID, path); got != want {
		r.Errorf("Azure has %q at %s, want %q", got, path, want)
	}
}

func (r *rig) wantExists(want bool) {
	r.Helper()
	if got := r.azure.Exists(widgetID); got != want {
		r.Errorf("the resource exists: %t, want %t", got, want)
	}
}

// notARMs are answers that prove nothing, whatever was asked.
var notARMs = map[string]armtest.Fault{
	"a page":           {Status: http.StatusOK, Body: page},
	"an error in 200":  {Status: http.StatusOK, Body: `{"error": {"code": "Denied"}}`},
	"a gateway's 404":  {Status: http.StatusNotFound, Body: page},
	"a gateway's 405":  {Status: http.StatusMethodNotAllowed, Body: page},
	"an empty object":  {Status: http.StatusOK, Body: `{}`},
	"another resource": {Status: http.StatusOK, Body: `{"id": "` + groupID + `", "properties": {}}`},
	"a stray 405":      {Status: http.StatusMethodNotAllowed},
}

// loseRecord strips the annotations. A condition may still say that the object created the resource.
func (r *rig) loseRecord(created bool) {
	r.holder.annotations, r.target.Complete = nil, func(record drift.Record) drift.Record {
		if record.Sequence == 0 && created {
			record.Owned = ownership.State{Reason: ownership.Created, Written: true}
		}
		return record
	}
}
