package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestManifestsCanBeTheCRDsAndTheirPolicyAlone(t *testing.T) {
	code, stdout, _ := executeCaptured(t, newRootCommand(), "manifests", "--crds")
	want := append(slices.Repeat([]string{"---\n", "kind: CustomResourceDefinition\n"}, 2),
		"---\n", "kind: ValidatingAdmissionPolicy\n", "---\n", "kind: ValidatingAdmissionPolicyBinding\n")
	if got := regexp.MustCompile(`(?m)^(---|kind: .*)\n`).FindAllString(stdout, -1); code != 0 || !slices.Equal(got, want) {
		t.Errorf("exit code %d and %q, want 0 and %q", code, got, want)
	}
}

func TestManifestsTakeANamespaceAndAnImage(t *testing.T) {
	// Unquoted, this namespace would be a number.
	code, stdout, _ := executeCaptured(t, newRootCommand(), "manifests", "--namespace=123", "--image=example.com:5000/a/putless@sha256:00")
	if code != 0 || strings.Contains(stdout, defaultNamespace) {
		t.Errorf("exit code %d, or the default namespace is left in:\n%s", code, stdout)
	}
	for _, want := range []string{`name: "123"`, `namespace: "123"`, `image: "example.com:5000/a/putless@sha256:00"`, `serviceAccountName: "putless"`} {
		if !strings.Contains(stdout, want) {
			t.Errorf("the output lacks %s", want)
		}
	}
}

func TestManifestsNameTheNamespacesOfTheOwnCredential(t *testing.T) {
	for _, arg := range []string{"--own-credential-namespaces=default,shop", "--own-credential-namespaces=*", "--own-credential-namespaces="} {
		code, stdout, _ := executeCaptured(t, newRootCommand(), "manifests", arg)
		if code != 0 || strings.Count(stdout, "        - operator\n        - \""+arg+"\"\n") != 1 {
			t.Errorf("%s: exit code %d, or the operator does not get that argument", arg, code)
		}
	}
}

func TestManifestsRefuseBadNames(t *testing.T) {
	for _, arg := range []string{"--namespace=", "--namespace=Shop", "--namespace=a\nb: c", "--own-credential-namespaces=a\"b", "--image=", "--image=a b", "--image=a\"\nb: c"} {
		flag, _, _ := strings.Cut(arg, "=")
		if code, stdout, stderr := executeCaptured(t, newRootCommand(), "manifests", arg); code != 1 || stdout != "" || !strings.Contains(stderr, flag) {
			t.Errorf("%q: exit code %d, %d bytes of output, and %q", arg, code, len(stdout), stderr)
		}
	}
}
