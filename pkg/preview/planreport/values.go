package planreport

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/wI2L/jsondiff"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/preview/diffreport"
	"github.com/putless/putless/pkg/rules/knowntypes"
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
	staying, err := e.addValues(c, earlier)
	if err != nil {
		return err
	}
	if len(staying) > 0 {
		e.Notef("What leaves the body at %s stays in Azure, because no PUT of this object has set it. To remove a value, declare null or an empty list.",
			strings.Join(staying, ", "))
	}
	visible := len(e.Changes)+len(e.Removed)+len(staying) > 0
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
// It returns the paths that leave the request, and that the PUT carries all the same.
func (e *Entry) addValues(c *diffreport.Comparison, earlier any) (staying []string, err error) {
	report, err := c.Report()
	if err != nil {
		return nil, err
	}
	e.Changes, e.Immutable = report.Unmet, immutableAmong(report.Unmet, c.Type)
	if len(e.Changes) == 0 && cmp.Or(c.Withheld, c.Reason) == drift.ReasonDrift {
		for _, change := range report.Changes {
			e.Changes = append(e.Changes, diffreport.Change{Path: change.Path, Old: change.New, New: change.Old})
		}
	}
	if err := e.addUndone(c); err != nil {
		return nil, err
	}
	if c.Observed == nil && (earlier == nil || cmp.Or(c.Withheld, c.Reason) == drift.ReasonNotFound) {
		earlier = map[string]any{}
	} else if earlier == nil {
		return nil, nil
	}
	desired, err := jsonutil.Decode(c.Desired)
	if err != nil {
		return nil, err
	}
	edits, err := jsondiff.CompareWithoutMarshal(earlier, desired, jsondiff.LCS())
	if err != nil {
		return nil, err
	}
	before, err := jsonutil.Encode(earlier)
	if err != nil {
		return nil, err
	}
	censor := c.Censor(func(any) any { return diffreport.Placeholder }, before)
	inAzure := slices.Clone(e.Changes)
	for _, edit := range edits {
		change := diffreport.Change{Path: edit.Path, Old: censor.Apply(edit.Path, edit.OldValue), New: censor.Apply(edit.Path, edit.Value)}
		if edit.Type == jsondiff.OperationRemove {
			if e.Keeps && c.Record.LastPut == nil && !slices.ContainsFunc(inAzure, func(shown diffreport.Change) bool { return removes(shown, change) }) {
				staying = append(staying, edit.Path)
			} else {
				e.addRemoval(change)
			}
			continue
		}
		if !slices.ContainsFunc(inAzure, func(shown diffreport.Change) bool { return covers(shown, change) }) {
			e.Changes = append(e.Changes, change)
		}
		if edit.Value == nil {
			e.Notef("Client-side kubectl apply drops the null at %s. Apply with --server-side.", edit.Path)
		}
	}
	return staying, nil
}

// addUndone adds the outside changes that a PUT for another reason undoes along the way, and that no declared value shows.
func (e *Entry) addUndone(c *diffreport.Comparison) error {
	if c.Baseline == nil || cmp.Or(c.Withheld, c.Reason) == drift.ReasonDrift {
		return nil
	}
	outside, err := c.Unrepaired()
	if err != nil {
		return err
	}
	desired, _ := jsonutil.Decode(c.Desired) // The decision has parsed it.
	var undone []string
	for _, edit := range outside.Edits {
		if edit.MadeIn(desired) && edit.New != nil {
			continue
		}
		undone = append(undone, outside.Named(edit))
		change := diffreport.Change{Path: edit.Path, Old: outside.Censor.Apply(edit.Path, edit.New), New: outside.Censor.Apply(edit.Path, edit.Old)}
		if !slices.ContainsFunc(e.Changes, func(shown diffreport.Change) bool {
			return (drift.SameField(shown.Path, change.Path) || inOneList(shown.Path, change.Path)) && sameValue(shown.Old, change.Old)
		}) {
			e.Changes = append(e.Changes, change)
		}
	}
	if len(undone) > 0 {
		e.Notef("The PUT also undoes what was changed in Azure at %s. To keep that, see putless diff --patch.", strings.Join(undone, ", "))
	}
	return nil
}

// immutableAmong takes the differences from Azure. Where Azure shows no value, a mark in the Swagger may only mean that it never does.
func immutableAmong(unmet []diffreport.Change, resourceType string) (paths []string) {
	if len(unmet) == 0 {
		return nil
	}
	for _, fixed := range append(knowntypes.Immutable(resourceType), "/location") {
		if slices.ContainsFunc(unmet, func(change diffreport.Change) bool {
			return change.Old != nil && change.New != nil && jsontext.Pointer(strings.ToLower(fixed)).Contains(jsontext.Pointer(strings.ToLower(change.Path)))
		}) {
			paths = append(paths, fixed)
		}
	}
	return paths
}

// removes reports whether a difference from Azure takes away the element that leaves a list. Azure's may have more members.
func removes(shown, removal diffreport.Change) bool {
	if name := fingerprint.ElementName(removal.Old); name != "" {
		return inOneList(shown.Path, removal.Path) && strings.EqualFold(name, fingerprint.ElementName(shown.Old))
	}
	return inOneList(shown.Path, removal.Path) && shown.Old != nil
}

// addRemoval lists a value that leaves only once, although Azure differs by it too.
func (e *Entry) addRemoval(removal diffreport.Change) {
	e.Changes = slices.DeleteFunc(e.Changes, func(shown diffreport.Change) bool {
		return shown.New == nil && !inOneList(shown.Path, removal.Path) && jsontext.Pointer(removal.Path).Contains(jsontext.Pointer(shown.Path))
	})
	i := slices.IndexFunc(e.Changes, func(shown diffreport.Change) bool {
		return removes(shown, removal) && (sameValue(shown.Old, removal.Old) || shown.New == nil && fingerprint.ElementName(removal.Old) != "")
	})
	if i >= 0 && e.Changes[i].New != nil {
		return // It shows as replaced.
	}
	if e.Removed = append(e.Removed, removal); i >= 0 {
		e.Changes = slices.Delete(e.Changes, i, i+1)
	}
}

// covers reports whether a difference from Azure already shows an edit to the request.
func covers(shown, edit diffreport.Change) bool {
	at, edited := jsontext.Pointer(shown.Path), jsontext.Pointer(edit.Path)
	return at.Contains(edited) || edited.Contains(at) || inOneList(shown.Path, edit.Path) && sameValue(shown.New, edit.New)
}

// inOneList reports whether two paths lead to elements of one list. Their numbers say little, since Azure may reorder it.
func inOneList(a, b string) bool {
	list := func(path string) string { return strings.TrimRight(path, "-0123456789") }
	return list(a) == list(b) && strings.HasSuffix(list(a), "/")
}

func sameValue(a, b any) bool { return strings.EqualFold(textutil.JSON(a), textutil.JSON(b)) }
