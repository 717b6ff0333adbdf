package bulk_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/test/fleet"
)

// Single GETs of so many storage accounts take over a third of a period.
func TestAFleetCatchesUpByListsAfterAnOutage(t *testing.T) {
	const size, within = 2500, fleet.Period / 5
	s := newScene(t)
	s.fill("Microsoft.Storage/storageAccounts", 10, size)
	s.begin(engine.BulkReadsAuto)
	s.spend(1)

	recoverARM := s.Azure.Inject(armtest.Fault{Status: http.StatusServiceUnavailable, Count: armtest.Forever})
	var edited []*fleet.Resource
	for n := 0; n < size; n += 250 {
		edited = append(edited, s.Resources[n])
		s.Edit(s.Resources[n])
	}
	s.Run(fleet.Period + 5*time.Minute)
	recoverARM()

	before := s.Azure.Counts()
	s.Run(within)
	for _, r := range edited {
		if _, repaired := s.Repaired(r); !repaired {
			t.Errorf("%s was not repaired within %s", r.ID, within)
		}
	}
	if spent := s.Azure.Counts().Since(before); spent.Gets > size/4 || spent.Puts != len(edited) {
		t.Errorf("catching up took %+v", spent)
	}
	if spent := s.spend(2); spent.Gets > size/4 || s.unlisted != nil {
		t.Errorf("the next two periods took %+v, and lists were given up for %q", spent, s.unlisted)
	}
}

// The reconciler goes by CatchesUp: it waits for After, and keeps the object on its list although it is not Ready.
func TestAFailedGetWaitsForTheNextReadingOfItsList(t *testing.T) {
	const size = 30
	s := newScene(t)
	s.fill("Microsoft.Network/routeTables", 1, size)
	s.begin(engine.BulkReadsAlways)
	s.spend(1)

	failed := map[*fleet.Resource]bool{}
	s.Stepped = func(r *fleet.Resource, result engine.Result) {
		if result.Phase != engine.ReadFailed {
			return
		}
		if failed[r] = true; !result.CatchesUp || result.After < 20*time.Second {
			t.Fatalf("after a failed GET, %s catches up: %t, in %s", r.ID, result.CatchesUp, result.After)
		}
	}
	recoverARM := s.Azure.Inject(armtest.Fault{Status: http.StatusServiceUnavailable, Count: armtest.Forever})
	s.Run(fleet.Period + 20*time.Minute)
	recoverARM()

	before := s.Azure.Counts()
	s.Run(6 * time.Minute)
	if spent := s.Azure.Counts().Since(before); len(failed) < size || spent.Lists == 0 || spent.Gets > size/4 {
		t.Errorf("%d GETs had failed, and catching up took %+v", len(failed), spent)
	}
}
