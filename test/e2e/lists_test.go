package e2e_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/testenv"
)

const (
	gadgetType = "Example.Test/gadgets"
	gadget     = inGroup + "type: " + gadgetType + "\napiVersion: '2024-01-01'\nbody: {location: westus2, tags: {team: shop}}\n"
	gadgets    = 10
)

func gadgetID(name string) string { return testenv.Group + "/providers/" + gadgetType + "/" + name }

// listScene has gadgets g0 to g9 at rest, whose syncs a list answers.
func listScene(t *testing.T) *scene {
	t.Helper()
	s := newScene(t)
	// A sync waits a fifth of a period for its page, which at the usual period is too short for a busy machine.
	s.Config.BulkReads, s.Config.SyncPeriod = engine.BulkReadsAlways, 2*time.Second
	s.Azure.Define(gadgetType, func(b *armtest.Behavior) { b.ReadOnly["/properties/address"] = "first" })
	s.Start()
	s.createGadgets()
	s.awaitListedSyncs(gadgets)
	return s
}

func (s *scene) createGadgets() {
	for n := range gadgets {
		s.Create(fmt.Sprint("g", n), gadget)
	}
	for n := range gadgets {
		s.AwaitReady(fmt.Sprint("g", n))
	}
}

func (s *scene) awaitListedSyncs(more int) {
	s.t.Helper()
	want := s.Counter("putless_reads_saved_total") + more
	s.Await(func() (string, bool) {
		got := s.Counter("putless_reads_saved_total")
		return fmt.Sprintf("lists have answered %d of %d syncs", got, want), got >= want
	})
}

func TestListsAnswerAFleetAtRestAlsoAfterARestart(t *testing.T) {
	s := listScene(t)
	before, writes := s.Azure.Counts(), len(s.Writes())
	s.awaitListedSyncs(2 * gadgets)
	s.Restart()
	s.awaitListedSyncs(2 * gadgets)
	if spent := s.Azure.Counts().Since(before); spent.Total() != spent.Gets+spent.Lists || len(s.Writes()) > writes {
		t.Errorf("at rest, Azure had %+v, and Kubernetes %v", spent, s.Writes()[writes:])
	}

	s.Edit(gadgetID("g1"), otherTeam)
	s.must(s.Azure.Delete(gadgetID("g2")))
	s.AwaitEvent("g1", "DriftDetected", "/tags/team")
	s.awaitValue(gadgetID("g2"), "/tags/team", "shop")
	s.wantPuts(gadgetID("g0"), 1)
}

func TestAnAuditFindsWhatAListHidesAndSaysSo(t *testing.T) {
	s := listScene(t)
	s.Azure.FreezeLists(gadgetType)
	for n := range gadgets {
		s.Edit(gadgetID(fmt.Sprint("g", n)), otherTeam)
	}
	for n := range gadgets {
		s.awaitValue(gadgetID(fmt.Sprint("g", n)), "/tags/team", "shop")
		s.AwaitReady(fmt.Sprint("g", n))
	}
	if lines := strings.Count(s.Log(), "a list hid a change"); lines != 1 {
		t.Errorf("%d lines of the log say so", lines)
	}
	for _, label := range []string{"hid", "found"} {
		if !regexp.MustCompile(`value:"` + label + `"}\s+label:{[^}]*}\s+\w+:{value:[1-9]`).MatchString(s.Metrics()) {
			t.Errorf("no series with the label %s is above zero", label)
		}
	}

	s.AwaitSyncs(gadgetID("g2"), 1)
	saved := s.Counter("putless_reads_saved_total")
	s.AwaitSyncs(gadgetID("g2"), 2)
	if more := s.Counter("putless_reads_saved_total") - saved; more > 0 {
		t.Errorf("lists answered %d more syncs", more)
	}
}

func TestExportsAndReferencesDoNotWaitForAnAudit(t *testing.T) {
	s := listScene(t)
	const ignored = "rules: {ignore: [/properties/address]}\n"
	s.Create("exporter", gadget+ignored+"exports: [{configMapName: address, key: address, path: /properties/address}]")
	s.Create("source", gadget+ignored)
	s.Create("user", gadget+"valuesFrom: [{path: /tags/address, resourceRef: {name: source, path: /properties/address}}]")
	s.AwaitReady("exporter")
	s.AwaitReady("user")
	s.Restart()
	s.awaitListedSyncs(2 * gadgets)

	s.Azure.FreezeLists(gadgetType)
	pages, gets := s.Azure.Counts().Lists, map[string]int{}
	for _, name := range []string{"exporter", "source"} {
		gets[name] = s.Azure.CountsFor(gadgetID(name)).Gets
	}
	for n := range 3 {
		address := fmt.Sprint("address-", n)
		for _, name := range []string{"exporter", "source"} {
			s.Edit(gadgetID(name), fmt.Sprintf(`{"properties": {"address": %q}}`, address))
		}
		s.awaitValue(gadgetID("user"), "/tags/address", address)
		s.Await(func() (string, bool) {
			exported := &corev1.ConfigMap{}
			err := s.Client.Get(t.Context(), client.ObjectKey{Name: "address"}, exported)
			return fmt.Sprintf("the export is %v (%v)", exported.Data, err), exported.Data["address"] == address
		})
	}
	// The list has one page, so each stands for a period. Audits alone would make a GET in one of 20.
	periods := s.Azure.Counts().Lists - pages
	for name, before := range gets {
		if got := s.Azure.CountsFor(gadgetID(name)).Gets - before; periods == 0 || got < periods/2 {
			t.Errorf("%s had %d GETs in %d periods", name, got, periods)
		}
	}
}

func TestAnOutageShowsInReadyAlsoUnderLists(t *testing.T) {
	s := listScene(t)
	recoverARM := s.Azure.Inject(armtest.Fault{Status: http.StatusServiceUnavailable, Count: armtest.Forever})
	for n := range gadgets {
		s.AwaitCondition(fmt.Sprint("g", n), "Reconciling", "reading from Azure")
	}
	recoverARM()
	for n := range gadgets {
		s.AwaitReady(fmt.Sprint("g", n))
	}
	s.awaitListedSyncs(gadgets)
}
