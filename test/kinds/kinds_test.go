package kinds

import (
	"testing"

	"github.com/putless/putless/pkg/testenv"
)

const (
	networkID = testenv.Group + "/providers/Microsoft.Network/virtualNetworks/network"
	subnetID  = networkID + "/subnets/subnet"
)

var (
	networkSpec = spec{ID: networkID, Body: `{"location": "westus2", "properties": {"addressSpace": {"addressPrefixes": ["10.0.0.0/16"]}}}`}
	subnetSpec  = spec{ID: subnetID, Body: `{"properties": {"addressPrefix": "10.0.1.0/24"}}`}
	detaching   = map[string]string{"putless.dev/reconcile-policy": "detach-on-delete"}
)

func (w *world) createStack(onNetwork map[string]string) (network, subnet object) {
	w.Helper()
	network = w.create(&Network{}, "network", networkSpec, onNetwork)
	w.awaitReason(network, "Synced", "")
	subnet = w.create(&Subnet{}, "subnet", subnetSpec, nil)
	w.awaitReason(subnet, "Synced", "")
	return network, subnet
}

func TestSecondKindStallsAndThenInherits(t *testing.T) {
	w := newWorld(t, withStatus)
	w.start()
	first := w.create(&Network{}, "network", networkSpec, nil)
	w.awaitReason(first, "Synced", "")
	second := w.create(&Subnet{}, "network", networkSpec, map[string]string{"putless.dev/adopt": "true"})
	w.awaitReason(second, "DuplicateResource", "Network ")
	w.delete(first)
	w.awaitReason(second, "Synced", "")
	if counts := w.env.Azure.CountsFor(networkID); counts.Puts != 1 || counts.Deletes != 0 {
		t.Errorf("Azure has had %+v", counts)
	}
}

func TestChildThatGoesWithItsCRDHoldsItsParent(t *testing.T) {
	w := newWorld(t, withStatus)
	w.start()
	network, _ := w.createStack(nil)
	w.delete(network)
	w.awaitReason(network, "NotEmpty", "not being deleted")
	w.delete(w.crd("Subnet", nil))
	w.awaitReason(network, "NotEmpty", subnetID+" (meant to stay)")
}

func TestChildOfAnotherKindIsWoken(t *testing.T) {
	w := newWorld(t, withStatus)
	w.start()
	network, subnet := w.createStack(map[string]string{"putless.dev/delete-contents": "true"})
	w.delete(network)
	w.awaitReason(subnet, "ParentResourceNotFound", "")
}

func TestUnidentifiedChildOfAnotherKindHoldsItsParent(t *testing.T) {
	w := newWorld(t, withStatus)
	waiting := subnetSpec
	waiting.Parent = "network"
	network := w.inherit(w.create(&Network{}, "network", networkSpec, nil))
	w.inherit(w.create(&Subnet{}, "subnet", waiting, nil))
	w.delete(network)
	w.start()
	w.awaitReason(network, "WaitingForHeir", "Subnet ")
}

func TestDetachIsNotedOnAParentThatHasNotBeenSynced(t *testing.T) {
	w := newWorld(t, withStatus)
	network := w.inherit(w.create(&Network{}, "network", networkSpec, nil))
	subnet := w.inherit(w.create(&Subnet{}, "subnet", subnetSpec, detaching))
	w.delete(subnet)
	w.delete(network)
	w.start()
	w.awaitGone(subnet)
	w.awaitReason(network, "NotEmpty", subnetID)
}

func TestEarlierReconcilersWatcherOwnsNothing(t *testing.T) {
	w := newWorld(t, withStatus)
	network := w.inherit(w.create(&Network{}, "network", networkSpec, map[string]string{"serviceoperator.azure.com/reconcile-policy": "skip"}))
	w.start()
	w.awaitReason(network, "Watching", "")
	network.SetAnnotations(nil)
	w.must(w.api.Update(t.Context(), network))
	w.awaitReason(network, "AlreadyExists", "")
}

func TestKindWithoutAStatusSubresourceCreatesAndDeletes(t *testing.T) {
	w := newWorld(t, nil)
	w.start()
	network := w.create(&Network{}, "network", networkSpec, nil)
	w.env.AwaitPuts(networkID, 1)
	w.delete(network)
	if w.awaitGone(network); w.env.Azure.Exists(networkID) {
		t.Error("the resource has outlived its object")
	}
}
