package engine_test

import (
	"strings"
	"testing"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/rules"
)

func TestPoolOfItsOwnIsLeftAloneByItsCluster(t *testing.T) {
	const (
		clusterID = groupID + "/providers/Microsoft.ContainerService/managedClusters/c"
		poolID    = clusterID + "/agentPools/batch"
		profiles  = "/properties/agentPoolProfiles"
	)
	r := newRig(t)
	r.target.ID = orExit(arm.ParseID(clusterID))
	r.goal.Request = orExit(drift.NewRequest(r.engine.Key, rules.Builtin().For(r.target.ID.Type(), r.target.APIVersion), drift.Desired{
		ID: clusterID, APIVersion: r.target.APIVersion,
		Body: []byte(`{"location": "westus2", "properties": {"agentPoolProfiles": [{"name": "system", "count": 2}]}}`),
	}))
	wantPutsAfterSync := func(want int) {
		t.Helper()
		r.pass(period)
		r.settle()
		if got := r.azure.CountsFor(clusterID).Puts; got != want {
			t.Fatalf("the cluster had %d PUTs, want %d", got, want)
		}
	}
	wantPutsAfterSync(1)

	r.must(r.azure.Put(poolID, `{"properties": {"count": 1, "enableAutoScaling": true}}`))
	wantPutsAfterSync(1)
	r.must(r.azure.Edit(poolID, `{"properties": {"count": 4}}`))
	wantPutsAfterSync(1)
	shown := orExit(r.target.Client.Get(t.Context(), r.target.ID, r.target.APIVersion))
	if !strings.Contains(string(shown.Body), `"count":4`) {
		t.Fatalf("the cluster does not show the pool: %s", shown.Body)
	}

	r.must(r.azure.Edit(clusterID, `{"properties": {"agentPoolProfiles": [{"name": "system", "count": 5}]}}`))
	wantPutsAfterSync(2)
	wantPutsAfterSync(2)
	if system, batch := r.azure.Value(clusterID, profiles+"/0/count"), r.azure.Value(poolID, "/properties/count"); system != "2" || batch != "4" {
		t.Errorf("the declared pool has %s nodes and the other %s, want 2 and 4", system, batch)
	}
}
