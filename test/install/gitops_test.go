//go:build installers

package install_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

// referring returns JSON of type t, in which every list has an element and every ObjectName is set. So a new field of the API
// that names an object is in it. The field's own name, or that of the one around it, tells the kind of that object.
func referring(t reflect.Type, path, prefix string) any {
	switch {
	case t == reflect.TypeFor[v1alpha1.ObjectName]():
		for _, kind := range []string{"secret", "configmap"} {
			if strings.Contains(strings.ToLower(path), kind) {
				return prefix + kind
			}
		}
		return prefix + "armresource"
	case t.Kind() == reflect.Pointer:
		return referring(t.Elem(), path, prefix)
	case t.Kind() == reflect.Slice:
		if element := referring(t.Elem(), path, prefix); element != nil {
			return []any{element}
		}
	case t.Kind() == reflect.Struct:
		members := map[string]any{}
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
				if member := referring(field.Type, path+"/"+name, prefix); member != nil {
					members[name] = member
				}
			}
		}
		if len(members) > 0 {
			return members
		}
	}
	return nil
}

func referrer(prefix string) map[string]any {
	spec := referring(reflect.TypeFor[v1alpha1.ARMResourceSpec](), "", prefix).(map[string]any)
	spec["name"], spec["body"] = "armresource", map[string]any{"name": "secret", "none": nil} // These are Azure's, and stay.
	return map[string]any{
		"apiVersion": v1alpha1.GroupVersion.String(), "kind": "ARMResource", "spec": spec,
		"metadata": map[string]any{
			"name":        prefix + "armresource",
			"annotations": map[string]any{"serviceoperator.azure.com/credential-from": prefix + "secret"},
		},
	}
}

func TestKustomizationRenamesEveryReference(t *testing.T) {
	manifest, err := json.Marshal(referrer(""))
	must(t, err)
	objects := overlayOf(t, map[string]string{"resource.json": string(manifest), "kustomization.yaml": `
namePrefix: test-
resources: [resource.json]
components: [putless/config/name-references]
secretGenerator: [{name: secret}]
configMapGenerator: [{name: configmap}]
generatorOptions: {disableNameSuffixHash: true}`})
	if diff := cmp.Diff(referrer("test-"), objects["ARMResource test-armresource"]); diff != "" {
		t.Errorf("config/name-references lacks a field (-want +built):\n%s", diff)
	}
}

func TestKustomizationOfTheGitOpsPage(t *testing.T) {
	objects := overlayOf(t, map[string]string{
		"kustomization.yaml": example(t, "guides/gitops.md", "kustomization.yaml"),
		"admin.env":          "password=first",
		"azure.yaml": `
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata: {name: orders}
spec: {valuesFrom: [{secretKeyRef: {name: admin}}, {secretKeyRef: {name: exported}}]}`,
	})
	values, _, err := unstructured.NestedSlice(objects["ARMResource staging-orders"], "spec", "valuesFrom")
	must(t, err)
	var names []string
	for _, value := range values {
		name, _, err := unstructured.NestedString(value.(map[string]any), "secretKeyRef", "name")
		must(t, err)
		names = append(names, name)
	}
	if len(names) != 2 || objects["Secret "+names[0]] == nil || names[1] != "exported" {
		t.Errorf("the object names %q, want the generated Secret with its hash, and the other as it was", names)
	}
}

func TestKustomizationGivesArgoCDACheckForEveryKind(t *testing.T) {
	crds, err := filepath.Glob("../../config/crd/*.yaml")
	must(t, err)
	for _, metadata := range []string{"{name: argocd-cm}", "{name: argocd-cm, namespace: argocd}"} {
		built := overlayOf(t, map[string]string{
			"argocd.yaml":        "apiVersion: v1\nkind: ConfigMap\ndata: {url: kept}\nmetadata: " + metadata,
			"kustomization.yaml": `{resources: [argocd.yaml], components: [putless/config/argocd]}`,
		})
		data, _, err := unstructured.NestedStringMap(built["ConfigMap argocd-cm"], "data")
		must(t, err)
		if data["url"] != "kept" || len(data) != len(crds)+1 {
			t.Errorf("want Argo CD's own setting and %d checks, and got %q", len(crds), data)
		}
		for _, file := range crds {
			text, err := os.ReadFile(file)
			must(t, err)
			var crd apiextensionsv1.CustomResourceDefinition
			must(t, yaml.Unmarshal(text, &crd))
			if key := "resource.customizations.health." + crd.Spec.Group + "_" + crd.Spec.Names.Kind; data[key] == "" {
				t.Errorf("there is no %s", key)
			}
		}
	}
}
