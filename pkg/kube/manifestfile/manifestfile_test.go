package manifestfile

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const (
	secretA = `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}}`
	secretB = `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "b"}}`
	twoYAML = "# a comment\n---\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\n---\n" + secretB + "\n---\n"
)

func names(manifests []Manifest) (all []string) {
	for _, m := range manifests {
		all = append(all, m.GetName())
	}
	return all
}

func TestParseFileTakesWhatUsersHave(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(twoYAML)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"YAML":         twoYAML,
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(twoYAML, "\n", "\r\n"),
		"UTF-16":       utf16,
		"JSON stream":  secretA + "\n\t" + secretB,
		"JSON array":   "[" + secretA + "," + secretB + "]",
		"List":         "apiVersion: v1\nkind: List\nitems:\n- " + secretA + "\n- " + secretB,
	} {
		got, err := Parse("f", []byte(text))
		if diff := cmp.Diff([]string{"a", "b"}, names(got)); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestReadTreeLeavesOutWhatIsNoManifest(t *testing.T) {
	got, err := ReadTree(fstest.MapFS{
		"a.JSON": {Data: []byte(secretA)}, "deep/b.yml": {Data: []byte(secretB)}, "empty.yaml": {},
		"README.md": {Data: []byte("text")}, "kustomization.yaml": {Data: []byte("resources: []")}, ".github/ci.yaml": {Data: []byte("jobs: {}")},
	}, "dir")
	if diff := cmp.Diff([]string{"a", "b"}, names(got)); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestLinesAreThoseOfTheFile(t *testing.T) {
	for text, want := range map[string]string{twoYAML: "f:7", secretA + "\n\n" + secretB: "f:3"} {
		if got, err := Parse("f", []byte(text)); err != nil || got[1].Place() != want {
			t.Errorf("%q: got %v, %v, want the second object at %s", text, got, err, want)
		}
	}
	if _, err := Parse("f", []byte(twoYAML+"kind: A\n\tname: b\n")); err == nil || !strings.Contains(err.Error(), "line 10") {
		t.Errorf("got %v, want line 10", err)
	}
}
