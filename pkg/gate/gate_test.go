package gate

import (
	"testing"

	"github.com/putless/putless/pkg/internal/doctable"
)

func TestAsk(t *testing.T) {
	asked, others := []Purpose{Creation, Edit, Forced, Deletion}, []Purpose{Repair, Unknown, ""}
	for name, test := range map[string]struct {
		restraints Restraints
		adopted    bool
		// ofAsked answers a write that a user has asked for, and ofOthers any other.
		ofAsked, ofOthers Refusal
	}{
		"no restraint":                       {},
		"a pause":                            {Restraints{Paused: true}, true, Paused, Paused},
		"skip":                               {Restraints{Watches: true}, true, Watching, Watching},
		"adopt only, before the adoption":    {Restraints{AdoptOnly: true}, false, NotAdopted, NotAdopted},
		"adopt only, after it":               {Restraints{AdoptOnly: true}, true, "", ""},
		"report":                             {Restraints{ReportOnly: true}, true, "", Reported},
		"report lifts no pause":              {Restraints{ReportOnly: true, Paused: true}, true, Paused, Paused},
		"report does not lift adopt only":    {Restraints{ReportOnly: true, AdoptOnly: true}, false, NotAdopted, NotAdopted},
		"an adoption does not lift a report": {Restraints{ReportOnly: true, AdoptOnly: true}, true, "", Reported},
	} {
		for want, purposes := range map[*Refusal][]Purpose{&test.ofAsked: asked, &test.ofOthers: others} {
			for _, purpose := range purposes {
				if got := Ask(test.restraints, Write{Purpose: purpose, Adopted: test.adopted}); got != *want {
					t.Errorf("%s: a write for %q gets %q, want %q", name, purpose, got, *want)
				}
			}
		}
	}
}

func TestDocsListTheRowsInOrder(t *testing.T) {
	var names []string
	for _, row := range rows {
		names = append(names, row.name)
	}
	if err := doctable.Check("../../docs/reference/gate.md", names); err != nil {
		t.Error(err)
	}
}
