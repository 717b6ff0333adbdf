package intercept

import (
	"net/http"
	"net/url"
	"slices"
	"testing"

	"github.com/putless/putless/pkg/armtest"
)

func TestDriftInAWebAppsConfigurationIsForwarded(t *testing.T) {
	const (
		app  = group + "/providers/Microsoft.Web/sites/app"
		body = `{"location": "westus2", "properties": {"siteConfig": {"minTlsVersion": "1.2"}}}`
	)
	w := newWorld(t, armtest.Synchronous)
	c := w.start()
	for i, edit := range []string{`{"minTlsVersion": "1.0"}`, `{"debug": true}`} {
		for range 3 {
			c.send(http.MethodPut, app, body)
		}
		w.check(w.azure.Edit(app, `{"properties": {"siteConfig": `+edit+`}}`))
		c.send(http.MethodPut, app, body)
		if puts := w.azure.Counts().Puts; puts != 2+i {
			t.Fatalf("after the edit %s, Azure has had %d PUTs", edit, puts)
		}
	}
}

func TestSecondReadHasTheQueryOfItsRule(t *testing.T) {
	w := newWorld(t, armtest.Synchronous)
	c := w.start()
	request := c.request(http.MethodPut, w.azure.URL()+group+"/providers/Microsoft.StreamAnalytics/streamingjobs/j"+query, `{"location": "westus2"}`)
	var expanded []string
	resp, err := c.through.Do(Call{
		Request: request, Body: []byte(`{"location": "westus2"}`),
		Forward: func() (*http.Response, error) { return w.azure.Do(request) },
		Get: func(u *url.URL) (*http.Response, error) {
			expanded = append(expanded, u.Query()["$expand"]...)
			return w.azure.Do(c.request(http.MethodGet, u.String(), ""))
		},
	})
	w.check(err)
	w.check(resp.Body.Close())
	if !slices.Equal(expanded, []string{"inputs,outputs,functions,transformation"}) {
		t.Errorf("the reads expanded %q", expanded)
	}
}
