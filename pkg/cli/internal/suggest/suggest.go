// Package suggest turns a drift, or what a fleet has learned, into rules, the cases that back them and the draft of an ADR.
package suggest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/preview/diffreport"
	"github.com/putless/putless/pkg/preview/replay"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// maxNeighbours bounds the search for a change that is still caught.
const maxNeighbours = 50

// Suggestion is two files, Name.yaml and Name.md, which together pass the linter.
type Suggestion struct {
	Name       string
	Rules, ADR []byte
}

// finding is the entry for one drift.
type finding struct {
	resourceType, apiVersion string
	spec                     rulefile.Spec
	// paths are what drifted, and neighbour is what the put case changes.
	paths     []string
	neighbour string
	// madeUp means that only the paths of the drift were known, and not its values.
	madeUp        bool
	skipped, kept trees
}

// trees are decoded bodies.
type trees struct{ desired, baseline, observed any }

func (t trees) each(change func(any) any) trees {
	return trees{change(t.desired), change(t.baseline), change(t.observed)}
}

func (t trees) bodies() replay.Bodies {
	encode := func(tree any) []byte { return []byte(textutil.JSON(tree)) }
	return replay.Bodies{Desired: encode(t.desired), Baseline: encode(t.baseline), Observed: encode(t.observed)}
}

// ErrNoDrift means that there is nothing for a rule to hide.
var ErrNoDrift = errors.New("nothing has drifted, so no rule is needed")

// From suggests an entry for each comparison whose drift the entries before it do not hide.
func From(comparisons ...*diffreport.Comparison) (*Suggestion, error) {
	var findings []finding
	for _, c := range comparisons {
		var earlier []rulefile.Spec
		for _, f := range findings {
			if strings.EqualFold(f.resourceType, c.Type) {
				earlier = append(earlier, f.spec)
			}
		}
		f, err := examine(c, earlier)
		if errors.Is(err, ErrNoDrift) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		findings = append(findings, f)
	}
	if len(findings) == 0 {
		return nil, ErrNoDrift
	}
	return render(findings)
}

func examine(c *diffreport.Comparison, earlier []rulefile.Spec) (f finding, err error) {
	switch {
	case c.Baseline == nil || c.Observed == nil:
		return f, errors.New(strings.Join(append([]string{"a rule needs both a baseline and a live resource to compare."}, c.Notes...), " "))
	case c.Reason == drift.ReasonFailed || c.Reason == drift.ReasonAlwaysPut:
		return f, fmt.Errorf("the PUT has the reason %s, and a rule on paths can only prevent a PUT for drift", c.Reason)
	}
	f = finding{resourceType: c.Type, apiVersion: c.APIVersion}
	decode := func(body []byte) any {
		tree, _ := jsonutil.Decode(body) // A missing body is nil.
		return tree
	}
	whole := trees{decode(c.Desired), decode(c.Baseline), decode(c.Observed)}
	base, bodies := c.Rules.WithSpecs(earlier...), c.Bodies
	if f.paths, err = replay.ChangedPaths(base, bodies); err == nil && len(f.paths) == 0 && c.Record.LastDrift != nil {
		if whole.baseline, whole.observed, err = reenact(base, bodies, c.Record.LastDrift); err != nil {
			return f, err
		}
		bodies, f.madeUp = whole.bodies(), true
		f.paths, err = replay.ChangedPaths(base, bodies)
	}
	switch {
	case err != nil:
		return f, err
	case len(f.paths) == 0:
		return f, ErrNoDrift
	case c.Type == "":
		return f, errors.New("the bodies have no id or type: pass --type")
	}
	if f.spec, err = findRules(base, bodies, c.Secrets, f.paths); err != nil {
		return f, err
	}
	censor := c.Censor(numberedMasks())
	return f, f.addCases(base.WithSpecs(f.spec), whole.each(func(tree any) any { return censor.Apply("", tree) }))
}

// numberedMasks keeps equal secrets equal and different ones different.
func numberedMasks() func(any) any {
	masks := map[any]string{}
	return func(secret any) any {
		if masks[secret] == "" {
			masks[secret] = fmt.Sprintf("masked-%d", len(masks)+1)
		}
		return masks[secret]
	}
}

// addCases cuts the bodies down to the drift, and finds the nearest value whose change is still caught.
func (f *finding) addCases(set *rules.Set, whole trees) error {
	var drifted [][]string
	for _, path := range f.paths {
		drifted = append(drifted, segmentsOf(path))
	}
	only := func(paths [][]string) trees {
		return whole.each(func(tree any) any { return trim(tree, paths, false) })
	}
	f.skipped = only(drifted)

	for _, neighbour := range neighbours(whole.baseline, drifted[0]) {
		f.kept, f.neighbour = only([][]string{neighbour}), string(pointerOf(neighbour))
		f.kept.observed = altered(f.kept.baseline, neighbour)
		if outcome, err := replay.Run(set, f.kept.bodies()); err != nil || outcome.Reason == drift.ReasonDrift {
			return err
		}
	}
	return errors.New("the rule would hide every change to the resource")
}

// neighbours lists values that someone might edit, those nearest to a path first, and last one that is made up.
func neighbours(baseline any, near []string) [][]string {
	shared := func(path []string) (n int) {
		for n < min(len(path), len(near)) && path[n] == near[n] {
			n++
		}
		return n
	}
	paths := slices.DeleteFunc(leaves(baseline, nil), func(path []string) bool {
		last := path[len(path)-1]
		return fingerprint.IsIdentity(last) || last == "type" || strings.EqualFold(last, "provisioningState")
	})
	slices.SortStableFunc(paths, func(a, b []string) int { return cmp.Or(shared(b)-shared(a), len(a)-len(b)) })
	return append(paths[:min(len(paths), maxNeighbours)], []string{"tags", "owner"}, []string{"sku", "name"})
}
