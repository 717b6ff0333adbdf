package engine_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
)

func TestDeletionNeedsProofOfOwnership(t *testing.T) {
	theirs := func(r *rig) { r.must(r.azure.Put(widgetID, `{"properties": {"size": 7}}`)) }
	for name, c := range map[string]struct {
		history func(*rig)
		want    drift.Reason
	}{
		"created":               {func(r *rig) { r.settle() }, drift.ReasonDeleted},
		"adopted":               {func(r *rig) { theirs(r); r.goal.Adopt = true; r.settle() }, drift.ReasonDeleted},
		"killed while creating": {(*rig).syncAndDie, drift.ReasonDeleted},
		"existed":               {func(r *rig) { theirs(r); r.sync() }, drift.ReasonNeverWritten},
		"existed, and only to be adopted as it is": {func(r *rig) { theirs(r); r.goal.Adopt, r.goal.AdoptOnly = true, true; r.sync() }, drift.ReasonNeverWritten},
		"killed, and then theirs":                  {func(r *rig) { r.inject(badRequest); r.syncAndDie(); theirs(r) }, drift.ReasonUnproven},
		"killed, edited, and then theirs": {func(r *rig) {
			r.inject(badRequest)
			r.syncAndDie()
			r.declare(widget(2, "first"), "")
			theirs(r)
		}, drift.ReasonUnproven},
		"deleted outside, refused, and then theirs": {func(r *rig) {
			r.settle()
			r.must(r.azure.Delete(widgetID))
			r.inject(badRequest)
			r.until(r.sync, engine.WriteRefused)
			theirs(r)
		}, drift.ReasonUnproven},
		"theirs while the deletion waits": {func(r *rig) { r.inject(timedOut); r.sync(); r.remove(); theirs(r) }, drift.ReasonUnproven},
		"theirs between two tries": {func(r *rig) {
			r.inject(badRequest)
			r.pass(r.sync().After)
			theirs(r)
			r.sync()
		}, drift.ReasonNeverWritten},
		"killed, long absent, and then just like ours": {func(r *rig) {
			r.inject(badRequest)
			r.syncAndDie()
			r.pass(period)
			r.sync()
			r.must(r.azure.Put(widgetID, widget(1, "")))
		}, drift.ReasonNeverWritten},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			c.history(r)
			phase := engine.Abandoned
			if c.want == drift.ReasonDeleted {
				phase = engine.Deleted
			}
			if got := r.until(r.remove, phase).Decision.Reason; got != c.want {
				t.Errorf("ended for %s, want %s", got, c.want)
			}
			r.wantExists(phase == engine.Abandoned)
		})
	}
}

func TestSecondDeleteNeedsAResourceThatLooksLikeOurs(t *testing.T) {
	const another = `{"properties": {"size": 7}}`
	for name, c := range map[string]struct {
		first     armtest.Fault
		meanwhile string
		phase     engine.Phase
	}{
		"carried out unseen, and the name is taken": {armtest.Fault{Status: http.StatusGatewayTimeout, Applied: true}, another, engine.Abandoned},
		"lost, and the resource is as declared":     {armtest.Fault{Status: http.StatusGatewayTimeout}, widget(1, ""), engine.Deleted},
		"refused, and the resource has drifted":     {armtest.Fault{Status: http.StatusConflict}, another, engine.Deleted},
	} {
		t.Run(name, func(t *testing.T) {
			r := restingRig(t)
			c.first.Method = http.MethodDelete
			r.inject(c.first)
			r.until(r.remove, engine.WriteRefused)
			r.must(r.azure.Put(widgetID, c.meanwhile))
			r.until(r.remove, c.phase)
			r.wantExists(c.phase == engine.Abandoned)
		})
	}
}

func TestReportedDriftDoesNotPassForAnotherResource(t *testing.T) {
	r := restingRig(t)
	r.goal.ReportOnly = true
	r.must(r.azure.Edit(widgetID, `{"properties": {"size": 7}}`))
	r.pass(period)
	r.sync()
	r.inject(armtest.Fault{Method: http.MethodDelete, Status: http.StatusInternalServerError})
	r.until(r.remove, engine.WriteRefused)
	r.until(r.remove, engine.Deleted)
	r.wantExists(false)
}

func TestStale404DrawsNoDelete(t *testing.T) {
	r := newRig(t)
	r.inject(badRequest)
	r.syncAndDie()
	r.must(r.azure.Put(widgetID, `{"properties": {"size": 7}}`))
	r.inject(armtest.Fault{Method: http.MethodGet, Stale: true, Count: armtest.Forever})
	if reason := r.until(r.remove, engine.Abandoned).Decision.Reason; reason != drift.ReasonNeverSeen {
		t.Errorf("ended for %s", reason)
	}
	r.wantExists(true)
}

