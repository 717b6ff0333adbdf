//go:build linux

package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const startDemo = "putless demo --hold\n"

var (
	// typed is a command after its prompt: a here-document, a function or one line.
	typed      = regexp.MustCompile(`(?s)\A(?:[^\n]*<<'EOF'\n.*?\nEOF|[^\n]*\{\n.*?\n\}|[^\n]*)\n`)
	prompt     = regexp.MustCompile(`(?m)^\$ `)
	exportLine = regexp.MustCompile(`(?m)^ +export .*\n`)
	age        = regexp.MustCompile(`\b(\d+[ms])+\b`)
	spaces     = regexp.MustCompile(` +`)
)

// step is a command of the tutorial, with the output that the page shows for it.
type step struct{ command, output string }

func (p *page) steps(t *testing.T) (steps []step) {
	t.Helper()
	for _, block := range p.blocks {
		if block.language != "console" || !strings.HasPrefix(block.text, "$ ") {
			t.Fatalf("%s:%d: this block would not be run: make it a console block that starts with a prompt", p.path, block.line)
		}
		for _, text := range prompt.Split(block.text, -1)[1:] {
			command := typed.FindString(text)
			steps = append(steps, step{command, text[len(command):]})
		}
	}
	return steps
}

// matches compares the whole output, apart from ages and the width of columns.
// On the page, "..." stands for any text within a line, or for any lines where it is a line by itself.
func (s step) matches(output string) bool {
	normalize := func(text string) string { return spaces.ReplaceAllString(age.ReplaceAllString(text, "AGE"), " ") }
	var pattern strings.Builder
	for line := range strings.Lines(normalize(s.output)) {
		if line == "...\n" {
			pattern.WriteString(`(.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, `.*`))
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(normalize(output))
}

func (s step) check(t *testing.T, output string) {
	t.Helper()
	if !s.matches(output) {
		t.Fatalf("$ %s%s\nbut the tutorial shows:\n%s", s.command, output, s.output)
	}
}

// follow types each command. One that is shown with no output only has to succeed.
func follow(t *testing.T, in *terminal, steps []step) {
	t.Helper()
	for _, s := range steps {
		output, succeeded := in.run(t, s.command)
		if s.output != "" {
			s.check(t, output)
		} else if !succeeded {
			t.Fatalf("this failed:\n$ %s%s", s.command, output)
		}
	}
}

func TestTutorialWorksAsShown(t *testing.T) {
	if testing.Short() {
		t.Skip("the demo needs an API server")
	}
	steps := readPage(t, root+"/docs/start/tutorial.md").steps(t)
	demo := slices.IndexFunc(steps, func(s step) bool { return s.command == startDemo })
	if demo < 0 || demo == len(steps)-1 {
		t.Fatalf("the tutorial has no commands after %s", startDemo)
	}
	env := newcomersEnvironment(t)

	first := openTerminal(t, env)
	follow(t, first, steps[:demo])
	shown := first.start(t, startDemo, "targets:")
	steps[demo].check(t, shown)
	exports := strings.Join(exportLine.FindAllString(shown, -1), "")
	if !strings.Contains(exports, "KUBECONFIG=") {
		t.Fatalf("the demo exports no KUBECONFIG:\n%s", shown)
	}

	follow(t, openTerminal(t, env), append([]step{{command: exports}}, steps[demo+1:]...))
}

// newcomersEnvironment has kubectl on its PATH, and keeps what the tutorial installs and writes in a temporary directory.
func newcomersEnvironment(t *testing.T) []string {
	t.Helper()
	find := exec.CommandContext(t.Context(), root+"/hack/program.sh", "kubectl")
	find.Stderr = os.Stderr
	kubectl, err := find.Output()
	must(t, err)
	dir := t.TempDir()
	return append(os.Environ(), "GOBIN="+dir, "TMPDIR="+dir, "KUBECACHEDIR="+dir, "KUBECONFIG="+filepath.Join(dir, "none"),
		"PATH="+dir+":"+os.Getenv("PATH")+":"+filepath.Dir(string(kubectl)))
}

func TestShownOutputMatchesOnlyWhatItSays(t *testing.T) {
	shown := step{output: "NAME   AGE\n...\nlogs   5s\n{...TLS1_2...}\n"}
	for output, want := range map[string]bool{
		"NAME AGE\nlogs 5s\n{TLS1_2}\n":                   true,
		"NAME AGE\na\nb\nlogs     2m3s\n{a, TLS1_2, b}\n": true,
		"NAME AGE\nlogs 5s\n{TLS1_0}\n":                   false,
		"NAME AGE\nlogs 5s\n{\nTLS1_2}\n":                 false,
		"NAME AGE\nlogs 5s\n{TLS1_2}\nerror\n":            false,
		"error\nNAME AGE\nlogs 5s\n{TLS1_2}\n":            false,
	} {
		if got := shown.matches(output); got != want {
			t.Errorf("matches(%q) = %t", output, got)
		}
	}
}
