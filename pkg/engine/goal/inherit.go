package goal

import (
	"maps"
	"strings"

	"github.com/putless/putless/pkg/state"
)

// Setting is the annotations, in order of precedence, that give one setting on an object or on its Namespace.
type Setting []string

// Policy is the reconcile policy.
var Policy = Setting{PolicyAnnotation, asoPolicyAnnotation}

// Lookup returns the setting's value, and in words where it was found, which is "" if nowhere.
// It asks for the Namespace's annotations only if the object's do not have it.
func (s Setting) Lookup(object map[string]string, namespace func() (map[string]string, error)) (source, value string, err error) {
	if name, value := s.in(object); name != "" {
		return "annotation " + name, value, nil
	}
	inherited, err := namespace()
	if name, value := s.in(inherited); name != "" {
		return "the Namespace's annotation " + name, value, err
	}
	return "", "", err
}

func (s Setting) in(annotations map[string]string) (name, value string) {
	for _, name := range s {
		if value, ok := annotations[name]; ok {
			return name, value
		}
	}
	return "", ""
}

// Relevant returns the annotations that are worth caching: ours and Azure Service Operator's, without the bulky snapshot.
func Relevant(annotations map[string]string) map[string]string {
	kept := maps.Clone(annotations)
	maps.DeleteFunc(kept, func(name, _ string) bool {
		domain, _, _ := strings.Cut(name, "/")
		return domain != "putless.dev" && domain != "serviceoperator.azure.com" || name == state.SnapshotAnnotation
	})
	return kept
}
