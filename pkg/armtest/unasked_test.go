package armtest_test

import (
	"net/http"
	"slices"
	"testing"
)

func TestChildrenThatComeWithTheirParent(t *testing.T) {
	server := group + "/providers/Microsoft.DBforPostgreSQL/flexibleServers/db"
	for _, test := range []struct{ parent, child, shows string }{
		{account("RG", "a"), "/blobServices/default", "deleteRetentionPolicy"},
		{account("RG", "a"), "/fileServices/default", "shareDeleteRetentionPolicy"},
		{account("RG", "a"), "/queueServices/default", "corsRules"},
		{account("RG", "a"), "/tableServices/default", "corsRules"},
		{server, "/configurations/max_connections", "defaultValue"},
	} {
		t.Run(test.child, func(t *testing.T) {
			w, id := newWorld(t), test.parent+test.child
			w.put(test.parent, located).want(202)
			w.get(id).want(404, "ParentResourceNotFound")
			w.wait()
			w.get(id).want(200, test.shows)
			w.send(http.MethodDelete, id, "").want(405)
			equal(t, slices.Contains(w.IDs(), id), false)

			w.apply(id, `{"properties":{"value":"edited"}}`)
			w.get(id).want(200, test.shows, "edited")
			equal(t, slices.Contains(w.IDs(), id), true)

			must(t, w.Delete(test.parent))
			w.get(id).want(404)
			must(t, w.Put(test.parent, located))
			w.get(id).want(200).without("edited")
		})
	}
}

func TestAContainerNeedsNoPutOfItsService(t *testing.T) {
	w := newWorld(t)
	must(t, w.Put(account("RG", "a"), located))
	w.put(account("RG", "a")+"/blobServices/default/containers/c", `{}`).want(201)
	w.get(account("RG", "a")+"/fileServices").want(200, `"name":"default"`)
}

func TestApplicationInsightsLeavesItsAlertsBehind(t *testing.T) {
	w, component := newWorld(t), group+"/providers/Microsoft.Insights/components/app"
	w.apply(component, located)
	w.send(http.MethodDelete, component, "").want(200)
	w.get(group+"/resources").want(200, `"name":"Application Insights Smart Detection"`, `"name":"Failure Anomalies - app"`).without(`"name":"app"`)
}
