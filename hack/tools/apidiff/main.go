// Command apidiff holds the module in the working directory to the Go names that its releases promised.
//
//	apidiff DIR...       print what would break a program that uses only what the release in DIR promised
//	apidiff -list DIR    print the names that the release promised
//	apidiff -write DIR   store the module's API as that of a release
//
// It exits with 1 if it has printed a break, and with 2 if it could not do its work.
// A release's directory has api.zip, the export data of its packages, and promised.txt, which [promise] describes.
package main

import (
	"errors"
	"flag"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

const module = "github.com/putless/putless/"

var private = regexp.MustCompile(`/(internal|testenv)(/|$)`)

var errBreaks = errors.New("a promised name has changed")

// api holds packages by their folders in the module, such as "pkg/arm".
type api map[string]*types.Package

func folderOf(p *types.Package) string { return strings.TrimPrefix(p.Path(), module) }

func main() {
	write := flag.Bool("write", false, "store the API in the directory")
	list := flag.Bool("list", false, "print the promised names")
	flag.Parse()
	var err error
	switch {
	case flag.NArg() == 0:
		err = errors.New("name a release's directory")
	case *write:
		err = record(flag.Arg(0))
	case *list:
		err = printPromised(flag.Arg(0))
	default:
		err = check(flag.Args())
	}
	if errors.Is(err, errBreaks) {
		os.Exit(1)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "apidiff:", err)
		os.Exit(2)
	}
}

func record(dir string) error {
	fset := token.NewFileSet()
	current, err := loadPublic(fset)
	if err != nil {
		return err
	}
	return store(filepath.Join(dir, "api.zip"), fset, current)
}

func printPromised(dir string) error {
	release, err := readPromise(dir)
	if err != nil {
		return err
	}
	fmt.Println(strings.Join(slices.Sorted(maps.Keys(release.names)), "\n"))
	return nil
}

func check(dirs []string) error {
	current, err := loadPublic(token.NewFileSet())
	if err != nil {
		return err
	}
	var outcome error
	for _, dir := range dirs {
		release, err := readPromise(dir)
		if err != nil {
			return fmt.Errorf("reading %s: %w", dir, err)
		}
		breaks := release.breaks(current)
		fmt.Fprintf(os.Stderr, "The %d Go names that %s promised have %d breaks.\n", len(release.names), filepath.Base(dir), len(breaks))
		if len(breaks) > 0 {
			fmt.Println(strings.Join(breaks, "\n"))
			outcome = errBreaks
		}
	}
	return outcome
}

func readPromise(dir string) (*promise, error) {
	released, err := read(filepath.Join(dir, "api.zip"))
	if err != nil {
		return nil, err
	}
	list, err := os.ReadFile(filepath.Join(dir, "promised.txt"))
	if err != nil {
		return nil, err
	}
	return newPromise(released, string(list))
}

func loadPublic(fset *token.FileSet) (api, error) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Fset: fset}, "./pkg/...")
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(loaded) > 0 {
		return nil, errors.New("the packages do not build")
	}
	public := api{}
	for _, p := range loaded {
		if !private.MatchString(p.PkgPath) {
			public[folderOf(p.Types)] = p.Types
		}
	}
	return public, nil
}
