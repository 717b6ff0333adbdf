// Package docs_test holds README.md and docs/ to the product: their manifests, commands, flags, metrics and links.
package docs_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/putless/putless/pkg/cli"
)

const (
	root = "../.."
	// asPutless makes this test binary the putless command, which spares a build.
	asPutless = "RUN_AS_PUTLESS"
)

func TestMain(m *testing.M) {
	if os.Getenv(asPutless) != "" {
		os.Exit(cli.Main(os.Args[1:]))
	}
	log.SetLogger(logr.Discard())
	m.Run()
}

// A check calls wrong for each mistake in a page.
type check func(p *page, wrong func(line int, format string, args ...any))

// run applies a check to every page. It must also find exactly the lines of testdata/mistakes.md that say "wrong KIND".
func run(t *testing.T, kind string, check check) {
	t.Helper()
	for _, p := range pages(t) {
		check(p, func(line int, format string, args ...any) {
			t.Errorf("%s:%d: %s", strings.TrimPrefix(filepath.ToSlash(p.path), root+"/"), line, fmt.Sprintf(format, args...))
		})
	}

	var marked, found []int
	mistakes := readPage(t, "testdata/mistakes.md")
	for i, line := range strings.Split(string(mistakes.source), "\n") {
		if strings.Contains(line, "wrong "+kind) {
			marked = append(marked, i+1)
		}
	}
	check(mistakes, func(line int, _ string, _ ...any) { found = append(found, line) })
	slices.Sort(found)
	if diff := cmp.Diff(marked, slices.Compact(found)); diff != "" || len(marked) == 0 {
		t.Errorf("lines of %s (-marked +found):\n%s", mistakes.path, diff)
	}
}

func pages(t *testing.T) []*page {
	t.Helper()
	all := []*page{readPage(t, root+"/README.md")}
	must(t, filepath.WalkDir(root+"/docs", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".md") {
			all = append(all, readPage(t, path))
		}
		return err
	}))
	return all
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
