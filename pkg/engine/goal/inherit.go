package goal

import "fmt"

// Inherited returns the annotations of an object's Namespace.
type Inherited func() (map[string]string, error)

// setting is a value that an annotation gives, on an object or on its Namespace.
type setting[V comparable] struct {
	// annotations are in order of precedence.
	annotations []string
	parse       func(string) (V, error)
	// invalid is the reason of the condition if the value cannot be parsed.
	invalid string
}

// of asks for the Namespace's annotations only if the object's do not have the setting.
func (s setting[V]) of(object map[string]string, namespace Inherited, fallback V) (value V, err error) {
	source := "annotation "
	name, text := s.in(object)
	if name == "" {
		inherited, err := namespace()
		if err != nil {
			return value, err
		}
		if name, text = s.in(inherited); name == "" {
			return fallback, nil
		}
		source = "the Namespace's annotation "
	}
	if value, err = s.parse(text); err != nil {
		return value, &Error{fmt.Errorf("%s%s: %w", source, name, err), s.invalid}
	}
	return value, nil
}

func (s setting[V]) in(annotations map[string]string) (name, text string) {
	for _, name := range s.annotations {
		if text, ok := annotations[name]; ok {
			return name, text
		}
	}
	return "", ""
}

// NoNamespace is Inherited for an object that inherits nothing.
func NoNamespace() (map[string]string, error) { return nil, nil }
