package rulegen

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Write makes files the generated files of dir, and removes those of an earlier run that are not among them.
// It changes nothing if that would overwrite a file that was not generated.
func Write(dir string, files []File) error {
	existing, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var stale []string
	for _, entry := range existing {
		if entry.IsDir() || filepath.Ext(entry.Name()) != ".yaml" && filepath.Ext(entry.Name()) != ".txt" {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		generated := bytes.HasPrefix(text, bytes.TrimSpace([]byte(marker)))
		replaced := slices.ContainsFunc(files, func(f File) bool { return f.Name == entry.Name() })
		if replaced && !generated {
			return fmt.Errorf("%s was not generated and would be overwritten: move it, or choose another directory", path)
		}
		if generated && !replaced {
			stale = append(stale, path)
		}
	}

	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(dir, file.Name), file.Text, 0o644); err != nil {
			return err
		}
	}
	for _, path := range stale {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}
