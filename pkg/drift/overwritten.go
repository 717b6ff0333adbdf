package drift

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/jsonutil"
)

// maxOverwrittenBytes holds some 100 KiB of JSON, as Azure's bodies compress.
const maxOverwrittenBytes = 16 << 10

// Overwritten is the last outside change that a PUT was sent over.
type Overwritten struct {
	Time time.Time `json:"time"`
	// By is as in Drift.
	By string `json:"by,omitempty"`
	// Sealed holds an Outside. It is empty if that would be too large.
	Sealed string `json:"sealed,omitempty"`
}

// Outside is an outside change: the parts of a resource that it touched, before and after it. It may hold secrets.
type Outside struct {
	Before json.RawMessage `json:"before"`
	After  json.RawMessage `json:"after"`
	// Declared says that there was no baseline, so that Before is the request.
	Declared bool `json:"declared,omitempty"`
	// Secrets are the paths that were filled from secrets at the time. They may have left the request since.
	Secrets []string `json:"secrets,omitempty"`
}

// Open returns the change.
func (o *Overwritten) Open(key *fingerprint.Key) (change Outside, err error) {
	if o.Sealed == "" {
		return change, errors.New("the values that it overwrote were too large to keep")
	}
	text, err := key.OpenSnapshot(o.Sealed)
	if err == nil {
		err = json.Unmarshal(text, &change)
	}
	return change, err
}

// ChangedOutside returns what has changed since a baseline, less what a PUT would carry if it keeps undeclared values.
// Without a baseline, only the declared values can tell.
func ChangedOutside(mask *fingerprint.Mask, baseline, observed []byte, keeps bool) (Outside, error) {
	bodies := [2][]byte{baseline, observed}
	if baseline == nil {
		bodies[0] = mask.Request()
	}
	var trees [2]any
	for i, body := range bodies {
		var err error
		if keeps || baseline == nil {
			body, err = mask.Managed(body)
		}
		if err == nil {
			trees[i], err = mask.Tree(body)
		}
		if err != nil {
			return Outside{}, err
		}
	}
	old, current := mask.Narrow(trees[0], trees[1])
	before, _ := jsonutil.Encode(old) // Both were decoded from JSON.
	after, _ := jsonutil.Encode(current)
	return Outside{Before: before, After: after, Declared: baseline == nil}, nil
}

// Edits lists the parts of the change.
func (o Outside) Edits(mask *fingerprint.Mask) []fingerprint.Edit {
	old, _ := jsonutil.Decode(o.Before) // ChangedOutside has encoded both.
	current, _ := jsonutil.Decode(o.After)
	return mask.Edits(old, current)
}

// overwritten returns what a PUT of the body is about to undo, or else what the record has. An edit or an approval undoes
// an outside change just as a repair does, unless the body has taken that change over.
func (f *facts) overwritten(reason Reason, body []byte) *Overwritten {
	baseline, err := f.snapshot()
	// Without a baseline, what an edit changes cannot be told from what someone else has.
	if f.Record.Write != nil || err != nil && (reason == ReasonRequestChanged && !f.Record.Unrepaired() || f.retrying()) {
		return f.Record.Overwritten
	}
	mask := f.Request.mask()
	change, err := ChangedOutside(mask, baseline, f.Observed.Body, f.Keeps())
	sent := sync.OnceValue(func() any {
		tree, _ := jsonutil.Decode(body) // The request has been parsed.
		return tree
	})
	undone := func(e fingerprint.Edit) bool {
		hidden := e.New == nil && (f.Request.isWriteOnly(e.Path) || change.Declared && reason != ReasonDrift)
		known := change.Declared && slices.Contains(pathsOf(f.Record.Known), e.Path)
		return !f.Record.HasLearned(e.Path) && !hidden && !known && (reason == ReasonDrift || !e.MadeIn(sent()))
	}
	if err != nil || !slices.ContainsFunc(change.Edits(mask), undone) {
		return f.Record.Overwritten
	}
	last := &Overwritten{Time: f.Now}
	last.By, _ = f.lastWriter()
	change.Secrets = slices.Sorted(maps.Keys(f.Request.Recalling(f.Record).Secrets()))
	text, _ := json.Marshal(change) // It is JSON.
	if sealed := f.Request.key.Snapshot(text); len(sealed) <= maxOverwrittenBytes {
		last.Sealed = sealed
	}
	return last
}
