package compat_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
)

const (
	intendedBreaks = "intended-breaks.txt"
	// goName begins each break that apidiff finds.
	goName = "Go "
)

var (
	apidiff = flag.String("apidiff", "", "also check the Go names, with this build of hack/tools/apidiff")
	// stepTitle matches a heading, or the bold words that a list item begins with.
	stepTitle = regexp.MustCompile(`(?m)^(?:#+ (.+)$|(?:-|\d+\.) \*\*(.+?)[.,:]?\*\*)`)
)

func TestEveryBreakIsIntendedAndHasAnUpgradeStep(t *testing.T) {
	found := slices.Concat(goneReasons(t), goneSurface(t))
	if *recordTo != "" {
		if len(found) > 0 {
			t.Errorf("the release breaks its own recording: %q", found)
		}
		return
	}
	found = append(found, changedDefaults(t)...)
	steps := readSteps(t)
	if *apidiff != "" {
		found = append(found, goneGoNames(t)...)
	} else {
		maps.DeleteFunc(steps, func(broken, _ string) bool { return strings.HasPrefix(broken, goName) })
	}
	changelog, err := os.ReadFile("../../docs/changelog.md")
	must(t, err)
	for _, problem := range mismatches(found, steps, string(changelog)) {
		t.Error(problem)
	}

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(table, "INTENDED BREAK\tSTEP IN docs/changelog.md")
	for _, broken := range slices.Sorted(maps.Keys(steps)) {
		_, _ = fmt.Fprintf(table, "%s\t%s\n", broken, steps[broken])
	}
	must(t, table.Flush())
}

// readSteps returns the title of each intended break's step.
func readSteps(t *testing.T) map[string]string {
	t.Helper()
	text, err := os.ReadFile(intendedBreaks)
	must(t, err)
	steps := map[string]string{}
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			broken, step, _ := strings.Cut(line, "=>")
			steps[strings.TrimSpace(broken)] = strings.TrimSpace(step)
		}
	}
	return steps
}

func mismatches(found []string, steps map[string]string, changelog string) (problems []string) {
	titles := map[string]bool{}
	for _, m := range stepTitle.FindAllStringSubmatch(changelog, -1) {
		titles[m[1]+m[2]] = true
	}
	for _, broken := range found {
		if _, listed := steps[broken]; !listed {
			problems = append(problems, "a break that "+intendedBreaks+" does not list: "+broken)
		}
	}
	for broken, step := range steps {
		if !slices.Contains(found, broken) {
			problems = append(problems, "listed in "+intendedBreaks+", but no break: "+broken)
		}
		if !titles[step] {
			problems = append(problems, fmt.Sprintf("the changelog has no step %q, for: %s", step, broken))
		}
	}
	slices.Sort(problems)
	return slices.Compact(problems)
}

func goneGoNames(t *testing.T) (breaks []string) {
	t.Helper()
	releases, err := filepath.Glob("testdata/*")
	must(t, err)
	cmd := exec.CommandContext(t.Context(), *apidiff)
	for _, release := range releases {
		cmd.Args = append(cmd.Args, filepath.Join("test/compat", release))
	}
	cmd.Dir, cmd.Stderr = "../..", os.Stderr
	cmd.Env = append(os.Environ(), "GOFLAGS=-mod=mod -modfile="+modFileOfAnUpgrade(t))
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 || len(out) == 0 {
		must(t, err)
	}
	for line := range strings.Lines(string(out)) {
		breaks = append(breaks, goName+strings.TrimSpace(line))
	}
	return breaks
}

// modFileOfAnUpgrade returns a go.mod with the Kubernetes libraries that the releases required. Ours allows older ones,
// but a program that upgrades putless keeps those that it has.
func modFileOfAnUpgrade(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join("../..", name))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	modFile := filepath.Join(dir, "go.mod")
	get := exec.CommandContext(t.Context(), "go", "get", "-modfile="+modFile, "sigs.k8s.io/controller-runtime@v0.25.3", "k8s.io/client-go@v0.37.2")
	if output, err := get.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return modFile
}

func TestBreaksListAndChangelogMustAgree(t *testing.T) {
	const changelog = "### Adopt first\n\n- **Rename your alerts.** Or else.\n\nSome **bold words** in a sentence.\n"
	for name, c := range map[string]struct{ found, step, want string }{
		"a heading":        {"reason A", "Adopt first", ""},
		"a list item":      {"reason A", "Rename your alerts", ""},
		"not listed":       {"reason A,reason B,reason B", "Adopt first", "a break that intended-breaks.txt does not list: reason B"},
		"no break":         {"", "Adopt first", "listed in intended-breaks.txt, but no break: reason A"},
		"part of a title":  {"reason A", "Adopt", `the changelog has no step "Adopt", for: reason A`},
		"words in passing": {"reason A", "bold words", `the changelog has no step "bold words", for: reason A`},
		"no step named":    {"reason A", "", `the changelog has no step "", for: reason A`},
	} {
		found := strings.FieldsFunc(c.found, func(r rune) bool { return r == ',' })
		if got := strings.Join(mismatches(found, map[string]string{"reason A": c.step}, changelog), "\n"); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
