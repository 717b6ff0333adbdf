package e2e_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armtest"
)

// The resources of the objects "group", "network" and "subnet", and a database that someone else puts into that group.
const (
	ourGroupID   = "/subscriptions/" + armtest.Subscription + "/resourceGroups/group"
	inOurGroup   = ourGroupID + "/providers/Microsoft."
	ourNetworkID = inOurGroup + "Network/virtualNetworks/network"
	ourSubnetID  = ourNetworkID + "/subnets/subnet"
	strangerID   = inOurGroup + "DocumentDB/databaseAccounts/ledger"
)

const (
	withProtection = `putless.dev/protect: "true"`
	withPause      = `putless.dev/paused: "true"`
	withContents   = `putless.dev/delete-contents: "true"`
	withDetach     = ourPolicy + "detach-on-delete"
)

// quietScene has an operator that syncs an object only when something wakes it.
func quietScene(t *testing.T) *scene {
	t.Helper()
	s := newScene(t)
	s.Config.SyncPeriod = time.Hour
	return s
}

// setAnnotation takes "name: value", or "name: null" to remove one.
func (s *scene) setAnnotation(name, annotation string) {
	s.t.Helper()
	s.Patch(name, "metadata: {annotations: {"+annotation+"}}")
}

func removalOf(annotation string) string {
	name, _, _ := strings.Cut(annotation, ":")
	return name + ": null"
}

// createNetworkStack returns once the group, the network and the subnet are Ready.
func (s *scene) createNetworkStack() {
	s.t.Helper()
	s.Create("group", group)
	s.Create("network", network)
	s.Create("subnet", subnet)
	s.AwaitReady("subnet")
}

func (s *scene) awaitObjectGone(name string) {
	s.t.Helper()
	s.AwaitGone(&v1alpha1.ARMResource{ObjectMeta: metav1.ObjectMeta{Name: name}})
}

// awaitNotEmpty expects the object's resource to have had no DELETE.
func (s *scene) awaitNotEmpty(name string, texts ...string) {
	s.t.Helper()
	s.awaitReason(name, "Stalled", "NotEmpty", texts...)
	if id := s.Get(name).Status.ID; s.Azure.CountsFor(id).Deletes > 0 || !s.Azure.Exists(id) {
		s.t.Fatalf("the deletion of %s is held, and Azure has had %+v", name, s.Azure.CountsFor(id))
	}
}

func TestStrangersResourceHoldsItsGroup(t *testing.T) {
	for wayOut, take := range map[string]func(*scene){
		"the stranger leaves": func(s *scene) { s.must(s.Azure.Delete(strangerID)) },
		"delete-contents":     func(s *scene) { s.setAnnotation("group", withContents) },
	} {
		t.Run(wayOut, func(t *testing.T) {
			s := restingScene(t, "group", group)
			s.must(s.Azure.Put(strangerID, `{"location": "westus2"}`))
			s.Delete("group")
			s.awaitNotEmpty("group", strangerID, "putless.dev/delete-contents")
			s.AwaitEvent("group", "NotEmpty", strangerID)
			s.wantHealth("group", "Progressing", "NotEmpty", strangerID)
			take(s)
			s.awaitDeleted(ourGroupID)
		})
	}
}

// Azure refuses the first DELETE, and a stranger moves in before the second.
func TestGroupIsListedBeforeEveryDelete(t *testing.T) {
	s := restingScene(t, "group", group)
	s.Azure.Inject(armtest.Fault{
		Method: http.MethodDelete, ID: ourGroupID, Status: http.StatusConflict, Code: "ScopeLocked",
		Before: s.hook(func() error { return s.Azure.Put(strangerID, `{"location": "westus2"}`) }),
	})
	s.Delete("group")
	s.awaitReason("group", "Stalled", "NotEmpty", strangerID)
	s.wantDeletes(1)
}

func TestGroupThatCannotBeListedIsNotEmpty(t *testing.T) {
	for name, fault := range map[string]armtest.Fault{
		"no role":       {Status: http.StatusForbidden, Code: "AuthorizationFailed"},
		"an outage":     {Status: http.StatusInternalServerError, Code: "InternalServerError"},
		"a stray 404":   {Status: http.StatusNotFound, Code: "NotFound"},
		"not even JSON": {Status: http.StatusOK, Body: "<html>"},
		"no value":      {Status: http.StatusOK, Body: "{}"},
	} {
		t.Run(name, func(t *testing.T) {
			s := restingScene(t, "group", group)
			fault.ListOf, fault.Count = armtest.GroupResources, armtest.Forever
			mend := s.Azure.Inject(fault)
			s.Delete("group")
			s.awaitNotEmpty("group", "cannot be listed")
			mend()
			s.awaitDeleted(ourGroupID)
		})
	}
}

