package bulk_test

import (
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/test/fleet"
)

// In each case the last process did not use the list by subscription, which a new one starts out with.
func TestARestartDelaysNoRepair(t *testing.T) {
	behave := func(list armtest.ListBehavior) func(*scene) {
		return func(s *scene) { s.Azure.Define(widgets, func(b *armtest.Behavior) { b.List = list }) }
	}
	for name, c := range map[string]struct {
		prepare func(*scene)
		before  engine.BulkReads
	}{
		"thin items":              {behave(armtest.ListBehavior{Omit: []string{"/tags"}}), engine.BulkReadsAlways},
		"no list by subscription": {behave(armtest.ListBehavior{Unsupported: armtest.BySubscription}), engine.BulkReadsAlways},
		"an upgrade":              {behave(armtest.ListBehavior{}), engine.BulkReadsNever},
		"others' resources": {func(s *scene) {
			for n := range 1000 {
				s.AddForeign(idOf(widgets, 99, n))
			}
		}, engine.BulkReadsAlways},
	} {
		for _, stop := range []time.Duration{10 * time.Minute, 40 * time.Minute} {
			t.Run(name+" "+stop.String(), func(t *testing.T) {
				s := newScene(t)
				s.fill(widgets, 10, 100)
				c.prepare(s)
				s.begin(c.before)
				s.Run(13*fleet.Period + stop)

				// Each resource drifts at the worst time: just after its last sync before the restart.
				s.Stepped = func(r *fleet.Resource, result engine.Result) {
					if result.Phase == engine.Settled {
						s.Edit(r)
					}
				}
				s.Run(fleet.Period - time.Minute)
				repairs := 0
				s.Stepped = func(r *fleet.Resource, _ engine.Result) {
					if took, repaired := s.Repaired(r); took > fleet.Period*5/4 {
						t.Fatalf("a repair took %v", took)
					} else if repaired {
						repairs++
					}
				}
				s.Start(s.Putless(engine.BulkReadsAlways))
				if s.Run(2 * fleet.Period); repairs < 90 {
					t.Errorf("there were %d repairs", repairs)
				}
			})
		}
	}
}
