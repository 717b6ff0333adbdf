package v1alpha1_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/config"
	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/kube/controlplane"
)

var kube client.Client

func TestMain(m *testing.M) {
	if flag.Parse(); testing.Short() {
		return // The package shares an API server.
	}
	if err := withControlPlane(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withControlPlane(m *testing.M) (err error) {
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return err
	}
	plane, err := controlplane.Start(context.Background(), controlplane.Options{CRDs: config.FS})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, plane.Stop()) }()
	if kube, err = client.New(plane.Config, client.Options{Scheme: scheme, FieldValidation: metav1.FieldValidationStrict}); err != nil {
		return err
	}
	m.Run()
	return nil
}

func decode(t *testing.T, manifest string) *unstructured.Unstructured {
	t.Helper()
	obj := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(manifest), obj); err != nil {
		t.Fatal(err)
	}
	obj.SetNamespace("default")
	return obj
}

// withSpec returns an object whose spec has these YAML fields, and a valid type and api-version unless they are given.
func withSpec(t *testing.T, fields string) *unstructured.Unstructured {
	t.Helper()
	if !strings.HasPrefix(fields, "type:") {
		fields = "type: Microsoft.Storage/storageAccounts, apiVersion: '2023-05-01', " + fields
	}
	return decode(t, "{apiVersion: putless.dev/v1alpha1, kind: ARMResource, metadata: {generateName: test-}, spec: {"+fields+"}}")
}

