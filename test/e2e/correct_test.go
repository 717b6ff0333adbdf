package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

func (s *scene) awaitCorrectable(name string, want bool) {
	s.t.Helper()
	s.Await(func() (string, bool) {
		obj := s.Get(name)
		return fmt.Sprintf("correctable should be %t in %+v", want, obj.Status), obj.Status.Correctable == want && obj.Status.ObservedGeneration == obj.Generation
	})
}

func (s *scene) wantFixedAddress(name string) {
	s.t.Helper()
	for _, spec := range []string{`{"type": "A.B/c"}`, `{"name": "other"}`, `{"parent": null}`} {
		err := s.Client.Patch(s.t.Context(), s.Get(name), client.RawPatch(types.MergePatchType, []byte(`{"spec": `+spec+`}`)))
		if err == nil || !strings.Contains(err.Error(), "immutable") {
			s.t.Errorf("the edit %s gave %v", spec, err)
		}
	}
}

// wantDeletionOfOnly deletes the object, which must send one DELETE, and to this resource.
func (s *scene) wantDeletionOfOnly(name, id string) {
	s.t.Helper()
	s.Delete(name)
	s.AwaitEmpty()
	if all, own := s.Azure.Counts().Deletes, s.Azure.CountsFor(id).Deletes; all != 1 || own != 1 || s.Azure.Exists(id) {
		s.t.Errorf("Azure had %d DELETEs, %d of them of %s, and holds %q", all, own, id, s.Azure.IDs())
	}
}

func TestAMistypedAddressCanBeCorrectedUntilItIsWritten(t *testing.T) {
	const parent = "parent: {id: " + testenv.Group + "}"
	for name, c := range map[string]struct{ right, wrong, reason, edit string }{
		"type":           {"routeTables", "routeTabels", "InvalidResourceType", "type: Microsoft.Network/routeTables"},
		"type of no ID":  {"routeTables", "routeTables/routes", "InvalidSpec", "type: Microsoft.Network/routeTables"},
		"parent's ID":    {"/rg}", "/gr}", "ResourceGroupNotFound", parent},
		"parent's name":  {parent, "parent: {name: nobody}", "WaitingForParent", "parent: {name: null, id: " + testenv.Group + "}"},
		"a refused name": {"type:", "name: routes-bad\ntype:", "Rejected", "name: null"},
		"another's name": {"type:", "name: theirs\ntype:", "AlreadyExists", "name: null"},
	} {
		t.Run(name, func(t *testing.T) {
			const theirs = providers + "Network/routeTables/theirs"
			s := newScene(t)
			s.must(s.Azure.Put(theirs, `{"location": "westus2"}`))
			s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: routesID + "-bad", Count: armtest.Forever, Status: http.StatusBadRequest, Code: "Rejected"})
			s.Azure.Inject(armtest.Fault{ID: providers + "Network/routeTabels/*", Count: armtest.Forever, Status: http.StatusNotFound, Code: "InvalidResourceType"})
			s.Start()
			s.Create("routes", strings.Replace(routes, c.right, c.wrong, 1))
			s.Await(func() (string, bool) {
				v := version{ARMResource: *s.Get("routes")}
				return fmt.Sprintf("the status is %+v", v.Status), v.ready().Reason == c.reason && v.Status.Correctable
			})

			s.Patch("routes", "spec: {"+c.edit+"}")
			s.ExpectRest("routes", 1)
			if id := s.Get("routes").Status.ID; id != routesID {
				t.Errorf("status.id is %s", id)
			}
			s.wantFixedAddress("routes")
			s.wantDeletionOfOnly("routes", routesID)
		})
	}
}

func TestAPutOfUnknownOutcomeFixesTheAddress(t *testing.T) {
	s := newScene(t)
	s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: routesID, Count: armtest.Forever, Status: http.StatusGatewayTimeout})
	s.Start()
	s.Create("routes", routes)
	s.awaitMore(routesID, 1, putCount)
	s.awaitCorrectable("routes", false)
	s.wantFixedAddress("routes")
}

