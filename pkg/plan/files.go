package plan

import (
	"errors"
	"fmt"
	"strings"

	"github.com/putless/putless/pkg/preview/finding"
	"github.com/putless/putless/pkg/rules/knowntypes"
	"github.com/putless/putless/pkg/validate"
)

// dataKey names a Secret or a ConfigMap.
type dataKey = validate.DataKey

// noData is what the files declare of a Secret or a ConfigMap that they do not have.
var noData validate.Data

// readFiles fails with every manifest that an API server would refuse. It returns the warnings of a plan that checks no schemas.
func readFiles(apply Apply) (files *validate.Files, warnings []string, err error) {
	files = validate.Read(apply.Manifests, apply.Namespace)
	if files.IsEmpty() && apply.Prune == nil {
		return nil, nil, errors.New("the manifests hold no ARMResource, Secret, ConfigMap or Namespace")
	}
	var refusals []error
	for _, f := range files.Findings {
		if text := strings.TrimSpace(fmt.Sprintf("%s:%d: %s: %s", f.File, f.Line, f.Object, f.Message)); f.Severity == finding.Error {
			refusals = append(refusals, errors.New(text))
		} else {
			warnings = append(warnings, text)
		}
	}
	for _, r := range files.Resources {
		if knowntypes.Has(r.Spec.Type) {
			continue
		}
		text := fmt.Sprintf("%s: ARMResource %s: the type %s is unknown", r.Manifest.Place(), r.Name, r.Spec.Type)
		if nearest := knowntypes.Nearest(r.Spec.Type); nearest != "" {
			text += fmt.Sprintf(": did you mean %s?", nearest)
		}
		warnings = append(warnings, text)
	}
	if apply.Schemas != nil {
		warnings = nil // They are among the findings.
	}
	return files, warnings, errors.Join(refusals...)
}
