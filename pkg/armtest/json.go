package armtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

type object = map[string]any

func decodeObject(data []byte) (object, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var body object
	if err := decoder.Decode(&body); err != nil {
		return nil, fmt.Errorf("the body is not a JSON object: %w", err)
	}
	if _, err := decoder.Token(); body == nil || !errors.Is(err, io.EOF) {
		return nil, errors.New("the body is not a single JSON object")
	}
	return body, nil
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("armtest: a Behavior supplied a value that is not JSON: %v", err))
	}
	return data
}

// mapStrings copies value deeply, passing its strings through change if there is one.
func mapStrings(value any, change func(string) string) any {
	switch value := value.(type) {
	case object:
		copied := make(object, len(value))
		for name, member := range value {
			copied[name] = mapStrings(member, change)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, element := range value {
			copied[i] = mapStrings(element, change)
		}
		return copied
	case string:
		if change != nil {
			return change(value)
		}
	}
	return value
}

func cloneObject(body object) object {
	copied, _ := mapStrings(body, nil).(object)
	return copied
}

// mergeInto applies an RFC 7386 merge patch, which then shares values with body.
func mergeInto(body, patch object, nullClears bool) object {
	if body == nil {
		body = object{}
	}
	for name, value := range patch {
		switch value := value.(type) {
		case nil:
			if nullClears {
				delete(body, name)
			}
		case object:
			member, _ := body[name].(object)
			body[name] = mergeInto(member, value, nullClears)
		default:
			body[name] = value
		}
	}
	return body
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func cutPointer(pointer string) (name, rest string) {
	name = strings.TrimPrefix(pointer, "/")
	if i := strings.IndexByte(name, '/'); i >= 0 {
		name, rest = name[:i], name[i:]
	}
	if strings.Contains(name, "~") {
		name = pointerEscapes.Replace(name)
	}
	return name, rest
}

func valueAt(value any, pointer string) any {
	for pointer != "" {
		var name string
		name, pointer = cutPointer(pointer)
		switch container := value.(type) {
		case object:
			value = container[name]
		case []any:
			i, err := strconv.Atoi(name)
			if err != nil || i < 0 || i >= len(container) {
				return nil
			}
			value = container[i]
		default:
			return nil
		}
	}
	return value
}

// setAt makes the objects on the way that are missing.
func setAt(body object, pointer string, value any) {
	name, rest := cutPointer(pointer)
	if rest == "" {
		body[name] = value
		return
	}
	member, ok := body[name].(object)
	if !ok {
		member = object{}
		body[name] = member
	}
	setAt(member, rest, value)
}

func deleteAt(body object, pointer string) {
	last := max(strings.LastIndexByte(pointer, '/'), 0)
	if container, ok := valueAt(body, pointer[:last]).(object); ok {
		name, _ := cutPointer(pointer[last:])
		delete(container, name)
	}
}
