package importer

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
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
	if want := []string{"/env/0/value", "/headers/X", "/passwords/0", "/passwords/1"}; !slices.Equal(got.secrets, want) {
		t.Errorf("the secrets are %q, want %q", got.secrets, want)
	}
	if want := []string{"/login/password", "/login/pin", "/seed"}; !slices.Equal(got.hidden, want) {
		t.Errorf("the hidden values are %q, want %q", got.hidden, want)
	}
}

// pages answers by the query's page.
type pages map[string]string

func (p pages) Do(r *http.Request) (*http.Response, error) {
	body := io.NopCloser(strings.NewReader(p[r.URL.Query().Get("page")]))
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: body, Request: r}, nil
}

func TestListGoesThroughEmptyPagesAndEnds(t *testing.T) {
	id, _ := arm.ParseID(thing)
	for last, complete := range map[string]bool{`{"value":[]}`: true, `[]`: true, `{"value":[],"nextLink":"/list?page=2"}`: false, `<html>`: false} {
		azure, err := arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: "https://127.0.0.1", Transport: pages{
			"": `{"value":[],"nextLink":"/list?page=2"}`, "2": `{"value":[{"id":"x"}],"nextLink":"/list?page=3"}`, "3": last,
		}})
		if err != nil {
			t.Fatal(err)
		}
		if ids, err := (reader{azure}).list(t.Context(), id, "parts", "2024-01-01"); !slices.Equal(ids, []string{"x"}) || (err == nil) != complete {
			t.Errorf("with the last page %s: got %q, %v", last, ids, err)
		}
	}
}

func TestAListMayBeABareArray(t *testing.T) {
	id, _ := arm.ParseID(thing)
	azure, err := arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: "https://127.0.0.1", Transport: pages{"": ` [{"id":"x"},{"id":"y"}]`}})
	if err != nil {
		t.Fatal(err)
	}
	if ids, err := (reader{azure}).list(t.Context(), id, "parts", "2024-01-01"); err != nil || !slices.Equal(ids, []string{"x", "y"}) {
		t.Errorf("got %q, %v", ids, err)
	}
}