func expect(t *testing.T, err error, want string) {
	t.Helper()
	switch {
	case want == "" && err != nil:
		t.Errorf("refused: %v", err)
	case want != "" && (err == nil || !strings.Contains(err.Error(), want)):
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func TestCreate(t *testing.T) {
	for _, tc := range []struct{ spec, want string }{
		{"", ""},
		{"type: storageAccounts, apiVersion: '2023-05-01'", "must be a namespace and a type"},
		{"type: Microsoft.Web/../sites, apiVersion: '2023-05-01'", "must be a namespace and a type"},
		{"type: Microsoft.Web/sites", "spec.apiVersion: Required"},
		{"type: Microsoft.Web/sites/config, apiVersion: 2024-08-01-preview", ""},
		{"type: Microsoft.Web/sites, apiVersion: '2024-08-01&x=1'", "must be an ARM api-version"},
		{"name: 'Größe (1).x'", ""},
		{"name: net/subnet", "must be a single name"},
		{"name: 'a?b'", "must be a single name"},
		{"name: '..'", "must be a single name"},
		{"name: ''", "spec.name"},
		{"parent: {id: /}", ""},
		{"parent: {id: /subscriptions/1/resourceGroups/rg}", ""},
		{"parent: {id: /providers/Microsoft.Management/managementGroups/mg}", ""},
		{"parent: {id: /subscriptions/1/resourceGroups}", "must be an ARM ID"},
		{"parent: {id: rg}", "must be an ARM ID"},
		{"parent: {}", "exactly one of id and name"},
		{"parent: {id: /, name: rg}", "exactly one of id and name"},
		{"parent: {name: other/rg}", "must be the name of an object in this namespace"},
		{"body: text", "spec.body"},
		{"body: [1]", "spec.body"},
		{"valuesFrom: [{path: /a~1b, secretKeyRef: {name: s, key: tls.key}}, {path: /b, resourceRef: {name: r, path: /id}}]", ""},
		{"valuesFrom: [{path: /a}]", "exactly one of secretKeyRef"},
		{"valuesFrom: [{path: /a, secretKeyRef: {name: s, key: k}, configMapKeyRef: {name: s, key: k}}]", "exactly one of secretKeyRef"},
		{"valuesFrom: [{path: properties.a, secretKeyRef: {name: s, key: k}}]", "must be a JSON Pointer"},
		{"valuesFrom: [{path: /a~b, secretKeyRef: {name: s, key: k}}]", "must be a JSON Pointer"},
		{"valuesFrom: [{path: /a/, secretKeyRef: {name: s, key: k}}]", "must be a JSON Pointer"},
		{"valuesFrom: [{path: /a, secretKeyRef: {name: s, key: k}}, {path: /a, secretKeyRef: {name: s, key: l}}]", "Duplicate value"},
		{"exports: [{secretName: s, key: k, path: /a, action: listKeys}, {configMapName: s, key: k, path: /id}]", ""},
		{"inputs: [{name: a_1, secretKeyRef: {name: s, key: k}}], valuesFrom: [{path: /a, expression: inputs.a_1}], dependsOn: [{name: b}]", ""},
		{"inputs: [{name: a-b, secretKeyRef: {name: s, key: k}}]", "must be letters, digits and _"},
		{"inputs: [{name: a}]", "exactly one of secretKeyRef"},
		{"valuesFrom: [{path: /a, expression: '1', secretKeyRef: {name: s, key: k}}]", "exactly one of secretKeyRef"},
		{"name: a, nameFrom: {expression: self.parentId}", "at most one of name and nameFrom"},
		{"exports: [{secretName: s, key: k, expression: reply.a, action: sharedKeys, metadata: {labels: {a: b}}}]", ""},
		{"exports: [{secretName: s, key: k}]", "exactly one of path and expression"},
		{"exports: [{key: k, path: /a}]", "exactly one of secretName and configMapName"},
		{"exports: [{secretName: s, configMapName: s, key: k, path: /a}]", "exactly one of secretName and configMapName"},
		{"exports: [{configMapName: s, key: k, path: /a, action: listKeys}]", "may not go to a ConfigMap"},
		{"exports: [{secretName: s, key: k, path: /a, action: regenerateKey}]", "starts with list"},
		{"exports: [{secretName: s, key: k, path: /a, action: listKeys/../x}]", "starts with list"},
		{"exports: [{secretName: s, key: a b, path: /a}]", "must be a key"},
		{"exports: [{secretName: s, key: k, path: /a}, {secretName: s, key: k, path: /b}]", "the same key"},
		{"rules: {ignore: [/a/*], preserve: [{path: /n, override: true, ifGreater: true, when: {path: /auto, oneOf: ['true']}}]}", ""},
		{"rules: {ignore: [a]}", "must be a JSON Pointer"},
		{"rules: {preserve: [{path: /n, ifGreater: true}]}", "set override to true"},
		{"syncPeriod: never, maxAge: 168h", ""},
		{"syncPeriod: 1h30m, maxAge: 1.5h", ""},
		{"syncPeriod: 500ms", ""},
		{"syncPeriod: 1d", "must be never, or a duration"},
		{"syncPeriod: 0s", "must be never, or a duration"},
		{"syncPeriod: -5m", "must be never, or a duration"},
		{"syncPeriod: 9999999999999h", "must be never, or a duration"},
		{"syncPeriod: 10", "spec.syncPeriod"},
		{"maxAge: never", "must be a duration"},
	} {
		t.Run(tc.spec, func(t *testing.T) {
			expect(t, kube.Create(t.Context(), withSpec(t, tc.spec), client.DryRunAll), tc.want)
		})
	}
}

func TestUpdate(t *testing.T) {
	for _, tc := range []struct{ spec, patch, want string }{
		{"name: a, parent: {name: rg}", `{"apiVersion":"2024-01-01","body":{"a":1}}`, ""},
		{"", `{"type":"Microsoft.Web/sites"}`, "type is immutable"},
		{"name: a", `{"name":"b"}`, "name is immutable"},
		{"name: a", `{"name":null}`, "name is immutable"},
		{"", `{"name":"a"}`, "name is immutable"},
		{"parent: {name: a}", `{"parent":{"name":"b"}}`, ""}, // The parent may have been renamed.
		{"parent: {id: /subscriptions/a}", `{"parent":{"id":"/subscriptions/b"}}`, "parent is immutable"},
		{"parent: {id: /subscriptions/a}", `{"parent":{"id":null,"name":"a"}}`, "parent is immutable"},
		{"parent: {name: a}", `{"parent":{"name":null,"id":"/"}}`, "parent is immutable"},
		{"parent: {name: a}", `{"parent":null}`, "parent is immutable"},
		{"", `{"parent":{"name":"a"}}`, "parent is immutable"},
		{"", `null`, "spec: Required"},
	} {
		t.Run(tc.spec+" "+tc.patch, func(t *testing.T) {
			obj := withSpec(t, tc.spec)
			expect(t, kube.Create(t.Context(), obj), "")
			expect(t, kube.Patch(t.Context(), obj, client.RawPatch(types.MergePatchType, []byte(`{"spec":`+tc.patch+`}`))), tc.want)
		})
	}
}

func TestNewObjectKeepsItsBodyAndIsNotObserved(t *testing.T) {
	const body = `{"big":9223372036854775807,"empty":{},"list":[null],"metadata":{"x":1},"none":null,"odd":9007199254740993}`
	obj := &v1alpha1.ARMResource{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "test-", Namespace: "default"},
		Spec:       v1alpha1.ARMResourceSpec{Type: "A.B/c", APIVersion: "2024-01-01", Body: runtime.RawExtension{Raw: []byte(body)}},
	}
	expect(t, kube.Create(t.Context(), obj), "")
	var stored v1alpha1.ARMResource
	expect(t, kube.Get(t.Context(), client.ObjectKeyFromObject(obj), &stored), "")
	if got := string(stored.Spec.Body.Raw); got != body {
		t.Errorf("body = %s, want %s", got, body)
	}
	if got := stored.Status.ObservedGeneration; got != -1 {
		t.Errorf("observedGeneration = %d, want -1", got)
	}
}

func TestSamplesAreValid(t *testing.T) {
	files, err := fs.Glob(config.FS, "samples/*")
	if err != nil || len(files) == 0 {
		t.Fatalf("found samples %v, error %v", files, err)
	}
	for _, file := range files {
		text, err := config.FS.ReadFile(file)
		expect(t, err, "")
		for manifest := range strings.SplitSeq(string(text), "\n---\n") {
			expect(t, kube.Create(t.Context(), decode(t, manifest), client.DryRunAll), "")
		}
	}
}
