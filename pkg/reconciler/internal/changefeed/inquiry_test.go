package changefeed_test

import (
	"fmt"
	"path"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/reconciler/internal/changefeed"
)

var (
	teamChanged = fingerprint.Change{Path: "/tags/team", Old: "shop", New: "other"}
	noteAdded   = fingerprint.Change{Path: "/tags/note", New: "hello"}
)

func ruleAdded(index int, name string) fingerprint.Change {
	return fingerprint.Change{Path: fmt.Sprint("/properties/rules/", index), New: map[string]any{"name": name, "access": "Allow"}}
}

func (r *rig) wantAuthor(id, lastWriter string, evidence drift.Evidence, want string) {
	r.Helper()
	asked := changefeed.Question{Found: time.Now(), By: lastWriter, Evidence: &evidence, APIVersion: "2024-05-01"}
	if got := r.begin(id).Inquire(r.Context(), asked).By; got != want {
		r.Errorf("the author for %s is %q, want %q", path.Base(id), got, want)
	}
}

func TestRowsNameAnAuthorOnlyForTheValuesThatDrifted(t *testing.T) {
	type edit struct{ by, patch string }
	const team, note = `{"tags": {"team": "other"}}`, `{"tags": {"note": "hello"}}`
	one, both := []fingerprint.Change{teamChanged}, []fingerprint.Change{teamChanged, noteAdded}
	for name, test := range map[string]struct {
		edits []edit
		drift []fingerprint.Change
		// lastWriter is what systemData has said.
		lastWriter, want string
	}{
		"one edit":                                 {edits: []edit{{"ann", team}}, drift: one, want: "ann"},
		"two by one author":                        {edits: []edit{{"ann", team}, {"ann", note}}, drift: both, want: "ann"},
		"two authors":                              {edits: []edit{{"ann", team}, {"bob", note}}, drift: both, lastWriter: "bob"},
		"a harmless edit follows":                  {edits: []edit{{"ann", team}, {"bob", note}}, drift: one, lastWriter: "bob", want: "ann"},
		"one overwrites the other":                 {edits: []edit{{"ann", `{"tags": {"team": "first"}}`}, {"bob", team}}, drift: one},
		"one author corrects a value":              {edits: []edit{{"ann", `{"tags": {"team": "first"}}`}, {"ann", team}}, drift: one, want: "ann"},
		"the last writer changed no drifted value": {edits: []edit{{"bob", note}}, drift: one, lastWriter: "bob"},
		"the rules of two authors have a value in common": {
			edits: []edit{{"bob", `{"properties": {"rules": [{"name": "web", "access": "Allow"}]}}`}},
			drift: []fingerprint.Change{ruleAdded(0, "web"), ruleAdded(1, "ssh")},
		},
		"a value came twice, and has one row": {
			edits: []edit{{"bob", `{"properties": {"rules": [{"access": "Allow"}]}}`}},
			drift: []fingerprint.Change{{Path: "/properties/rules/0/access", New: "Allow"}, {Path: "/properties/rules/1/access", New: "Allow"}},
		},
		"an element is put before another": {
			edits: []edit{{"bob", `{"properties": {"zones": ["b"]}}`}, {"ann", `{"properties": {"zones": ["a", "b"]}}`}},
			drift: []fingerprint.Change{{Path: "/properties/zones/0", Old: "b", New: "a"}, {Path: "/properties/zones/1", New: "b"}}, want: "ann",
		},
		"only another value has a row":     {edits: []edit{{"ann", `{"tags": {"team": "first"}}`}}, drift: one},
		"only a part has a row":            {edits: []edit{{"ann", team}}, drift: both},
		"a part contradicts systemData":    {edits: []edit{{"ann", team}}, drift: both, lastWriter: "bob"},
		"the row names nobody":             {edits: []edit{{"", team}}, drift: one},
		"no row, so systemData stands":     {drift: one, lastWriter: "bob", want: "bob"},
		"no snapshot, so no value is seen": {edits: []edit{{"ann", team}}},
		"a removal":                        {edits: []edit{{"ann", `{"tags": {"team": null}}`}}, drift: []fingerprint.Change{{Path: "/tags/team", Old: "shop"}}, want: "ann"},
		"a name with control characters":   {edits: []edit{{"a\x1b[2J\nb", team}}, drift: one, want: `a\u001b[2J\u000ab`},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, armtest.ChangeTables{}, func(r *rig) {
				for _, edit := range test.edits {
					r.must(r.as(edit.by).Edit(widget, edit.patch))
					r.pass(interval)
				}
				r.wantAuthor(widget, test.lastWriter, drift.Evidence{Changes: test.drift}, test.want)
			})
		})
	}
}

