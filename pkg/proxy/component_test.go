//go:build installers

package proxy_test

import (
	"cmp"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/pkg/proxy"
)

const asoNamespace = "azureserviceoperator-system"

// render builds the overlay in testdata, and applies all but cert-manager's objects, which it returns by kind and name.
func render(t *testing.T) map[string]*unstructured.Unstructured {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("KUSTOMIZE"), "kustomize"), "build", filepath.Join("testdata", "overlay"))
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	must(t, err)
	certManager := map[string]*unstructured.Unstructured{}
	for text := range strings.SplitSeq(string(out), "\n---\n") {
		object := &unstructured.Unstructured{}
		must(t, yaml.Unmarshal([]byte(text), object))
		if object.GroupVersionKind().Group == "cert-manager.io" {
			certManager[object.GetKind()+"/"+object.GetName()] = object
			continue
		}
		must(t, client.IgnoreAlreadyExists(admin.Create(t.Context(), object)))
	}
	return certManager
}

func TestComponent(t *testing.T) {
	certManager := render(t)
	deployment := &appsv1.Deployment{}
	must(t, admin.Get(t.Context(), client.ObjectKey{Namespace: asoNamespace, Name: "azureserviceoperator-controller-manager"}, deployment))
	pod := deployment.Spec.Template.Spec
	manager, sidecar := pod.Containers[0], pod.InitContainers[0]

	if sidecar.Image != "registry.example/putless:v1" || *sidecar.RestartPolicy != corev1.ContainerRestartPolicyAlways || variable(sidecar, "DRY_RUN") != "true" {
		t.Errorf("the sidecar is %+v", sidecar)
	}
	if !slices.Contains(sidecar.Args, "--fail-open") || !slices.Contains(sidecar.Args, "--carry=$(CARRY)") || variable(sidecar, "CARRY") != "true" {
		t.Errorf("the sidecar has %q and %v", sidecar.Args, sidecar.Env)
	}
	for _, name := range []string{"HTTPS_PROXY", "NO_PROXY"} {
		if got, want := variable(sidecar, name), variable(manager, name); got != want || got == "" {
			t.Errorf("the sidecar's %s is %q, and ASO's %q", name, got, want)
		}
	}
	if grace := time.Duration(*pod.TerminationGracePeriodSeconds) * time.Second; proxy.ShutdownTime >= grace {
		t.Errorf("a shutdown takes up to %s, and the pod has %s", proxy.ShutdownTime, grace)
	}
	if listen := strings.TrimPrefix(variable(manager, "AZURE_RESOURCE_MANAGER_ENDPOINT"), "https://"); !slices.Contains(sidecar.Args, "--listen="+listen) {
		t.Errorf("ASO calls %q, and the sidecar has %q", listen, sidecar.Args)
	}
	if variable(manager, "GOMEMLIMIT") != "400MiB" || len(manager.VolumeMounts) != 2 {
		t.Errorf("ASO has lost settings of its own: %+v", manager)
	}
	for _, port := range sidecar.Ports {
		if slices.ContainsFunc(manager.Ports, func(p corev1.ContainerPort) bool { return p.ContainerPort == port.ContainerPort }) {
			t.Errorf("both listen on %d", port.ContainerPort)
		}
	}

	field := func(object string, path ...string) string {
		value, _, err := unstructured.NestedString(certManager[object].Object, append([]string{"spec"}, path...)...)
		must(t, err)
		return value
	}
	issued := field("Certificate/putless-proxy", "secretName")
	if field("Issuer/"+field("Certificate/putless-proxy", "issuerRef", "name"), "ca", "secretName") != field("Certificate/putless-ca", "secretName") {
		t.Error("the certificate is not issued by the CA")
	}
	roots := filepath.SplitList(variable(manager, "SSL_CERT_DIR"))
	if trusted := mounted(t, pod, manager, roots[len(roots)-1]).Secret; roots[0] != "/etc/ssl/certs" || trusted.SecretName != issued || len(trusted.Items) != 1 || trusted.Items[0].Key != "ca.crt" {
		t.Errorf("ASO trusts %q, the last of which holds %+v", roots, trusted)
	}
	for _, arg := range sidecar.Args {
		if flag, file, _ := strings.Cut(arg, "="); strings.HasPrefix(flag, "--tls-") && mounted(t, pod, sidecar, path.Dir(file)).Secret.SecretName != issued {
			t.Errorf("%s is not in the Secret %s", arg, issued)
		}
	}
	const rulesDir = "/etc/putless/rules"
	if own := mounted(t, pod, sidecar, rulesDir).ConfigMap; !slices.Contains(sidecar.Args, "--rules-dir="+rulesDir) || own.Name != "putless-rules" || !*own.Optional {
		t.Errorf("the sidecar has %q, and its rules come from %+v", sidecar.Args, own)
	}

	await(t, "ASO's account to be allowed to write Baselines", func() bool {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User:               "system:serviceaccount:" + asoNamespace + ":" + pod.ServiceAccountName,
			ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: asoNamespace, Verb: "patch", Group: "putless.dev", Resource: "baselines"},
		}}
		must(t, admin.Create(t.Context(), review))
		return review.Status.Allowed
	})
}

func variable(container corev1.Container, name string) string {
	for _, variable := range container.Env {
		if variable.Name == name {
			return variable.Value
		}
	}
	return ""
}

// mounted returns the volume that a container has at a directory.
func mounted(t *testing.T, pod corev1.PodSpec, container corev1.Container, dir string) corev1.VolumeSource {
	t.Helper()
	for _, mount := range container.VolumeMounts {
		for _, volume := range pod.Volumes {
			if mount.MountPath == dir && mount.Name == volume.Name {
				return volume.VolumeSource
			}
		}
	}
	t.Fatalf("%s has nothing mounted at %s", container.Name, dir)
	return corev1.VolumeSource{}
}
