package e2e_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/armtest"
)

// manyTables is enough for the commands to read by lists.
const manyTables = 24

// reading returns a command's output, and fails if it takes a GET for most tables although it should not, or the other way round.
func (s *plannedStack) reading(byLists bool, command func() string) string {
	s.t.Helper()
	gets := func() (total int) {
		for n := range manyTables {
			total += s.env.Azure.CountsFor(s.id(fmt.Sprint("t", n))).Gets
		}
		return total
	}
	before := gets()
	out := command()
	if sent := gets() - before; sent < manyTables/2 != byLists {
		s.t.Errorf("%d tables took %d GETs", manyTables, sent)
	}
	return out
}

const tableType = "Microsoft.Network/routeTables"

// settleManyTables adds the tables to the stack, and stops the operator once all is at rest.
func (s *plannedStack) settleManyTables() {
	for n := range manyTables {
		s.table(fmt.Sprint("t", n), fmt.Sprint("t", n), "", "team: shop", "")
	}
	s.apply()
	s.env.Start()
	for name := range s.manifests {
		s.env.AwaitSyncs(s.env.AwaitReady(name), 2)
	}
	s.env.Stop()
}

func TestCommandsSayTheSameByListsAsByGets(t *testing.T) {
	s := newPlannedStack(t)
	s.settleManyTables()
	group, _, _ := strings.Cut(s.id(""), "/providers/")
	plan := func(args ...string) func() string { return func() string { return fmt.Sprint(s.actions(args...)) } }
	unmanaged := func() string { return inspect(t, s.env, 0, "status", "--unmanaged") }
	unmanagedByGets := func() string { return inspect(t, s.env, 0, "status", "--unmanaged", "--bulk-reads=never") }
	importedByGets := func() string {
		manifests, _ := runImport(t, s.env, 0, "", group, "--bulk-reads=never")
		return manifests
	}
	imported := func() string {
		manifests, _ := runImport(t, s.env, 0, "", group)
		return manifests
	}

	stray := s.id("t3") + "/routes/theirs"
	if err := s.env.Azure.Put(stray, `{"properties": {"nextHopType": "None"}}`); err != nil {
		t.Fatal(err)
	}
	s.env.Edit(s.id("t7"), `{"tags": {"team": "outsider"}}`)
	if byLists, byGets := s.reading(true, plan()), s.reading(false, plan("--bulk-reads=never")); byLists != byGets || !strings.Contains(byLists, "t7:update") {
		t.Errorf("the plan is %s by lists, and %s by GETs", byLists, byGets)
	}
	wantText(t, s.reading(true, unmanaged), stray)
	wantText(t, s.reading(false, unmanagedByGets), stray)
	byLists := s.reading(true, imported)
	if diff := cmp.Diff(byLists, s.reading(false, importedByGets)); diff != "" {
		t.Error("the import differs by GETs:", diff)
	}

	s.env.Azure.Define(tableType, func(b *armtest.Behavior) { b.List.Omit = []string{"/tags"} })
	if diff := cmp.Diff(byLists, s.reading(false, imported)); diff != "" {
		t.Error("the import differs where lists are thin:", diff)
	}

	// The audits find a list that hides changes, if it hides many.
	s.env.Azure.Define(tableType, func(b *armtest.Behavior) { b.List.Omit = nil })
	s.env.Azure.FreezeLists(tableType)
	for n := range manyTables {
		s.env.Edit(s.id(fmt.Sprint("t", n)), `{"tags": {"team": "unseen"}}`)
	}
	if actions := s.reading(false, plan()); strings.Count(actions, ":update") != manyTables {
		t.Errorf("with a stale list, the plan is %s", actions)
	}
}

func TestAPlanTakesNoExportAndNoMissingStateFromAList(t *testing.T) {
	s := newPlannedStack(t)
	s.table("source", "source", "", "team: shop", "")
	s.manifests["source"] = strings.Replace(s.manifests["source"], "valuesFrom: []", "exports: [{configMapName: out, key: team, path: /tags/team}]", 1)
	s.settleManyTables()
	s.env.Azure.FreezeListItem(s.id("source"))
	s.env.Edit(s.id("source"), `{"tags": {"team": "outsider"}}`)
	wantText(t, fmt.Sprint(s.actions()), "source:update")

	key := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.env.Namespace, Name: "putless-key"}}
	if err := errors.Join(s.env.Client.Delete(t.Context(), key), s.env.Azure.SetProvisioningState(s.id("t9"), "Failed")); err != nil {
		t.Fatal(err)
	}
	s.env.Azure.Define(tableType, func(b *armtest.Behavior) { b.List.Omit = []string{"/properties/provisioningState"} })
	wantText(t, fmt.Sprint(s.actions()), "t9:update")
}
