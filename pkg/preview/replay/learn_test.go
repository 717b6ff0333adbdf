package replay

import (
	"bytes"
	"os"
	"testing"
	"time"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/corpus"
	"github.com/putless/putless/pkg/rules"
)

// With no rules, each recorded harmless change is made to recur: at every sync Azure shows the other of the two bodies.
func TestCorpusNoiseComesToRestByLearning(t *testing.T) {
	const syncs, restingSyncs = 20, 10
	file, err := os.ReadFile(corpus.Path(t, "cases.jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	casesByPuts := map[int]int{}
	for c, err := range Read("cases.jsonl.gz", bytes.NewReader(file)) {
		if err != nil {
			t.Fatal(err)
		}
		if c.Kind != "noise" {
			continue
		}
		request, err := drift.NewRequest(Key(), new(rules.Set), drift.Desired{Body: c.Desired})
		if err != nil {
			t.Fatal(err)
		}
		in := drift.Input{Request: request, Now: time.Unix(0, 0), Period: time.Hour, Learn: true}
		putsToSettle(t, &in, c.Baseline)
		total := 0
		for sync := range syncs {
			in.Now = in.Now.Add(in.Period)
			puts := putsToSettle(t, &in, [][]byte{c.Observed, c.Baseline}[sync%2])
			if total += puts; puts > 0 && sync >= syncs-restingSyncs {
				t.Errorf("%s: sync %d still PUTs for %s at %q", c.Name, sync, in.Record.LastPut.Reason, in.Record.LastPut.Paths)
				break
			}
		}
		casesByPuts[total]++
	}
	if len(casesByPuts) == 0 {
		t.Fatal("the corpus has no noise")
	}
	t.Logf("cases by the PUTs that they took: %v", casesByPuts)
}

// putsToSettle plays one sync against a resource that no PUT changes.
func putsToSettle(t *testing.T, in *drift.Input, body []byte) (puts int) {
	t.Helper()
	in.Observed, in.Earlier = drift.Observation{Outcome: drift.Found, Body: body}, drift.Observation{}
	for range 1000 {
		decision, err := drift.Decide(*in)
		if err != nil {
			t.Fatal(err)
		}
		if decision.Record != nil {
			in.Record = *decision.Record
		}
		switch decision.Action {
		case drift.Skip:
			return puts
		case drift.Put:
			puts, in.Record = puts+1, in.Request.Accepted(in.Record, nil, "", in.Now)
		case drift.Read:
			in.Earlier = in.Observed
		default:
			in.Now = in.Now.Add(decision.After)
		}
	}
	t.Fatal("the sync does not end")
	return puts
}
