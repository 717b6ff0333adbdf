package docs_test

import (
	"cmp"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

var (
	flagName     = regexp.MustCompile(`(?:^|[\s\["'])(--[a-z][a-z0-9-]*)`)
	helpFlag     = regexp.MustCompile(`(?m)^ {2,6}(?:-\w, )?(--[\w-]+)`)
	helpCommands = regexp.MustCompile(`(?s)\nAvailable Commands:(.*?)\n\n`)
	helpCommand  = regexp.MustCompile(`\n  (\S+)`)
	plainWord    = regexp.MustCompile(`^[a-z][a-z-]*$`)
	separator    = regexp.MustCompile(`\||&&|;|\$\(|\)`)
	shellComment = regexp.MustCompile(`(^|\s)#.*`)
	// launcher is what may precede a program's name: a prompt, variables, go run.
	launcher   = regexp.MustCompile(`^\s*(\$ )?(\w+=\S*\s+)*(go run )?`)
	makeTarget = regexp.MustCompile(`(?m)^([a-z-]+):`)
)

// references are the pages that list all the flags of a command.
var references = map[string]string{"reference/operator.md": "putless operator", "guides/proxy.md": "putless proxy"}

type command struct{ flags, subcommands []string }

// commands reads the help of every command, such as "putless rules test". The entry "" has the flags of them all.
var commands = sync.OnceValues(func() (map[string]command, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	all := map[string]command{}
	for queue := []string{"putless"}; len(queue) > 0; queue = queue[1:] {
		cmd := exec.Command(self, append(strings.Fields(queue[0])[1:], "--help")...)
		cmd.Env = []string{asPutless + "=1", "GORACE=atexit_sleep_ms=0"}
		help, err := cmd.Output()
		if err != nil {
			return nil, err
		}
		_, usage, _ := strings.Cut(string(help), "Usage:")
		found := command{captures(helpFlag, usage), captures(helpCommand, strings.Join(captures(helpCommands, usage), ""))}
		for _, name := range found.subcommands {
			queue = append(queue, queue[0]+" "+name)
		}
		all[queue[0]], all[""] = found, command{flags: append(all[""].flags, found.flags...)}
	}
	return all, nil
})

// covers takes a name that ends in a hyphen, such as --zap-, for all that begin so.
func covers(name, flag string) bool {
	return name == flag || strings.HasSuffix(name, "-") && strings.HasPrefix(flag, name)
}

func (c command) has(name string) bool {
	return slices.ContainsFunc(c.flags, func(flag string) bool { return covers(name, flag) })
}

// invocations returns the simple commands in a page's spans and shell blocks, each starting with its program's name.
func (p *page) invocations() (all []snippet) {
	lines := slices.Clone(p.spans)
	for _, block := range p.blocks {
		continued := false
		for i, line := range strings.Split(block.text, "\n") {
			switch {
			case continued:
				lines[len(lines)-1].text += line
			case block.language == "sh" || block.language == "bash" || block.language == "console" && strings.HasPrefix(line, "$ "):
				lines = append(lines, snippet{text: line, line: block.line + i})
			default:
				continue
			}
			continued = strings.HasSuffix(line, `\`)
		}
	}
	for _, line := range lines {
		for _, part := range separator.Split(shellComment.ReplaceAllString(line.text, ""), -1) {
			if part = strings.TrimSpace(launcher.ReplaceAllString(part, "")); part != "" {
				all = append(all, snippet{text: part, line: line.line})
			}
		}
	}
	return all
}

func TestShownCommandsExist(t *testing.T) {
	known, err := commands()
	must(t, err)
	makefile, err := os.ReadFile(root + "/Makefile")
	must(t, err)
	targets := captures(makeTarget, string(makefile))

	run(t, "command", func(p *page, wrong func(int, string, ...any)) {
		for _, shown := range p.invocations() {
			words := strings.Fields(shown.text)
			switch name := path.Base(words[0]); name {
			case "make":
				for _, word := range words[1:] {
					if !plainWord.MatchString(word) {
						break
					}
					if !slices.Contains(targets, word) {
						wrong(shown.line, "make has no target %s", word)
					}
				}
			case "putless":
				for words = words[1:]; len(words) > 0 && len(known[name].subcommands) > 0 && plainWord.MatchString(words[0]); words = words[1:] {
					name += " " + words[0]
				}
				if _, ok := known[name]; !ok {
					wrong(shown.line, "there is no command %q", name)
				}
				for _, flag := range captures(flagName, shown.text) {
					if !known[name].has(flag) {
						wrong(shown.line, "%s has no flag %s", name, flag)
					}
				}
			}
		}
	})
}

// A flag that stands alone is ours, unless the page also shows it with another program. In a flag table it always is.
func TestLoneFlagsExist(t *testing.T) {
	known, err := commands()
	must(t, err)
	run(t, "flag", func(p *page, wrong func(int, string, ...any)) {
		var foreign []string
		for _, shown := range p.invocations() {
			if program := strings.Fields(shown.text)[0]; plainWord.MatchString(program) && program != "putless" {
				foreign = append(foreign, captures(flagName, shown.text)...)
			}
		}
		lone := slices.DeleteFunc(slices.Clone(p.spans), func(span snippet) bool { return !strings.HasPrefix(span.text, "--") })
		for _, block := range p.blocks {
			if block.language == "yaml" {
				lone = append(lone, block)
			}
		}
		for _, shown := range lone {
			owner := ""
			if shown.headsRow {
				owner = references[strings.TrimPrefix(filepath.ToSlash(p.path), root+"/docs/")]
			}
			for _, flag := range captures(flagName, shown.text) {
				if !known[owner].has(flag) && (shown.headsRow || !slices.Contains(foreign, flag)) {
					wrong(shown.line, "%s is no flag of %s", flag, cmp.Or(owner, "any command"))
				}
			}
		}
	})
}

func TestEveryFlagIsDocumented(t *testing.T) {
	known, err := commands()
	must(t, err)
	for file, name := range references {
		t.Run(file, func(t *testing.T) {
			documented := []string{"--help"}
			for _, span := range readPage(t, root+"/docs/"+file).spans {
				documented = append(documented, captures(flagName, span.text)...)
			}
			if len(known[name].flags) == 0 {
				t.Fatalf("no flags were found for %s", name)
			}
			for _, flag := range known[name].flags {
				if !slices.ContainsFunc(documented, func(shown string) bool { return covers(shown, flag) }) {
					t.Errorf("docs/%s lacks %s", file, flag)
				}
			}
		})
	}
}
