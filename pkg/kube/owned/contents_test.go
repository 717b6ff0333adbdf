package owned_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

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
		"a group that cannot be listed": {id: groupID, want: []string{"whatever the group holds, since it cannot be listed (AuthorizationFailed; the credential must be allowed to read the group's resources)"}, prepare: func(d *deletion) {
			d.deletesToo(serverID)
			d.azure.Inject(armtest.Fault{ListOf: armtest.GroupResources, Status: http.StatusForbidden, Code: "AuthorizationFailed", Message: "request 1f3a"})
		}},
		"only groups are listed": {id: serverID},

		"a detached child":         {id: serverID, detached: leftBehind, want: []string{databaseID + " (meant to stay)"}},
		"it was deleted since":     {id: serverID, detached: leftBehind, prepare: func(d *deletion) { d.must(d.azure.Delete(databaseID)) }},
		"it cannot be read":        {serverID, leftBehind, func(d *deletion) { d.refuseGets(databaseID, http.StatusForbidden) }, []string{databaseID + " (meant to stay)"}},
		"its parent's object goes": {groupID, leftBehind, func(d *deletion) { d.deletesToo(serverID) }, []string{databaseID + " (meant to stay)"}},
		"it is named once":         {id: groupID, detached: []ownership.Detached{detached(serverID), detached(strings.ToLower(serverID))}, want: []string{serverID + " (meant to stay)"}},
		"the note overflowed":      {id: serverID, detached: []ownership.Detached{{}}, want: []string{"more resources that are meant to stay than could be listed"}},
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
