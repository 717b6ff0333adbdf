package rulefile

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
)

const clean = `- type: Example.Widgets/widgets
  apiVersion: "2024-01-01"
  ignore: ["/a/*", /b]
  preserve:
  - {path: /c, override: true, when: {path: /d, oneOf: ["true"]}}
`

const cleanJSON = `[{"type": "Example.Widgets/widgets", "apiVersion": "2024-01-01", "ignore": ["/a/*", "\/b"],
"preserve": [{"path": "/c", "override": true, "when": {"path": "/d", "oneOf": [true]}}]}]`

var good = map[string]string{
	"clean":          clean,
	"JSON":           cleanJSON,
	"unquoted":       strings.NewReplacer(`"2024-01-01"`, "2024-01-01", `"true"`, "true").Replace(clean),
	"single items":   "type: [Example.Widgets/widgets]\napiVersion: [2024-01-01]\nignore: [/a/*, /b]\nsensitive:\npreserve: {path: /c, override: true, when: {path: /d, oneOf: true}}",
	"merged anchors": "<<: [&base {type: Example.Widgets/widgets, ignore: [/a/*, /b], apiVersion: 1999-01-01}, *base]\napiVersion: 2024-01-01\npreserve: [{path: /c, override: &on true, when: {path: /d, oneOf: *on}}]",
}

// bad holds files that the schema can tell are wrong too.
var bad = map[string]string{
	"type: A.b/c\nignores: [/a]":                                       `line 2: unknown key "ignores"`,
	"type: A.b/c\nIgnore: [/a]":                                        `line 2: unknown key "Ignore", expected one of: absentOn, adr, alsoRead`,
	"type: A.b/c\nignore:\n- /a\n- properties.b":                       `line 4: path "properties.b" must be a JSON Pointer`,
	"type: A.b/c\nleftovers: [A.b/c/name]":                             "leftovers takes the name of a resource",
	"type: A.b/c\nnoDelete: always":                                    "line 2: expected true or false",
	"type: A.b/c\nignore: [/a/]":                                       "has an empty segment",
	"type: A.b/c\nignore: [/a/**]":                                     "there is no **",
	"type: A.b/c\nignore: [/a~b]":                                      "write ~ as ~0",
	"type: A.b/c\nignore:\n- path: /a":                                 "line 3: expected a path, such as /properties/state, and found a mapping",
	"type: A.b/c\nunordered:\n-":                                       "line 3: expected a path, such as /properties/state, and found nothing",
	"type: A.b/c\nsettledStates: [[A]]":                                "line 2: expected a provisioningState",
	"type: A.b/c\nalwaysPut: 'true'":                                   `line 2: expected true or false, without quotes, and found "true"`,
	"type: A.b/c\napiVersion: 2024-01-01, 2025-01-01":                  "line 2: apiVersion",
	"type: A.b/c\npreserve:\n- override: true":                         "line 3: preserve needs a path",
	"type: A.b/c\npreserve: {path: /a, ifGreater: true}":               "line 2: ifGreater narrows override",
	"type: A.b/c\npreserve: {path: /a, when: {oneOf: [x]}}":            "line 2: when needs a path",
	"type: A.b/c\npreserve: {path: /a, when: /b}":                      "line 2: expected a mapping with keys from: oneOf, path",
	"type: A.b/c\npreserve: {path: /a, where: {like: x}}":              "line 2: where chooses among the elements",
	"type: A.b/c\npreserve: {path: /a/*, where: {path: /b}}":           "line 2: where needs like",
	"type: A.b/c\npreserve: {path: /a/*, where: {path: b, like: x}}":   `line 2: path "b" must be a JSON Pointer`,
	"type: A.b/c\npreserve: {path: /a/*, where: {path: /*, like: x}}":  "may not hold *",
	"type: A.b/c\nkeyed: [/a]":                                         "line 2: expected a mapping with keys from: by, path",
	"type: A.b/c\nkeyed:\n- {path: /a, by: []}":                        "line 3: keyed needs",
	"type: A.b/c\nkeyed: {path: /a, by: [/name]}":                      "line 2: by takes names",
	"type: A.b/c\ninstants: [createdAt]":                               `line 2: path "createdAt"`,
	"type: A.b/c\ncases: [{name: x, expect: put}]":                     "line 2: a case needs name, baseline, observed and expect",
	"type: A.b/c\ncases: [{name: x, baseline: []}]":                    "line 2: expected the body of a resource",
	"type: A.b/c\ncases: [{name: x, expect: maybe}]":                   "line 2: expect must be put or skip",
	"type: A.b/c\napiVersion: 01.05.2024":                              "line 2: apiVersion",
	"type: A.b/c\ncreateOnly: [a]":                                     "line 2: path",
	"type: A.b/c\netagInBody: /a/*":                                    "line 2: etagInBody names one place",
	"type: A.b/c\nwriteWith: POST":                                     "line 2: writeWith must be PUT or PATCH",
	"type: A.b/c\ndelete: {query: {API-Version: x}}":                   "line 2: a rule cannot set API-Version",
	"type: A.b/c\ndelete: {query: {'a&b': x}}":                         "may hold only letters",
	"type: A.b/c\ndelete: {query: {a: [x]}}":                           "line 2: expected the value of a query parameter",
	"type: A.b/c\ndelete: {query: a=b}":                                "line 2: expected query parameters",
	"type: A.b/c\nabsentOn: {status: 200}":                             "line 2: status 200 and when go together",
	"type: A.b/c\nabsentOn: {status: 200, when: {path: /a}}":           "line 2: a 200 needs when, with oneOf",
	"type: A.b/c\nabsentOn: {status: 403, when: {path: /a, oneOf: b}}": "line 2: status 200 and when go together",
	"type: A.b/c\nalsoRead: {at: /a}":                                  "line 2: alsoRead needs get",
	"type: A.b/c\nalsoRead: {at: /a, query: {api-version: x}}":         "line 2: a rule cannot set api-version",
	"type: A.b/c\nabsentOn: {status: 429}":                             "line 2: status must be 204",
	"type: A.b/c\nabsentOn: {code: Gone}":                              "line 2: absentOn needs a status",
	"type: A.b/c\nabsentOn: {status: 204, code: Gone}":                 "line 2: a 204 has no body",
	"type: A.b/c\nreadActions: [a/b]":                                  "line 2: an action is one word",
	"type: A.b/c\npermanentErrors: {code: Taken}":                      "line 2: permanentErrors needs a code and a cure",
	"type: A.b/c\nrecover: {code: Taken, send: {}}":                    "line 2: recover needs a code",
	"ignore: [/a]":  "line 1: type is missing",
	"type: []":      "line 1: type is missing",
	"type: storage": `line 1: type "storage" must look like`,
	"just text":     "line 1: expected a mapping",
	"[\n{\"type\": \"A.b/c\",\n\n\"ignore\": [\n\"a\"]}]": `line 5: path "a"`,
}

