package rulelint

import (
	"fmt"
	"strings"

	"github.com/putless/putless/pkg/rules/knowntypes"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// checkType only warns, since Azure gains types all the time.
func (l *linter) checkType(file string, resourceType rulefile.Text) {
	if rulefile.IsGlob(resourceType.Value) {
		pattern := strings.ToLower(resourceType.Value)
		if !knowntypes.Any(func(key string) bool { return rulefile.MatchGlob(pattern, key) }) {
			l.warn(file, resourceType.Line, "the unknown type %s matches none in Azure's schemas", resourceType.Value)
		}
		return
	}
	if knowntypes.Has(resourceType.Value) {
		return
	}
	hint := ""
	if nearest := knowntypes.Nearest(resourceType.Value); nearest != "" {
		hint = fmt.Sprintf(": did you mean %s?", nearest)
	}
	l.warn(file, resourceType.Line, "the unknown type %.200s is not in Azure's schemas%s", resourceType.Value, hint)
}
