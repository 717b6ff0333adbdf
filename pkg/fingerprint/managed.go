package fingerprint

import (
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/rules"
)

// Managed returns the part of a body that the request has a say in, if all else is kept.
func (m *Mask) Managed(body []byte) ([]byte, error) {
	live, err := m.Tree(body)
	if err != nil {
		return nil, err
	}
	return jsonutil.Encode(managed(m.root.cursor, m.root.declared.only(), live))
}

func managed(cursor rules.Cursor, request, live any) any {
	switch current := live.(type) {
	case map[string]any:
		if object, ok := request.(map[string]any); ok {
			return managedMembers(cursor, object, current)
		}
	case []any:
		if array, ok := request.([]any); ok {
			return managedElements(cursor, array, current)
		}
	}
	return live
}

func managedMembers(cursor rules.Cursor, request, live map[string]any) map[string]any {
	ours, inRequest := map[string]any{}, membersOf(request)
	for name, value := range live {
		declared, isDeclared := inRequest(name)
		if !isDeclared {
			continue
		}
		value = managed(cursor.Step(name), declared, value)
		// Otherwise someone's first tag would count, by creating the tags object.
		if object, isObject := value.(map[string]any); !isObject || len(object) > 0 || isARMID([]byte(name)) {
			ours[name] = value
		}
	}
	return ours
}

func managedElements(cursor rules.Cursor, request, live []any) []any {
	ours, declaredAt, shared := []any{}, counterparts(request, live, cursor.Key()), isShared(request, cursor.Key())
	for index, element := range live {
		if declared, ok := declaredAt[index]; ok {
			ours = append(ours, managed(cursor.Step(nameless), request[declared], element))
		} else if !shared {
			ours = append(ours, element)
		}
	}
	return ours
}
