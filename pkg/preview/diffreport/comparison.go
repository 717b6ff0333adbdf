// Package diffreport says whether a resource would be PUT and why, with values, and which rules hide the other changes.
// It is not part of the library that the manual describes, and may change in any release.
package diffreport

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/secret"
	"github.com/putless/putless/pkg/observe"
	"github.com/putless/putless/pkg/preview/replay"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/state"
)

// Comparison is a decision and what it rests on. Its bodies hold secrets.
type Comparison struct {
	Name, ID, Type, APIVersion string
	Rules                      *rules.Set
	// Baseline is nil without a snapshot, and Observed if the resource was not found.
	replay.Bodies
	// Secrets are the values that came from a secret store, by path. Those of the last request are empty, since only their paths are kept.
	Secrets map[string]string
	Record  drift.Record
	// Key opens what the record has sealed. It is nil if it is not at hand.
	Key *fingerprint.Key

	// Action is Put, Skip or, while a write of ours is under way, Wait. So it is if a PUT is withheld.
	Action drift.Action
	Reason drift.Reason
	Paths  []string
	// By is who made the drift, if there is one and that is known.
	By    string
	Notes []string
	// Withheld is the reason of a PUT that an annotation withholds, and After how long one that is due has to wait.
	Withheld drift.Reason
	After    time.Duration
	// Drifted says that the object would have the condition of that name, if its resource is there and settled.
	Drifted bool
	// Missing says that Azure does not have the resource.
	Missing bool
	// Keeps says that undeclared values are carried. LeftOut and NotCarried are as drift.Input.LeftOut gives them, until a first PUT.
	// LeftOut is also set for a later PUT that resets what may be someone else's.
	Keeps               bool
	LeftOut, NotCarried []string
	// Excused are the places at which a difference from Azure says nothing, for a caller that has no record.
	Excused []string

	// resets marks such a PUT, and refused one that Azure has refused before. Paths do not name all that either would change.
	resets, refused bool
	// blind says that the record cannot be read, nor with it where earlier requests had secrets.
	blind bool
	// traces are those of earlier secrets. untraced says that Azure may show one which has left none.
	traces   secret.Traces
	untraced bool
}

const busyNote = "The provisioningState shows that Azure is still working on the resource, so the operator waits. This is what it would do afterwards."

// FromCase compares the bodies of a case.
func FromCase(set *rules.Set, c replay.Case) (*Comparison, error) {
	outcome, err := replay.Run(set, c.Bodies)
	if err != nil {
		return nil, err
	}
	comparison := &Comparison{
		Name: c.Name, Type: c.Type, APIVersion: c.APIVersion, Rules: set, Bodies: c.Bodies,
		Action: outcome.Action, Reason: outcome.Reason, Paths: outcome.Paths,
	}
	comparison.noteIf(outcome.Busy, busyNote)
	return comparison, nil
}

// Held is an object, of any kind, that holds the record of a resource in its annotations.
type Held struct {
	goal.Object
	Name string
	// Owner is what the record is bound to.
	Owner string
	// Key is the one that protects the record. If it is nil, Blind says why.
	Key   *fingerprint.Key
	Blind string
	// Untraced means that Azure may show a secret which neither the request nor the record tells of.
	Untraced bool
	// Watched means that the policy is skip.
	Watched bool
	// NoLearning means that what the record has learned does not count.
	NoLearning bool
	// Complete adds the ownership to the record. It is nil for the interception, which does not ask whose a resource is.
	Complete func(drift.Record) drift.Record
}

// FromAzure reads the resource, and decides as the object's next sync would.
func FromAzure(ctx context.Context, azure *arm.Client, catalog *rules.Catalog, held Held) (*Comparison, error) {
	return compare(catalog, held, func(g goal.Goal, record drift.Record) (drift.Observation, error) {
		return read(ctx, azure, held, g.Rules, record.WholeHash != "")
	})
}

