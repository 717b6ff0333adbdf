package suggest

import (
	"fmt"
	"strings"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/drift/remedy"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/preview/replay"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// maxShownPaths keeps a refusal to a line or two.
const maxShownPaths = 5

// findRules may name elements, unlike status: whoever runs it has read the bodies.
func findRules(set *rules.Set, bodies replay.Bodies, secrets map[string]string, paths []string) (rulefile.Spec, error) {
	request, err := drift.NewRequest(replay.Key(), set, drift.Desired{Body: bodies.Desired, Secrets: secrets})
	if err != nil {
		return rulefile.Spec{}, err
	}
	spec, err := remedy.Find(remedy.Drift{
		Rules: set, Request: bodies.Desired, Baseline: bodies.Baseline, Observed: bodies.Observed,
		Paths: paths, Secret: request.Secret, NameElements: true,
	})
	if err != nil {
		shown := textutil.Escape(strings.Join(paths[:min(len(paths), maxShownPaths)], ", "))
		return spec, fmt.Errorf("%w (%s): stop the other writer, declare its value, or write a wider rule by hand", err, shown)
	}
	return spec, nil
}
