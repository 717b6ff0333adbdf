package demo

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/putless/putless/pkg/kube/manifestfile"
)

const secretA = `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}}`

func armResource(spec string) string {
	return "---\napiVersion: putless.dev/v1alpha1\nkind: ARMResource\nmetadata: {name: a}\nspec: {type: A.B/c, " + spec + "}\n"
}

// planOf goes from a file to a plan, as the demo does but for the API server.
func planOf(text string) (*plan, error) {
	manifests, err := manifestfile.Parse("f.yaml", []byte(text))
	if err == nil {
		manifests, err = prepare(manifests, func(string, ...any) {})
	}
	if err != nil {
		return nil, err
	}
	var resources []*resource
	for _, m := range manifests {
		r := &resource{manifest: m}
		if err := json.Unmarshal([]byte(jsonText(m.Object)), &r.object); err != nil {
			return nil, err
		}
		resources = append(resources, r)
	}
	return newPlan(resources, manifests)
}

func TestBadFilesNameThePlaceAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		secretA + "\n---\na: [":           "f.yaml, document 2: line 3",
		"kind: A\nkind: B":                "line 2: a key appears twice",
		"resources: []":                   "f.yaml: line 1: not a Kubernetes object",
		"name: caf\xe9":                   "f.yaml: line 1: not UTF-8",
		secretA:                           "no ARMResource",
		armResource("") + armResource(""): "document 2: ARMResource a: it is already declared in f.yaml, document 1",
		armResource("parent: {name: b}"):  `f.yaml: ARMResource a: spec.parent.name: the files have no ARMResource "b"`,
		armResource("parent: {name: a}"):  "cycle",
		armResource("valuesFrom: [{path: /a, secretKeyRef: {name: s, key: k}}]"): `spec.valuesFrom[0]: the files have no Secret "s"`,
	} {
		if _, err := planOf(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestPlanSeedsEveryUndeclaredAncestor(t *testing.T) {
	const group = "/subscriptions/s/resourceGroups/g"
	p, err := planOf(armResource("parent: {id: " + group + "/providers/X.Y/z/1/w/2}"))
	if err != nil {
		t.Fatal(err)
	}
	body := `{"location":"westus2"}`
	want := map[string]string{group: body, group + "/providers/X.Y/z/1": body, group + "/providers/X.Y/z/1/w/2": body}
	if diff := cmp.Diff(want, p.seeds); diff != "" {
		t.Error(diff)
	}
}
