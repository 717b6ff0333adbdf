package state

import (
	"encoding/json"
	"testing"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/ownership"
)

var (
	created = ownership.State{Reason: ownership.Created, Written: true}
	inDoubt = ownership.State{Reason: ownership.Creating}
)

func TestOwnershipOfEarlierReleases(t *testing.T) {
	const (
		baseline = `"request": "r", "readable": true, `
		creation = `"lastPut": {"reason": "NotFound"}`
		takeover = `"lastPut": {"reason": "NoRecord"}`
	)
	for name, c := range map[string]struct {
		fields string
		want   ownership.State
	}{
		"it created the resource":         {baseline + `"written": true, ` + creation, created},
		"it wrote over one":               {baseline + `"written": true, ` + takeover, created},
		"it adopted one with no PUT":      {baseline + `"written": true`, ownership.State{Reason: ownership.Adopted}},
		"it patched one":                  {baseline + `"written": true, "patched": true, ` + takeover, ownership.State{Reason: ownership.Configured, Written: true}},
		"its creation is running":         {`"written": true, "write": {"stage": "running"}, ` + creation, created},
		"its repair has just left":        {`"written": true, "readable": true, "write": {"stage": "sent", "mayHaveExisted": true}, "lastPut": {"reason": "Drift"}`, created},
		"its creation has just left":      {`"write": {"stage": "sent"}, ` + creation, inDoubt},
		"its creation got no answer":      {`"written": true, "presumed": true, "unanswered": {"time": "2026-01-02T03:04:05Z"}, ` + creation, inDoubt},
		"0.1.0 had no answer to some PUT": {`"written": true, ` + takeover, inDoubt},
		"it is creating it again":         {`"written": true, "presumed": true, "wasOurs": true, ` + creation, ownership.State{Reason: ownership.Creating, Before: ownership.Created, Written: true}},
		"it came from a backup":           {baseline + `"restored": true, ` + creation, ownership.State{Before: ownership.Created, Written: true}},

		"its creation was refused":          {fields: `"retry": {"failures": 3}, ` + creation},
		"its PATCH was refused":             {fields: `"patched": true, "retry": {"failures": 3}, ` + takeover},
		"its PUT over another's has left":   {fields: `"write": {"stage": "sent", "mayHaveExisted": true}, ` + takeover},
		"that PUT got no answer":            {fields: `"unanswered": {"time": "2026-01-02T03:04:05Z"}, ` + takeover},
		"a retry met another's resource":    {fields: `"readable": true, "retry": {"failures": 1}, "write": {"stage": "sent", "mayHaveExisted": true}, ` + creation},
		"it has a baseline and never wrote": {fields: `"request": "r"`},
	} {
		if got := orFail(parseRecord([]byte(`{"seq": 1, ` + c.fields + `}`)))(t).Owned; got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestGoldenRecordsKeepTheirOwnership(t *testing.T) {
	for name, want := range map[string]ownership.State{
		"baseline":                  created,
		"sent":                      created,
		"deleting":                  created,
		"timed out":                 inDoubt,
		"backing off":               {},
		"restored":                  {Before: ownership.Created, Written: true},
		"adopted, and then missing": {Reason: ownership.Creating, Before: ownership.Adopted, Written: true},
	} {
		if got := goldenRecord(t, name).Owned; got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestMigrationLeavesTodaysRecordsAlone(t *testing.T) {
	creation := &drift.Sent{Reason: drift.ReasonNotFound}
	for name, record := range map[string]drift.Record{
		"an adopter's PUT is running": {Owned: ownership.State{Reason: ownership.Adopted, Written: true}, Write: &drift.Write{Stage: drift.StageRunning}, LastPut: creation},
		"a stall after a creation":    {Owned: ownership.State{Reason: ownership.AlreadyExists}, Write: &drift.Write{Stage: drift.StageSent}, LastPut: creation},
		"an intercepted PUT":          {Write: &drift.Write{Stage: drift.StageRunning}, LastPut: &drift.Sent{Reason: drift.ReasonNoRecord}},
	} {
		if got := orFail(parseRecord(orFail(json.Marshal(record))(t)))(t).Owned; got != record.Owned {
			t.Errorf("%s: %+v reads back as %+v", name, record.Owned, got)
		}
	}
}
