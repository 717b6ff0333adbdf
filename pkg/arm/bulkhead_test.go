package arm_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
)

const (
	workers  = 8
	laneRoom = workers + 64
	widgets  = "Example.Widgets/widgets"
)

// hung is a client with a Bulkhead and no Pacer, whose requests get no answer. It needs synctest's clock.
type hung struct {
	*testing.T
	*arm.Client
	opts    arm.Options
	waiting atomic.Int32
}

func newHung(t *testing.T) *hung {
	h := &hung{T: t}
	h.opts = arm.Options{Transport: h, Bulkhead: arm.NewBulkhead(workers), Waiting: func() func() {
		h.waiting.Add(1)
		return func() { h.waiting.Add(-1) }
	}}
	h.Client = h.clientOf("")
	return h
}

func (h *hung) clientOf(principal string) *arm.Client {
	opts := h.opts
	opts.Principal = principal
	client, err := arm.NewClient(armtest.Credential{}, opts)
	if err != nil {
		h.Fatal(err)
	}
	return client
}

func (*hung) Do(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func (h *hung) id(subscription, resourceType string) arm.ID {
	return mustID(h.T, "/subscriptions/"+subscription+"/resourceGroups/g/providers/"+resourceType+"/r")
}

// fill sends requests until one is turned away, and returns how many were not.
func (h *hung) fill(id arm.ID, traffic arm.Traffic, send func()) (sent int) {
	for ; sent < 1000 && h.Admit(id, traffic, arm.Routine) == 0; sent++ {
		go send()
		synctest.Wait()
	}
	return sent
}

func (h *hung) fillReads(id arm.ID) int {
	return h.fill(id, arm.Reads, func() { _, _ = h.Get(h.Context(), id, version) })
}

func TestAHangingProviderHoldsUpNothingElse(t *testing.T) {
	operation := newServer(t).put(t, answer{status: 202, headers: headers{
		"Location": "https://management.azure.com/subscriptions/A/providers/example.widgets/operations/1",
	}}).Operation
	for name, c := range map[string]struct {
		traffic, other arm.Traffic
		send           func(*hung, arm.ID)
	}{
		"GET":    {arm.Reads, arm.Writes, func(h *hung, id arm.ID) { _, _ = h.Get(h.Context(), id, version) }},
		"poll":   {arm.Reads, arm.Writes, func(h *hung, _ arm.ID) { _, _ = h.Poll(h.Context(), operation) }},
		"PUT":    {arm.Writes, arm.Reads, func(h *hung, id arm.ID) { _, _ = h.Put(h.Context(), id, version, []byte("{}"), arm.Precondition{}) }},
		"DELETE": {arm.Deletes, arm.Reads, func(h *hung, id arm.ID) { _, _ = h.Delete(h.Context(), id, version, arm.DeleteOptions{}) }},
	} {
		synctest.Test(t, func(t *testing.T) {
			h := newHung(t)
			id := h.id("a", widgets)
			if sent := h.fill(id, c.traffic, func() { c.send(h, id) }); sent != laneRoom || h.waiting.Load() != laneRoom {
				t.Errorf("%s: %d requests were admitted and %d are waiting, want %d", name, sent, h.waiting.Load(), laneRoom)
			}
			for other, wait := range map[string]time.Duration{
				"another subscription": h.Admit(h.id("b", widgets), c.traffic, arm.Routine),
				"another provider":     h.Admit(h.id("a", "Example.Gadgets/gadgets"), c.traffic, arm.Routine),
				"another principal":    h.clientOf("tenant").Admit(id, c.traffic, arm.Routine),
				"other traffic":        h.Admit(id, c.other, arm.Routine),
				"a step under way":     h.Admit(id, c.traffic, arm.Immediate),
			} {
				if wait > 0 {
					t.Errorf("%s: %s waits %s", name, other, wait)
				}
			}

			<-time.After(2 * time.Minute)
			if wait := h.Admit(id, c.traffic, arm.Routine); wait > 0 || h.waiting.Load() != 0 {
				t.Errorf("%s: after the timeout, the wait is %s and %d requests are waiting", name, wait, h.waiting.Load())
			}
		})
	}
}

func TestManyHangingSubscriptionsGetFewerRequestsEach(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHung(t)
		for n, want := range []int{laneRoom, 64, workers, workers, workers} {
			if sent := h.fillReads(h.id(fmt.Sprint("s", n), widgets)); sent != want {
				t.Errorf("subscription %d has %d requests in flight, want %d", n, sent, want)
			}
		}
	})
}

func TestThoseTurnedAwayComeBackOneByOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHung(t)
		id := h.id("a", widgets)
		h.fillReads(id)
		var last time.Duration
		for range 1000 {
			last = h.Admit(id, arm.Reads, arm.Routine)
		}
		if edit := h.Admit(id, arm.Reads, arm.Urgent); last != 55*time.Second || edit != 5*time.Second {
			t.Errorf("the last of 1000 waits %s, and an edit %s", last, edit)
		}
	})
}
