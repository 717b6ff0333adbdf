package drift

import (
	"cmp"
	"slices"
	"sync"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/internal/secret"
)

// Names has, for each path that leads through an array, its spelling for people: with the key of the element in place of its index.
// Decisions go by the indexes alone.
type Names map[string]string

// Of returns the paths as people read them.
func (n Names) Of(paths []string) []string {
	shown := slices.Clone(paths)
	for i, path := range shown {
		shown[i] = cmp.Or(n[path], path)
	}
	return shown
}

// Shown returns the paths as people read them.
func (d *Drift) Shown() []string { return d.Names.Of(d.Paths) }

// Shown returns the paths as people read them.
func (s *Sent) Shown() []string { return s.Names.Of(s.Paths) }

// Shown returns the paths as people read them.
func (d *Decision) Shown() []string { return d.Names.Of(d.Paths) }

// Shown returns the path as people read it.
func (d Difference) Shown() string { return cmp.Or(d.Named, d.Path) }

// public keeps a secret that serves as a key out of a path, since paths go into status and events.
func (r *Request) public(record Record, live []byte) fingerprint.Public {
	secrets := sync.OnceValue(func() []string { return r.secretsIn(live) })
	traces := sync.OnceValue(func() secret.Traces { return record.Traces(r.key) })
	return func(path, text string) bool {
		return !r.Secret(path) && !(secret.Test{Ruled: r.rules.Sensitive}).Is(secret.Value{Path: path, Text: text}) && secret.Scrub(text, secrets(), traces()) == text
	}
}

// name adds the Names to a decision, and to the reports that it is the first to make.
func (f *facts) name(decision *Decision) {
	if f.Observed.Outcome != Found {
		return
	}
	drifted := sync.OnceValue(func() func(string) string { return f.namerSinceBaseline(f.managed) })
	outside := func(path string) string { return cmp.Or(drifted()(path), f.nameUnmet(path)) }
	behindReason := f.nameUnmet
	if slices.Contains([]Reason{ReasonDrift, ReasonRulesChanged, ReasonRestored}, cmp.Or(decision.Withheld, decision.Reason)) {
		behindReason = outside
	}
	decision.Names, decision.OutsideNames = namesFor(decision.Paths, behindReason), namesFor(decision.Outside, outside)
	record := decision.Record
	if record == nil {
		return
	}
	if put := record.LastPut; decision.Action == Put && put.Names == nil {
		put.Names = namesFor(put.Paths, behindReason)
	}
	if found := record.LastDrift; found != nil && found != f.Record.LastDrift && found.Time.Equal(f.Now) && found.Names == nil {
		found.Names = namesFor(found.Paths, outside)
	}
	if kept := decision.Kept; kept != nil && slices.ContainsFunc(kept.Paths, fingerprint.HasIndex) {
		kept.Names = namesFor(kept.Paths, f.namerSinceBaseline(func(body []byte) []byte { return body }))
	}
}

func namesFor(paths []string, name func(path string) string) (names Names) {
	for _, path := range paths[:min(len(paths), maxPaths)] {
		if !fingerprint.HasIndex(path) {
			continue
		}
		if named := ifOther(name(path), path); named != "" {
			if names == nil {
				names = Names{}
			}
			names[path] = named
		}
	}
	return names
}

// namerSinceBaseline names the paths of a Diff of some part of the baseline and the observed body. It gives "" if there is no snapshot.
func (f *facts) namerSinceBaseline(part func([]byte) []byte) func(path string) string {
	baseline, err := f.snapshot()
	if err != nil {
		return func(string) string { return "" }
	}
	mask, public := f.Request.mask(), f.Request.public(f.Record, f.Observed.Body)
	old, _ := mask.Tree(part(baseline)) // They have been compared.
	current, _ := mask.Tree(part(f.Observed.Body))
	return func(path string) string { return mask.NameChanged(old, current, path, public) }
}

// nameUnmet also knows the values that a PUT is to remove.
func (f *facts) nameUnmet(path string) string {
	if slices.Contains(pathsOf(f.unmet()), path) {
		return nameAmong(f.unmet(), path)
	}
	var leaving []difference
	for _, one := range f.Request.remnants(f.Record, f.wholeOrFirst()) {
		leaving = append(leaving, difference{Difference: one.Difference})
	}
	return nameAmong(leaving, path)
}

// nameAmong gives "" for a path that stands for several elements, as that of the extra ones does.
func nameAmong(all []difference, path string) string {
	at := slices.DeleteFunc(slices.Clone(all), func(d difference) bool { return d.Path != path })
	if len(at) != 1 {
		return ""
	}
	return at[0].Named
}

// nameDifferences takes the changes that the differences were made from.
func (r *Request) nameDifferences(all []difference, changes []fingerprint.Change, public fingerprint.Public) {
	changes = changes[:min(len(changes), maxDifferences)]
	if !slices.ContainsFunc(changes, func(c fingerprint.Change) bool { return fingerprint.HasIndex(c.Path) }) {
		return
	}
	for i, named := range r.updateMask().NameUnmet(changes, public) {
		all[i].Named = ifOther(named, changes[i].Path)
	}
}

func (r *Request) remnantNamer(record Record, body []byte) func(fingerprint.Remnant) string {
	live := sync.OnceValue(func() any {
		tree, _ := jsonutil.Decode(body) // The remnants were found in it.
		return tree
	})
	public := r.public(record, body)
	return func(one fingerprint.Remnant) string {
		if !fingerprint.HasIndex(one.Path) {
			return ""
		}
		return ifOther(r.mask().NameRemnant(live(), one, public), one.Path)
	}
}

// ifOther returns a spelling that is worth storing beside the path, or "".
func ifOther(named, path string) string {
	if named == path || len(named) > maxNamedBytes {
		return ""
	}
	return named
}
