package intercept

import (
	"net/http"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
)

func TestAPutDuringTheOperationIsForwarded(t *testing.T) {
	c := newWorld(t, armtest.AsyncHeader).start()
	c.forwarded("a")
	if got := c.send(http.MethodPut, widget, bodyWith("a")); got.status != http.StatusConflict {
		t.Fatalf("got %+v, want Azure's own 409", got)
	}
}

func TestACallerThatNeverPolls(t *testing.T) {
	c := newWorld(t, armtest.AsyncHeader).start()
	c.forwarded("a")
	c.pass(15 * time.Minute)
	c.held("a")

	// After so long, what a GET shows may be anybody's work.
	c.forwarded("b")
	c.pass(time.Hour)
	c.forwarded("b")
}

func TestAnOperationOfUnknownOutcomeIsNotRecorded(t *testing.T) {
	for name, fault := range map[string]armtest.Fault{
		"dead URL":   {Method: http.MethodPut, DeadPollURL: true},
		"unreadable": {Poll: true, Status: http.StatusInternalServerError, Count: armtest.Forever},
	} {
		t.Run(name, func(t *testing.T) {
			c := newWorld(t, armtest.AsyncHeader).start()
			c.azure.Inject(fault)
			poll := c.forwarded("a")
			c.pass(time.Minute)
			c.send(http.MethodGet, poll, "")
			c.get()
			c.forwarded("a")
		})
	}
}

func TestThePollOfAnEarlierOperationSaysNothingOfALaterOne(t *testing.T) {
	c := newWorld(t, armtest.AsyncHeader).start()
	earlier := c.forwarded("a")
	c.pass(time.Minute)
	c.azure.Inject(armtest.Fault{Method: http.MethodPut, FailOperation: true})
	c.forwarded("b")
	c.pass(time.Minute)
	c.check(c.azure.SetProvisioningState(widget, "Succeeded"))
	c.send(http.MethodGet, earlier, "")
	c.get()
	c.forwarded("b")
}

func TestTheBaselineIsTheWitnessedBody(t *testing.T) {
	for name, style := range map[string]armtest.OperationStyle{"unpolled": armtest.SucceededWithHeader, "state only": armtest.StateOnly} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, style)
			w.start().forwarded("a")
			w.pass(time.Minute)
			w.start().get()
			w.pass(2 * time.Hour)
			w.start().held("a")

			w.start().forwarded("b")
			w.pass(time.Minute)
			w.start().get()
			w.check(w.azure.Edit(widget, `{"properties": {"undeclared": true}}`))
			w.start().forwarded("b")
		})
	}
}

func TestAFailureThatOnlyTheResourceShowsVoidsTheRecord(t *testing.T) {
	w := newWorld(t, armtest.StateOnly)
	w.start().forwarded("a")
	w.pass(time.Minute)
	w.check(w.azure.SetProvisioningState(widget, "Failed"))
	w.start().get()
	w.check(w.azure.SetProvisioningState(widget, "Succeeded"))
	w.start().forwarded("a")
}

func TestAStaleReadIsNoBaseline(t *testing.T) {
	c := newWorld(t, armtest.Synchronous).start()
	c.check(c.azure.Put(widget, `{"location": "westus2", "properties": {"size": "large"}}`))
	c.azure.Inject(armtest.Fault{Method: http.MethodGet, Stale: true})
	c.forwarded("a")
	c.check(c.azure.Edit(widget, `{"properties": {"size": "large"}}`))
	c.forwarded("a")
	c.held("a")
}

// One replica's PUT is overtaken by another's, and lands last.
func TestRacingReplicasLeaveNoRecord(t *testing.T) {
	for name, status := range map[string]int{"it succeeds": 0, "it times out": http.StatusGatewayTimeout} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, armtest.Synchronous)
			slow, quick := w.start(), w.start()
			w.azure.Inject(armtest.Fault{Method: http.MethodPut, Status: status, Applied: status != 0, Before: func() { quick.forwarded("quick") }})
			slow.send(http.MethodPut, widget, bodyWith("slow"))
			if got := w.azure.Value(widget, password); got != "slow" {
				t.Fatalf("the password is %q", got)
			}
			quick.forwarded("quick")
		})
	}
}

func TestAReplicaDoesNotTrustItsMemoryOfADeletedResource(t *testing.T) {
	w := newWorld(t, armtest.Synchronous)
	one, other := w.start(), w.start()
	for _, value := range []string{"b", "a", "b", "a"} {
		other.forwarded(value)
	}
	one.send(http.MethodDelete, widget, "")
	time.Sleep(20 * time.Millisecond) // A new record's sequence number counts from the wall clock.
	one.forwarded("b")
	other.held("b")
	other.forwarded("a")
}

func TestIdleResourcesAreForgotten(t *testing.T) {
	w := newWorld(t, armtest.AsyncHeader)
	w.options.Records = nil
	c := w.start()
	c.forwarded("a")

	c.pass(dropRequestAfter + time.Minute)
	c.send(http.MethodHead, group, "")
	for _, r := range c.through.tracker.resources {
		if r.pending != nil {
			t.Error("a request, with its secrets, is still held")
		}
	}
	c.pass(forgetAfter)
	c.send(http.MethodHead, group, "")
	if memory := c.through.memory; len(c.through.tracker.resources)+len(memory.holders)+len(memory.polled) > 0 {
		t.Error("the resource is still remembered")
	}
}
