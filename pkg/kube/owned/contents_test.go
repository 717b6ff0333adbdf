package owned_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/rules"
)

const (
	serverID   = groupID + "/providers/Microsoft.Sql/servers/db"
	databaseID = serverID + "/databases/orders"
)

func detached(id string) ownership.Detached {
	return ownership.Detached{ID: id, APIVersion: "2024-01-01"}
}

func TestEachDetachIsNotedOnce(t *testing.T) {
	var conditions []metav1.Condition
	if owned.NoteDetached(&conditions); conditions != nil {
		t.Errorf("with nothing to note, the conditions are %+v", conditions)
	}
	owned.NoteDetached(&conditions, detached(diskID))
	owned.NoteDetached(&conditions, detached(strings.ToLower(diskID)), detached(databaseID))
	if got, want := owned.DetachedIn(conditions), []ownership.Detached{detached(diskID), detached(databaseID)}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNoteThatOverflowsSaysSo(t *testing.T) {
	const maxMessage = 32768 // The API server refuses a longer one.
	var conditions, heirs []metav1.Condition
	for i := range 400 {
		owned.NoteDetached(&conditions, detached(fmt.Sprint(diskID, i)))
	}
	listed := owned.DetachedIn(conditions)
	if size := len(conditions[0].Message); size > maxMessage || slices.Index(listed, ownership.Detached{}) != len(listed)-1 {
		t.Errorf("the message has %d bytes, and ends in %v", size, listed[len(listed)-1])
	}
	if owned.NoteDetached(&heirs, listed...); !slices.Equal(owned.DetachedIn(heirs), listed) {
		t.Error("a handover changes the note")
	}
}

// deletion is that of a resource in a group which has a server with a database.
type deletion struct {
	*testing.T
	azure *armtest.Server
	ownership.Deletion
}

func (d *deletion) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *deletion) deletesToo(id string) {
	d.Others = append(d.Others, &ownership.Object{Name: "child", Resource: strings.ToLower(id), State: creator, Deleting: true})
}

func (d *deletion) refuseGets(id string, status int) {
	d.azure.Inject(armtest.Fault{ID: id, Method: http.MethodGet, Status: status, Count: armtest.Forever})
}

func TestInAzure(t *testing.T) {
	leftBehind := []ownership.Detached{detached(databaseID)}
	for name, c := range map[string]struct {
		id       string
		detached []ownership.Detached
		prepare  func(*deletion)
		want     []string
	}{
		"a group holds what has no object": {id: groupID, want: []string{serverID}},
		"an object accounts for it":        {id: groupID, prepare: func(d *deletion) { d.deletesToo(serverID) }},
		"a group that cannot be listed": {id: groupID, want: []string{"whatever the group holds, since it cannot be listed (AuthorizationFailed)"}, prepare: func(d *deletion) {
			d.deletesToo(serverID)
			d.azure.Inject(armtest.Fault{ListOf: armtest.GroupResources, Status: http.StatusForbidden, Code: "AuthorizationFailed", Message: "request 1f3a"})
		}},
		"only groups are listed": {id: serverID},

		"a detached child":         {id: serverID, detached: leftBehind, want: []string{databaseID + " (detached)"}},
		"it was deleted since":     {id: serverID, detached: leftBehind, prepare: func(d *deletion) { d.must(d.azure.Delete(databaseID)) }},
		"it cannot be read":        {serverID, leftBehind, func(d *deletion) { d.refuseGets(databaseID, http.StatusForbidden) }, []string{databaseID + " (detached)"}},
		"its parent's object goes": {groupID, leftBehind, func(d *deletion) { d.deletesToo(serverID) }, []string{databaseID + " (detached)"}},
		"it is named once":         {id: groupID, detached: []ownership.Detached{detached(serverID), detached(strings.ToLower(serverID))}, want: []string{serverID + " (detached)"}},
		"the note overflowed":      {id: serverID, detached: []ownership.Detached{{}}, want: []string{"more detached resources than could be listed"}},
	} {
		t.Run(name, func(t *testing.T) {
			d := &deletion{T: t, azure: armtest.New(armtest.Options{})}
			d.Object = &ownership.Object{Resource: strings.ToLower(c.id), State: creator, Deleting: true, Detached: c.detached}
			d.Now = sentAt
			for _, id := range []string{groupID, serverID, databaseID} {
				d.must(d.azure.Put(id, `{"location": "westus2"}`))
			}
			if c.prepare != nil {
				c.prepare(d)
			}
			client, err := arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: d.azure.URL(), Transport: d.azure})
			d.must(err)
			id, err := arm.ParseID(c.id)
			d.must(err)
			contents := ownership.Dispose(d.Deletion).Contents
			if got := owned.InAzure(t.Context(), client, rules.Builtin(), id, &contents); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
