// Package rulelint holds rules to their evidence: each names an ADR, and has cases that show what it hides and what it does not.
package rulelint

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/putless/putless/ignorerules"
	"github.com/putless/putless/pkg/internal/core/rulefile"
)

// Result is what was checked, and all that is wrong with it, by file and line.
type Result struct {
	Entries, Cases int
	Problems       rulefile.Problems
}

// Files checks rule files that are used together. findADR says why the ADR in a file of that name does not count, if it does not.
func Files(files []rulefile.File, findADR func(file string) error) Result {
	l := &linter{}
	for _, file := range files {
		entries, problems := rulefile.ParseWithCases(file)
		l.entries, l.problems = append(l.entries, entries...), append(l.problems, problems...)
	}
	result := Result{Entries: len(l.entries)}
	for i := range l.entries {
		entry := &l.entries[i]
		result.Cases += len(entry.Cases)
		if entry.ADR.Value != "" {
			if err := findADR(strings.TrimSuffix(entry.ADR.Value, ".md") + ".md"); err != nil {
				l.problem(entry, entry.ADR.Line, "%v", err)
			}
		} else if len(entry.Types) > 0 {
			l.problem(entry, entry.Line, "adr is missing: name the ADR that says why these rules are safe")
		}
		if !entry.Broken {
			l.checkEvidence(entry)
		}
	}
	slices.SortStableFunc(l.problems, func(a, b rulefile.Problem) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line)
	})
	result.Problems = l.problems
	return result
}

// Dir checks a rules directory. An ADR may be in any of adrDirs.
func Dir(dir string, adrDirs ...string) (Result, error) {
	files, err := rulefile.ReadDir(os.DirFS(dir), dir)
	if err != nil {
		return Result{}, err
	}
	if len(files) == 0 {
		return Result{}, fmt.Errorf("%s holds no .yaml, .yml or .json file", dir)
	}
	return Files(files, inDirs(adrDirs)), nil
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
	result := Files(files, inDirs([]string{adrDir}))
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

func inDirs(dirs []string) func(string) error {
	return func(file string) error {
		if !filepath.IsLocal(file) {
			return fmt.Errorf("adr %q must name a file within the ADR directory", file)
		}
		for _, dir := range dirs {
			name := filepath.Join(dir, file)
			if info, err := os.Stat(name); err != nil || info.IsDir() {
				continue
			} else if info.Size() == 0 {
				return fmt.Errorf("the ADR %s is empty", name)
			}
			return nil
		}
		return fmt.Errorf("the ADR %s is not in %s", file, strings.Join(dirs, " or "))
	}
}

type linter struct {
	entries  []rulefile.Entry
	problems rulefile.Problems
}

func (l *linter) problem(entry *rulefile.Entry, line int, format string, args ...any) {
	l.problems = append(l.problems, rulefile.Problem{File: entry.File, Line: line, Cause: fmt.Sprintf(format, args...)})
}
