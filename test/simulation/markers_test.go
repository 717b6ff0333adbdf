package simulation

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const markerPrefix = "//safeguard:"

// marker is a comment in the source, and the code on the line below it.
type marker struct {
	file *sourceFile
	node ast.Node
}

// sourceFile is a file with markers, and the text that the mutants add to it.
type sourceFile struct {
	path, pkg  string
	text       []byte
	positions  *token.File
	insertions []insertion
}

type insertion struct {
	at   token.Pos
	text string
}

// mutatedSources returns, by path, the files to replace and to add so that mutantVariable chooses a mutant at run time.
func mutatedSources(tree fs.FS, mutants []mutant) (map[string]string, error) {
	markers, err := findMarkers(tree)
	if err != nil {
		return nil, err
	}
	var errs []error
	files := map[*sourceFile]bool{}
	for _, m := range mutants {
		for name := range strings.SplitSeq(m.name, "+") {
			found := markers[name]
			delete(markers, name)
			if len(found) != 1 {
				errs = append(errs, fmt.Errorf("the mutant %s needs one marker %s%s of its own, and has %d", m.name, markerPrefix, name, len(found)))
			} else if files[found[0].file] = true; !m.operation(found[0], fmt.Sprintf("(mutant == %q)", m.name)) {
				errs = append(errs, fmt.Errorf("%s: the operation of the mutant %s does not fit the line below its marker", found[0].file.path, m.name))
			}
		}
	}
	for name, found := range markers {
		errs = append(errs, fmt.Errorf("%s: the marker %s%s has no mutant", found[0].file.path, markerPrefix, name))
	}
	sources := map[string]string{}
	for file := range files {
		sources[file.path] = file.mutated()
		sources[path.Join(path.Dir(file.path), "mutant.go")] = fmt.Sprintf(mutantSource, file.pkg, mutantVariable)
	}
	return sources, errors.Join(errs...)
}

const mutantSource = `package %s
import "os"
var mutant = os.Getenv(%q)
func zeroIf[T any](active bool, value T) (zero T) { if active { return zero }; return value }
`

func findMarkers(tree fs.FS) (map[string][]marker, error) {
	markers := map[string][]marker{}
	return markers, fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") {
			return err
		}
		text, err := fs.ReadFile(tree, name)
		if err != nil || !bytes.Contains(text, []byte(markerPrefix)) {
			return err
		}
		positions := token.NewFileSet()
		syntax, err := parser.ParseFile(positions, name, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		file := &sourceFile{path: name, pkg: syntax.Name.Name, text: text, positions: positions.File(syntax.Pos())}
		for _, group := range syntax.Comments {
			for _, comment := range group.List {
				if name, ok := strings.CutPrefix(comment.Text, markerPrefix); ok {
					markers[name] = append(markers[name], marker{file, file.nodeBelow(syntax, comment)})
				}
			}
		}
		return nil
	})
}

// nodeBelow returns the outermost node that begins on the line below the comment, or nil.
func (f *sourceFile) nodeBelow(syntax *ast.File, comment *ast.Comment) ast.Node {
	for node := range ast.Preorder(syntax) {
		if f.positions.Line(node.Pos()) == f.positions.Line(comment.Pos())+1 {
			return node
		}
	}
	return nil
}

func (f *sourceFile) insert(at token.Pos, text string) {
	f.insertions = append(f.insertions, insertion{at, text})
}

func (f *sourceFile) wrap(node ast.Node, before, after string) {
	f.insert(node.Pos(), before)
	f.insert(node.End(), after)
}

func (f *sourceFile) textOf(node ast.Node) string {
	return string(f.text[f.positions.Offset(node.Pos()):f.positions.Offset(node.End())])
}

// mutated adds no line, so a failure of a mutant names the lines of the real source.
func (f *sourceFile) mutated() string {
	slices.SortStableFunc(f.insertions, func(a, b insertion) int { return cmp.Compare(b.at, a.at) })
	text := slices.Clone(f.text)
	for _, i := range f.insertions {
		text = slices.Insert(text, f.positions.Offset(i.at), []byte(i.text)...)
	}
	return string(text)
}

// operation changes the marked code for when the Go expression active is true. It reports whether it fits such code.
type operation func(m marker, active string) bool

// skip leaves out a statement, or makes a function return zero values at once.
func skip(m marker, active string) bool {
	switch node := m.node.(type) {
	case *ast.FuncDecl:
		var zeros []string
		for _, result := range cmp.Or(node.Type.Results, &ast.FieldList{}).List {
			zeros = append(zeros, slices.Repeat([]string{"*new(" + m.file.textOf(result.Type) + ")"}, max(len(result.Names), 1))...)
		}
		m.file.insert(node.Body.Lbrace+1, "if "+active+" { return "+strings.Join(zeros, ", ")+" };")
	case *ast.AssignStmt, *ast.ExprStmt, *ast.IfStmt, *ast.SwitchStmt, *ast.ForStmt, *ast.RangeStmt:
		m.file.wrap(node, "if !"+active+" { ", " }")
	default:
		return false
	}
	return true
}

// alwaysTrue and alwaysFalse fix the condition of an if or a case, or the boolean that is assigned or returned.
func alwaysTrue(m marker, active string) bool  { return m.wrapValues(active+" || (", ")") }
func alwaysFalse(m marker, active string) bool { return m.wrapValues("!"+active+" && (", ")") }

// zero replaces what is assigned or returned by the zero value of its type.
func zero(m marker, active string) bool { return m.wrapValues("zeroIf("+active+", ", ")") }

func (m marker) wrapValues(before, after string) bool {
	var values []ast.Expr
	switch node := m.node.(type) {
	case *ast.IfStmt:
		values = []ast.Expr{node.Cond}
	case *ast.CaseClause:
		values = node.List
	case *ast.AssignStmt:
		values = node.Rhs
	case *ast.ReturnStmt:
		values = node.Results
	}
	for _, value := range values {
		m.file.wrap(value, before, after)
	}
	return len(values) > 0
}

func TestEachMarkerHasOneMutant(t *testing.T) {
	const marked = "package p\nfunc f() bool {\n//safeguard:a\nreturn true\n}\n"
	a := mutant{name: "a", operation: alwaysFalse}
	for complaint, c := range map[string]struct {
		files   []string
		mutants []mutant
	}{
		"has no mutant": {[]string{marked}, nil},
		"and has 0":     {[]string{"package p"}, []mutant{a}},
		"and has 2":     {[]string{marked, marked}, []mutant{a}},
		"of its own":    {[]string{marked}, []mutant{a, a}},
		"does not fit":  {[]string{marked}, []mutant{{name: "a", operation: skip}}},
	} {
		tree := fstest.MapFS{}
		for i, text := range c.files {
			tree[fmt.Sprint(i, "/p.go")] = &fstest.MapFile{Data: []byte(text)}
		}
		if _, err := mutatedSources(tree, c.mutants); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("got %v, want an error that says %q", err, complaint)
		}
	}
}
