package simulation

import (
	"fmt"
	"net/http"
	"time"

	"pgregory.net/rapid"

	"github.com/putless/putless/pkg/armtest"
)

// event is something that happens to both worlds, and the pause before it.
type event struct {
	Kind string
	// N picks among the kind's variants.
	N     int
	Pause time.Duration
}

var faults = []armtest.Fault{
	{Method: http.MethodPut, Status: http.StatusConflict, Code: "Conflict", Count: 2},
	{Method: http.MethodPut, Status: http.StatusPreconditionFailed, Code: "PreconditionFailed"},
	{Status: http.StatusTooManyRequests, Code: "Throttled", RetryAfter: 20 * time.Second, Count: 2},
	{Status: http.StatusInternalServerError, Shape: armtest.HTMLError, Count: 3},
	{Poll: true, Status: http.StatusServiceUnavailable, Count: 2},
	{Method: http.MethodPut, Status: http.StatusGatewayTimeout, Code: "GatewayTimeout", Applied: true},
	{Method: http.MethodPut, Disconnect: true, Applied: true},
	{Method: http.MethodPut, FailOperation: true, Code: "InternalError"},
	{Method: http.MethodPut, FailOperation: true, Applied: true, Code: "InternalError"},
	{Method: http.MethodPut, DeadPollURL: true},
	{Method: http.MethodGet, Stale: true, Count: 2},
	{Method: http.MethodGet, Stale: true, Count: 8},
}

// happenings are the kinds of event. Every outside edit has a value of its own, serial.
var happenings = map[string]func(w *world, n, serial int){
	"edit the spec":   func(w *world, n, _ int) { w.change(func(o *object) { o.size = 1 + n%3 }) },
	"edit the Secret": func(w *world, n, _ int) { w.change(func(o *object) { o.password = fmt.Sprint("password-", n%2) }) },
	"edit outside":    editOutside,
	"edit outside, right after a PUT": func(w *world, n, serial int) {
		w.afterPut = func() { editOutside(w, n, serial) }
	},
	"delete outside": func(w *world, _, _ int) {
		if w.azure.Exists(widgetID) {
			w.check(w.azure.Delete(widgetID))
		}
	},
	"fault": func(w *world, n, _ int) {
		fault := faults[n%len(faults)]
		fault.ID = widgetID
		w.azure.Inject(fault)
	},
	"stale informer":    func(w *world, n, _ int) { w.staleUntil = w.now.Add(time.Duration(1+n) * 20 * time.Second) },
	"failing writes":    func(w *world, n, _ int) { w.failWrites, w.failLate = 1+n%3, n%2 == 0 },
	"strip annotations": func(w *world, _, _ int) { w.change(func(o *object) { clear(o.annotations) }) },
	"crash": func(w *world, n, _ int) {
		if w.crashIn, w.downtime = n, time.Minute; n == 0 {
			w.stop()
		}
	},
}

// kinds lists each as often as it should be drawn.
var kinds = []string{
	"edit the spec", "edit the Secret", "edit the Secret", "edit the Secret", "edit outside", "edit outside", "edit outside, right after a PUT",
	"delete outside", "fault", "fault", "fault", "stale informer", "failing writes", "strip annotations", "crash", "crash",
}

func editOutside(w *world, n, serial int) {
	if !w.azure.Exists(widgetID) {
		return
	}
	patches := []string{`{"properties": {"size": 10%d}}`, `{"tags": {"team": "%d"}}`, `{"properties": {"tier": "%d"}}`, `{"tags": {"support": "%d"}}`}
	w.check(w.azure.Edit(widgetID, fmt.Sprintf(patches[n%len(patches)], serial)))
	if undeclared := n%len(patches) == 2; undeclared {
		w.blind = w.unsettled
	}
}

func drawHistory(t *rapid.T) (provider, []event) {
	styles := []armtest.OperationStyle{armtest.Synchronous, armtest.AsyncHeader, armtest.LocationHeader, armtest.StateOnly, armtest.SucceededWithHeader}
	p := provider{
		Style:         rapid.SampledFrom(styles).Draw(t, "style"),
		ETag:          rapid.SampledFrom([]armtest.ETagStyle{armtest.NoETag, armtest.WeakETag}).Draw(t, "etag"),
		OperationTime: rapid.SampledFrom([]time.Duration{time.Second, 20 * time.Second}).Draw(t, "operation time"),
		Rewrites:      rapid.Bool().Draw(t, "rewrites"),
		PolicyTags:    rapid.Bool().Draw(t, "policy tags"),
	}
	pauses := []time.Duration{30 * time.Second, 0, time.Second, 6 * time.Second, 3 * time.Minute, period + time.Minute}
	return p, rapid.SliceOfN(rapid.Custom(func(t *rapid.T) event {
		return event{
			Kind:  rapid.SampledFrom(kinds).Draw(t, "kind"),
			N:     rapid.IntRange(0, len(faults)-1).Draw(t, "n"),
			Pause: rapid.SampledFrom(pauses).Draw(t, "pause"),
		}
	}), 4, 24).Draw(t, "events")
}

// live takes a world through a history, and then lets things go quiet.
func (w *world) live(events []event) {
	for serial, e := range events {
		w.run(e.Pause)
		happenings[e.Kind](w, e.N, serial)
	}
	w.run(time.Minute)
	w.azure.ClearFaults()
	w.crashIn, w.failWrites, w.staleUntil, w.afterPut = 0, 0, w.now, nil
	w.run(3 * period)
}
