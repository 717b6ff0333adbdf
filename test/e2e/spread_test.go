package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/reconciler"
)

const (
	reportDrift = "putless.dev/on-drift: report"
	openToAll   = `{"tags": {"team": "0.0.0.0/0"}}`
	teamIsShop  = `{"tags": {"team": "shop"}}`
)

func (s *scene) awaitDriftOfSource() {
	s.t.Helper()
	s.awaitReason("profile", "Reconciling", "WaitingForValue", `ARMResource "routes" has drifted`)
}

func TestAReferrerWaitsWhileItsSourceIsDrifted(t *testing.T) {
	for name, restraint := range map[string]string{"report": reportDrift, "pause": `putless.dev/paused: "true"`, "skip": "putless.dev/reconcile-policy: skip"} {
		t.Run(name, func(t *testing.T) {
			s := restingScene(t, "routes", routes)
			s.Create("profile", profileSpec+copyOfTeam, reportDrift)
			s.AwaitReady("profile")
			s.Patch("routes", "metadata: {annotations: {"+restraint+"}}")
			s.AwaitSyncs(routesID, 2)
			s.Edit(profileID, `{"tags": {"team": "hotfix"}}`)

			s.Edit(routesID, openToAll)
			s.awaitDriftOfSource()
			s.Restart()
			s.AwaitSyncs(routesID, 3)
			s.Edit(routesID, teamIsShop)
			s.AwaitReady("profile")

			// This time no condition tells of the drift when the referrer first reads its source.
			s.Stop()
			s.Edit(routesID, openToAll)
			s.Start()
			s.awaitDriftOfSource()
			s.Edit(routesID, teamIsShop)
			s.ExpectRest("profile", 1)
			wantValue(t, s.Env, profileID, "/tags/team", "hotfix")
		})
	}
}

func TestANewReferrerHasItsSourceSyncedBeforeItTakesAChangedValue(t *testing.T) {
	s := newScene(t)
	s.Config.SyncPeriod = reconciler.Never
	s.Start()
	s.Create("routes", routes, reportDrift)
	s.AwaitReady("routes")
	s.Edit(routesID, openToAll)
	s.Create("profile", profileSpec+copyOfTeam)
	s.awaitDriftOfSource()

	s.Create("by-id", routes+"dependsOn: [{name: routes}]\nvaluesFrom: [{path: /tags/of, resourceRef: {name: routes, path: /id}}]")
	s.AwaitReady("by-id")
	s.wantPuts(profileID, 0)

	s.Patch("routes", "spec: {body: {tags: {team: 0.0.0.0/0}}}")
	s.AwaitReady("profile")
	wantValue(t, s.Env, profileID, "/tags/copy", "0.0.0.0/0")
}

func TestDriftDoesNotSpreadToAnotherShard(t *testing.T) {
	s := newShards(t)
	s.rest.Config.SyncPeriod = reconciler.Never
	s.Create("routes", routes, reportDrift)
	s.Create("profile", profileSpec+copyOfTeam)
	s.move("profile", "b")
	s.start()
	s.AwaitReady("profile")

	s.Edit(routesID, openToAll)
	s.awaitReason("profile", "Reconciling", "WaitingForValue", `"routes" has changed in Azure`)
	s.Patch("routes", "metadata: {annotations: {synced-at: now}}")
	s.awaitDriftOfSource()

	s.Patch("routes", "metadata: {annotations: {putless.dev/force-put: approved}}")
	s.AwaitReady("profile")
	s.AwaitSyncs(profileID, 2)
	s.wantPuts(profileID, 1)

	s.Edit(routesID, openToAll)
	s.Patch("routes", "metadata: {annotations: {synced-at: later}}")
	s.awaitDriftOfSource()
	s.Delete("profile")
	s.Await(func() (string, bool) {
		return "the referrer's resource should be deleted", s.Azure.CountsFor(profileID).Deletes > 0
	})
}

func TestADriftedExportReachesWorkloadsAndNoRequest(t *testing.T) {
	s := newScene(t)
	s.Start()
	const exports = "exports: [{configMapName: info, key: team, path: /tags/team}, {configMapName: info, key: place, path: /location}"
	s.Create("routes", routes+exports+"]", reportDrift)
	s.Create("profile", profileSpec+"valuesFrom: [{path: /tags/copy, configMapKeyRef: {name: info, key: team}}]")
	s.AwaitReady("profile")

	s.Edit(routesID, openToAll)
	s.awaitDriftOfSource()
	s.Await(func() (string, bool) {
		exported := &corev1.ConfigMap{}
		err := s.Client.Get(t.Context(), client.ObjectKey{Name: "info"}, exported)
		return fmt.Sprintf("the export is %v (%v)", exported.Data, err), exported.Data["team"] == "0.0.0.0/0"
	})
	s.Restart()
	s.Patch("routes", "spec: {"+exports+", {configMapName: info, key: id, path: /id}]}")
	s.Create("by-place", routes+"valuesFrom: [{path: /tags/place, configMapKeyRef: {name: info, key: place}}, {path: /tags/of, configMapKeyRef: {name: info, key: id}}]")
	s.AwaitReady("by-place")
	s.ExpectRest("routes", 1)
	s.awaitDriftOfSource()

	s.Patch("routes", "metadata: {annotations: {putless.dev/force-put: approved}}")
	s.ExpectRest("profile", 1)
}

func TestPlanKnowsWhenAReferrerWaitsForDrift(t *testing.T) {
	s := newPlannedStack(t)
	source := func(annotations string) {
		s.table("a", "a", annotations, "team: shop", "")
		s.manifests["a"] = strings.Replace(s.manifests["a"], "valuesFrom:", "exports: [{configMapName: info, key: team, path: /tags/team}], valuesFrom:", 1)
	}
	want := func(actions map[string]string) {
		t.Helper()
		if diff := cmp.Diff(actions, s.actions()); diff != "" {
			t.Error(diff)
		}
	}
	source(reportDrift)
	s.table("copy", "copy", "", "", "{path: /tags/team, resourceRef: {name: a, path: /tags/team}}")
	s.table("reader", "reader", "", "", "{path: /tags/team, configMapKeyRef: {name: info, key: team}}")
	s.env.Start()
	s.apply()
	s.env.AwaitReady("copy")
	s.env.AwaitReady("reader")
	s.env.Stop()

	s.env.Edit(s.id("a"), openToAll)
	want(map[string]string{"a": "withhold", "copy": "stall"})
	s.env.Start()
	s.env.AwaitCondition("reader", "Reconciling", "has drifted")
	s.env.AwaitCondition("a", "Drifted")
	s.env.Stop()
	want(map[string]string{"a": "withhold", "copy": "stall", "reader": "stall"})

	source(reportDrift + ", putless.dev/force-put: approved")
	want(map[string]string{"a": "update", "copy": "update", "reader": "update"})
}