var errOnlyAGet = errors.New("only a GET can tell")

// FromItem is FromAzure for an item of a list that began at some time. A list may only say "unchanged", so otherwise it returns nil.
func FromItem(catalog *rules.Catalog, held Held, item []byte, began time.Time) *Comparison {
	c, err := compare(catalog, held, func(g goal.Goal, record drift.Record) (drift.Observation, error) {
		in := g.Input(record, drift.Observation{}, time.Now())
		if in.Learn = !held.NoLearning; held.Key != nil && drift.DecideByItem(in, g.Request.ItemHasher(nil).Hash(item), began).Action != drift.Skip {
			return drift.Observation{}, errOnlyAGet
		}
		return drift.Observation{Outcome: drift.Found, Body: item}, nil
	})
	if err != nil || c.Action != drift.Skip {
		return nil
	}
	return c
}

func compare(catalog *rules.Catalog, held Held, read func(goal.Goal, drift.Record) (drift.Observation, error)) (*Comparison, error) {
	c := &Comparison{Name: held.Name, ID: held.ID.String(), Type: held.ID.Type(), APIVersion: held.APIVersion, Key: held.Key}
	key, decide := held.Key, drift.Forecast
	if key == nil {
		key, decide, c.blind = replay.Key(), drift.Preview, true
		c.Notes = append(c.Notes, held.Blind+", so the record of the last write cannot be used. Only the declared values are compared with Azure's.")
	} else {
		c.readRecord(held)
	}
	if held.NoLearning {
		c.Record.Fields = nil
	}
	if held.Watched {
		c.Notes = append(c.Notes, "The policy is skip, so the operator sends no PUT. This is what it would do otherwise.")
	}
	var cedes bool
	if claimed := held.Claimed; claimed != nil {
		held.Claimed = func(id string) bool {
			note := fmt.Sprintf("The body does not have %s. A PUT leaves it as it is, because another object manages it or has detached it.", id)
			isClaimed := claimed(id)
			cedes = cedes || isClaimed
			c.noteIf(isClaimed && !slices.Contains(c.Notes, note), note)
			return isClaimed
		}
	}
	g, err := goal.New(key, catalog, held.Object)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", held.Name, err)
	}
	recalling := g.Request.Recalling(c.Record)
	c.Secrets, c.traces = recalling.Secrets(), c.Record.Traces(key)
	c.untraced = held.Untraced || g.Request.LostSecrets(c.Record) && (c.Record.Restored || !g.Request.Vouched(c.Record))
	c.noteIf(c.untraced, "Azure's own values are masked, because they may be earlier secrets, of which no record is at hand.")
	observed, err := read(g, c.Record)
	if err != nil {
		return nil, fmt.Errorf("reading %s from Azure: %w", held.ID, engine.Scrub(err, recalling, c.Record, c.Baseline))
	}
	whole, err := observed.Whole()
	if err != nil {
		return nil, fmt.Errorf("%s as Azure returns it is %w", held.ID, err)
	}
	if c.Rules, c.Desired, c.Observed = g.Rules, held.Body, whole; c.Record.Hash != "" && c.Record.WholeHash == "" {
		c.Observed = observed.Body // The baseline has no second read to compare with.
	}

	c.Missing = observed.Outcome == drift.Missing
	input := g.Input(c.Record, observed, time.Now())
	input.AsksOwnership = held.Complete != nil
	input.Learn, c.Keeps = !held.NoLearning, input.Keeps()
	decision, busy, err := replay.Settled(decide, input)
	c.noteIf(busy, busyNote)
	c.conclude(decision)
	if c.Drifted = decision.Drifted; held.Watched {
		seen, _ := drift.Preview(input) // The decision above has failed on any body that this fails on.
		c.Drifted = seen.Action == drift.Put && seen.Reason == drift.ReasonDrift
	}
	// A child that is left to another object counts as one more rule in the record.
	c.noteIf(!c.Record.Void() && c.Record.Rules != g.Rules.Digest() && !cedes,
		"The resource was last recorded with different rules from the ones used here. If the operator has a --rules-dir, pass the same one.")
	c.noteLastPut(g.Request)

	hasOthers := c.Record.Owned.Found() || c.Record.LastKept != nil && c.Record.LastKept.Unrepaired
	if c.resets = hasOthers && !c.Keeps && (c.Action == drift.Put || c.Withheld != ""); c.resets || c.Record.LastPut == nil && !c.blind {
		c.LeftOut, c.NotCarried = input.LeftOut()
	}
	return c, err
}

