package remedy

import (
	"strconv"
	"strings"

	"github.com/putless/putless/pkg/rules/rulefile"
)

// Line writes what Find returns as one line of YAML, in the form that spec.rules takes. No rules give "".
func Line(spec rulefile.Spec) string {
	quoted := func(path rulefile.Text) string { return strconv.Quote(path.Value) }
	mapping := func(rule rulefile.Preserve) string {
		if rule.Override {
			return "{path: " + quoted(rule.Path) + ", override: true}"
		}
		return "{path: " + quoted(rule.Path) + "}"
	}
	keys := appendKey(nil, "ignore", spec.Ignore, quoted)
	keys = appendKey(keys, "preserve", spec.Preserve, mapping)
	if keys = appendKey(keys, "unordered", spec.Unordered, quoted); len(keys) == 0 {
		return ""
	}
	return "{" + strings.Join(keys, ", ") + "}"
}

func appendKey[T any](keys []string, key string, list []T, write func(T) string) []string {
	if len(list) == 0 {
		return keys
	}
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = write(item)
	}
	return append(keys, key+": ["+strings.Join(items, ", ")+"]")
}
