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
		"tags named as ARM's own fields": {`{"etag":"1","tags":{"etag":"2","id":"3"}}`, `{"tags":{"etag":"2","id":"3"}}`},
	} {
		got, _, err := writable(id, &rules.Set{}, []byte(c.body), func(string) bool { return true })
		if err != nil || string(got) != c.want {
			t.Errorf("%s: got %s, %v, want %s", name, got, err, c.want)
		}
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
	for last, complete := range map[string]bool{`{"value":[]}`: true, `{"value":[],"nextLink":"/list?page=2"}`: false, `<html>`: false} {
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
