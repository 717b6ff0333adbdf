package suggest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Written is where a suggestion went.
type Written struct{ Rules, ADR string }

// Write puts the rules in dir and the ADRs in adrDir. It writes all or none, and replaces no file.
func Write(dir, adrDir string, suggestions ...*Suggestion) ([]Written, error) {
	type file struct {
		path string
		data []byte
	}
	var written []Written
	var adrs, rules []file
	for _, s := range suggestions {
		paths := Written{Rules: filepath.Join(dir, s.Name+".yaml"), ADR: filepath.Join(adrDir, s.Name+".md")}
		written, adrs, rules = append(written, paths), append(adrs, file{paths.ADR, s.ADR}), append(rules, file{paths.Rules, s.Rules})
	}
	// The ADRs go first: an operator that watches dir takes the rules up at once.
	files := slices.Concat(adrs, rules)
	for i, f := range files {
		if err := create(f.path, f.data); err != nil {
			for _, earlier := range files[:i] {
				err = errors.Join(err, os.Remove(earlier.path))
			}
			return nil, err
		}
	}
	return written, nil
}

func create(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already, so nothing was written: move it, or choose another directory", path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
