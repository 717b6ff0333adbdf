// Command apidiff compares the public packages of the module in the working directory with those of releases.
//
//	apidiff FILE...       report what would break a program written against each file's release
//	apidiff -write FILE   store the API, as a zip of each package's export data
package main

import (
	"archive/zip"
	"errors"
	"flag"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"slices"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

var private = regexp.MustCompile(`/pkg/(internal|testenv)(/|$)`)

func main() {
	write := flag.Bool("write", false, "store the API in the file")
	flag.Parse()
	if err := run(*write, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "apidiff:", err)
		os.Exit(1)
	}
}

func run(write bool, files []string) error {
	if len(files) == 0 {
		return errors.New("name a release's API file")
	}
	fset := token.NewFileSet()
	current, err := loadPublic(fset)
	if err != nil {
		return err
	}
	if write {
		return store(files[0], fset, current)
	}
	for _, file := range files {
		err = errors.Join(err, compare(file, current))
	}
	return err
}

func loadPublic(fset *token.FileSet) ([]*types.Package, error) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Fset: fset}, "./pkg/...", "./ignorerules")
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(loaded) > 0 {
		return nil, errors.New("the packages do not build")
	}
	var public []*types.Package
	for _, p := range loaded {
		if !private.MatchString(p.PkgPath) {
			public = append(public, p.Types)
		}
	}
	return public, nil
}

func store(file string, fset *token.FileSet, public []*types.Package) error {
	out, err := os.Create(file)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(out)
	for _, p := range public {
		entry, err := archive.Create(p.Path())
		if err == nil {
			err = gcexportdata.Write(entry, fset, p)
		}
		if err != nil {
			return errors.Join(err, out.Close())
		}
	}
	return errors.Join(archive.Close(), out.Close())
}

func read(file string) (released []*types.Package, err error) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, archive.Close()) }()
	for _, entry := range archive.File {
		data, err := entry.Open()
		if err != nil {
			return nil, err
		}
		p, err := gcexportdata.Read(data, token.NewFileSet(), map[string]*types.Package{}, entry.Name)
		if err = errors.Join(err, data.Close()); err != nil {
			return nil, err
		}
		released = append(released, p)
	}
	return released, nil
}

func compare(file string, current []*types.Package) error {
	released, err := read(file)
	if err != nil {
		return fmt.Errorf("reading %s: %w", file, err)
	}
	if len(released) == 0 {
		return fmt.Errorf("%s holds no package", file)
	}
	var breaks []error
	for _, old := range released {
		i := slices.IndexFunc(current, func(p *types.Package) bool { return p.Path() == old.Path() })
		if i < 0 {
			breaks = append(breaks, fmt.Errorf("%s: removed", old.Path()))
			continue
		}
		for _, change := range apidiff.Changes(old, current[i]).Changes {
			if !change.Compatible {
				breaks = append(breaks, fmt.Errorf("%s: %s", old.Path(), change.Message))
			}
		}
	}
	if len(breaks) > 0 {
		return fmt.Errorf("incompatible with %s:\n%w", file, errors.Join(breaks...))
	}
	fmt.Printf("%d packages are compatible with %s\n", len(released), file)
	return nil
}