// The API server goes by the status, which is written between the GET and the first PUT.
func TestAnEditThatCrossesTheFirstSyncLeavesOneResource(t *testing.T) {
	const otherID = providers + "Network/routeTables/other"
	for method, c := range map[string]struct{ written, untouched string }{
		http.MethodGet: {otherID, routesID},
		http.MethodPut: {routesID, otherID},
	} {
		t.Run("during the "+method, func(t *testing.T) {
			s := newScene(t)
			s.Start()
			s.Create("routes", routes+"dependsOn: [{name: absent}]")
			s.awaitCorrectable("routes", true)
			object := s.Get("routes")
			s.Azure.Inject(armtest.Fault{Method: method, ID: routesID, Before: func() {
				err := s.Client.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(`{"spec": {"name": "other"}}`)))
				if tooLate := c.written == routesID; apierrors.IsInvalid(err) != tooLate {
					t.Errorf("the edit gave %v", err)
				}
			}})
			s.Patch("routes", "spec: {dependsOn: null}")
			s.AwaitPuts(c.written, 1)
			s.AwaitReady("routes")
			s.wantDeletionOfOnly("routes", c.written)
			s.wantPuts(c.untouched, 0)
		})
	}
}

// The PUT that Azure refused went to another resource, so it must not count as the first of this one.
func TestACorrectedObjectStillAdopts(t *testing.T) {
	s := newScene(t)
	s.must(s.Azure.Put(routesID, `{"location": "westus2", "tags": {"team": "shop", "owner": "a PUT would erase this"}}`))
	s.Start()
	s.Create("routes", strings.Replace(routes, "/rg}", "/gr}", 1), `putless.dev/adopt: "true"`)
	s.Await(func() (string, bool) {
		v := version{ARMResource: *s.Get("routes")}
		return fmt.Sprintf("the status is %+v", v.Status), v.ready().Reason == "ResourceGroupNotFound" && v.Status.Correctable
	})

	s.Patch("routes", `metadata: {annotations: {putless.dev/paused: "true"}}`) // To stop during a retry would leave its outcome unknown.
	s.Await(func() (string, bool) { return "routes should be paused", s.Get("routes").Status.Paused })
	s.Stop()
	s.Patch("routes", "metadata: {annotations: {putless.dev/paused: null}}")
	wantText(t, inspect(t, s.Env, 1, "plan", "-f", s.manifestFile("routes", routes, `putless.dev/adopt: "true"`)), "Plan: 1 to adopt.")
	s.Patch("routes", "spec: {"+inGroup+"}")
	s.Start()
	s.ExpectRest("routes", 0)
}

// While a restored object waits for its parent, the ID in its backup must not bind it, or its children, to the old place.
func TestRestoredChildrenFollowTheirParentToAnotherSubscription(t *testing.T) {
	s := newScene(t)
	s.Start()
	s.Create("group", group)
	s.Create("network", network)
	s.Create("subnet", subnet+"dependsOn: [{name: profile}]")
	s.Create("profile", profileSpec)
	oldID := s.AwaitReady("subnet")
	moved, profile := s.Get("group"), s.Get("profile")
	const elsewhere = "/subscriptions/11111111-1111-1111-1111-111111111111"
	moved.Spec.Parent = &v1alpha1.Parent{ID: elsewhere}
	s.loseAndRestore(s.Get("network"), s.Get("subnet"))
	s.lose(moved)
	s.lose(profile)
	before := s.Azure.CountsFor(oldID)

	s.Start()
	s.awaitReason("network", "Reconciling", "WaitingForParent")
	s.awaitReason("subnet", "Reconciling", "WaitingForParent")
	s.restore(moved)
	s.AwaitReady("network")
	s.awaitReason("subnet", "Reconciling", "WaitingForDependency")
	s.restore(profile)
	if id := s.AwaitReady("subnet"); !strings.HasPrefix(id, elsewhere) {
		t.Errorf("the subnet is %s", id)
	}
	if since := s.Azure.CountsFor(oldID).Since(before); since.Total() > 0 {
		t.Errorf("the old subnet had %+v", since)
	}
}
