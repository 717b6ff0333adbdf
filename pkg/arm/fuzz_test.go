package arm

import (
	"net/url"
	"path"
	"strings"
	"testing"
)

// checkURL fails unless the URL of id says just what its parts say.
func checkURL(t *testing.T, id ID, suffix, apiVersion string) {
	t.Helper()
	text := "https://arm.example" + id.escapedPath() + suffix + "?api-version=" + apiVersion
	u, err := url.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	decodedAgain, err := url.PathUnescape(u.Path)
	if u.Host != "arm.example" || u.Path != id.String()+suffix || path.Clean(u.Path) != u.Path ||
		len(u.Query()) != 1 || u.Query().Get("api-version") != apiVersion || u.Fragment != "" ||
		strings.Contains(text, "..") || strings.ContainsAny(u.Path, "\\?#\r\n\x00") || err == nil && decodedAgain != u.Path {
		t.Errorf("%q, %q and %q became %s", id, suffix, apiVersion, text)
	}
}

func FuzzParseID(f *testing.F) {
	f.Add("/subscriptions/s/resourceGroups/a b/providers/N.S/t/*/c/100%")
	f.Add("/providers/N.S/t/a/providers/N.T/u/%2e%2e")
	f.Fuzz(func(t *testing.T, s string) {
		if id, err := ParseID(s); err == nil {
			checkURL(t, id, "", "1.0")
			if id.String() != s || id.Name() == "" || !strings.HasPrefix(id.Type(), id.Provider()+"/") {
				t.Errorf("%q became %#v", s, id)
			}
		}
	})
}

func FuzzNewID(f *testing.F) {
	f.Add("/subscriptions/s", "Microsoft.Resources/resourceGroups", "rg")
	f.Add("/providers/N.S/t/a", "n.s/t/c", "$Default")
	f.Fuzz(func(t *testing.T, scope, resourceType, name string) {
		parent, _ := ParseID(scope)
		if id, err := NewID(parent, resourceType, name); err == nil {
			checkURL(t, id, "", "1.0")
			if id.Name() != name || !strings.EqualFold(id.Type(), resourceType) || !strings.HasPrefix(id.String(), parent.String()+"/") {
				t.Errorf("%q, %q and %q became %#v", scope, resourceType, name, id)
			}
		}
	})
}

func FuzzActionAndAPIVersion(f *testing.F) {
	f.Add("listKeys", "2024-01-01-preview")
	f.Fuzz(func(t *testing.T, action, apiVersion string) {
		if checkAction(action) == nil && CheckAPIVersion(apiVersion) == nil {
			checkURL(t, ID{path: "/subscriptions/s"}, "/"+action, apiVersion)
		}
	})
}
