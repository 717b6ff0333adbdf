package plan

import (
	"encoding/json"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/preview/diffreport"
	"github.com/putless/putless/pkg/preview/replay"
	"github.com/putless/putless/pkg/rules"
)

func TestPatchKeepsAnOutsideChange(t *testing.T) {
	const two = `{"rules": [{"name": "a", "port": 1}, {"name": "b", "port": 2}]}`
	for name, c := range map[string]struct {
		// These are the properties. The baseline is the body, unless it is given.
		body, baseline, observed, want string
		filled, leftOut                string
	}{
		"a value":               {body: `{"size": 1}`, observed: `{"size": 2}`, want: `{"size": 2}`},
		"to false":              {body: `{"on": true}`, observed: `{"on": false}`, want: `{"on": false}`},
		"another letter case":   {body: `{"Size": 1}`, baseline: `{"size": 1}`, observed: `{"size": 2}`, want: `{"Size": 2}`},
		"a removal":             {body: `{"size": 1, "a": 1}`, observed: `{"a": 1}`, want: `{"a": 1}`},
		"an undeclared value":   {body: `{"a": 1}`, baseline: `{"a": 1, "o": {"x": 1, "y": 1}}`, observed: `{"a": 1, "o": {"x": 2, "y": 1}}`, want: `{"a": 1, "o": {"x": 2}}`},
		"an element, reordered": {body: two, baseline: `{"rules": [{"name": "B", "port": 2}, {"name": "a", "port": 1}]}`, observed: `{"rules": [{"name": "B", "port": 3}, {"name": "a", "port": 1}]}`, want: strings.Replace(two, "2", "3", 1)},
		"one goes, one comes":   {body: two, observed: `{"rules": [{"name": "b", "port": 2}, {"name": "c", "port": 3}]}`, want: `{"rules": [{"name": "b", "port": 2}, {"name": "c", "port": 3}]}`},
		"the first element":     {body: `{"a": 1}`, observed: `{"a": 1, "rules": [{"name": "a"}, {"name": "b"}]}`, want: `{"a": 1, "rules": [{"name": "a"}, {"name": "b"}]}`},
		"an undeclared list":    {body: `{}`, baseline: two, observed: strings.Replace(two, "2", "3", 1), want: strings.Replace(two, "2", "3", 1)},
		"a list of texts":       {body: `{"ips": ["a"]}`, observed: `{"ips": ["a", "b"]}`, want: `{"ips": ["a", "b"]}`},

		"an edit since":         {body: `{"size": 3}`, baseline: `{"size": 1}`, observed: `{"size": 2}`, leftOut: "edited there too"},
		"a removal since":       {body: `{"rules": [{"name": "a", "port": 1}]}`, baseline: two, observed: strings.Replace(two, "2", "3", 1), leftOut: "edited there too"},
		"a secret":              {body: `{"size": 1}`, observed: `{"size": 2, "adminPassword": "hunter2-hunter2"}`, want: `{"size": 2}`, leftOut: "holds a secret"},
		"a secret by its pair":  {body: `{"env": [{"name": "DB_PASSWORD", "value": "hunter1"}]}`, observed: `{"env": [{"name": "DB_PASSWORD", "value": "hunter2"}]}`, leftOut: "holds a secret"},
		"beside a secret":       {body: `{"env": [{"name": "DB_PASSWORD", "value": "hunter1"}]}`, observed: `{"env": [{"name": "DB_PASSWORD", "value": "hunter1"}, {"name": "A", "value": "b"}]}`, want: `{"env": [{"name": "DB_PASSWORD", "value": "hunter1"}, {"name": "A", "value": "b"}]}`},
		"a value of valuesFrom": {body: `{}`, baseline: `{"size": 1}`, observed: `{"size": 2}`, filled: "/properties/size", leftOut: "valuesFrom"},
		"an index of the same":  {body: two, observed: `{"rules": [{"name": "b", "port": 2}]}`, filled: "/properties/rules/1/note", leftOut: "valuesFrom"},
	} {
		whole := func(properties string) []byte { return []byte(`{"properties": ` + properties + `}`) }
		if c.baseline == "" {
			c.baseline = c.body
		}
		if c.want == "" {
			c.want = c.body
		}
		spec := &v1alpha1.ARMResourceSpec{}
		if spec.Body.Raw = whole(c.body); c.filled != "" {
			spec.ValuesFrom = []v1alpha1.ValueFrom{{Path: v1alpha1.Pointer(c.filled)}}
		}
		before := &diffreport.Comparison{
			Rules: rules.Builtin().For("Test.A/widgets", "2024-01-01"), Action: drift.Put,
			Bodies: replay.Bodies{Desired: whole(c.body), Baseline: whole(c.baseline), Observed: whole(c.observed)},
		}
		for when, comparison := range map[string]*diffreport.Comparison{"before": before, "after": repaired(t, *before)} {
			patch, err := patchFor(comparison, spec, false)
			if err != nil {
				t.Fatal(err)
			}
			operations, err := jsonpatch.DecodePatch([]byte(patch.Text()))
			if err != nil {
				t.Fatal(err)
			}
			object := func(properties string) []byte { return []byte(`{"spec": {"body": ` + string(whole(properties)) + `}}`) }
			got, err := operations.Apply(object(c.body))
			leftOut := strings.Join(patch.LeftOut, "\n")
			if err != nil || !jsonpatch.Equal(got, object(c.want)) || (c.leftOut == "") != (leftOut == "") || !strings.Contains(leftOut, c.leftOut) || strings.Contains(patch.Text()+leftOut, "hunter") {
				t.Errorf("%s, %s the repair: %v\n%sgives %s, and leaves out %q", name, when, err, patch.Text(), got, leftOut)
			}
		}
	}
}

func repaired(t *testing.T, c diffreport.Comparison) *diffreport.Comparison {
	mask, err := fingerprint.NewMask(c.Rules, c.Desired)
	if err != nil {
		t.Fatal(err)
	}
	change, err := drift.ChangedOutside(mask, c.Baseline, c.Observed, false)
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(change)
	if err != nil {
		t.Fatal(err)
	}
	c.Key, c.Observed, c.Action = replay.Key(), c.Baseline, drift.Skip
	c.Record.Overwritten = &drift.Overwritten{Sealed: c.Key.Snapshot(text)}
	return &c
}
