package armtest_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
)

const groupList = group + "/resources"

func TestAGroupListsItsTopLevelResources(t *testing.T) {
	w := newWorld(t)
	must(t, w.Put(widget, `{"location":"westus2","managedBy":"somebody","properties":{"size":1}}`))
	must(t, w.Put(widget+"/parts/p", `{}`))
	must(t, w.Put(group+"/providers/Microsoft.Authorization/roleAssignments/r", `{}`))
	equal(t, w.get(groupList).want(200).body,
		`{"value":[{"id":"`+widget+`","location":"westus2","managedBy":"somebody","name":"w","type":"`+widgetType+`"}]}`)
	w.get(subscription+"/resourceGroups/none/resources").want(404, "ResourceGroupNotFound")

	w.Inject(armtest.Fault{ListOf: armtest.GroupResources, Status: 500})
	w.get(group).want(200)
	w.get(groupList).want(500)
}

func TestAGroupsListLags(t *testing.T) {
	w := newWorld(t)
	w.SetGroupListLag(armtest.GroupListLag{Creations: time.Minute, Deletions: time.Hour})
	listedAfter := func(wait time.Duration) int {
		w.now = w.now.Add(wait)
		return strings.Count(w.get(groupList).want(200).body, `"name":"net"`)
	}
	w.apply(vnet, located)
	w.get(vnet).want(200)
	equal(t, listedAfter(0), 0)
	equal(t, listedAfter(time.Minute), 1)

	must(t, w.Delete(vnet))
	w.get(vnet).want(404)
	equal(t, listedAfter(time.Minute), 1)
	must(t, w.Put(vnet, located))
	equal(t, listedAfter(0), 1)

	// The lag runs from the end of the operation, and not from the next request.
	w.send(http.MethodDelete, vnet, "").want(202)
	equal(t, listedAfter(time.Hour), 1)
	equal(t, listedAfter(time.Second), 0)
}
