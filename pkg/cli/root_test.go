package cli

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func executeCaptured(t *testing.T, root *cobra.Command, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, errOut strings.Builder
	root.SetOut(&out)
	root.SetErr(&errOut)
	code = execute(t.Context(), root, args)
	return code, out.String(), errOut.String()
}

func TestExitCodes(t *testing.T) {
	for _, tc := range []struct {
		err    error
		code   int
		stderr string
	}{
		{nil, 0, ""},
		{errors.New("broken"), 1, "putless: broken\n"},
		{&exitError{code: 1}, 1, ""},
		{&exitError{code: 2, cause: errors.New("broken")}, 2, "putless: broken\n"},
	} {
		root := newRootCommand()
		root.AddCommand(&cobra.Command{Use: "try", RunE: func(*cobra.Command, []string) error { return tc.err }})
		if code, stdout, stderr := executeCaptured(t, root, "try"); code != tc.code || stdout != "" || stderr != tc.stderr {
			t.Errorf("%v: got %d, %q, %q, want %d, no output, %q", tc.err, code, stdout, stderr, tc.code, tc.stderr)
		}
	}
}

func TestVersionCommand(t *testing.T) {
	_, command, _ := executeCaptured(t, newRootCommand(), "version")
	_, flag, _ := executeCaptured(t, newRootCommand(), "--version")
	if !regexp.MustCompile(`^putless \S+ go1`).MatchString(command) || flag != command {
		t.Errorf("version prints %q, and --version %q", command, flag)
	}
}