func meaning(t *testing.T, name, text string) string {
	t.Helper()
	entries, _, problems := ParseMixed(File{Name: name, Data: []byte(text)})
	if err := problems.Err(); err != nil {
		t.Fatal(err)
	}
	var out string
	for _, entry := range entries {
		out += fmt.Sprintf("%q %q %s", entry.Types, entry.APIVersions, Join(entry.Spec))
	}
	return out
}

func TestEveryWayToSaveAFileMeansTheSame(t *testing.T) {
	want := `["Example.Widgets/widgets"] ["2024-01-01"] ---
ignore:
    - /a/*
    - /b
preserve:
    - path: /c
      override: true
      when:
        path: /d
        oneOf:
            - "true"
`
	utf16 := func(text string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	commented := "// why\n/* and\nhow */" + strings.Replace(cleanJSON, "]}}]}]", "]}}],\t# end\n}]", 1)
	files := map[string]string{
		"BOM and CRLF":   "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":         utf16(clean),
		"tabs":           strings.ReplaceAll(clean, "\n  ", "\n\t"),
		"documents":      "# why\n---\n---\n" + clean + "...\n---\n# nothing\n",
		"commented.json": commented,
		"commented.yaml": commented,
		"UTF-16.json":    utf16(commented),
	}
	for _, set := range []map[string]string{good, files} {
		for name, text := range set {
			if got := meaning(t, name, text); got != want {
				t.Errorf("%s: got %s", name, got)
			}
		}
	}
}

var goType = regexp.MustCompile(`rulefile\.|\[\]string|unmarshal|!!`)

func TestProblemsNameFileLineAndCause(t *testing.T) {
	bomb := "- &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 20 {
		bomb += fmt.Sprintf("- &a%d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	beyondTheSchema := map[string]string{
		"type: A.b/c\npreserve: {path: /a/b, when: {path: /c/*/on}}": "line 2: when path",
		"type: A.b/c\nreadActions: [regenerateKey]":                  "line 2: readActions is for actions that change nothing",
		"type: A.b/c\nignore: [/a]\nignore: [/b]":                    `line 3: key "ignore" appears twice`,
		"ignore: [/a]\ntype: *":                                      "line 2: put text that starts with * or & in quotes",
		"type: A.b/c\n\napiVersion: *-preview":                       "line 3: put text that starts with * in quotes",
		"type: A.b/c\nignore: [/a\n":                                 "did not find expected",
		"type: A.b/c\n\tignore: [/a]":                                "line 2 is indented with a tab",
		"type: A.b/c\n# caf\xe9":                                     "line 2: not UTF-8",
		"type:\u00a0A.b/c\nignore: [/a]":                             "line 1 has a no-break space",
		"```yaml\ntype: A.b/c\n```":                                  "line 1 has a Markdown fence",
		"&self [*self]":                                              "line 1: this document nests too deeply",
		bomb:                                                         "aliases expand too far",
	}
	for _, set := range []map[string]string{bad, beyondTheSchema} {
		for text, want := range set {
			_, _, problems := ParseMixed(File{Name: "mine.yaml", Data: []byte(text)})
			if got := fmt.Sprint(problems.Err()); !strings.HasPrefix(got, "mine.yaml: line ") || !strings.Contains(got, want) || goType.MatchString(got) {
				t.Errorf("%.80q: got %s, want %s", text, got, want)
			}
		}
	}
}

func TestAllProblemsAreFound(t *testing.T) {
	_, problems := Parse(File{Name: "f", Data: []byte("type: x\nignore: [a]\n---\ntype: A.b/c\nnope: 1\ncases: not read")})
	var lines []int
	for _, problem := range problems {
		lines = append(lines, problem.Line)
	}
	if fmt.Sprint(lines) != "[1 2 5]" {
		t.Errorf("got %v", problems)
	}
}

func TestCaseBodiesKeepWhatWasWritten(t *testing.T) {
	entries, _, problems := ParseMixed(File{Data: []byte(`type: A.b/c
cases:
- {name: x, expect: skip, observed: {}, baseline: {date: 2024-01-01, big: 12345678901234567890123, v: 1.30, s: "1", hex: 0x1, on: true, no: ~, 7: [a]}}`)})
	if err := problems.Err(); err != nil {
		t.Fatal(err)
	}
	want := `{"date":"2024-01-01","big":12345678901234567890123,"v":1.30,"s":"1","hex":"0x1","on":true,"no":null,"7":["a"]}`
	if got := string(entries[0].Cases[0].Baseline); got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range good {
		f.Add([]byte(text))
	}
	for text := range bad {
		f.Add([]byte(text))
	}
	f.Add([]byte("{type: A.b/c, cases: [{name: x, expect: put, baseline: &b {a: [1, ~]}, observed: {<<: *b}}]}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, _, problems := ParseMixed(File{Name: "f", Data: data})
		for _, problem := range problems {
			if problem.Line < 1 || problem.Cause == "" {
				t.Errorf("a problem lacks its line or cause: %+v", problem)
			}
		}
		for _, entry := range entries {
			written := Join(entry.Spec)
			if again, problems := ParseSpec("f", written); len(problems) > 0 || len(again.Removals()) != len(entry.Spec.Removals()) {
				t.Errorf("%s does not read back: %v", written, problems)
			}
			for _, c := range entry.Cases {
				if !jsontext.Value(c.Baseline).IsValid() {
					t.Errorf("not JSON: %s", c.Baseline)
				}
			}
		}
	})
}

func FuzzPattern(f *testing.F) {
	f.Add("/tags/hidden-link:~1a*z", "hidden-link:/a/b/z")
	f.Add("/a*b*b", "ab")
	f.Fuzz(func(t *testing.T, path, name string) {
		if checkPath(path) != nil || name != strings.ToValidUTF8(name, "") {
			return
		}
		for _, segment := range Segments(path) {
			reference, err := regexp.Compile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(segment), `\*`, ".*") + `$`)
			if err != nil {
				t.Skip(err)
			}
			if got := MatchGlob(segment, name); segment == "" || got != reference.MatchString(name) {
				t.Errorf("%q against %q: matched %t", segment, name, got)
			}
		}
	})
}
