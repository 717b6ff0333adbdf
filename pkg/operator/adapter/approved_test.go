package adapter

import (
	"errors"
	"testing"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/rules"
)

func TestADriftedReadIsNotShared(t *testing.T) {
	source, obj := resource(t, "ip", "", ready), resource(t, "x", "valuesFrom: [{path: /a, resourceRef: {name: ip, path: /range}}]")
	b := newBench(t, source, obj)
	must(t, b.Export(t.Context(), source, liveOf(`{"range":"10.0.0.0/8"}`, nil)))

	drifted := liveOf(`{"range":"0.0.0.0/0"}`, nil)
	drifted.Drifted = true
	must(t, b.Export(t.Context(), source, drifted))
	b.wantBody(t, obj, `{"a":"10.0.0.0/8"}`) // The source does not have its condition yet.
}

func TestWhatASourcesRecordTellsOfARead(t *testing.T) {
	const (
		recorded = `{"id":"` + groupID + `","tags":{"team":"shop"},"properties":{"range":"a"}}`
		retagged = `{"id":"` + groupID + `","tags":{"team":"other"},"properties":{"range":"a"}}`
		moved    = `{"id":"` + groupID + `","tags":{"team":"shop"},"properties":{"range":"b"}}`
		body     = "body: {tags: {team: shop}}"
	)
	for name, tc := range map[string]struct {
		spec, live       string
		hashed, snapshot bool
		learned          []string
		want             bool
	}{
		"as recorded":                     {spec: body, live: recorded, hashed: true, snapshot: true},
		"an undeclared value has changed": {spec: body, live: moved, hashed: true, snapshot: true, want: true},
		"which a rule ignores":            {spec: body + ", rules: {ignore: [/properties/range]}", live: moved, hashed: true, snapshot: true},
		"which moves by itself":           {spec: body, live: moved, hashed: true, snapshot: true, learned: []string{"/properties/range"}},
		"no snapshot, as recorded":        {spec: body, live: recorded, hashed: true},
		"no snapshot, changed":            {spec: body, live: moved, hashed: true, want: true},
		"only watched, as declared":       {spec: body, live: moved},
		"only watched, not as declared":   {spec: body, live: retagged, want: true},
	} {
		t.Run(name, func(t *testing.T) {
			b, source := newBench(t), resource(t, "source", tc.spec, ready)
			source.Status.Learned = tc.learned
			var record drift.Record
			var baseline []byte
			if tc.hashed {
				id, err := arm.ParseID(groupID)
				must(t, err)
				g, err := goal.New(b.key, rules.Builtin(), goal.Object{ID: id, APIVersion: source.Spec.APIVersion, Body: source.Spec.Body.Raw, Rules: b.Rules(source)})
				must(t, err)
				record, err = g.Request.Baseline([]byte(recorded))
				must(t, err)
			}
			if tc.snapshot {
				baseline = []byte(recorded)
			}
			if got, err := b.hasChanged(source, record, baseline, []byte(tc.live)); err != nil || got != tc.want {
				t.Errorf("got %t, %v, want %t", got, err, tc.want)
			}
		})
	}
}

func TestNoReadCountsBetweenAPutAndItsBaseline(t *testing.T) {
	put := &drift.Sent{Reason: drift.ReasonForced}
	for name, tc := range map[string]struct {
		record drift.Record
		want   error
	}{
		"never written": {},
		"at rest":       {record: drift.Record{Request: "digest", LastPut: put}},
		"running":       {record: drift.Record{LastPut: put, Write: &drift.Write{Stage: drift.StageRunning}}, want: errBeingPut},
		"refused":       {record: drift.Record{LastPut: put, Retry: &drift.Retry{Failures: 1}, Snapshot: "sealed"}},
		"failed":        {record: drift.Record{LastPut: put, Retry: &drift.Retry{Failures: 1}}, want: errPutUnended},
	} {
		if got := checkAtRest(tc.record); !errors.Is(got, tc.want) {
			t.Errorf("%s: got %v, want %v", name, got, tc.want)
		}
	}
}
