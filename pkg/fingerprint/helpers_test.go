package fingerprint

import (
	"bytes"

	"github.com/putless/putless/pkg/rules"
)

const group = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/"

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must[T any](value T, err error) func(failer) T {
	return func(t failer) T {
		t.Helper()
		if err != nil {
			t.Fatalf("%v", err)
		}
		return value
	}
}

func maskOf(t failer, ruleText, request string) *Mask {
	t.Helper()
	set := must(new(rules.Set).With("test", []byte(ruleText)))(t)
	return must(NewMask(set, []byte(request)))(t)
}

func normalized(t failer, mask *Mask, body string) string {
	t.Helper()
	return string(must(mask.Normalize([]byte(body)))(t))
}

func keyOf(t failer, fill byte) *Key {
	t.Helper()
	return must(NewKey(bytes.Repeat([]byte{fill}, KeySize)))(t)
}

func pathsOf(changes []Change) []string {
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths
}
