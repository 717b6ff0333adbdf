//go:build installers

package install_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// overlay builds a kustomization, beside which is putless/config and an empty rule file.
func overlay(t *testing.T, kustomization string) map[string]map[string]any {
	t.Helper()
	return overlayOf(t, map[string]string{"kustomization.yaml": kustomization, "rules.yaml": "[]"})
}

// overlayOf builds a directory that holds the files and putless/config.
func overlayOf(t *testing.T, files map[string]string) map[string]map[string]any {
	t.Helper()
	return byName(t, buildOverlay(t, files))
}

func buildOverlay(t *testing.T, files map[string]string) []byte {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, "putless", "config"), os.DirFS("../../config")))
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return output(t, installer(t, "KUSTOMIZE", "", "build", dir))
}

func byName(t *testing.T, manifests []byte) map[string]map[string]any {
	t.Helper()
	objects := map[string]map[string]any{}
	for _, object := range parse(t, manifests) {
		objects[object.GetKind()+" "+object.GetName()] = object.Object
	}
	return objects
}

func TestKustomizationEqualsTheCommand(t *testing.T) {
	built := overlay(t, `{resources: [putless/config], namespace: platform, images: [{name: putless, newName: example.com/putless, newTag: v1}]}`)
	printed := byName(t, output(t, putless(t, "manifests", "--namespace=platform", "--image=example.com/putless:v1")))
	// kustomize does not know that these two kinds have no namespace. The next test shows that this does no harm.
	for _, kind := range []string{"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"} {
		unstructured.RemoveNestedField(built[kind+" putless-protect"], "metadata", "namespace")
	}
	if diff := cmp.Diff(printed, built); diff != "" {
		t.Errorf("(-putless manifests +kustomize)\n%s", diff)
	}
}

func TestKustomizationProtectsFromKubectlDeleteAll(t *testing.T) {
	c := newCluster(t)
	manifests := buildOverlay(t, map[string]string{"kustomization.yaml": `{resources: [putless/config], namespace: platform}`})
	apply := installer(t, "KUBECTL", c.kubeconfig, "apply", "--server-side", "-f", "-")
	apply.Stdin = bytes.NewReader(manifests)
	output(t, apply)
	c.awaitProtection()
	kept, plain := c.addGroup("default", "kept", protected), c.addGroup("default", "plain", nil)

	out, err := installer(t, "KUBECTL", c.kubeconfig, "delete", "armresources", "--all").CombinedOutput()
	_, advice, _ := strings.Cut(string(out), "To remove it, run: kubectl ")
	if err == nil || advice == "" {
		t.Fatalf("got %v, want a refusal with advice: %s", err, out)
	}
	must(t, c.get("default", "kept", kept))
	if err := c.get("default", "plain", plain); !apierrors.IsNotFound(err) {
		t.Errorf("the object that is not protected gives %v", err)
	}

	advice, _, _ = strings.Cut(advice, "\n")
	output(t, installer(t, "KUBECTL", c.kubeconfig, strings.Fields(advice)...))
	output(t, installer(t, "KUBECTL", c.kubeconfig, "delete", "armresource", "kept"))
}

func TestKustomizationOfTheDocs(t *testing.T) {
	objects := overlay(t, example(t, "guides/install.md", "kustomization.yaml"))
	field := func(object string, path ...string) any {
		value, found, err := unstructured.NestedFieldNoCopy(objects[object], path...)
		if err != nil || !found {
			t.Fatalf("%s has no %q: %v", object, path, err)
		}
		return value
	}

	if replicas := field("Deployment putless", "spec", "replicas"); replicas != 2.0 {
		t.Errorf("%v replicas, want 2", replicas)
	}
	field("ConfigMap putless-rules", "data", "rules.yaml")

	text, err := os.ReadFile("../../config/prometheus/rules.yaml")
	must(t, err)
	var rules any
	must(t, yaml.Unmarshal(text, &rules))
	if diff := cmp.Diff(rules, field("PrometheusRule putless", "spec")); diff != "" {
		t.Errorf("(-rule file +PrometheusRule)\n%s", diff)
	}

	const monitor, service = "ServiceMonitor putless", "Service putless-metrics"
	if diff := cmp.Diff(field(service, "metadata", "labels"), field(monitor, "spec", "selector", "matchLabels")); diff != "" {
		t.Errorf("(-the Service's labels +the monitor's selector)\n%s", diff)
	}
	first := func(list any) map[string]any { return list.([]any)[0].(map[string]any) }
	port, endpoint := first(field(service, "spec", "ports")), first(field(monitor, "spec", "endpoints"))
	if endpoint["port"] != port["name"] || endpoint["scheme"] != port["appProtocol"] {
		t.Errorf("the monitor scrapes %v, and the Service has %v", endpoint, port)
	}
}
