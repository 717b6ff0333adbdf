package e2e_test

import (
	"net/http"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/armtest"
)

const (
	originACL = `{"defaultAction":"Deny","ipRules":[{"value":"203.0.113.7"}]}`
	aclPath   = "/properties/networkAcls"
)

// partlyAdopted has adopted, with no PUT, an origin of which the body declares only the host.
func partlyAdopted(t *testing.T) *scene {
	t.Helper()
	s := newScene(t)
	s.must(s.Azure.Put(originID, `{"tags": {"team": "edge"}, "properties": {"host": "old.example", "networkAcls": `+originACL+`}}`))
	s.Start()
	s.Create("origin", originSpec, `putless.dev/adopt: "true"`)
	s.ExpectRest("origin", 0)
	return s
}

func TestAdoptionWithAPartialBodyErasesNothing(t *testing.T) {
	s := partlyAdopted(t)
	s.Edit(originID, `{"tags": {"owner": "ann"}}`)
	s.AwaitEvent("origin", "UndeclaredChanged", "/tags/owner")
	s.ExpectRest("origin", 0)
	if found, count := s.Get("origin").Status.LastDrift, s.Counter("putless_undeclared_changes_total"); found == nil || !found.Kept || count != 1 {
		t.Errorf("status.lastDrift is %+v, and the counter %d", found, count)
	}

	s.Edit(originID, `{"properties": {"host": "other.example"}}`)
	s.awaitValue(originID, "/properties/host", "old.example")
	s.ExpectRest("origin", 1)
	wantValue(t, s.Env, originID, aclPath, originACL)
	wantValue(t, s.Env, originID, "/tags", `{"owner":"ann","team":"edge"}`)

	s.Patch("origin", `{metadata: {annotations: {putless.dev/undeclared: reset, putless.dev/force-put: now}}}`)
	s.awaitValue(originID, aclPath, "")
}

func TestUnreadableResourceGetsNoPutUnderKeep(t *testing.T) {
	s := partlyAdopted(t)
	s.Patch("origin", `spec: {body: {properties: {host: second.example}}}`)
	s.ExpectRest("origin", 1)

	relent := s.Azure.Inject(armtest.Fault{Method: http.MethodGet, ID: originID, Count: armtest.Forever, Status: http.StatusForbidden, Code: "AuthorizationFailed"})
	s.AwaitSyncs(originID, 1)
	s.Patch("origin", `spec: {body: {properties: {host: third.example}}}`)
	s.AwaitSyncs(originID, 3)
	s.wantPuts(originID, 1)

	relent()
	s.Patch("origin", `metadata: {annotations: {synced-at: now}}`)
	s.awaitValue(originID, "/properties/host", "third.example")
	wantValue(t, s.Env, originID, aclPath, originACL)
}

func TestInvalidUndeclaredStallsAndWritesNothing(t *testing.T) {
	s := newScene(t)
	onNamespace := func(value string) {
		s.must(s.Client.Patch(t.Context(), s.NamespaceObject(),
			client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"annotations": {"putless.dev/undeclared": "`+value+`"}}}`))))
	}
	onNamespace("Kept")
	s.Start()
	s.Create("origin", originSpec, "putless.dev/undeclared: merge")
	s.awaitReason("origin", "Stalled", "InvalidAnnotation", "putless.dev/undeclared", "merge", "keep", "reset")
	s.Patch("origin", "metadata: {annotations: {putless.dev/undeclared: null}}")
	s.awaitReason("origin", "Stalled", "InvalidAnnotation", "putless.dev/undeclared", "Kept")
	s.wantPuts(originID, 0)

	onNamespace("keep")
	s.ExpectRest("origin", 1)
	s.Edit(originID, `{"tags": {"owner": "ann"}}`)
	s.AwaitEvent("origin", "UndeclaredChanged", "/tags/owner")
	s.ExpectRest("origin", 1)
}

func TestDeletionFromOutsideIsDrift(t *testing.T) {
	s := restingScene(t, "origin", originSpec)
	s.AwaitSyncs(originID, 2)
	if count := s.Counter("putless_deleted_outside_total"); count != 0 {
		t.Errorf("the first creation counted as %d deletions", count)
	}
	s.must(s.Azure.Delete(originID))
	s.AwaitEvent("origin", "DeletedOutside")
	s.AwaitPuts(originID, 2)
	s.ExpectRest("origin", 2)
	if found, count := s.Get("origin").Status.LastDrift, s.Counter("putless_deleted_outside_total"); found == nil || !found.Deleted || count != 1 {
		t.Errorf("status.lastDrift is %+v, and the counter %d", found, count)
	}
}

func TestImmutableEditStallsAndDriftIsStillReported(t *testing.T) {
	s := newScene(t)
	s.Azure.Define(originType, func(b *armtest.Behavior) { b.Immutable = []string{"/properties/host"} })
	s.Start()
	s.Create("origin", originSpec)
	s.Patch("origin", `spec: {body: {properties: {tls: "1.2"}}}`)
	s.awaitValue(originID, "/properties/tls", "1.2")
	s.AwaitReady("origin")

	s.Patch("origin", `spec: {body: {properties: {host: new.example}}}`)
	s.awaitReason("origin", "Stalled", "PropertyChangeNotAllowed")
	s.Edit(originID, `{"properties": {"tls": "1.0"}}`)
	s.AwaitCondition("origin", "Drifted", "/properties/tls")

	s.Patch("origin", `spec: {body: {properties: {host: old.example}}}`)
	s.awaitValue(originID, "/properties/tls", "1.2")
	s.awaitReason("origin", "Ready", "Synced")
}
