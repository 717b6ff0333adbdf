package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"
)

const lockedTag = "{path: /tags/k, secretKeyRef: {name: s, key: k}}"

// restingStack has a stopped operator, and objects that it has brought to rest.
func restingStack(t *testing.T) *plannedStack {
	s := newPlannedStack(t)
	s.env.SetSecret("s", "k", "hunter2")
	s.table("database", "database", "", "team: shop", "")
	s.table("locked", "locked", "", "team: shop", lockedTag)
	s.table("report", "report", "putless.dev/on-drift: report", "team: shop", "")
	s.apply()
	s.env.Start()
	for name := range s.manifests {
		s.env.AwaitSyncs(s.env.AwaitReady(name), 2)
	}
	s.env.Stop()
	return s
}

func TestPlanForAJobThatMayReadOnlyTheObjects(t *testing.T) {
	s := restingStack(t)
	viewer := "--kubeconfig=" + viewerKubeconfig(t, s.env)
	wantText(t, s.plan(0, viewer), "No changes: 3 unchanged.", "for 3 of the objects, only the declared values", "may not read the Namespace")
	wantText(t, s.plan(0, viewer, "-o", "json"), `"unread":["/tags/k"]`, `"partial":true`)

	want := func(actions map[string]string) {
		t.Helper()
		if diff := cmp.Diff(actions, s.actions(viewer)); diff != "" {
			t.Error("with little access:", diff)
		}
		if diff := cmp.Diff(actions, s.actions()); diff != "" {
			t.Error("with full access:", diff)
		}
	}
	s.env.Edit(s.id("locked"), `{"tags": {"team": "outsider"}}`)
	s.env.Edit(s.id("report"), `{"tags": {"team": "outsider"}}`)
	s.table("database", "database", "", "", "") // Azure has all that this declares.
	s.table("new", "new", "", "", lockedTag)
	want(map[string]string{"locked": "update", "report": "withhold", "database": "update", "new": "create"})

	s.table("report", "report", "putless.dev/on-drift: report, putless.dev/force-put: now", "team: shop", "")
	s.table("locked", "locked", "putless.dev/paused: 'true'", "team: shop", lockedTag)
	delete(s.manifests, "database")
	want(map[string]string{"locked": "withhold", "report": "update", "database": "delete", "new": "create"})
}

func TestPlanShowsTheOutsideChangeThatAnEditUndoes(t *testing.T) {
	s := restingStack(t)
	s.env.Edit(s.id("database"), `{"tags": {"incident": "4711"}}`)
	s.table("database", "database", "", "team: web", "")
	wantText(t, s.plan(1), `/tags/incident: "4711"`, "also undoes what was changed in Azure at /tags/incident")
}

// Azure shows all that the edited body declares, so only the status tells that a PUT is owed.
func TestPlanWithLittleAccessSeesAPutThatAPauseHoldsBack(t *testing.T) {
	s := restingStack(t)
	s.table("database", "database", "putless.dev/paused: 'true'", "", "")
	s.apply()
	s.env.Start()
	s.env.Await(func() (string, bool) {
		conditions := s.env.Get("database").Status.Conditions
		return fmt.Sprint(conditions), meta.IsStatusConditionFalse(conditions, "Ready")
	})
	s.env.Stop()
	viewer := "--kubeconfig=" + viewerKubeconfig(t, s.env)
	wantText(t, inspect(t, s.env, 1, "diff", "database", viewer), "held back")
	s.table("database", "database", "", "", "")
	if diff := cmp.Diff(map[string]string{"database": "update"}, s.actions(viewer)); diff != "" {
		t.Error(diff)
	}
}

func TestPlanCannotTellWhatSOPSHasEncrypted(t *testing.T) {
	s := restingStack(t)
	s.manifests["secret"] = "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {k: 'ENC[AES256_GCM,data:eA==,type:str]'}, sops: {version: 3.9.0}}\n"
	for _, access := range [][]string{nil, {"--kubeconfig=" + viewerKubeconfig(t, s.env)}} {
		if diff := cmp.Diff(map[string]string{"locked": "unknown"}, s.actions(access...)); diff != "" {
			t.Error(access, diff)
		}
		wantText(t, s.plan(1, access...), "? /tags/k is encrypted")
	}
}

func TestPlanPrunesWhatHasNoManifestLeft(t *testing.T) {
	s := restingStack(t)
	empty := t.TempDir()
	wantText(t, inspect(t, s.env, 1, "plan", "-f", empty, "--prune", "-l", "app=shop"), "3 to delete")

	other := "{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default}}"
	if err := os.WriteFile(filepath.Join(empty, "other.yaml"), []byte(other), 0o600); err != nil {
		t.Fatal(err)
	}
	wantText(t, inspect(t, s.env, 1, "plan", "-f", empty, "--prune", "-l", "app=shop", "--namespace="), "3 to delete")
	wantText(t, inspect(t, s.env, 0, "plan", "-f", empty, "--prune", "-l", "app=shop", "--namespace=default"), "the namespace "+s.env.Namespace+" has objects that match")
}

func TestPlanSaysWhatCannotBeChangedAndWhatValidateFinds(t *testing.T) {
	s := restingStack(t)
	clean := s.manifests["database"]
	s.manifests["database"] = strings.Replace(clean, "westus2", "West US 2", 1)
	if out := s.plan(1); strings.Contains(out, "in place") {
		t.Error(out)
	}
	s.manifests["database"] = strings.Replace(clean, "westus2", "eastus", 1)
	wantText(t, s.plan(1), "! /location cannot be changed in place")

	schemas, err := filepath.Abs("../../pkg/validate/testdata/schemas")
	if err != nil {
		t.Fatal(err)
	}
	s.manifests["database"] = strings.Replace(clean, "location:", "properties: {mode: Strikt}, location:", 1)
	for _, format := range []string{"text", "json", "markdown"} {
		wantText(t, s.plan(1, "--schemas", schemas, "-o", format), "Did you mean Strict?")
	}
	s.manifests["database"] = clean
	wantText(t, s.plan(1, "--schemas=default", fmt.Sprint("--cache-dir=", t.TempDir())), "has not been downloaded", "Errors in the manifests: 3.")
}
