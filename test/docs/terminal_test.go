//go:build linux

package docs_test

import (
	"bufio"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// terminal is a shell in the checkout, which keeps its variables and functions from one command to the next.
type terminal struct {
	keys   io.Writer
	screen *bufio.Scanner
}

func openTerminal(t *testing.T, env []string) *terminal {
	t.Helper()
	shell := exec.CommandContext(t.Context(), "bash")
	shell.Dir, shell.Env = root, env
	// The demo stops its control plane on SIGTERM, which it also gets if this test is killed.
	shell.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	shell.Cancel = func() error { return shell.Process.Signal(syscall.SIGTERM) }
	shell.WaitDelay = time.Minute
	keys, err := shell.StdinPipe()
	must(t, err)
	screen, err := shell.StdoutPipe()
	must(t, err)
	shell.Stderr = shell.Stdout
	must(t, shell.Start())
	t.Cleanup(func() { _ = shell.Wait() }) // It always ends by the signal.
	return &terminal{keys, bufio.NewScanner(screen)}
}

// run types a command, and waits for it to end.
func (term *terminal) run(t *testing.T, command string) (output string, succeeded bool) {
	t.Helper()
	const marker = "the command ended with "
	output, status, _ := strings.Cut(term.typeAndRead(t, command+"echo "+marker+"$?\n", marker), marker)
	return output, status == "0\n"
}

// start gives the terminal over to a command that keeps running, and returns its output up to the line that has lastWords.
func (term *terminal) start(t *testing.T, command, lastWords string) string {
	t.Helper()
	return term.typeAndRead(t, "exec "+command, lastWords)
}

func (term *terminal) typeAndRead(t *testing.T, text, until string) string {
	t.Helper()
	_, err := io.WriteString(term.keys, text)
	must(t, err)
	var output strings.Builder
	for term.screen.Scan() {
		output.WriteString(term.screen.Text() + "\n")
		if strings.Contains(term.screen.Text(), until) {
			return output.String()
		}
	}
	t.Fatalf("the terminal closed (%v) after:\n$ %s%s", term.screen.Err(), text, &output)
	return ""
}