// noteLastPut says what Azure has made of this very request, which the decision does not show.
func (c *Comparison) noteLastPut(request *drift.Request) {
	c.refused = request.WasSent(c.Record) && c.Record.Retry != nil && c.Record.Retry.Refusals > 0
	c.noteIf(c.refused, "Azure refused the last PUT of this request. The object's condition Ready says why.")
	if request.Vouched(c.Record) {
		notApplied, notShown := strings.Join(c.Record.NotApplied(), ", "), strings.Join(c.Record.NotShown(), ", ")
		c.noteIf(notApplied != "", "Azure has kept its old value at "+notApplied+". The object's condition Ready says what to do.")
		c.noteIf(notShown != "", "Azure does not show "+notShown+" as declared. The object's condition Ready says what to do.")
	}
}

func (c *Comparison) readRecord(held Held) {
	var err error
	if c.Record, err = state.Recall(held.Key, held.Owner, held.Name, held.Annotations); err != nil {
		c.Notes = append(c.Notes, fmt.Sprintf("The object's record of its last write cannot be used, and is ignored: %v.", err))
	}
	if held.Complete != nil {
		c.Record = held.Complete(c.Record)
	}
	if c.Record.ID != "" && !strings.EqualFold(c.Record.ID, c.ID) && c.Record.MayMoveTo(c.ID) {
		c.Record = drift.Record{}
	}
	if c.Baseline, err = held.Key.OpenSnapshot(c.Record.Snapshot); err != nil {
		c.Baseline = nil
		c.noteIf(c.Record.Hash != "", "The record has no snapshot of the resource, only a hash, so putless can tell whether it changed but not which fields did.")
	}
}

// read fails unless the GET says what the operator would do.
func read(ctx context.Context, azure *arm.Client, held Held, set *rules.Set, partsNeeded bool) (drift.Observation, error) {
	reading := observe.Get(ctx, azure, held.ID, held.APIVersion, set).WithParts(held.ID, set, func(second observe.Second) observe.Reading {
		return second.Get(ctx, azure, held.APIVersion)
	})
	switch {
	case reading.Outcome == drift.Found && reading.Err != nil && partsNeeded, reading.Outcome == drift.Unavailable, reading.Outcome == drift.Refused && !set.AlwaysPut():
		return drift.Observation{}, reading.Err
	case reading.Outcome != drift.Found && set.AlwaysPut():
		return drift.Observation{Outcome: drift.NoGet}, nil
	}
	if reading.Err != nil {
		reading.Parts = nil
	}
	return reading.Observation, nil
}

func (c *Comparison) conclude(decision drift.Decision) {
	c.Action, c.Reason, c.Paths, c.Withheld, c.After = decision.Action, decision.Reason, decision.Paths, decision.Withheld, decision.After
	if decision.Evidence != nil {
		c.By = decision.Evidence.By
	}
	c.noteIf(c.Action == drift.Put && c.After >= time.Second, fmt.Sprintf("The PUT is not due for another %s.", c.After.Round(time.Second)))
	c.noteIf(c.Withheld != "", fmt.Sprintf("A PUT is needed but will not be sent (%s).", Explain(c.Withheld)))
}

func (c *Comparison) noteIf(applies bool, note string) {
	if applies {
		c.Notes = append(c.Notes, note)
	}
}
