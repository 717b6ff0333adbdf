package suggest

import (
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/drift/remedy"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/preview/replay"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/rulefile"
)

var errRepaired = errors.New("the drift is repaired already, and its paths do not tell whether elements were edited, replaced or reordered: " +
	"run this again while the drift is there")

// reenact makes up the bodies of a drift that the operator has repaired, and of which it remembers no value.
func reenact(set *rules.Set, bodies replay.Bodies, last *drift.Drift) (baseline, observed any, err error) {
	mask, err := fingerprint.NewMask(set, bodies.Desired)
	if err != nil {
		return nil, nil, err
	}
	// The indexes in the paths are those of the normalized body.
	if baseline, err = mask.Tree(bodies.Baseline); err != nil {
		return nil, nil, err
	}
	advice, _ := rulefile.ParseSpec("status.futile.rule", []byte(last.Rule)) // Without it, no reordering is known of.
	observed, edited := baseline, map[jsontext.Pointer]bool{}
	for _, path := range last.Paths {
		shape := remedy.ShapeOf(jsontext.Pointer(path))
		if slices.ContainsFunc(advice.Unordered, func(array rulefile.Text) bool { return jsontext.Pointer(array.Value).Contains(shape) }) {
			continue
		}
		if edited[shape] || remedy.IdentifiesElement(shape) {
			return nil, nil, errRepaired
		}
		observed, edited[shape] = altered(observed, segmentsOf(path)), true
	}
	for _, array := range advice.Unordered {
		observed = rotated(observed, segmentsOf(array.Value))
	}
	return baseline, observed, nil
}
