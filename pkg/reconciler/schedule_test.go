package reconciler

import (
	"errors"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// passAtNoon is a pass over an object with these conditions, on a clock that stands still.
func passAtNoon(conditions ...metav1.Condition) *pass[*v1alpha1.ARMResource] {
	obj := &v1alpha1.ARMResource{ObjectMeta: metav1.ObjectMeta{Generation: 2}}
	obj.Status.Conditions = conditions
	r := &reconciler[*v1alpha1.ARMResource]{adapter: lostAdapter{}, core: &core{now: func() time.Time { return noon }}}
	return &pass[*v1alpha1.ARMResource]{reconciler: r, obj: obj, step: step{core: r.core, owner: obj, memory: &memory{}, period: time.Hour, stepped: true}}
}

func TestNextPass(t *testing.T) {
	const low, s, m = handler.LowPriority, time.Second, time.Minute
	failure := errors.New("failure")
	for name, test := range map[string]struct {
		result       engine.Result
		err          error
		policy       Policy
		period       time.Duration
		failedPasses int
		least, most  time.Duration
		priority     int
	}{
		"at rest":                    {result: engine.Result{Next: 61 * m}, least: 61 * m, most: 61 * m, priority: low},
		"at rest, with a PUT due":    {result: engine.Result{After: m, Next: 61 * m}, least: m, most: m, priority: low},
		"at rest, with no period":    {period: Never, priority: low},
		"an operation to poll":       {result: engine.Result{Phase: engine.Waiting, After: 7 * s}, least: 7 * s, most: 7 * s},
		"a first error":              {err: failure, failedPasses: 1, least: s, most: 1100 * time.Millisecond},
		"a fifth error":              {err: failure, failedPasses: 5, least: 16 * s, most: 18 * s},
		"errors without end":         {err: failure, failedPasses: 999, least: 5 * m, most: 330 * s},
		"errors and a short period":  {err: failure, failedPasses: 999, period: 10 * s, least: 10 * s, most: 11 * s},
		"an error with Retry-After":  {err: &arm.Error{RetryAfter: 9 * m}, failedPasses: 1, least: 9 * m, most: 9 * m},
		"an invalid object":          {err: Invalid("Bad", failure), least: 60 * m, most: 66 * m, priority: low},
		"a duplicate":                {err: Invalid("DuplicateResource", failure), failedPasses: 999, least: 30 * s, most: 33 * s},
		"a missing dependency":       {err: Waiting("NoParent", failure), failedPasses: 999, least: 30 * s, most: 33 * s},
		"watched, and missing":       {result: engine.Result{Phase: engine.Waiting}, policy: Skip, failedPasses: 999, least: 30 * s, most: 33 * s},
		"a routine read needs quota": {result: engine.Result{Phase: engine.Paced, After: m, Routine: true}, least: m, most: m, priority: low},
		"a change needs quota":       {result: engine.Result{Phase: engine.Paced, After: m}, least: m, most: m},
		"a failed read":              {result: engine.Result{Phase: engine.ReadFailed, Err: failure}, failedPasses: 5, least: 16 * s, most: 18 * s},
		"a failed PUT": {
			result:       engine.Result{Phase: engine.WriteRefused, Err: failure, Sent: &drift.Decision{}, After: 2 * s},
			failedPasses: 999, least: 2 * s, most: 2 * s,
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := passAtNoon()
			p.result, p.err, p.policy = test.result, test.err, test.policy
			if test.period != 0 {
				p.period = test.period
			}
			p.memory.failedPasses = test.failedPasses
			got := p.next()
			if got.RequeueAfter < test.least || got.RequeueAfter > test.most || *got.Priority != test.priority {
				t.Errorf("due after %v at priority %d, want %v to %v at %d", got.RequeueAfter, *got.Priority, test.least, test.most, test.priority)
			}
		})
	}
}

func TestOccasion(t *testing.T) {
	for name, test := range map[string]struct {
		wakeAt  time.Time
		readyAt int64 // the generation; the object's is 2
		started int64
		want    engine.Occasion
	}{
		"before its time":                {wakeAt: noon.Add(time.Millisecond), readyAt: 2, want: engine.Prompted},
		"on time":                        {wakeAt: noon, readyAt: 2, want: engine.Due},
		"changed while we were down":     {readyAt: 1, started: syncedAtOnce, want: engine.Prompted},
		"among the first after a start":  {readyAt: 2, started: syncedAtOnce - 1, want: engine.Due},
		"among the others after a start": {readyAt: 2, started: syncedAtOnce, want: engine.Startup},
	} {
		p := passAtNoon(metav1.Condition{Type: conditionReady, Status: metav1.ConditionTrue, ObservedGeneration: test.readyAt})
		p.memory.wakeAt = test.wakeAt
		p.started.Store(test.started)
		if got := p.occasion(); got != test.want {
			t.Errorf("%s: the occasion is %d, want %d", name, got, test.want)
		}
	}
}
