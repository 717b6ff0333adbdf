package engine_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/rules"
)

// subnet is one of several resources that share a rig's engine. It is its own holder.
type subnet struct {
	flakyHolder
	id      string
	network int
	due     time.Time
	took    time.Duration // until it was done
}

func (s *subnet) Owner() string { return s.id }

func networkID(n int) string {
	return fmt.Sprint(groupID, "/providers/Microsoft.Network/virtualNetworks/n", n)
}

// subnets makes a network for each size, which takes one write at a time.
func (r *rig) subnets(sizes ...int) (all []*subnet) {
	for network, size := range sizes {
		r.must(r.azure.Put(networkID(network), `{"location": "westus2"}`))
		for n := range size {
			all = append(all, &subnet{id: fmt.Sprint(networkID(network), "/subnets/s", n), network: network})
		}
	}
	return all
}

// drive steps each subnet when it is due, until all have reached the phase. It returns what was sent. The hook may drop a subnet.
func (r *rig) drive(all []*subnet, phase engine.Phase, vanishes func(*subnet, engine.Result) bool) armtest.Counts {
	r.Helper()
	began, before, left := r.now, r.azure.Counts(), slices.Clone(all)
	for _, s := range left {
		s.due = began
	}
	for len(left) > 0 {
		s := slices.MinFunc(left, func(a, b *subnet) int { return a.due.Compare(b.due) })
		if r.pass(max(s.due.Sub(r.now), 0)); r.now.Sub(began) > period {
			r.Fatalf("%d subnets are not done", len(left))
		}
		target := r.target
		target.ID, target.Holder = orExit(arm.ParseID(s.id)), s
		request := orExit(drift.NewRequest(r.engine.Key, &rules.Set{}, drift.Desired{ID: s.id, APIVersion: target.APIVersion, Body: []byte(`{"properties": {"size": 1}}`)}))
		var result engine.Result
		if phase == engine.Deleted {
			result = r.engine.Remove(r.Context(), target, engine.Removal{Period: period, Rules: request.Rules()})
		} else {
			result = r.engine.Sync(r.Context(), target, engine.Goal{Request: request, Period: period})
		}
		if s.due, s.took = r.now.Add(max(result.After, time.Millisecond)), r.now.Sub(began); result.Phase == phase || vanishes != nil && vanishes(s, result) {
			left = slices.DeleteFunc(left, func(other *subnet) bool { return other == s })
		}
	}
	return r.azure.Counts().Since(before)
}

func slowest(all []*subnet, network int) (took time.Duration) {
	for _, s := range all {
		if s.network == network {
			took = max(took, s.took)
		}
	}
	return took
}

// Each write takes the rig's Azure ten seconds.
func TestSiblingsTakeTurnsAndHoldUpNoOtherParent(t *testing.T) {
	r := newRig(t)
	all := r.subnets(20, 1)
	for _, phase := range []engine.Phase{engine.Settled, engine.Deleted} {
		sent := r.drive(all, phase, nil)
		if writes := sent.Puts + sent.Deletes; writes > len(all)+2 || slowest(all, 0) > 250*time.Second || slowest(all, 1) > 15*time.Second {
			t.Errorf("phase %d took %d writes, %s for 20 siblings, and %s under another parent", phase, writes, slowest(all, 0), slowest(all, 1))
		}
		r.pass(period)
	}
}

func TestASiblingThatNeverComesBackLosesItsTurn(t *testing.T) {
	r := newRig(t)
	all := r.subnets(6)
	r.drive(all, engine.Settled, func(s *subnet, result engine.Result) bool {
		return s == all[0] && result.Record.At(drift.StageRunning) || s == all[2] && result.Queued
	})
	if took := slowest(all, 0); took > 90*time.Second || r.azure.Exists(all[2].id) {
		t.Errorf("the others took %s, and the one that left the line exists: %t", took, r.azure.Exists(all[2].id))
	}
}