func TestARowOfTheParentNamesTheAuthorOfOneChild(t *testing.T) {
	run(t, armtest.ChangeTables{}, func(r *rig) {
		r.sync(network + "/subnets/a")
		r.must(r.as("ann").Edit(network+"/subnets/a", `{"properties": {"addressPrefix": "10.0.3.0/24"}}`))
		r.must(r.as("bob").Edit(network+"/subnets/b", `{"properties": {"addressPrefix": "10.0.4.0/24"}}`))
		r.pass(interval)
		moved := []fingerprint.Change{{Path: "/properties/addressPrefix", Old: "10.0.1.0/24", New: "10.0.3.0/24"}}
		r.wantAuthor(network+"/subnets/a", "", drift.Evidence{Changes: moved}, "ann")
	})
}

func TestTheSameEditOfASiblingNamesNobody(t *testing.T) {
	const patch = `{"properties": {"defaultOutboundAccess": true}}`
	opened := drift.Evidence{Changes: []fingerprint.Change{{Path: "/properties/defaultOutboundAccess", New: true}}}
	run(t, armtest.ChangeTables{Lag: time.Minute}, func(r *rig) {
		a, b := network+"/subnets/a", network+"/subnets/b"
		r.sync(a)
		r.sync(b)
		r.must(r.as("bob").Edit(b, patch))
		r.pass(30 * time.Second)
		r.must(r.as("ann").Edit(a, patch))
		r.pass(30*time.Second + interval)
		r.wantAuthor(a, "", opened, "")
		r.pass(30 * time.Second)
		r.wantAuthor(a, "", opened, "ann")
		r.wantAuthor(b, "", opened, "bob")

		before := r.azure.CountsFor(network)
		r.wantAuthor(a, "", opened, "ann")
		if gets := r.azure.CountsFor(network).Since(before).Gets; gets != 0 {
			r.Errorf("with no new row the network was read %d more times", gets)
		}
	})
}

func TestARowOfTheParentNamesWhoDeletedAChild(t *testing.T) {
	run(t, armtest.ChangeTables{}, func(r *rig) {
		r.sync(network + "/subnets/a")
		r.sync(network + "/subnets/b")
		r.must(r.as("ann").Delete(network + "/subnets/a"))
		r.pass(interval)
		r.wantAuthor(network+"/subnets/a", "", drift.Evidence{Deleted: true}, "ann")
		r.wantAuthor(network+"/subnets/b", "", drift.Evidence{Deleted: true}, "")
	})
}

func TestARowAfterTheRepairNamesAndDatesTheDrift(t *testing.T) {
	run(t, armtest.ChangeTables{Lag: time.Minute}, func(r *rig) {
		changed := time.Now()
		r.must(r.as("ann").Edit(widget, `{"tags": {"team": "other"}}`))
		r.pass(time.Second)
		found, s := time.Now(), r.begin(widget)
		r.put(s, widget, plain)
		s.Inquire(r.Context(), changefeed.Question{Found: found, Evidence: &drift.Evidence{Changes: []fingerprint.Change{teamChanged}}})
		s.End(changefeed.Outcome{Wrote: true, Settled: true})
		r.pass(interval)
		r.must(r.as("bob").Edit(widget, `{"tags": {"team": "other"}}`)) // That is the next drift.
		r.pass(2 * time.Minute)
		if got := r.begin(widget).Inquire(r.Context(), changefeed.Question{Found: found}); got.By != "ann" || !got.Changed.Equal(changed) || !got.Late {
			r.Errorf("the finding is %+v", got)
		}
	})
}
