package e2e_test

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/testenv"
)

func TestStatusShowsTheFleet(t *testing.T) {
	env := testenv.New(t)
	env.Start()
	env.Create("profile", profileSpec, "putless.dev/on-drift: report")
	env.Create("absent", routes, `{putless.dev/adopt: only}`)
	env.AwaitReady("profile")
	env.AwaitCondition("absent", "Stalled")
	env.Edit(profileID, `{"tags": {"team": "other"}}`)
	env.AwaitCondition("profile", "Drifted")
	env.Stop()
	err := env.Client.Create(t.Context(), &v1alpha1.Baseline{
		ObjectMeta: metav1.ObjectMeta{Name: "proxied"},
		Spec:       v1alpha1.BaselineSpec{ID: routesID, Type: "Microsoft.Network/routeTables", Name: "routes"},
		Status:     v1alpha1.BaselineStatus{Drifted: true, LastDrift: &v1alpha1.Drift{Time: metav1.Now(), Paths: []string{"/tags/\x1b[2J"}}},
	})
	if err != nil {
		t.Fatal(err)
	}

	wantText(t, inspect(t, env, 0, "status"), "ARMResources: 2", "Baselines: 1", "Drifted now (2)", "armresource/profile", "/tags/team",
		"baseline/proxied", `/tags/\u001b[2J`, "Stalled (1)", "NotAdopted", "Drifted lately (2)")
	out := inspect(t, env, 0, "status", "--drifted", "-o", "json")
	if wantText(t, out, `"name":"profile"`, `"paths":["/tags/team"]`); strings.Contains(out, "absent") {
		t.Errorf("an object that has not drifted is shown:\n%s", out)
	}
	wantText(t, inspect(t, env, 2, "status", "--kubeconfig", testenv.BareCluster(t)), "no ARMResource CRD", "no Baseline CRD")
}
