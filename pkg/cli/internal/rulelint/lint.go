// Package rulelint holds rules to their evidence: each names an ADR, and has cases that show what it hides and what it does not.
package rulelint

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/putless/putless/ignorerules"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// Result is what was checked, and all that is wrong with it, by file and line.
type Result struct {
	Entries, Cases int
	// Objects counts the manifests that have rules of their own.
	Objects  int
	Problems rulefile.Problems
	// Warnings do not fail a lint.
	Warnings rulefile.Problems
}

// Files checks rule files that are used together, and manifests.
func Files(files []rulefile.File, readADR ReadADR) Result {
	l := &linter{readADR: readADR}
	var objects []rulefile.Manifest
	for _, file := range files {
		entries, found, problems := rulefile.ParseMixed(file)
		l.entries, objects, l.problems = append(l.entries, entries...), append(objects, found...), append(l.problems, problems...)
	}
	result := Result{Entries: len(l.entries)}
	for i := range l.entries {
		result.Cases += len(l.entries[i].Cases)
		l.checkEntry(&l.entries[i])
	}
	for i := range objects {
		if l.checkObject(&objects[i]); len(objects[i].Rules) > 0 {
			result.Objects++
		}
	}
	l.checkApart(objects)
	result.Problems, result.Warnings = inOrder(l.problems), inOrder(l.warnings)
	return result
}

func (l *linter) checkEntry(entry *rulefile.Entry) {
	for i, resourceType := range entry.Types {
		l.checkType(entry.File, rulefile.Text{Value: resourceType, Line: entry.TypeLines[i]})
	}
	if entry.ADR.Value != "" {
		l.checkADR(entry.File, entry.ADR)
	} else if len(entry.Types) > 0 {
		l.problem(entry, entry.Line, "adr is missing: name the ADR that says why these rules are safe")
	}
	if !entry.Broken {
		l.checkEvidence(entry)
	}
}

func inOrder(problems rulefile.Problems) rulefile.Problems {
	slices.SortStableFunc(problems, func(a, b rulefile.Problem) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line)
	})
	return problems
}

// ReadDir reads the files at the top of a directory. One with none is more likely a mistake than a pass.
func ReadDir(dir string) ([]rulefile.File, error) {
	files, err := rulefile.ReadDir(os.DirFS(dir), dir)
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no .yaml, .yml or .json file", dir)
	}
	return files, err
}

// Builtin checks the rules that are compiled in. Generated ones need neither ADR nor cases.
func Builtin(adrDir string) (Result, error) {
	if _, err := os.Stat(adrDir); err != nil {
		return Result{}, fmt.Errorf("the ADRs of the built-in rules are not in %s: run this in the source tree, pass --adr-dir, or name a directory of your own rules", adrDir)
	}
	files, err := rulefile.ReadDir(ignorerules.Files, "ignorerules")
	if err != nil {
		return Result{}, err
	}
	result := Files(files, InDirs(adrDir))
	generated, err := fs.Glob(ignorerules.Files, "generated/*.yaml")
	if err != nil {
		return Result{}, err
	}
	for _, name := range generated {
		data, err := ignorerules.Files.ReadFile(name)
		if err != nil {
			return Result{}, err
		}
		result.Problems = append(result.Problems, checkGenerated(rulefile.File{Name: path.Join("ignorerules", name), Data: data})...)
	}
	return result, nil
}

func checkGenerated(file rulefile.File) rulefile.Problems {
	provider := strings.TrimSuffix(path.Base(file.Name), ".yaml")
	entries, problems := rulefile.Parse(file)
	for _, entry := range entries {
		for _, resourceType := range entry.Types {
			if !strings.HasPrefix(strings.ToLower(resourceType), provider+"/") {
				cause := fmt.Sprintf("%s would never be read from this file, which is for the provider %s", resourceType, provider)
				problems = append(problems, rulefile.Problem{File: file.Name, Line: entry.Line, Cause: cause})
			}
		}
	}
	return problems
}

type linter struct {
	readADR            ReadADR
	entries            []rulefile.Entry
	problems, warnings rulefile.Problems
}

func (l *linter) problem(entry *rulefile.Entry, line int, format string, args ...any) {
	l.problemIn(entry.File, line, format, args...)
}

func (l *linter) problemIn(file string, line int, format string, args ...any) {
	l.problems = append(l.problems, rulefile.Problem{File: file, Line: line, Cause: fmt.Sprintf(format, args...)})
}

func (l *linter) warn(file string, line int, format string, args ...any) {
	l.warnings = append(l.warnings, rulefile.Problem{File: file, Line: line, Cause: "warning: " + fmt.Sprintf(format, args...)})
}
