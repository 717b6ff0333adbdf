package rulegen

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"go.yaml.in/yaml/v3"
)

const (
	flagged = `{"type": "string", "readOnly": true}`
	plain   = `{"type": "string"}`
)

// spec is a Swagger file.
func spec(paths, definitions string) string {
	return fmt.Sprintf(`{"swagger": "2.0", "paths": {%s}, "definitions": {%s}}`, paths, definitions)
}

// route is a path below a resource group.
func route(path string, operations ...string) string {
	return fmt.Sprintf(`"/subscriptions/{s}/resourceGroups/{g}/providers/%s": {%s}`, path, strings.Join(operations, ","))
}

func ref(definition string) string { return fmt.Sprintf(`{"$ref": "#/definitions/%s"}`, definition) }

func get(definition string) string {
	return fmt.Sprintf(`"get": {"responses": {"200": {"schema": %s}}}`, ref(definition))
}

func send(method, definition string) string {
	return fmt.Sprintf(`%q: {"parameters": [{"in": "body", "schema": %s}]}`, method, ref(definition))
}

// crud is a path whose GET and PUT share a model.
func crud(path, definition string) string {
	return route(path, get(definition), send("put", definition))
}

func object(members string) string { return `{"properties": {` + members + `}}` }

func array(items string) string { return `{"type": "array", "items": ` + items + `}` }

// body defines a resource by the members of its properties.
func body(name, members string) string {
	return fmt.Sprintf(`%q: %s`, name, object(`"id": `+flagged+`, "name": `+flagged+`, "properties": `+object(members)))
}

func list(items ...string) string { return strings.Join(items, ",") }

// widget describes Test.A/widgets by the members of its properties.
func widget(members string, definitions ...string) string {
	return spec(crud("Test.A/widgets/{w}", "Widget"), list(append(definitions, body("Widget", members))...))
}

// directory names its files 0.json, 1.json and so on.
func directory(files ...string) fstest.MapFS {
	dir := fstest.MapFS{}
	for i, text := range files {
		dir[fmt.Sprintf("%d.json", i)] = &fstest.MapFile{Data: []byte(text)}
	}
	return dir
}

func fromSwagger(dir fstest.MapFS) (Result, error) { return Generate(Source{"swagger", dir}, Source{}) }

// entriesOf returns the entries that Swagger alone gives, by type.
func entriesOf(t *testing.T, dir fstest.MapFS) map[string]entry {
	t.Helper()
	return entriesOfBoth(t, Source{"swagger", dir}, Source{})
}

// entriesOfBoth returns the generated entries by type. One for some api-versions only has an @ after its type.
func entriesOfBoth(t *testing.T, swagger, bicep Source) map[string]entry {
	t.Helper()
	result, err := Generate(swagger, bicep)
	if err != nil {
		t.Fatal(err)
	}
	byType := map[string]entry{}
	for _, file := range result.Rules {
		var entries []entry
		if err := yaml.Unmarshal(file.Text, &entries); err != nil {
			t.Fatal(err)
		}
		for _, e := range entries {
			if e.APIVersion != nil {
				byType[e.Type+"@"] = e
			} else {
				byType[e.Type] = e
			}
		}
	}
	return byType
}
