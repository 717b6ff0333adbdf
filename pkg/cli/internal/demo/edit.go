package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/secret"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/rules"
)

// edit is a change that someone makes in Azure, behind the operator's back.
type edit struct {
	*resource
	path       jsontext.Pointer // empty for deleting the resource
	old, value any
}

// rank puts the most telling edits first: of a resource that no other depends on, and of a setting rather than a tag.
func (d *demo) rank(e edit) int {
	rank := 2
	switch _, isSwitch := e.old.(bool); {
	case e.path == "":
		rank = 4
	case e.old == nil:
		rank = 3
	case isSwitch:
		rank = 0
	case e.path.Parent() == "/tags":
		rank = 1
	}
	if slices.ContainsFunc(d.resources, func(r *resource) bool { return strings.HasPrefix(r.id.Key(), e.id.Key()+"/") }) {
		if rank += 4; e.path == "" {
			return -1 // it would take the children along
		}
	}
	return rank
}

func (d *demo) chooseEdit() (best edit, ok bool) {
	bestRank := 0
	for _, r := range d.resources {
		if r.watched() || r.alwaysPut {
			continue
		}
		for _, e := range possibleEdits(r, []byte(d.azure.Value(r.id.String(), ""))) {
			if rank := d.rank(e); rank >= 0 && (!ok || rank < bestRank) {
				best, bestRank, ok = e, rank, true
			}
		}
	}
	return best, ok
}

// possibleEdits lists edits that the resource's rules do not excuse, and whose values are fit to print.
func possibleEdits(r *resource, live []byte) []edit {
	edits := []edit{{resource: r}}
	spec := r.object.Spec
	// The object is Ready, so its own rules are well formed.
	set := goal.DeletionRules(rules.Builtin(), goal.Object{ID: r.id, APIVersion: spec.APIVersion, Rules: armresource.OwnRules(&spec), Annotations: r.object.Annotations})
	var declared, current map[string]any
	if json.Unmarshal(spec.Body.Raw, &declared) != nil || json.Unmarshal(live, &current) != nil {
		return edits
	}
	mask, err := fingerprint.NewMask(set, spec.Body.Raw)
	if err != nil {
		return edits
	}

	candidates := slices.Concat(
		scalarEdits(r, "/properties", declared["properties"], current["properties"]),
		scalarEdits(r, "/tags", declared["tags"], current["tags"]))
	if declared["tags"] != nil && current["tags"] != nil {
		candidates = append(candidates, edit{resource: r, path: "/tags/added-by-hand", value: "yes"})
	}
	isSecret := secret.Test{Ruled: set.Sensitive}.In(spec.Body.Raw)
	for _, e := range candidates {
		hidden := isSecret(string(e.path)) || slices.Contains(r.object.Status.KnownDifferences, string(e.path))
		before := edit{path: e.path, value: e.old}
		if changes, err := mask.Diff(before.patch(), e.patch()); err == nil && len(changes) > 0 && !hidden {
			edits = append(edits, e)
		}
	}
	return edits
}

// scalarEdits changes each declared value that Azure shows as declared.
func scalarEdits(r *resource, path jsontext.Pointer, declared, live any) []edit {
	e := edit{resource: r, path: path, old: declared}
	switch declared := declared.(type) {
	case map[string]any:
		var edits []edit
		members, _ := live.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(declared)) {
			edits = append(edits, scalarEdits(r, path.AppendToken(name), declared[name], members[name])...)
		}
		return edits
	case bool:
		e.value = !declared
	case float64:
		e.value = declared + 1
	case string:
		e.value = declared + "-edited"
	default:
		return nil
	}
	if declared != live || e.value == declared {
		return nil
	}
	return []edit{e}
}

// patch is the edit as a JSON merge patch.
func (e edit) patch() []byte {
	value := e.value
	for path := e.path; path != ""; path = path.Parent() {
		value = map[string]any{path.LastToken(): value}
	}
	return []byte(jsonText(value))
}

func jsonText(value any) string {
	text, _ := json.Marshal(value) // It was decoded from JSON.
	return string(text)
}

func (d *demo) repair(ctx context.Context) error {
	d.screen.step("Change a resource behind the operator's back")
	e, ok := d.chooseEdit()
	if !ok {
		d.screen.notef("left out, since no resource here is both managed and compared with Azure")
		return nil
	}
	id, before := e.id.String(), d.tally()
	original := d.azure.Value(id, string(e.path))
	if err := d.reportDrift(ctx, e); err != nil {
		return err
	}
	if err := d.setOnDrift(ctx, e.resource, "repair"); err != nil {
		return err
	}

	err := d.await(ctx, func() (string, bool, error) {
		return "waiting for the next sync", d.azure.CountsFor(id).Puts > before[e.resource].Puts, nil
	})
	if err == nil {
		err = d.settle(ctx, func(*resource) {})
	}
	if err != nil {
		return fmt.Errorf("repairing %s: %w", e.label, err)
	}

	status, repaired := e.object.Status, d.azure.Value(id, string(e.path))
	switch t := d.since(before, 0); {
	case t.puts != 1:
		return fmt.Errorf("the repair took %s, not 1\n  %s", plural(t.puts, "PUT"), strings.Join(t.written, "\n  "))
	case e.path == "":
		d.screen.passf("made again by %s, for the reason %s", d.screen.paint(bold, plural(t.puts, "PUT")), status.LastPut.Reason)
	case repaired != original:
		return fmt.Errorf("after the PUT, %s of %s is %q, not %q", e.path, e.label, repaired, original)
	case status.LastDrift == nil || !slices.Contains(status.LastDrift.Paths, string(e.path)):
		return fmt.Errorf("status.lastDrift of %s does not name %s", e.label, e.path)
	default:
		d.screen.passf("status.lastDrift names %s", printable(strings.Join(status.LastDrift.Paths, ", ")))
		d.screen.passf("repaired by %s: Azure shows %s again", d.screen.paint(bold, plural(t.puts, "PUT")), show(e.old))
	}
	return nil
}

func (d *demo) makeEdit(e edit) error {
	if e.path == "" {
		d.screen.linef("Someone deletes %s in Azure.", e.label)
		return d.azure.Delete(e.id.String())
	}
	d.screen.linef("Someone edits %s in Azure:", e.label)
	d.screen.linef("  %s", d.screen.paint(red, printable(fmt.Sprintf("- %s: %s", e.path, show(e.old)))))
	d.screen.linef("  %s", d.screen.paint(green, printable(fmt.Sprintf("+ %s: %s", e.path, show(e.value)))))
	return d.azure.Edit(e.id.String(), string(e.patch()))
}

func show(value any) string {
	if value == nil {
		return "nothing"
	}
	return jsonText(value)
}
