package rulefile

import (
	"bytes"
	"io/fs"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/ignorerules"
)

func TestSchemaAgreesWithTheParser(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../../../config/schema/rules.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	check := func(name string, data []byte, valid bool) {
		converted, err := yaml.YAMLToJSON(data)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(converted))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		_, _, problems := ParseMixed(File{Name: "f", Data: data})
		if err := schema.Validate(document); (err == nil) != valid || (len(problems) == 0) != valid {
			t.Errorf("%s: want valid %t. The parser says %v, and the schema %v", name, valid, problems, err)
		}
		// The rules in an object's spec reach the parser as JSON.
		if _, _, problems := ParseMixed(File{Name: "f", Data: converted}); (len(problems) == 0) != valid {
			t.Errorf("%s as JSON: want valid %t. The parser says %v", name, valid, problems)
		}
	}

	for name, text := range good {
		check(name, bytes.ReplaceAll([]byte(text), []byte(`\/`), []byte("/")), true)
	}
	for text := range bad {
		check(text, []byte(text), false)
	}
	for _, pattern := range []string{"*.yaml", "generated/*.yaml"} {
		names, err := fs.Glob(ignorerules.Files, pattern)
		if err != nil || len(names) == 0 {
			t.Fatalf("no built-in file matches %s: %v", pattern, err)
		}
		for _, name := range names {
			data, err := ignorerules.Files.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			check(name, data, true)
		}
	}
}
