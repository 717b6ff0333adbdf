package plan

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/kube/manifestfile"
	"github.com/putless/putless/pkg/state"
)

func TestPlanNamesThePlaceOfEachFault(t *testing.T) {
	const good = "apiVersion: putless.dev/v1alpha1\nkind: ARMResource\nmetadata: {name: a}\nspec: {type: Microsoft.Network/routeTables, apiVersion: 2024-05-01}\n"
	edit := func(old, replacement string) string { return strings.Replace(good, old, replacement, 1) }
	for text, want := range map[string]string{
		good + "---\n" + good:                                 `f:8: ARMResource a: it is already declared at f:1`,
		edit("{type", "{bodi: {}, type"):                      `unknown field "spec.bodi"`,
		edit("{type", "{valuesFrom: [{path: /a}], type"):      "spec.valuesFrom[0]: set exactly one",
		edit("ARMResource", "ArmResource"):                    "the kind must be ARMResource",
		edit("routeTables", "routeTable"):                     "did you mean Microsoft.Network/routeTables?",
		edit("a}", "a, annotations: {putless.dev/pause: x}}"): "f:3: ARMResource a: the annotation putless.dev/pause is unknown",
		"{apiVersion: apps/v1, kind: Deployment}":             "no ARMResource",
	} {
		manifests, err := manifestfile.Parse("f", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		var got string
		if _, warnings, err := readFiles(Apply{Manifests: manifests, Namespace: "shop"}); err != nil {
			got = err.Error()
		} else {
			got = strings.Join(warnings, "\n")
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAnApplyDropsOnlyTheAnnotationsThatAnApplySet(t *testing.T) {
	const last = `{"metadata": {"annotations": {"applied": "x"}}}`
	live := &metav1.ObjectMeta{Annotations: map[string]string{corev1.LastAppliedConfigAnnotation: last, "applied": "x", "by-hand": "x", state.RecordAnnotation: "live"}}
	want := map[string]string{corev1.LastAppliedConfigAnnotation: last, "by-hand": "x", "new": "x", state.RecordAnnotation: "live"}
	if diff := cmp.Diff(want, appliedAnnotations(live, map[string]string{"new": "x", state.RecordAnnotation: "stale"})); diff != "" {
		t.Error(diff)
	}
}
