package e2e_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/pkg/testenv"
)

// plannedStack is a set of manifests by name. Its resources are named after the namespace, since a plan looks for duplicates in all.
type plannedStack struct {
	t         *testing.T
	env       *testenv.Env
	manifests map[string]string
}

func newPlannedStack(t *testing.T) *plannedStack {
	return &plannedStack{t: t, env: testenv.New(t), manifests: map[string]string{}}
}

func (s *plannedStack) id(resource string) string {
	return testenv.Group + "/providers/Microsoft.Network/routeTables/" + s.env.Namespace + resource
}

func (s *plannedStack) table(name, resource, annotations, tags, valuesFrom string) {
	s.manifests[name] = fmt.Sprintf(`apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata: {name: %s, labels: {app: shop}, annotations: {%s}}
spec: {type: Microsoft.Network/routeTables, apiVersion: "2024-05-01", name: %s, parent: {id: %s}, body: {location: westus2, tags: {%s}}, valuesFrom: [%s]}
`, name, annotations, s.env.Namespace+resource, testenv.Group, tags, valuesFrom)
}

func (s *plannedStack) plan(code int, args ...string) string {
	s.t.Helper()
	file := filepath.Join(s.t.TempDir(), "stack.yaml")
	if err := os.WriteFile(file, []byte(strings.Join(slices.Collect(maps.Values(s.manifests)), "---\n")), 0o600); err != nil {
		s.t.Fatal(err)
	}
	return inspect(s.t, s.env, code, append([]string{"plan", "-f", file, "--prune", "-l", "app=shop"}, args...)...)
}

// actions returns the action for each object that is not unchanged.
func (s *plannedStack) actions(args ...string) map[string]string {
	s.t.Helper()
	var plan struct {
		Objects []struct{ Name, Action string }
	}
	out := s.plan(1, append(args, "-o", "json")...)
	if err := json.Unmarshal([]byte(out), &plan); err != nil || strings.Contains(out, "hunter") {
		s.t.Fatalf("the plan is not JSON, or shows a secret: %v\n%s", err, out)
	}
	actions := map[string]string{}
	for _, object := range plan.Objects {
		if object.Action != "unchanged" {
			actions[strings.TrimPrefix(object.Name, s.env.Namespace+"/")] = object.Action
		}
	}
	return actions
}

func (s *plannedStack) apply() {
	s.t.Helper()
	for _, text := range s.manifests {
		object := &unstructured.Unstructured{}
		err := yaml.Unmarshal([]byte(text), object)
		if err == nil {
			err = s.env.Client.Patch(s.t.Context(), object, client.RawPatch(types.ApplyPatchType, []byte(text)), client.FieldOwner("test"))
		}
		if err != nil {
			s.t.Fatal(err)
		}
	}
}

func TestPlanNamesExactlyTheWritesThatFollow(t *testing.T) {
	s := newPlannedStack(t)
	env, random := s.env, rand.New(rand.NewPCG(1, 3))
	names := []string{"a", "b", "copy", "locked"}
	edits := []func(round int){
		func(n int) { s.table("a", "a", "", fmt.Sprintf("team: t%d", n), "") },
		func(n int) { s.table("b", "b", "", fmt.Sprintf("team: shop, k%d: v", n), "") },
		func(n int) {
			s.manifests["secret"] = fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: hunter%d}}\n", n)
		},
		func(n int) { env.Edit(s.id("b"), fmt.Sprintf(`{"tags": {"team": "outsider%d"}}`, n)) },
		func(n int) {
			names = append(names, fmt.Sprint("new", n))
			s.table(names[len(names)-1], names[len(names)-1], "", "", "")
		},
	}
	s.table("copy", "copy", "", "", "{path: /tags/team, resourceRef: {name: a, path: /tags/team}}")
	s.table("locked", "locked", "", "", "{path: /tags/k, secretKeyRef: {name: s, key: k}}")

	order := append([]int{0, 1, 2}, random.Perm(len(edits))...)
	for round, chosen := range [][]int{order[:3], order[3:5], order[5:7], order[7:]} {
		for _, edit := range chosen {
			edits[edit](round)
		}
		planned, before := s.actions(), map[string]int{}
		for _, name := range names {
			before[name] = env.Azure.CountsFor(s.id(name)).Puts
		}
		s.apply()
		env.Start()
		for _, name := range names {
			env.Await(func() (string, bool) {
				return name + " had no PUT", planned[name] == "" || env.Azure.CountsFor(s.id(name)).Puts > before[name]
			})
		}
		written := map[string]string{}
		for _, name := range names {
			env.AwaitSyncs(env.AwaitReady(name), 2)
			env.AwaitReady(name)
			if puts := env.Azure.CountsFor(s.id(name)).Puts; puts > before[name] && before[name] == 0 {
				written[name] = "create"
			} else if puts > before[name] {
				written[name] = "update"
			}
		}
		env.Stop()
		if diff := cmp.Diff(planned, written); diff != "" {
			t.Fatalf("edits %v (-planned +written):\n%s", chosen, diff)
		}
	}
	wantText(t, s.plan(0), "No changes: 5 unchanged.")
}

