package intercept

import (
	"net/http"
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
