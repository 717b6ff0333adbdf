package changefeed_test

import (
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/changefeed"
)

var (
	teamChanged = fingerprint.Change{Path: "/tags/team", Old: "shop", New: "other"}
	noteAdded   = fingerprint.Change{Path: "/tags/note", New: "hello"}
)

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
		"one edit":                         {edits: []edit{{"ann", team}}, drift: one, want: "ann"},
		"two by one author":                {edits: []edit{{"ann", team}, {"ann", note}}, drift: both, want: "ann"},
		"two authors":                      {edits: []edit{{"ann", team}, {"bob", note}}, drift: both, lastWriter: "bob"},
		"a harmless edit follows":          {edits: []edit{{"ann", team}, {"bob", note}}, drift: one, lastWriter: "bob", want: "ann"},
		"an earlier value is overwritten":  {edits: []edit{{"ann", `{"tags": {"team": "first"}}`}, {"bob", team}}, drift: one, want: "bob"},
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
				if got := r.begin(widget).Inquire(time.Now(), test.lastWriter, &drift.Evidence{Changes: test.drift}).By; got != test.want {
					r.Errorf("the author is %q, want %q", got, test.want)
				}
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
		moved := &drift.Evidence{Changes: []fingerprint.Change{{Path: "/properties/addressPrefix", Old: "10.0.1.0/24", New: "10.0.3.0/24"}}}
		if got := r.begin(network+"/subnets/a").Inquire(time.Now(), "", moved).By; got != "ann" {
			r.Errorf("the author is %q", got)
		}
	})
}

func TestARowAfterTheRepairNamesAndDatesTheDrift(t *testing.T) {
	run(t, armtest.ChangeTables{Lag: time.Minute}, func(r *rig) {
		changed := time.Now()
		r.must(r.as("ann").Edit(widget, `{"tags": {"team": "other"}}`))
		r.pass(time.Second)
		found, s := time.Now(), r.begin(widget)
		r.put(s, widget, plain)
		s.Inquire(found, "", &drift.Evidence{Changes: []fingerprint.Change{teamChanged}})
		s.End(changefeed.Outcome{Wrote: true, Settled: true})
		r.pass(interval)
		r.must(r.as("bob").Edit(widget, `{"tags": {"team": "other"}}`)) // That is the next drift.
		r.pass(2 * time.Minute)
		if got := r.begin(widget).Inquire(found, "", nil); got.By != "ann" || !got.Changed.Equal(changed) || !got.Late {
			r.Errorf("the finding is %+v", got)
		}
	})
}
