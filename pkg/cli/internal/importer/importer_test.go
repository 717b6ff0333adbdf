package importer

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/rules"
)

const thing = "/subscriptions/s/resourceGroups/rg/providers/Contoso.Shop/things/a"

func TestWritableKeepsWhatAPutWouldErase(t *testing.T) {
	id, _ := arm.ParseID(thing)
	for name, c := range map[string]struct{ body, want string }{
		"a principal that users set": {
			`{"identity":{"principalId":"p","type":"SystemAssigned"},"properties":{"principalId":"q","resourceGuid":"g"}}`,
			`{"identity":{"type":"SystemAssigned"},"properties":{"principalId":"q"}}`,
		},
		"a child that no rule preserves": {
			`{"properties":{"parts":[{"etag":"1","id":"` + thing + `/parts/x","name":"x"}],"uses":{"id":"` + thing + `/parts/x"}}}`,
			`{"properties":{"parts":[{"name":"x"}],"uses":{"id":"` + thing + `/parts/x"}}}`,
		},
		"the type of an embedded child": {
			`{"type":"T","properties":{"endpoints":[{"id":"` + thing + `/azureEndpoints/x","name":"x","type":"T/azureEndpoints"}]}}`,
			`{"properties":{"endpoints":[{"name":"x","type":"T/azureEndpoints"}]}}`,
		},
		"empty objects that say something, and no others": {
			`{"identity":{"ids":{"` + thing + `":{"clientId":"c"}}},"properties":{"a":{"smb":{}},"l":[{},{"b":{},"c":{"etag":"1"}}],"settings":{"d":{}}},"tags":{}}`,
			`{"identity":{"ids":{"` + thing + `":{}}},"properties":{"l":[{},{"b":{}}],"settings":{"d":{}}}}`,
		},
		"tags named as ARM's own fields": {`{"etag":"1","tags":{"etag":"2","id":"3"}}`, `{"tags":{"etag":"2","id":"3"}}`},
	} {
		got, err := writable(id, &rules.Set{}, []byte(c.body), func(string) bool { return true })
		if err != nil || string(got.body) != c.want {
			t.Errorf("%s: got %s, %v, want %s", name, got.body, err, c.want)
		}
	}
}

func TestWritableLeavesOutWhatIsNotForAManifest(t *testing.T) {
	id, _ := arm.ParseID(thing)
	set, err := new(rules.Set).With("mine", []byte("{preserve: [/pools/*/image, /power], readOnly: [/born], writeOnly: [/seed], sensitive: [/login/pin]}"))
	if err != nil {
		t.Fatal(err)
	}
	got, err := writable(id, set, []byte(`{"born": 1, "power": {"code": "on"}, "pools": [{"name": "a", "image": "1"}], "login": {"password": "***"}, "passwords": ["a", "b"],
		"env": [{"name": "DB_PASSWORD", "value": "s"}, {"name": "MODE", "value": "fast"}], "headers": {"X": "Bearer s", "Accept": "*"}}`), func(string) bool { return false })
	if want := `{"env":[{"name":"DB_PASSWORD"},{"name":"MODE","value":"fast"}],"headers":{"Accept":"*"},"pools":[{"name":"a"}]}`; err != nil || string(got.body) != want {
		t.Errorf("got %s, %v, want %s", got.body, err, want)
	}
	if want := []string{"/env/name=DB_PASSWORD/value", "/headers/X", "/passwords/0", "/passwords/1"}; !slices.Equal(got.secrets, want) {
		t.Errorf("the secrets are %q, want %q", got.secrets, want)
	}
	if want := []string{"/login/password", "/login/pin", "/seed"}; !slices.Equal(got.hidden, want) {
		t.Errorf("the hidden values are %q, want %q", got.hidden, want)
	}
}

func TestLinkChoosesElementsByAUniqueName(t *testing.T) {
	for list, want := range map[string]string{
		`{"name": "a", "to": @}, {"Name": "b/=c", "to": @}`:       "/l/name=a/to /l/name=b~1=c/to",
		`{"name": "a", "l": [{"name": "b", "to": [@]}]}`:          "/l/name=a/l/name=b/to/0",
		`{"name": "a", "to": @}, {"name": "A"}, {"to": @}`:        "/l/0/to /l/2/to",
		`{"name": "1", "to": @}, {"name": 1}`:                     "/l/0/to",
		`{"name": "", "to": @}, {"name": @, "to": @}, {"to": ""}`: "/l/0/to /l/1/name /l/1/to",
	} {
		body := `{"l": [` + strings.ReplaceAll(list, "@", `"`+thing+`/parts/x"`) + `]}`
		object := &v1alpha1.ARMResource{Spec: v1alpha1.ARMResourceSpec{Parent: &v1alpha1.Parent{ID: "/"}, Body: runtime.RawExtension{Raw: []byte(body)}}}
		if err := link(map[string]*v1alpha1.ARMResource{strings.ToLower(thing): object}); err != nil {
			t.Fatal(err)
		}
		// The operator must find each place again, and so restore the body.
		var paths []string
		filled := must(jsonutil.Decode(object.Spec.Body.Raw))
		for i, place := range must(armresource.CheckPlaces(filled, object.Spec.ValuesFrom)) {
			paths, filled = append(paths, string(object.Spec.ValuesFrom[i].Path)), must(armresource.Set(filled, place, thing+"/parts/x"))
		}
		if got := strings.Join(paths, " "); got != want || !reflect.DeepEqual(filled, must(jsonutil.Decode([]byte(body)))) {
			t.Errorf("[%s]: got the paths %s, want %s. They give %v", list, got, want, filled)
		}
	}
}
