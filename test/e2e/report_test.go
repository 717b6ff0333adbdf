package e2e_test

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (s *scene) awaitNoDrift(name string) {
	s.t.Helper()
	s.Await(func() (string, bool) {
		drifted := meta.FindStatusCondition(s.Get(name).Status.Conditions, "Drifted")
		return fmt.Sprintf("%s still has %+v", name, drifted), drifted == nil
	})
}

func TestDriftIsReportedUntilARepairIsApproved(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	s.Patch("profile", `metadata: {annotations: {putless.dev/on-drift: report}}`)
	s.AwaitSyncs(profileID, 2)
	s.Edit(profileID, `{"tags": {"team": "other"}}`)
	s.AwaitCondition("profile", "Drifted", "/tags/team")
	s.AwaitEvent("profile", "Drifted", "/tags/team")
	s.ExpectRest("profile", 1)

	s.Patch("profile", `metadata: {annotations: {putless.dev/force-put: approved}}`)
	s.awaitNoDrift("profile")
	s.ExpectRest("profile", 2)
	wantValue(t, s.Env, profileID, "/tags/team", "shop")

	s.must(s.Azure.Delete(profileID))
	s.AwaitCondition("profile", "Drifted", "deleted")
	s.AwaitSyncs(profileID, 3)
	s.wantPuts(profileID, 2)
	if recent := s.Get("profile").Status.RecentDrifts; len(recent) != 2 || !slices.Equal(recent[1].Paths, []string{"/tags/team"}) {
		t.Errorf("status.recentDrifts is %+v", recent)
	}
}

func TestDriftShowsUnderSkip(t *testing.T) {
	s := newScene(t)
	s.must(s.Azure.Put(profileID, `{"location": "global", "tags": {"team": "other"}}`))
	s.Start()
	s.Create("profile", profileSpec, skipPolicy)
	s.AwaitCondition("profile", "Drifted", "/tags/team")
	s.ExpectRest("profile", 0)
	s.Edit(profileID, `{"tags": {"team": "shop"}}`)
	s.awaitNoDrift("profile")
	s.must(s.Azure.Delete(profileID))
	s.AwaitCondition("profile", "Drifted", "deleted")
}

func TestPausedNamespaceHoldsEditsAndDeletions(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	pause := func(value string) {
		patch := client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"annotations": {"putless.dev/paused": "`+value+`"}}}`))
		s.must(s.Client.Patch(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}}, patch))
	}
	pause("true")
	s.awaitReason("profile", "Ready", "Paused")
	s.Patch("profile", `spec: {body: {tags: {team: new}}}`)
	s.awaitReason("profile", "Reconciling", "Paused", "RequestChanged")
	s.AwaitSyncs(profileID, 3)
	s.Delete("profile")
	s.awaitReason("profile", "Reconciling", "Paused", "deletion")
	if counts := s.Azure.CountsFor(profileID); counts.Puts != 1 || counts.Deletes != 0 {
		t.Errorf("while paused, Azure had %+v", counts)
	}
	pause("false")
	s.awaitDeleted(profileID)
}

func TestAdoptOnlyStallsAndSaysWhatDiffers(t *testing.T) {
	s := newScene(t)
	s.must(s.Azure.Put(profileID, `{"location": "global", "tags": {"team": "other", "owner": "ops"}}`))
	s.Start()
	s.Create("profile", profileSpec, `{putless.dev/adopt: only, putless.dev/reconcile-polcy: skip}`)
	s.awaitReason("profile", "Stalled", "NotAdopted", "/tags/team")
	s.AwaitEvent("profile", "UnknownAnnotation", "putless.dev/reconcile-polcy")
	s.Patch("profile", `spec: {body: {tags: {team: other}}}`)
	s.ExpectRest("profile", 0)
	if leftOut := s.Get("profile").Status.LeftOut; !slices.Contains(leftOut, "/tags/owner") {
		t.Errorf("status.leftOut is %q", leftOut)
	}
}
