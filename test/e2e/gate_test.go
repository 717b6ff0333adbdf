package e2e_test

import (
	"net/http"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/armtest"
)

const (
	withReport = "putless.dev/on-drift: report"
	hotfix     = `{"tags": {"team": "hotfix"}}`
)

func TestObjectCannotLiftItsNamespacesRestraint(t *testing.T) {
	for name, c := range map[string]struct{ namespace, object, condition, reason string }{
		"a pause": {withPause, `putless.dev/paused: "false"`, "Reconciling", "Paused"},
		"skip":    {"putless.dev/reconcile-policy: skip", withDetach + ", putless.dev/adopt: 'true'", "Drifted", "Changed"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.must(s.Azure.Put(profileID, `{"location": "global", "tags": {"team": "other"}}`))
			s.annotateNamespace(c.namespace + ", putless.dev/adopt: 'true'")
			s.Start()
			s.Create("profile", profileSpec, "{"+c.object+"}")
			s.awaitReason("profile", c.condition, c.reason)
			s.AwaitSyncs(profileID, 3)
			s.wantOnlyReads()

			s.annotateNamespace(removalOf(c.namespace))
			s.awaitValue(profileID, "/tags/team", "shop")
		})
	}
}

func TestRestraintThatIsSetDuringTheReadHoldsThePut(t *testing.T) {
	for annotation, value := range map[string]string{"paused": "true", "on-drift": "report", "reconcile-policy": "skip"} {
		t.Run(annotation, func(t *testing.T) {
			s := restingScene(t, "profile", profileSpec)
			s.Stop()
			s.Edit(profileID, hotfix)
			patch := client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"annotations": {"putless.dev/`+annotation+`": "`+value+`"}}}`))
			s.Azure.Inject(armtest.Fault{Method: http.MethodGet, ID: profileID, After: s.hook(func() error {
				return s.Client.Patch(t.Context(), s.namespace(), patch)
			})})
			s.Start()
			s.AwaitCondition("profile", "Drifted", "/tags/team")
			s.AwaitSyncs(profileID, 3)
			s.wantPuts(profileID, 1)

			s.annotateNamespace("putless.dev/" + annotation + ": null")
			s.awaitValue(profileID, "/tags/team", "shop")
		})
	}
}

func TestDriftIsReportedWhileAnEditWaitsUnderAPause(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	s.setAnnotation("profile", withPause)
	s.Patch("profile", `spec: {body: {tags: {tier: gold}}}`)
	s.awaitReason("profile", "Reconciling", "Paused", "RequestChanged")
	s.Edit(profileID, hotfix)
	s.AwaitCondition("profile", "Drifted", "/tags/team")
	s.wantPuts(profileID, 1)
}

func TestOldApprovalRepairsNothingAfterTheKeyIsLost(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	s.setAnnotation("profile", withReport+", putless.dev/force-put: last-year")
	s.ExpectRest("profile", 2)
	s.Edit(profileID, hotfix)
	s.AwaitCondition("profile", "Drifted", "/tags/team")

	s.Stop()
	s.loseKey()
	s.Start()
	s.awaitReason("profile", "Drifted", "Differs", "/tags/team")
	s.Restart()
	s.AwaitSyncs(profileID, 3)
	s.wantPuts(profileID, 2)

	s.setAnnotation("profile", "putless.dev/force-put: today")
	s.awaitNoDrift("profile")
	s.ExpectRest("profile", 3)
	wantValue(t, s.Env, profileID, "/tags/team", "shop")
}

func TestEditThatCannotBeToldFromDriftIsNotCalledReady(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	s.setAnnotation("profile", withReport)
	s.Stop()
	s.loseKey()
	s.Patch("profile", `spec: {body: {tags: {team: new}}}`)
	s.Start()
	s.awaitReason("profile", "Reconciling", "Reported", "force-put")
	s.AwaitSyncs(profileID, 3)
	s.awaitReason("profile", "Reconciling", "Reported")
	s.wantPuts(profileID, 1)

	s.setAnnotation("profile", "putless.dev/force-put: approved")
	s.ExpectRest("profile", 2)
	wantValue(t, s.Env, profileID, "/tags/team", "new")
}

func TestHeirThatMayOnlyAdoptOverwritesNothing(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	s.Create("new", inGroup+`
type: Microsoft.Network/trafficManagerProfiles
apiVersion: "2022-04-01"
name: profile
body: {location: global, tags: {team: other}}
`, "putless.dev/adopt: only")
	s.awaitReason("new", "Stalled", "DuplicateResource")
	s.Delete("profile")
	s.AwaitEvent("profile", "HandedOver", "new")
	s.awaitReason("new", "Stalled", "NotAdopted", "/tags/team")

	s.Delete("new")
	s.awaitObjectGone("new")
	s.wantPuts(profileID, 1)
	s.wantDeletes(0)
}
