// Package compat_test holds today's code to what each release in testdata promised and stored.
//
// hack/record-release.sh runs this package inside a release's source tree, so it must build in that of the latest release too.
package compat_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/putless/putless/pkg/cli"
	"github.com/putless/putless/pkg/testenv"
)

// asPutless makes this test binary the putless command, which spares a build.
const asPutless = "RUN_AS_PUTLESS"

var recordTo = flag.String("record", "", "first record the code under test as a release, in this `directory`")

func TestMain(m *testing.M) {
	if os.Getenv(asPutless) != "" {
		os.Exit(cli.Main(os.Args[1:]))
	}
	testenv.Main(m)
}

// putless returns a command that has no variables but the given ones, and so finds no cluster or credential by itself.
func putless(t *testing.T, variables []string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append([]string{asPutless + "=1", "HOME=" + cmd.Dir, "KUBECONFIG=nowhere", "GORACE=atexit_sleep_ms=0"}, variables...)
	return cmd
}

// eachRelease checks the file of this name in every release. With -record it has record write a new one, and checks that.
func eachRelease(t *testing.T, name string, record, check func(t *testing.T, file string)) {
	t.Helper()
	if *recordTo != "" {
		file := filepath.Join(*recordTo, name)
		// A group returns only when its parallel subtests have.
		if t.Run("record", func(t *testing.T) { t.Run(name, func(t *testing.T) { record(t, file) }) }) {
			t.Run("check", func(t *testing.T) { check(t, file) })
		}
		return
	}
	releases, err := os.ReadDir("testdata")
	must(t, err)
	if len(releases) == 0 {
		t.Fatal("testdata holds no release")
	}
	for _, release := range releases {
		t.Run(release.Name(), func(t *testing.T) { check(t, filepath.Join("testdata", release.Name(), name)) })
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