func TestLaggingListAndLeftoversDoNotHoldAGroup(t *testing.T) {
	s := quietScene(t)
	s.Azure.SetGroupListLag(armtest.GroupListLag{Deletions: time.Hour})
	s.Start()
	s.Create("group", group)
	s.Create("insights", `{type: Microsoft.Insights/components, apiVersion: "2020-02-02", parent: {name: group}, body: {location: westus2, kind: web}}`)
	s.AwaitReady("insights")
	s.must(s.Azure.Put(strangerID, `{"location": "westus2"}`))
	s.must(s.Azure.Delete(strangerID))
	s.Delete("insights")
	s.awaitObjectGone("insights")
	wantText(t, strings.Join(s.Azure.IDs(), "\n"), "Application Insights Smart Detection", "Failure Anomalies - insights")

	s.Delete("group")
	s.awaitDeleted(ourGroupID)
	if log := s.Log(); strings.Contains(log, "NotEmpty") {
		t.Error("the deletion was held for a while")
	}
}

func TestChildThatStaysHoldsItsAncestorsUntilDeleteContents(t *testing.T) {
	for name, test := range map[string]struct {
		arrange func(*scene)
		named   string
	}{
		"not deleted": {func(*scene) {}, "/subnet (not being deleted)"},
		"detach-on-delete, and not deleted": {
			func(s *scene) { s.setAnnotation("subnet", withDetach) }, "/subnet (not being deleted)",
		},
		"detached in the same breath": {
			func(s *scene) { s.setAnnotation("subnet", withDetach); s.Delete("subnet") }, ourSubnetID + " (meant to stay)",
		},
		"detached before a restart": {func(s *scene) {
			s.setAnnotation("subnet", withDetach)
			s.Delete("subnet")
			s.awaitObjectGone("subnet")
			s.Restart()
		}, ourSubnetID + " (meant to stay)"},
		"left by the policy skip": {
			func(s *scene) { s.setAnnotation("subnet", skipPolicy); s.Delete("subnet") }, ourSubnetID + " (meant to stay)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := quietScene(t)
			s.Start()
			s.createNetworkStack()
			test.arrange(s)
			s.Delete("group")
			s.Delete("network")
			s.awaitNotEmpty("network", test.named)
			s.awaitNotEmpty("group", test.named)
			s.wantDeletes(0)

			s.setAnnotation("network", withContents)
			s.awaitObjectGone("network")
			if s.Azure.Exists(ourSubnetID) {
				t.Error("the subnet has outlived its network")
			}
		})
	}
}

func TestDetachedChildHoldsNothingOnceItIsGoneFromAzure(t *testing.T) {
	s := quietScene(t)
	s.Start()
	s.createNetworkStack()
	s.setAnnotation("subnet", withDetach)
	for _, name := range []string{"subnet", "network", "group"} {
		s.Delete(name)
	}
	s.awaitNotEmpty("network", ourSubnetID+" (meant to stay)")
	s.must(s.Azure.Delete(ourSubnetID))
	s.awaitDeleted(ourGroupID)
}

func TestDeleteContentsSparesAProtectedOrPausedChild(t *testing.T) {
	for named, annotation := range map[string]string{"(protected)": withProtection, "(paused)": withPause, "(its annotations": "putless.dev/protect: ture"} {
		t.Run(named, func(t *testing.T) {
			s := quietScene(t)
			s.Start()
			s.createNetworkStack()
			s.setAnnotation("subnet", annotation)
			for _, name := range []string{"group", "network"} {
				s.setAnnotation(name, withContents)
				s.Delete(name)
			}
			s.awaitNotEmpty("network", "/subnet "+named)
			s.awaitNotEmpty("group", "/subnet "+named)
			s.wantDeletes(0)

			s.setAnnotation("subnet", removalOf(annotation))
			s.awaitObjectGone("group")
		})
	}
}

func TestOwnerInAnotherNamespaceHoldsTheGroupAndAWatcherDoesNot(t *testing.T) {
	const beneath = "parent: {id: " + ourNetworkID + "}\n" + `
type: Microsoft.Network/virtualNetworks/subnets
apiVersion: "2024-05-01"
body: {properties: {addressPrefix: 10.0.2.0/24}}
`
	s := quietScene(t)
	next := &scene{Env: s.Neighbour(), t: t}
	s.Start()
	s.createNetworkStack()
	next.Create("theirs", beneath)
	next.Create("subnet", beneath, skipPolicy)
	next.AwaitReady("theirs")
	next.AwaitReady("subnet")
	for _, name := range []string{"group", "network", "subnet"} {
		s.Delete(name)
	}
	s.awaitNotEmpty("network", next.Namespace+"/theirs")
	s.awaitNotEmpty("group", next.Namespace+"/theirs")

	next.setAnnotation("theirs", withDetach)
	next.Delete("theirs")
	s.awaitNotEmpty("network", "/subnets/theirs (meant to stay)")
	s.must(s.Azure.Delete(ourNetworkID + "/subnets/theirs"))
	s.awaitDeleted(ourGroupID)
}

