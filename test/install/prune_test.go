package install_test

import "testing"

// expectSpared checks that no deployment tool would delete a CRD, a Namespace, or the admission policy or its binding,
// of which the manifests hold so many.
func expectSpared(t *testing.T, manifests []byte, count int) {
	t.Helper()
	found := 0
	for _, object := range parse(t, manifests) {
		want := map[string]string{"kustomize.toolkit.fluxcd.io/prune": "disabled", "argocd.argoproj.io/sync-options": "Prune=false,Delete=false"}
		switch object.GetKind() {
		case "CustomResourceDefinition", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding":
			want["helm.sh/resource-policy"] = "keep"
		case "Namespace":
		default:
			continue
		}
		found++
		for name, value := range want {
			if got := object.GetAnnotations()[name]; got != value {
				t.Errorf("%s %s has the annotation %s: %q, want %q", object.GetKind(), object.GetName(), name, got, value)
			}
		}
	}
	if found != count {
		t.Errorf("%d objects to spare, want %d", found, count)
	}
}

// The kustomization builds what the command prints: see TestKustomizationEqualsTheCommand.
func TestPruningSparesTheCRDsAndTheNamespace(t *testing.T) {
	expectSpared(t, output(t, putless(t, "manifests", "--namespace=platform")), 5)
	expectSpared(t, output(t, putless(t, "manifests", "--crds")), 4)
}
