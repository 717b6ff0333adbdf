package simulation

import (
	"fmt"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/test/fleet"
)

// runningFleet has been at rest for two periods, under ARM's quotas.
func runningFleet(t *testing.T, size int, mode engine.BulkReads) *fleet.Fleet {
	f := fleet.New(t, armtest.Options{Limits: armtest.FrontDoorLimits()})
	for n := range size {
		f.Add(fmt.Sprintf("%s/providers/%s/w%d", groupID, widgetType, n))
	}
	f.Adopt()
	f.Start(f.Putless(mode))
	f.Run(2 * fleet.Period)
	return f
}

func TestNoListAnswersASyncThatARowAsksFor(t *testing.T) {
	f := runningFleet(t, 40, engine.BulkReadsAlways)
	listed := 0
	f.Stepped = func(_ *fleet.Resource, result engine.Result) {
		if result.Phase == engine.Settled && result.Live == nil {
			listed++
		}
	}
	if f.Run(fleet.Period); listed < len(f.Resources)/2 {
		t.Fatalf("lists answered only %d syncs", listed)
	}

	// The syncs come just when they are due, so only the hint keeps a stale list from answering them.
	f.Azure.FreezeLists(widgetType)
	listed = 0
	for _, r := range f.Resources {
		f.Edit(r)
		r.Hinted = true
	}
	f.Run(repairBound)
	for _, r := range f.Resources {
		if _, repaired := f.Repaired(r); !repaired {
			t.Errorf("%s was not repaired, and lists answered %d syncs", r.ID.Name(), listed)
		}
	}
}

func TestAStormOfRowsHoldsUpNoEditAndDrawsNo429(t *testing.T) {
	f := runningFleet(t, 2000, engine.BulkReadsNever)
	edited, stormed := f.Resources[0], f.Resources[1:]
	synced := map[*fleet.Resource]bool{}
	f.Stepped = func(r *fleet.Resource, result engine.Result) { synced[r] = synced[r] || result.Phase == engine.Settled }
	for _, r := range stormed {
		r.Hinted = true
		f.Wake(r)
	}
	f.Run(time.Second)
	f.Prompt(edited)
	if f.Run(time.Second); !synced[edited] {
		t.Error("the edit waits behind the storm")
	}
	unsynced := func() (n int) {
		for _, r := range stormed {
			if !synced[r] {
				n++
			}
		}
		return n
	}
	if unsynced() < len(stormed)/2 {
		t.Fatal("the storm did not have to wait for quota")
	}
	if f.Run(3 * time.Minute); unsynced() > 0 || f.Azure.Counts().Throttled > 0 {
		t.Errorf("%d resources were not read, and Azure had %+v", unsynced(), f.Azure.Counts())
	}
}
