package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// namedBySettings is a profile that takes its name from the ConfigMap "settings".
const namedBySettings = profileSpec + `
nameFrom: {expression: inputs.name}
inputs: [{name: name, configMapKeyRef: {name: settings, key: name}}]
`

// The specs of "new-group" and "new-network", which take the place of "group" and "network".
var (
	renamedGroup   = strings.Replace(group, "{", "{name: group, ", 1)
	renamedNetwork = strings.Replace(network, "{name: group}", "{name: new-group}", 1) + "name: network"
)

func TestRenameWaitsForTheNewObjectsParent(t *testing.T) {
	s := quietScene(t)
	s.Start()
	s.Create("group", group)
	s.Create("network", network)
	s.AwaitReady("network")
	s.Create("new-network", renamedNetwork)
	s.Delete("network")
	s.awaitReason("network", "Reconciling", "WaitingForHeir", "new-network")

	s.Create("new-group", renamedGroup)
	s.Delete("group")
	s.AwaitEvent("network", "HandedOver", "new-network")
	s.AwaitReady("new-network")
	s.awaitOwnedAs("new-network", "True Created", ourNetworkID)
	s.wantPuts(ourNetworkID, 1)
	s.wantDeletes(0)
}

func TestRenameKeepsAReportedHotfix(t *testing.T) {
	s := newScene(t)
	s.Start()
	s.Create("profile", profileSpec, withDetach, withReport)
	s.AwaitReady("profile")
	s.Edit(profileID, `{"tags": {"team": "hotfix"}}`)
	s.AwaitCondition("profile", "Drifted", "/tags/team")

	s.Create("new", sameProfile, withDetach, withReport)
	s.Delete("profile")
	s.AwaitEvent("profile", "HandedOver", "new")
	s.AwaitCondition("new", "Drifted", "/tags/team")
	s.AwaitSyncs(profileID, 2)
	s.wantPuts(profileID, 1)
}

func TestRenameNamesTheOldObjectAndKeepsTheExportedSecret(t *testing.T) {
	s := restingScene(t, "old", cosmosSpec+cosmosExports)
	before := s.exportedKeys()
	s.Create("new", cosmosSpec+cosmosExports)
	s.awaitReason("new", "Stalled", "DuplicateResource", "delete "+s.Namespace+"/old")

	// There is no garbage collector here. The Secret is safe from one if it has changed hands before the old object goes.
	s.Delete("old")
	s.awaitObjectGone("old")
	if after := s.exportedKeys(); after.UID != before.UID || len(after.OwnerReferences) != 1 || !metav1.IsControlledBy(after, s.Get("new")) {
		t.Errorf("the Secret should be the same, and belong to the new object alone: %+v", after.ObjectMeta)
	}
	s.AwaitReady("new")
	s.wantPuts(cosmosID, 1)
}

func TestChildFollowsItsRenamedParent(t *testing.T) {
	s := quietScene(t)
	s.Start()
	s.Create("group", group)
	s.Create("network", network)
	s.Create("elsewhere", group)
	s.AwaitReady("network")
	s.Create("new-group", renamedGroup)
	s.Delete("group")
	s.awaitReason("network", "Reconciling", "WaitingForParent", "does not exist")

	s.Patch("network", "spec: {parent: {name: elsewhere}}")
	s.awaitReason("network", "Stalled", "IDChanged", ourNetworkID)
	s.Patch("network", "spec: {parent: {name: new-group}}")
	s.AwaitReady("network")
	if sent := s.Azure.Counts(); sent.Puts != 3 || sent.Deletes != 0 {
		t.Errorf("Azure had %+v, want one PUT for each of three resources", sent)
	}
}

func TestRestoredObjectWhoseNameHasChangedMakesNothing(t *testing.T) {
	s := quietScene(t)
	s.setSettings(map[string]string{"name": "profile"})
	s.Start()
	s.Create("named", namedBySettings)
	s.AwaitReady("named")
	s.loseAndRestore(s.Get("named"))
	s.setSettings(map[string]string{"name": "second"})
	s.Start()
	s.awaitReason("named", "Stalled", "IDChanged", profileID)

	s.setSettings(map[string]string{"name": "profile"})
	s.AwaitReady("named")
	s.awaitOwnedAs("named", "True Created", profileID)
	if puts := s.Azure.Counts().Puts; puts != 1 {
		t.Errorf("Azure had %d PUTs, and holds %q", puts, s.Azure.IDs())
	}
}

func TestRestoreWithoutTheKeyReadsEachNameAboutOnce(t *testing.T) {
	const objects = 60
	s := quietScene(t)
	reads := countReads(&s.Config, "configmaps")
	s.setSettings(map[string]string{"name": "profile"})
	for i := range objects {
		// To an operator with another key, a restored object has a finalizer and a record that it cannot read.
		name := fmt.Sprint("p", i)
		s.must(s.Azure.Put(profileID+name, `{"location": "global", "tags": {"team": "shop"}}`))
		s.Create(name, strings.Replace(namedBySettings, "inputs.name", fmt.Sprintf(`"inputs.name + '%s'"`, name), 1), withConsent)
		s.Patch(name, "metadata: {finalizers: ["+realFinalizer+"], annotations: {"+recordAnnotation+": unreadable}}")
	}
	s.Start()
	for i := range objects {
		s.AwaitReady(fmt.Sprint("p", i))
	}
	if t.Logf("%d GETs", reads.Load()); reads.Load() > 2*objects {
		t.Errorf("%d objects took %d GETs of their ConfigMap", objects, reads.Load())
	}
}

func TestCopyOfAnExportedSecretStays(t *testing.T) {
	s := restingScene(t, "cosmos", cosmosSpec+cosmosExports)
	copied := s.exportedKeys()
	copied.Name = "copied"
	s.restore(copied)
	s.awaitMore(cosmosID, 3, postCount)

	// The original goes once it is no longer exported, which shows that the operator has looked for what to delete.
	s.Patch("cosmos", "spec: {exports: null}")
	s.AwaitGone(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "keys"}})
	s.ExpectRest("cosmos", 1)
	s.must(s.Client.Get(t.Context(), client.ObjectKey{Name: "copied"}, copied))
}

func TestChildThatWaitsForItsHeirHoldsItsAncestors(t *testing.T) {
	s := quietScene(t)
	s.Start()
	s.Create("group", group)
	s.Create("network", network)
	s.AwaitReady("network")
	s.Create("new-network", renamedNetwork)
	s.Delete("network")
	s.Delete("group")
	s.Await(func() (string, bool) {
		if s.Azure.Counts().Deletes > 0 {
			t.Fatal("the group was deleted, and with it the network that waits for its heir")
		}
		held := meta.FindStatusCondition(s.Get("group").Status.Conditions, "Ready")
		return fmt.Sprintf("the group has %+v", held), strings.Contains(held.Message, "network")
	})

	s.Create("new-group", renamedGroup)
	s.AwaitReady("new-network")
	s.wantPuts(ourNetworkID, 1)
	s.wantDeletes(0)
}

func TestHeirKnowsWhatWasDetachedBeneathIt(t *testing.T) {
	s := quietScene(t)
	s.Start()
	s.createNetworkStack()
	s.setAnnotation("subnet", withDetach)
	s.Delete("subnet")
	s.awaitObjectGone("subnet")
	s.Create("new-network", network+"name: network")
	s.Delete("network")
	s.awaitObjectGone("network")
	s.Delete("new-network")
	s.awaitNotEmpty("new-network", ourSubnetID+" (meant to stay)")
}