// This API server has no admission policy, so the deletion gets through.
func TestProtectedObjectWaits(t *testing.T) {
	for where, annotate := range map[string]func(*scene, string){
		"on the object":    func(s *scene, annotation string) { s.setAnnotation("profile", annotation) },
		"on its Namespace": (*scene).annotateNamespace,
	} {
		t.Run(where, func(t *testing.T) {
			s := quietScene(t)
			s.Start()
			s.Create("profile", profileSpec, `putless.dev/protect: "false"`)
			s.AwaitReady("profile")
			annotate(s, withProtection)
			s.Delete("profile")
			s.awaitReason("profile", "Reconciling", "Protected", "putless.dev/protect")
			s.wantDeletes(0)
			annotate(s, removalOf(withProtection))
			s.awaitDeleted(profileID)
		})
	}
}

func TestInvalidGuardStallsAndDeletesNothing(t *testing.T) {
	for _, test := range []struct {
		annotation  string
		onNamespace bool
	}{{"adopt", false}, {"protect", false}, {"delete-contents", false}, {"adopt", true}, {"protect", true}} {
		name := "putless.dev/" + test.annotation
		t.Run(test.annotation, func(t *testing.T) {
			s := quietScene(t)
			annotate := func(annotation string) { s.setAnnotation("profile", annotation) }
			if test.onNamespace {
				annotate = s.annotateNamespace
			}
			s.Start()
			s.Create("profile", profileSpec)
			s.AwaitReady("profile")
			annotate(name + ": always")
			s.awaitReason("profile", "Stalled", "InvalidAnnotation", name, `"always"`)
			s.Delete("profile") // This raises the generation, so the next condition is the deletion's.
			s.awaitReason("profile", "Stalled", "InvalidAnnotation", name, `"always"`)
			s.wantDeletes(0)
			annotate(name + ": null")
			s.awaitDeleted(profileID)
		})
	}
}

func TestDeletionWaitsWhereTheRoleCannotReadTheNamespace(t *testing.T) {
	s := quietScene(t)
	s.annotateNamespace(withDetach)
	s.confine(false)
	s.Start()
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")
	s.Delete("profile")
	s.awaitReason("profile", "Reconciling", "NamespaceUnreadable", "detach-on-delete")

	s.setAnnotation("profile", withDetach)
	s.AwaitEmpty()
	s.wantDeletes(0)
}

func TestChildIsWokenWhenItsParentsResourceIsDeleted(t *testing.T) {
	s := quietScene(t)
	s.Start()
	s.createNetworkStack()
	s.Create("by-id", strings.Replace(subnet, "{name: network}", "{id: "+ourNetworkID+"}", 1))
	s.AwaitReady("by-id")
	s.setAnnotation("network", withContents)
	s.Delete("network")
	s.awaitReason("subnet", "Reconciling", "WaitingForParent", "does not exist")
	s.Await(func() (string, bool) {
		versions := s.history("by-id")
		return "by-id is still Ready", versions[len(versions)-1].ready().Status != "True"
	})
}

func TestChildIsRepairedWhileItHoldsItsParent(t *testing.T) {
	s := newScene(t)
	s.Start()
	s.createNetworkStack()
	s.Delete("network")
	s.awaitNotEmpty("network", "/subnet")
	s.Edit(ourSubnetID, `{"properties": {"addressPrefix": "10.0.9.0/24"}}`)
	s.awaitValue(ourSubnetID, "/properties/addressPrefix", "10.0.1.0/24")
	s.AwaitReady("subnet")
}

func TestChildInAnotherShardHoldsItsParentAndIsWoken(t *testing.T) {
	s := newShards(t)
	s.rest.Config.SyncPeriod, s.b.Config.SyncPeriod = time.Hour, time.Hour
	s.Create("group", group)
	s.Create("network", network, withContents)
	s.Create("subnet", subnet, withProtection)
	s.move("subnet", "b")
	s.start()
	s.AwaitReady("subnet")
	s.Delete("network")
	s.awaitNotEmpty("network", "/subnet (protected)")

	s.setAnnotation("subnet", removalOf(withProtection))
	s.awaitReason("subnet", "Reconciling", "WaitingForParent", "does not exist")
}
