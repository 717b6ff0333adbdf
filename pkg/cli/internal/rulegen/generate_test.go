package rulegen

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/putless/putless/pkg/rules/rulefile"
)

func TestTypesFromPaths(t *testing.T) {
	both := list(get("W"), send("put", "W"))
	file := fmt.Sprintf(`{"swagger": "2.0", "paths": {%s}, "x-ms-paths": {%s}, "definitions": {%s},
		"parameters": {"Kind": {"name": "kind", "in": "path", "enum": ["A", "MX"]}}}`,
		list(
			crud("Test.A/zones/{z}/settings/default", "W"),
			route("Test.A/zones/{z}/{kind}/{name}", both, `"parameters": [{"$ref": "#/parameters/Kind"}]`),
			crud("Test.A/zones/{z}/{anything}/{name}", "W"),
			crud("Test.A/zones/{z}/action", "W"),
			crud("Test.A/zones/{z}/providers/Test.B/locks/{l}", "W"),
			`"/{scope}/providers/Test.B/grants/{g}/": {`+both+`}`,
			`"/subscriptions/{s}/resourcegroups/{g}": {`+both+`}`,
			`"/{resourceId}": {`+both+`}`,
			route("Test.A/usages/{u}", get("W")),
			route("Test.A/zones/{z}/members/{m}", send("put", "W")),
			route("Test.A/zones/{z}/members", get("W")),
			route("Test.A/zones/{z}/config/secrets", send("put", "W")),
			crud("Test.A/zones/{z}/config/web", "W"),
		),
		crud("Test.A/queries/{q}?overload=1", "W"), body("W", ""))

	got := map[string]bool{}
	for name, e := range entriesOf(t, directory(file)) {
		got[name] = e.AlwaysPut
	}
	want := map[string]bool{
		"Microsoft.Resources/resourceGroups": false,
		"Test.A/queries":                     false,
		"Test.A/zones/A":                     false,
		"Test.A/zones/MX":                    false,
		"Test.A/zones/config":                false,
		"Test.A/zones/members":               true,
		"Test.A/zones/settings":              false,
		"Test.B/grants":                      false,
		"Test.B/locks":                       false,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("types and their alwaysPut (-want +got):\n%s", diff)
	}
}

func TestReferencesAcrossFiles(t *testing.T) {
	const common = "../../common/my%20types.json#"
	dir := fstest.MapFS{
		"a/v1/api.json": {Data: []byte("\ufeff" + spec(route("Test.A/widgets/{w}",
			`"get": {"responses": {"200": {"$ref": "`+common+`/responses/OK"}}}`,
			`"put": {"parameters": [{"$ref": "`+common+`/parameters/Body"}]}`), `"Unused": {"$ref": "gone.json#/definitions/X"}`))},
		"common/my types.json": {Data: fmt.Appendf(nil, `{"swagger": "2.0", "responses": {"OK": {"schema": %s}},
			"parameters": {"Body": {"in": "body", "schema": %s}}, "definitions": {%s}}`,
			ref("Widget"), ref("Create"), list(body("Widget", list(state, `"size": `+flagged)), body("Create", `"size": `+plain)))},
		"a/v1/examples/get.json": {Data: []byte("not even JSON")},
		"other.json":             {Data: []byte(`[{"paths": 1}]`)},
	}
	if diff := cmp.Diff([]string{"/properties/state"}, entriesOf(t, dir)["Test.A/widgets"].Ignore); diff != "" {
		t.Errorf("ignored paths (-want +got):\n%s", diff)
	}
}

func TestBadInput(t *testing.T) {
	var doubling []string
	for i := range maxDepth {
		next := ref(fmt.Sprint("D", i+1))
		doubling = append(doubling, fmt.Sprintf(`"D%d": %s`, i, object(list(`"a": `+next, `"b": `+next, `"c": `+next))))
	}
	doubling = append(doubling, fmt.Sprintf(`"D%d": {}`, maxDepth))

	for want, files := range map[string][]string{
		"no Swagger 2.0 file found":                  {`{"name": "package"}`},
		"no resource type that has a PUT":            {spec("", "")},
		"1.json: not valid JSON at byte 12":          {widget(state), `{"swagger": }`},
		"0.json: line 1: not UTF-8":                  {"{\"a\": \"\xff\"}"},
		"0.json: not Swagger 2.0: /definitions/A/":   {spec("", `"A": {"readOnly": "yes"}`)},
		`0.json: $ref "#/definitions/Gone": not amo`: {widget(`"a": ` + ref("Gone"))},
		"holds no Swagger file ../types.json":        {widget(`"a": {"$ref": "../types.json#/definitions/A"}`)},
		"not among the parameters of 0.json":         {spec(route("Test.A/widgets/{w}", `"put": {"parameters": [{"$ref": "#/parameters/P"}]}`), "")},
		"Test.A/widgets: its schemas expand":         {widget(`"a": `+ref("D0"), doubling...)},
	} {
		if _, err := fromSwagger(directory(files...)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func TestWrite(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	generated := func(name string) File { return File{Name: name, Text: []byte(marker + name)} }
	if err := Write(dir, []File{generated("old.yaml"), generated("kept.yaml")}); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "mine.yaml"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}

	before := readFiles(t, dir)
	if err := Write(dir, []File{generated("a.yaml"), generated("mine.yaml")}); err == nil || !strings.Contains(err.Error(), "mine.yaml was not generated") {
		t.Errorf("overwriting a user's file: got error %v", err)
	}
	if diff := cmp.Diff(before, readFiles(t, dir)); diff != "" {
		t.Errorf("a refused write changed the directory:\n%s", diff)
	}

	if err := Write(dir, []File{generated("kept.yaml")}); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"kept.yaml", "mine.yaml"}, slices.Sorted(maps.Keys(readFiles(t, dir)))); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
}

// readFiles returns the generated files of a directory by name.
func readFiles(t *testing.T, dir string) map[string]string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	lists, _ := filepath.Glob(filepath.Join(dir, "*.txt"))
	files := map[string]string{}
	for _, path := range append(paths, lists...) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.Base(path)] = string(text)
	}
	return files
}

// Whatever is accepted gives valid rule files, and the same ones each time.
func FuzzGenerate(f *testing.F) {
	f.Add(widget(list(state, `"tree": `+ref("Tree")), `"Tree": `+object(`"a/b~": `+flagged+`, "c": `+array(ref("Tree")))))
	f.Add(widget(`"pet": `+ref("Pet"), `"Pet": {"discriminator": "k"}`, `"Cat": {"allOf": [`+ref("Pet")+`, null], "x-ms-secret": true}`))
	f.Add(widget(list(`"": `+flagged, `"a": null`, `"b": {"additionalProperties": `+ref("Null")+`}`), `"Null": null`))
	f.Add(spec(list(crud("Test.A/a/{a}", "A"), crud("Test.A/a/{a}/b/{b}", "B")), list(body("A", `"b": `+array(ref("B"))), body("B", state))))
	f.Fuzz(func(t *testing.T, text string) {
		result, err := fromSwagger(directory(text))
		if err != nil {
			return
		}
		for _, file := range result.Rules {
			if _, problems := rulefile.Parse(rulefile.File{Name: file.Name, Data: file.Text}); len(problems) > 0 || !filepath.IsLocal(file.Name) {
				t.Fatalf("%s: %v\n%s", file.Name, problems, file.Text)
			}
		}
		if again, _ := fromSwagger(directory(text)); !cmp.Equal(result, again) {
			t.Errorf("two runs differ:\n%s", cmp.Diff(result, again))
		}
	})
}
