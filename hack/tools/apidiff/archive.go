package main

import (
	"archive/zip"
	"errors"
	"go/token"
	"go/types"
	"maps"
	"os"
	"slices"

	"golang.org/x/tools/go/gcexportdata"
)

// store writes a zip that has each package's export data under its import path.
func store(file string, fset *token.FileSet, public api) error {
	out, err := os.Create(file)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(out)
	for _, folder := range slices.Sorted(maps.Keys(public)) {
		p := public[folder]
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

func read(file string) (released api, err error) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, archive.Close()) }()
	released = api{}
	for _, entry := range archive.File {
		data, err := entry.Open()
		if err != nil {
			return nil, err
		}
		p, err := gcexportdata.Read(data, token.NewFileSet(), map[string]*types.Package{}, entry.Name)
		if err = errors.Join(err, data.Close()); err != nil {
			return nil, err
		}
		released[folderOf(p)] = p
	}
	return released, nil
}
