package armtest_test

import (
	"net/http"
	"testing"

	"github.com/putless/putless/pkg/armtest"
)

func TestRolesLimitACaller(t *testing.T) {
	const (
		readable, hidden = group + "-readable", group + "-hidden"
		inside           = "/providers/" + widgetType + "/w"
	)
	w := newWorld(t)
	w.RecordChanges(armtest.ChangeTables{})
	for _, id := range []string{readable, hidden, readable + inside, hidden + inside} {
		must(t, w.Put(id, located))
	}
	w.principal = "team"
	w.get(hidden + inside).want(http.StatusOK)
	w.Assign(armtest.Credential{Principal: "team"}, armtest.Contributor, group)
	w.Assign(armtest.Credential{Principal: "team"}, armtest.Reader, readable)

	w.apply(widget, located)
	w.get(readable + inside).want(http.StatusOK)
	w.put(readable+inside, located).want(http.StatusForbidden, "AuthorizationFailed")
	w.send(http.MethodPost, readable+inside+"/listKeys", "").want(http.StatusForbidden)
	for _, id := range []string{hidden + inside, hidden + inside + "-absent", hidden + "/providers/" + widgetType} {
		w.get(id).want(http.StatusForbidden, "AuthorizationFailed")
	}
	must(t, w.Delete(widget))
	w.get(subscription+"/providers/"+widgetType).want(http.StatusOK, "-readable").without("-hidden")
	w.send(http.MethodPost, armtest.ResourceGraph, `{"query": "resourcechanges"}`).want(http.StatusOK, "-readable").without("-hidden")
}
