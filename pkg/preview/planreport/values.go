package planreport

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/wI2L/jsondiff"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/preview/diffreport"
)

// clockReasons are those for which a PUT falls due with nothing changed.
var clockReasons = []drift.Reason{drift.ReasonAlwaysPut, drift.ReasonMaxAge, drift.ReasonRetest}

// Conclude fills in the action and the values. Watched means that the policy is skip.
// The earlier request is a JSON tree, and nil for a new object.
func (e *Entry) Conclude(c *diffreport.Comparison, watched bool, earlier any) error {
	due := cmp.Or(c.Withheld, c.Reason)
	e.Action, e.Reason, e.LeftOut, e.Notes = actionOf(c), string(c.Reason), c.LeftOut, append(e.Notes, c.Notes...)
	e.Keeps, e.NotCarried = c.Keeps && c.Observed != nil, c.NotCarried
	if watched && e.Action == Adopt {
		e.Action = Unchanged
	}
	if e.Action == Unchanged || e.Action == Adopt {
		return nil
	}
	if err := e.addValues(c, earlier); err != nil {
		return err
	}
	visible := len(e.Changes)+len(e.Removed) > 0
	if e.Keeps && c.Record.LastPut == nil && len(e.Removed) > 0 {
		e.Removed = nil
		e.Notef("What leaves the body stays in Azure, because no PUT of this object has set it. To remove a value, declare null or an empty list.")
	}
	switch {
	case watched && due == drift.ReasonNoRecord && !visible:
		e.Action = Unchanged // Or an object that only watches would be a finding forever.
	case watched:
		e.Action = Withhold
	case due == drift.ReasonRequestChanged && !visible:
		e.Notef("What differs is the api-version, or a value that Azure does not show, such as a secret.")
	}
	return nil
}

func actionOf(c *diffreport.Comparison) Action {
	switch {
	case c.Reason == drift.ReasonNotDue, c.After > 0 && slices.Contains(clockReasons, cmp.Or(c.Withheld, c.Reason)):
		return Unchanged
	case c.Reason == drift.ReasonNotAdopted, c.Reason == drift.ReasonAlreadyExists:
		return Stall
	case c.Withheld != "":
		return Withhold
	case c.Action == drift.Put && c.Reason == drift.ReasonNotFound:
		return Create
	case c.Action == drift.Put:
		return Update
	case c.Reason == drift.ReasonAdopted:
		return Adopt
	case c.Action == drift.Skip:
		return Unchanged
	}
	return Unknown
}

// addValues takes from Azure what it shows, and the rest from the edit to the request.
func (e *Entry) addValues(c *diffreport.Comparison, earlier any) error {
	report, err := c.Report()
	if err != nil {
		return err
	}
	e.Changes = report.Unmet
	if len(e.Changes) == 0 && cmp.Or(c.Withheld, c.Reason) == drift.ReasonDrift {
		for _, change := range report.Changes {
			e.Changes = append(e.Changes, diffreport.Change{Path: change.Path, Old: change.New, New: change.Old})
		}
	}
	if c.Observed == nil && (earlier == nil || cmp.Or(c.Withheld, c.Reason) == drift.ReasonNotFound) {
		earlier = map[string]any{}
	} else if earlier == nil {
		return nil
	}
	desired, err := jsonutil.Decode(c.Desired)
	if err != nil {
		return err
	}
	edits, err := jsondiff.CompareWithoutMarshal(earlier, desired)
	if err != nil {
		return err
	}
	censor, inAzure := c.Censor(func(any) any { return diffreport.Placeholder }), e.Changes
	for _, edit := range edits {
		change := diffreport.Change{Path: edit.Path, Old: censor.Apply(edit.Path, edit.OldValue), New: censor.Apply(edit.Path, edit.Value)}
		shown := slices.ContainsFunc(inAzure, func(other diffreport.Change) bool {
			return jsontext.Pointer(other.Path).Contains(jsontext.Pointer(edit.Path)) || jsontext.Pointer(edit.Path).Contains(jsontext.Pointer(other.Path))
		})
		if edit.Type == jsondiff.OperationRemove {
			e.Removed = append(e.Removed, change)
		} else if !shown {
			e.Changes = append(e.Changes, change)
		}
	}
	return nil
}
