package drift

import (
	"slices"

	"github.com/putless/putless/pkg/internal/jsonutil"
)

// Difference is a declared value that a body does not show.
type Difference struct {
	Path string `json:"path"`
	// Named is the path as in Names, if it has such a spelling.
	Named string `json:"named,omitempty"`
	// Digest covers the path and both values.
	Digest string `json:"digest"`
	// NotApplied says that a PUT was meant to change the value, and Azure accepted it and kept the old one.
	NotApplied bool `json:"notApplied,omitempty"`
	// NotShown marks any other value that is not known to be write-only. Near is the path of one that may have been meant.
	NotShown bool   `json:"notShown,omitempty"`
	Near     string `json:"near,omitempty"`
	// Hidden says that no GET shows a value there, so that a change of it cannot be seen.
	Hidden bool `json:"hidden,omitempty"`
}

func (r *Record) knownPaths(are func(Difference) bool) []string {
	var paths []string
	for _, d := range r.Known {
		if are(d) {
			paths = append(paths, d.Shown())
		}
	}
	return slices.Compact(paths)
}

// NotApplied lists the paths at which Azure accepted a PUT and kept the old value, declared or not.
func (r *Record) NotApplied() []string {
	paths := r.knownPaths(func(d Difference) bool { return d.NotApplied })
	for _, d := range r.Lingering {
		paths = append(paths, d.Shown())
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// NotShown lists the other declared paths that Azure does not show as declared, less the write-only ones.
func (r *Record) NotShown() []string {
	return r.knownPaths(func(d Difference) bool { return d.NotShown })
}

// NewlyNotApplied reports whether NotApplied has a value that an earlier record lacks.
func (r *Record) NewlyNotApplied(earlier Record) bool {
	return isNew(r.Known, earlier.Known, func(d Difference) bool { return d.NotApplied }) ||
		isNew(r.Lingering, earlier.Lingering, func(Difference) bool { return true })
}

// NewlyNotShown is the same for NotShown.
func (r *Record) NewlyNotShown(earlier Record) bool {
	return isNew(r.Known, earlier.Known, func(d Difference) bool { return d.NotShown })
}

func isNew(now, earlier []Difference, are func(Difference) bool) bool {
	return slices.ContainsFunc(now, func(d Difference) bool {
		return are(d) && !slices.ContainsFunc(earlier, func(old Difference) bool { return old.Digest == d.Digest && are(old) })
	})
}

// known returns differences as a record keeps them.
func (f *facts) known(all []difference) (known []Difference) {
	if len(all) == 0 {
		return nil
	}
	live, _ := jsonutil.Decode(f.wholeOrFirst()) // The differences were found in it.
	for _, d := range all {
		d.NotApplied = slices.Contains(orZero(f.Record.LastPut).Changes, d.Digest) ||
			slices.ContainsFunc(f.Record.Known, func(old Difference) bool { return old.Digest == d.Digest && old.NotApplied })
		known = append(known, f.described(d, live))
	}
	return known
}

func (f *facts) described(d difference, live any) Difference {
	d.Hidden, d.NotShown = d.withheld || d.absent && !d.harmless, !d.NotApplied && !d.withheld && !d.harmless
	if d.absent && !d.withheld {
		d.Near = truncate(f.Request.mask().Near(live, d.Path))
	}
	return d.Difference
}

// stillKnown describes the known differences afresh, since a rule may now excuse one or call it write-only,
// and 0.2.0 did not describe them.
// New rules can change digests and indexes, so a difference is also found by its path.
func (f *facts) stillKnown() []Difference {
	misdescribed := func(d Difference) bool {
		return d.Hidden && (d.NotShown || d.NotApplied) == f.Request.isWriteOnly(d.Path) || d.NotShown && f.Request.rules.WriteOnly(d.Path)
	}
	if len(f.Record.Known) == 0 || f.Record.Declared != "" && !f.newRules() && !slices.ContainsFunc(f.Record.Known, misdescribed) {
		return f.Record.Known // This spares a resource at rest the comparison.
	}
	known, unmet := slices.Clone(f.Record.Known), f.withFixed(f.unmet())
	live, _ := jsonutil.Decode(f.wholeOrFirst()) // The differences were found in it.
	for i, old := range known {
		at := slices.IndexFunc(unmet, func(d difference) bool { return d.Digest == old.Digest })
		if at < 0 {
			at = slices.IndexFunc(unmet, func(d difference) bool { return SameField(d.Path, old.Path) })
		}
		if known[i] = (Difference{Path: old.Path, Digest: old.Digest}); at >= 0 {
			d := unmet[at]
			d.Path, d.Digest, d.NotApplied = old.Path, old.Digest, old.NotApplied && !d.withheld
			known[i] = f.described(d, live)
		}
	}
	return known
}