func TestPlanTellsDeletionFromDetachmentAndStalls(t *testing.T) {
	s := newPlannedStack(t)
	annotations := map[string]string{"doomed": "", "old": "", "edited": "", "frozen": "", "kept": "putless.dev/reconcile-policy: detach-on-delete"}
	for name, annotation := range annotations {
		s.table(name, name, annotation, "team: shop, tier: gold", "")
	}
	s.apply()
	s.env.Start()
	for name := range annotations {
		s.env.AwaitReady(name)
	}
	s.env.Stop()
	s.env.Patch("frozen", `metadata: {annotations: {putless.dev/paused: "true"}}`)
	if err := s.env.Azure.Put(s.id("found"), `{"location": "westus2", "tags": {"team": "shop", "owner": "ann"}}`); err != nil {
		t.Fatal(err)
	}

	clear(s.manifests)
	s.table("renamed", "old", "", "team: shop, tier: gold", "")
	s.table("edited", "edited", "", "team: web", "")
	s.table("twin", "edited", "", "", "")
	s.table("found", "found", "putless.dev/adopt: only", "team: shop", "")
	s.table("absent", "absent", "putless.dev/adopt: only", "", "")
	s.table("watched", "watched", "putless.dev/reconcile-policy: skip", "", "")
	want := map[string]string{
		"doomed": "delete", "old": "detach", "kept": "detach", "frozen": "withhold",
		"edited": "update", "twin": "stall", "found": "adopt", "absent": "stall", "watched": "withhold",
	}
	if diff := cmp.Diff(want, s.actions()); diff != "" {
		t.Error(diff)
	}
	out := s.plan(1)
	wantText(t, out, `- /tags/team: "shop"`, `+ /tags/team: "web"`, `- /tags/tier: "gold" (no longer sent)`, "= /tags/owner")
	wantText(t, s.plan(1, "--operator-namespace", "default"), "has no Secret putless-key")
	if diff := cmp.Diff(want, s.actions("--operator-namespace", "default")); diff != "" {
		t.Error("without the key:", diff)
	}
}

func TestPlanFollowsParentsAndExportsThatDoNotExistYet(t *testing.T) {
	s := newPlannedStack(t)
	const header = "apiVersion: putless.dev/v1alpha1\nkind: ARMResource\n"
	s.manifests["group"] = header + "metadata: {name: group}\nspec: {name: " + s.env.Namespace + ", " + group[1:] + "\n"
	s.manifests["network"] = header + "metadata: {name: network}\nspec:" +
		strings.ReplaceAll(network+"exports: [{configMapName: out, key: guid, path: /properties/resourceGuid}]", "\n", "\n  ") + "\n"
	s.table("user", "user", "", "", "{path: /tags/guid, configMapKeyRef: {name: out, key: guid}}, {path: /tags/id, resourceRef: {name: network, path: /id}}")
	s.table("orphan", "orphan", "", "", "{path: /tags/id, resourceRef: {name: nobody, path: /id}}")
	wantText(t, s.plan(1), "3 to create", `"guid":"(known after apply)"`, `/virtualNetworks/network"`, "? /tags/guid", `ARMResource "nobody" does not exist`)
}