func TestEveryWriteIsFenced(t *testing.T) {
	for name, obstacle := range map[string]func(*rig) error{
		"the object has changed": func(*rig) error { return errors.New("conflict") },
		"the process was frozen": func(r *rig) error { r.pass(time.Minute); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			r := restingRig(t)
			r.inject(armtest.Fault{Method: http.MethodDelete, Status: http.StatusConflict})
			r.until(r.remove, engine.WriteRefused)
			r.holder.before = func(bool) error { return obstacle(r) }
			r.until(r.remove, engine.StoreFailed)
			r.wantExists(true)
			r.until(r.sync, engine.StoreFailed)
			r.wantPuts(1)
		})
	}
}

func TestDeletionIsConfirmedByReading(t *testing.T) {
	faults := map[string]armtest.Fault{
		"a bare 202": {Status: http.StatusAccepted, Shape: armtest.EmptyError},
		"a 204":      {Status: http.StatusNoContent, Shape: armtest.EmptyError},
		"ARM's 404":  {Status: http.StatusNotFound},
	}
	for name, fault := range notARMs {
		faults[name] = fault
	}
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			r := restingRig(t)
			fault.Method, fault.Count = http.MethodDelete, 2
			r.inject(fault)
			r.inject(armtest.Fault{Method: http.MethodGet, Status: http.StatusNotFound, Body: page})
			r.until(r.remove, engine.Deleted)
			r.wantExists(false)
		})
	}
}

func TestResourceThatCannotBeDeletedIsLetGo(t *testing.T) {
	for _, status := range []int{http.StatusMethodNotAllowed, http.StatusOK} {
		r := restingRig(t)
		r.inject(armtest.Fault{Method: http.MethodDelete, Count: armtest.Forever, Status: status, Shape: armtest.EmptyError})
		if reason := r.until(r.remove, engine.Abandoned).Decision.Reason; reason != drift.ReasonUndeletable {
			t.Errorf("after each %d, ended for %s", status, reason)
		}
	}
}

func TestTypeWithNoGetIsDeleted(t *testing.T) {
	r := restingRig(t, func(b *armtest.Behavior) { b.NoGet = true })
	r.until(r.remove, engine.Deleted)
	r.wantExists(false)
}

func TestStrayRefusalOfAGetConfirmsNoDeletion(t *testing.T) {
	for _, status := range []int{http.StatusMethodNotAllowed, http.StatusForbidden} {
		r := newRig(t, func(b *armtest.Behavior) { b.Create = armtest.AsyncHeader })
		r.sync()
		r.pass(time.Minute)
		r.inject(armtest.Fault{Method: http.MethodDelete, Status: http.StatusOK, Body: `{}`})
		r.inject(armtest.Fault{Method: http.MethodGet, Status: status})
		r.until(r.remove, engine.Deleted)
		r.wantExists(false)
	}
}

func TestDeletionOutwaitsAPutOfUnknownOutcome(t *testing.T) {
	r := newRig(t)
	r.inject(timedOut)
	r.inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusTooManyRequests})
	r.pass(r.sync().After)
	r.sync()
	r.until(r.remove, engine.Deleting)
	r.pass(90 * time.Second)
	r.until(r.remove, engine.Deleting)
	r.must(r.azure.Put(widgetID, widget(1, "first")))
	r.until(r.remove, engine.Deleted)
	r.wantExists(false)
}

func TestDeleteWithADeadURLBacksOff(t *testing.T) {
	r := restingRig(t)
	r.inject(armtest.Fault{Method: http.MethodDelete, Count: armtest.Forever, FailOperation: true, DeadPollURL: true})
	var result engine.Result
	for until := r.now.Add(10 * time.Minute); r.now.Before(until); r.pass(max(result.After, time.Second)) {
		result = r.remove()
	}
	if deletes := r.azure.Counts().Deletes; deletes < 3 || deletes > 30 || result.Phase == engine.Deleted {
		t.Errorf("%d DELETEs in ten minutes, ending in phase %d", deletes, result.Phase)
	}
}

func TestDeletionOutwaitsACreateThatWasOnlyAccepted(t *testing.T) {
	r := newRig(t)
	r.inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusAccepted, Shape: armtest.EmptyError})
	r.sync()
	r.until(r.remove, engine.Deleting)
	r.must(r.azure.Put(widgetID, widget(1, "first")))
	r.until(r.remove, engine.Deleted)
	r.wantExists(false)
}

func TestDeletionThatNoGetMayConfirmEnds(t *testing.T) {
	r := restingRig(t)
	r.inject(armtest.Fault{Method: http.MethodGet, Count: armtest.Forever, Status: http.StatusForbidden, Code: "AuthorizationFailed"})
	if reason := r.until(r.remove, engine.Abandoned).Decision.Reason; reason != drift.ReasonUnconfirmed {
		t.Errorf("ended for %s", reason)
	}
}
