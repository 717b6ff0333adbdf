package engine_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"testing"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/ownership"
)

// conditional makes the type honour If-None-Match.
func conditional(b *armtest.Behavior) { b.ETag = armtest.StrongETag }

func (r *rig) strangerCreates() { r.must(r.azure.Put(widgetID, widget(7, ""))) }

// passBack gives the later steps the ownership that a step returned, as a caller does that stores it.
func (r *rig) passBack(result engine.Result) {
	r.target.Complete = func(record drift.Record) drift.Record {
		record.Owned = result.Record.Owned.RaisedBy(record.Owned)
		return record
	}
}

func (r *rig) wantOwned(result engine.Result, want ownership.Reason) {
	r.Helper()
	if got := result.Record.Owned.Reason; got != want {
		r.Errorf("the ownership is %q, want %q", got, want)
	}
}

// wantStrangerUnharmed goes on syncing, and then deletes the object.
func (r *rig) wantStrangerUnharmed() {
	r.Helper()
	for range 3 {
		r.pass(2 * period)
		r.wantOwned(r.sync(), ownership.AlreadyExists)
	}
	r.until(r.remove, engine.Abandoned)
	r.wantValue("/properties/size", "7")
}

func TestExistingResourceIsNotWrittenWithoutConsent(t *testing.T) {
	r := newRig(t)
	r.strangerCreates()
	r.goal.ForcePut = "no consent either"
	if result := r.sync(); result.Phase != engine.Waiting || result.Decision.Reason != drift.ReasonAlreadyExists || !slices.Contains(result.Decision.Paths, "/properties/size") {
		t.Errorf("ended in phase %d with %+v", result.Phase, result.Decision)
	}
	r.wantStrangerUnharmed()
	r.wantPuts(0)
	if r.holder.annotations != nil {
		t.Errorf("a record was stored: %v", r.holder.annotations)
	}
}

func TestConsentIsNeededOnlyOnce(t *testing.T) {
	r := newRig(t)
	r.strangerCreates()
	r.passBack(r.sync())
	r.goal.Adopt = true
	r.wantOwned(r.settle(), ownership.Adopted)
	r.wantValue("/properties/size", "1")

	r.goal.Adopt = false
	r.restart()
	r.wantRest(1)
	r.until(r.remove, engine.Deleted)
}

func TestResourceThatAppearsIsSomeoneElses(t *testing.T) {
	for name, history := range map[string]func(*rig){
		"between the GET and the PUT": func(r *rig) {
			r.inject(armtest.Fault{Method: http.MethodPut, Before: r.strangerCreates})
			r.sync()
		},
		"after a refused PUT": func(r *rig) {
			r.inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusBadRequest})
			r.sync()
			r.strangerCreates()
		},
		"during a pause": func(r *rig) {
			r.goal.Paused = true
			r.passBack(r.sync())
			r.strangerCreates()
			r.goal.Paused = false
		},
		"in place of one that was deleted outside": func(r *rig) {
			r.settle()
			r.pass(period)
			r.must(r.azure.Delete(widgetID))
			r.inject(armtest.Fault{Method: http.MethodPut, Before: r.strangerCreates})
			r.sync()
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, conditional)
			history(r)
			r.wantStrangerUnharmed()
		})
	}
}

func TestFailedGetDoesNotEndAStall(t *testing.T) {
	for name, c := range map[string]struct {
		rules string
		fault armtest.Fault
	}{
		"a 403":                  {"", armtest.Fault{Status: http.StatusForbidden}},
		"a 500":                  {"", armtest.Fault{Status: http.StatusInternalServerError}},
		"a stale 404":            {"", armtest.Fault{Status: http.StatusNotFound}},
		"a stray 405":            {"", armtest.Fault{Status: http.StatusMethodNotAllowed}},
		"a 403, under alwaysPut": {"alwaysPut: true", armtest.Fault{Status: http.StatusForbidden}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, conditional)
			r.declare(widget(1, ""), c.rules)
			r.strangerCreates()
			r.passBack(r.sync())
			c.fault.Method = http.MethodGet
			r.inject(c.fault)
			r.sync()
			r.wantStrangerUnharmed()
		})
	}
}

func TestEitherTheCallerOrTheRecordKeepsOwnership(t *testing.T) {
	for name, c := range map[string]struct {
		passedBack, recordLost bool
		want                   ownership.Reason
		deletion               engine.Phase
	}{
		"the caller": {true, true, ownership.Created, engine.Deleted},
		"the record": {false, false, ownership.Created, engine.Deleted},
		"neither":    {false, true, ownership.AlreadyExists, engine.Abandoned},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			if result := r.settle(); c.passedBack {
				r.passBack(result)
			}
			if c.recordLost {
				r.holder.annotations = nil
			}
			r.restart()
			r.pass(period)
			r.wantOwned(r.sync(), c.want)
			r.until(r.remove, c.deletion)
			r.wantExists(c.deletion == engine.Abandoned)
		})
	}
}

func TestAdopterThatMakesItsResourceAgainStaysOne(t *testing.T) {
	r := newRig(t)
	r.strangerCreates()
	r.goal.Adopt = true
	r.settle()
	r.goal.Adopt = false
	r.pass(period)
	r.must(r.azure.Delete(widgetID))
	r.wantOwned(r.settle(), ownership.Adopted)
	r.wantExists(true)
}

func TestWhatAlwaysExistsIsConfiguredAndNeverDeleted(t *testing.T) {
	for _, rule := range []string{"noDelete: true", "comesWithParent: true"} {
		t.Run(rule, func(t *testing.T) {
			r := newRig(t)
			r.declare(widget(1, ""), rule)
			r.strangerCreates()
			r.wantOwned(r.settle(), ownership.Configured)
			r.declare(widget(1, ""), "") // It stays so even if the rule is lost.
			r.until(r.remove, engine.Abandoned)
			r.wantValue("/properties/size", "1")
		})
	}
}

var errHeld = errors.New("held")

func TestCallerStoresCreatingBeforeTheFirstPut(t *testing.T) {
	r := newRig(t)
	var told ownership.Reason
	r.target.BeforePut = func(_ context.Context, record drift.Record) error {
		told = record.Owned.Reason
		return errHeld
	}
	if result := r.sync(); result.Phase != engine.Held || !errors.Is(result.Err, errHeld) || told != ownership.Creating {
		t.Errorf("the caller was told %q, and the step ended in phase %d with %v", told, result.Phase, result.Err)
	}
	r.wantPuts(0)
	r.strangerCreates()
	r.wantStrangerUnharmed()
}

func TestGuardIsAskedBeforeEveryDelete(t *testing.T) {
	r := restingRig(t)
	var answer error
	remove := func() engine.Result {
		return r.engine.Remove(r.Context(), r.target, engine.Removal{Period: period, BeforeDelete: func(context.Context) error { return answer }})
	}
	r.inject(armtest.Fault{Method: http.MethodDelete, Status: http.StatusConflict})
	r.until(remove, engine.WriteRefused)

	answer = errHeld
	if result := r.until(remove, engine.Held); !errors.Is(result.Err, errHeld) || r.azure.CountsFor(widgetID).Deletes != 1 {
		t.Errorf("the step ended with %v, after %+v", result.Err, r.azure.CountsFor(widgetID))
	}
	answer = nil
	r.until(remove, engine.Deleted)
}
