// Package replay puts a pair of bodies through the decision that the operator takes, with no cluster and no Azure.
// It is not part of the library that the manual describes, and may change in any release.
package replay

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/rules"
)

// Bodies pose the question: Desired was PUT, Baseline was recorded, and a later sync reads Observed.
type Bodies struct{ Desired, Baseline, Observed []byte }

// Outcome is the answer.
type Outcome struct {
	// Action is Put or Skip.
	Action drift.Action
	Reason drift.Reason
	// Paths is never nil.
	Paths []string
	// Busy means that no rule calls the observed provisioningState one of rest. The rest is what follows once it settles.
	Busy bool
}

func (o Outcome) String() string {
	if len(o.Paths) == 0 {
		return fmt.Sprintf("%s (%s)", o.Action, o.Reason)
	}
	return fmt.Sprintf("%s (%s: %s)", o.Action, o.Reason, strings.Join(o.Paths, ", "))
}

// Key returns a key that lasts as long as the process, for records that are never stored.
var Key = sync.OnceValue(fingerprint.RandomKey)

// Run records the baseline, and decides on the observed body one sync period later.
func Run(set *rules.Set, bodies Bodies) (Outcome, error) {
	request, err := drift.NewRequest(Key(), set, drift.Desired{Body: bodies.Desired})
	if err != nil {
		return Outcome{}, fmt.Errorf("desired: %w", err)
	}
	record, err := request.Baseline(bodies.Baseline)
	if err != nil {
		return Outcome{}, fmt.Errorf("baseline: %w", err)
	}
	record.Recorded, record.Resting = time.Unix(0, 0), ""
	decision, busy, err := Settled(drift.Decide, drift.Input{
		Request: request, Record: record, Observed: drift.Observation{Outcome: drift.Found, Body: bodies.Observed},
		Now: record.Recorded.Add(drift.DefaultPeriod), Period: drift.DefaultPeriod,
	})
	if err != nil {
		return Outcome{}, fmt.Errorf("observed: %w", err)
	}
	outcome := Outcome{Action: drift.Put, Reason: decision.Reason, Paths: append([]string{}, decision.Paths...), Busy: busy}
	if decision.Action == drift.Skip {
		outcome.Action = drift.Skip
	} else if len(outcome.Paths) == 0 && record.Snapshot == "" {
		// The baseline is too large for a snapshot, but here it is at hand.
		if outcome.Paths, err = ChangedPaths(set, bodies); err != nil {
			return Outcome{}, err
		}
	}
	return outcome, nil
}

// Settled decides and, if that means waiting for a busy resource, decides again as if the resource had come to rest as it is.
func Settled(decide func(drift.Input) (drift.Decision, error), in drift.Input) (decision drift.Decision, busy bool, err error) {
	if decision, err = decide(in); err != nil || decision.Reason != drift.ReasonBusy {
		return decision, false, err
	}
	asItIs, err := in.Request.Baseline(in.Observed.Body)
	if err != nil {
		return decision, true, err
	}
	in.Record.Resting = asItIs.Resting
	decision, err = decide(in)
	return decision, true, err
}

// Changes lists the differences that count.
func Changes(set *rules.Set, bodies Bodies) ([]fingerprint.Change, error) {
	mask, err := fingerprint.NewMask(set, bodies.Desired)
	if err != nil {
		return nil, err
	}
	return mask.Diff(bodies.Baseline, bodies.Observed)
}

// ChangedPaths lists the paths of those differences. It is never nil.
func ChangedPaths(set *rules.Set, bodies Bodies) ([]string, error) {
	changes, err := Changes(set, bodies)
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths, err
}

// TypeOf returns the resource type in an ID or, failing that, in the id or type of the first body that has one.
func TypeOf(id string, bodies ...[]byte) string {
	if parsed, err := arm.ParseID(id); err == nil {
		return parsed.Type()
	}
	for _, body := range bodies {
		var top struct{ ID, Type string }
		_ = json.Unmarshal(body, &top) // A member that is not text stays empty.
		if !strings.Contains(top.Type, "/") {
			top.Type = ""
		}
		if found := cmp.Or(TypeOf(top.ID), top.Type); found != "" {
			return found
		}
	}
	return ""
}
