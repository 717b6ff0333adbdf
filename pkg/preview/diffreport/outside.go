package diffreport

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
)

// Outside is a change that someone has made in Azure, whether or not it has been repaired since. Its edits hold secrets.
type Outside struct {
	drift.Outside
	Edits  []fingerprint.Edit
	Censor *Censor
	// Untraced says that the censor masks every value of Azure's own.
	Untraced bool
}

// ErrNoRepair says that the record knows of no repair.
var ErrNoRepair = errors.New("no repair of this resource is on record")

// Unrepaired returns the outside change that Azure has now. It has no edits if there is none.
func (c *Comparison) Unrepaired() (*Outside, error) {
	mask, err := fingerprint.NewMask(c.Rules, c.Desired)
	if err != nil || c.Observed == nil || c.Action == drift.Skip {
		return &Outside{}, err
	}
	change, err := drift.ChangedOutside(mask, c.Baseline, c.Observed, c.Keeps)
	if err != nil {
		return nil, err
	}
	return c.outside(mask, change), nil
}

// Overwritten returns the outside change that the last repair was sent over.
func (c *Comparison) Overwritten() (*Outside, error) {
	last := c.Record.Overwritten
	if c.Key == nil {
		return nil, errors.New("what a repair has overwritten is encrypted with the key in the Secret putless-key, which is missing or which you may not read")
	} else if last == nil {
		return nil, ErrNoRepair
	}
	change, err := last.Open(c.Key)
	if err != nil {
		return nil, fmt.Errorf("the last repair was at %s, but %w", last.Time.Format(time.RFC3339), err)
	}
	mask, err := fingerprint.NewMask(c.Rules, c.Desired)
	if err != nil {
		return nil, err
	}
	return c.outside(mask, change), nil
}

func (c *Comparison) outside(mask *fingerprint.Mask, change drift.Outside) *Outside {
	then := *c
	then.Secrets = map[string]string{}
	for _, path := range change.Secrets {
		then.Secrets[path] = ""
	}
	maps.Copy(then.Secrets, c.Secrets)
	censor := then.Censor(func(any) any { return Placeholder }, change.Before, change.After)
	if c.untraced {
		censor.maskAllBut(change.Before, c.Desired)
		censor.maskAllBut(change.After, c.Desired)
	}
	return &Outside{change, slices.DeleteFunc(change.Edits(mask), func(e fingerprint.Edit) bool {
		// Where the request stands in for the baseline, Azure has never shown all of it.
		neverShown := e.New == nil && (censor.test.Place(e.Path) || c.Rules.WriteOnly(e.Path)) ||
			slices.ContainsFunc(c.Record.Known, func(d drift.Difference) bool { return d.Path == e.Path })
		return c.Record.HasLearned(e.Path) || change.Declared && neverShown
	}), censor, c.untraced}
}

// Named returns the path of an edit, with the keys of its elements unless those are secrets.
func (o *Outside) Named(e fingerprint.Edit) string {
	return e.Named(func(path, text string) bool { return o.Censor.Apply(path, text) == text })
}

// Repair is the form of putless diff --last-repair --output json.
type Repair struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	// Time is absent if no repair is on record.
	Time time.Time `json:"time,omitzero"`
	// By is who had made the change, if that is known.
	By string `json:"by,omitempty"`
	// NoBaseline says that the changes lead from the declared values, and that those to other values are not known.
	NoBaseline bool `json:"noBaseline,omitempty"`
	// Changes lead from the baseline to what the repair overwrote.
	Changes []Change `json:"changes"`
}

// LastRepair lists what the last repair overwrote, with sensitive values masked.
func (c *Comparison) LastRepair() (*Repair, error) {
	repair := &Repair{Name: c.Name, ID: c.ID, Changes: []Change{}}
	outside, err := c.Overwritten()
	if errors.Is(err, ErrNoRepair) {
		return repair, nil
	} else if err != nil {
		return nil, err
	}
	last := c.Record.Overwritten
	repair.NoBaseline = outside.Declared
	if repair.Time, repair.By = last.Time, last.By; c.Record.LastDrift != nil && last.By == "" && c.Record.LastDrift.Time.Equal(last.Time) {
		repair.By = c.Record.LastDrift.By // The change feed has found the author since.
	}
	for _, e := range outside.Edits {
		repair.Changes = append(repair.Changes, Change{Path: outside.Named(e), Old: outside.Censor.Apply(e.Path, e.Old), New: outside.Censor.Apply(e.Path, e.New)})
	}
	return repair, nil
}

// Text returns the repair for a person to read.
func (r *Repair) Text(color bool) string {
	out := page{color: color}
	if r.Time.IsZero() {
		out.line(Bold, "%s: %s", r.Name, ErrNoRepair)
		return out.String()
	}
	out.line(Bold, "%s: last repaired at %s", r.Name, r.Time.UTC().Format(time.RFC3339))
	if r.By != "" {
		out.line(Plain, "Changed by %q", r.By)
	}
	heading := "Overwritten (- before the outside change, + after it):"
	if r.NoBaseline {
		out.line(Yellow, "There was no baseline, so only the declared values are known. Some may differ because the manifest was edited.")
		heading = "Overwritten (- declared, + what Azure had):"
	}
	out.section(heading, r.Changes)
	return out.String()
}
