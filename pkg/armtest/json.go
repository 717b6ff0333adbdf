package armtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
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

func valueAt(value any, pointer string) any {
	for name := range jsontext.Pointer(pointer).Tokens() {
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
	at := jsontext.Pointer(pointer)
	for name := range at.Parent().Tokens() {
		if _, ok := body[name].(object); !ok {
			body[name] = object{}
		}
		body = body[name].(object)
	}
	body[at.LastToken()] = value
}

func deleteAt(body object, pointer string) {
	at := jsontext.Pointer(pointer)
	container, _ := valueAt(body, string(at.Parent())).(object)
	delete(container, at.LastToken())
}
