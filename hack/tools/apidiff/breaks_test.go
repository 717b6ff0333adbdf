package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const list = "lib.* # all of it\nexcept core.Handle.*\n"

// sources are in the order of their imports.
var sources = []struct{ folder, code string }{
	{"spare", `func Spare() {}`},
	{"core", `
		type Mode int
		const Fast Mode = 1
		func (Mode) Valid() bool { return true }
		type Item struct{ Name string }
		type Handle struct{ hidden Hidden }
		func (*Handle) Track(Record) {}
		type Hidden struct{ Count int }
		type Record struct{ Hash string }
		func Helper() {}`},
	{"lib", `
		import "` + module + `core"
		type Options struct { Mode core.Mode; Handle *core.Handle }
		type Source[T any] interface{ Items(T) map[string][]core.Item }
		func Setup(Options) {}`},
}

type importer api

func (i importer) Import(path string) (*types.Package, error) {
	return i[strings.TrimPrefix(path, module)], nil
}

// build compiles the sources with one piece of text replaced, and passes them through a release's file.
func build(t *testing.T, old, replacement string) api {
	t.Helper()
	fset, built, found := token.NewFileSet(), api{}, false
	for _, s := range sources {
		found = found || strings.Contains(s.code, old)
		file, err := parser.ParseFile(fset, s.folder, "package "+s.folder+"\n"+strings.ReplaceAll(s.code, old, replacement), 0)
		must(t, err)
		built[s.folder], err = (&types.Config{Importer: importer(built)}).Check(module+s.folder, fset, []*ast.File{file}, nil)
		must(t, err)
	}
	if !found {
		t.Fatalf("no source has %q", old)
	}
	file := filepath.Join(t.TempDir(), "api.zip")
	must(t, store(file, fset, built))
	stored, err := read(file)
	must(t, err)
	return stored
}

func TestOnlyAChangeToAPromisedNameIsABreak(t *testing.T) {
	release, err := newPromise(build(t, "", ""), list)
	must(t, err)
	for name, c := range map[string]struct{ old, replacement, want string }{
		"a listed function":                 {"func Setup(Options) {}", "", "lib: Setup: removed"},
		"a field of a listed type":          {"Mode core.Mode;", "", "lib: Options.Mode: removed"},
		"a constant of a field's type":      {"const Fast Mode = 1", "", "core: Fast: removed"},
		"a method of a field's type":        {"Valid()", "valid()", "core: Mode.Valid: removed"},
		"a field behind an interface":       {"Name string", "Name int", "core: Item.Name: changed from string to int"},
		"a handle":                          {"hidden Hidden", "hidden []Hidden", "core: Handle: old is comparable, new is not"},
		"a function that nothing leads to":  {"func Helper() {}", "", ""},
		"an excepted method":                {"Track(", "track(", ""},
		"a type behind an excepted method":  {"Hash string", "", ""},
		"a type behind an unexported field": {"Count int", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			if got := strings.Join(release.breaks(build(t, c.old, c.replacement)), "\n"); got != c.want {
				t.Errorf("got the breaks %q, want %q", got, c.want)
			}
		})
	}
}

func TestARemovedPackageBreaksItsPromisedNames(t *testing.T) {
	release, err := newPromise(build(t, "", ""), list)
	must(t, err)
	current := build(t, "", "")
	delete(current, "spare")
	delete(current, "lib")
	want := []string{"lib: Options: removed", "lib: Setup: removed", "lib: Source: removed"}
	if got := release.breaks(current); !slices.Equal(got, want) {
		t.Errorf("got the breaks %q, want %q", got, want)
	}
}

func TestAListThatWouldCheckTooLittleIsRefused(t *testing.T) {
	for list, want := range map[string]string{
		"# empty":                     "nothing is promised",
		"lib.Steup":                   "the release has no lib.Steup",
		"lib.*\nexcept core.Hnadle.*": "no method of a promised type matches core.Hnadle.*",
	} {
		if _, err := newPromise(build(t, "", ""), list); err == nil || err.Error() != want {
			t.Errorf("%q: got the error %v, want %q", list, err, want)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
