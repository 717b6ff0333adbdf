package rulefile

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// File is the content of a rule file, and what to call it in messages.
type File struct {
	Name string
	Data []byte
}

// ReadDir reads the rule files at the top of dir, and names them as within label.
func ReadDir(dir fs.FS, label string) ([]File, error) {
	listed, err := fs.ReadDir(dir, ".")
	if err != nil {
		return nil, fmt.Errorf("rules directory %s: %w", label, withoutPath(err))
	}
	var files []File
	for _, item := range listed {
		if !isRuleFile(item.Name()) {
			continue
		}
		file := File{Name: path.Join(label, item.Name())}
		if file.Data, err = fs.ReadFile(dir, item.Name()); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, withoutPath(err))
		}
		files = append(files, file)
	}
	return files, nil
}

// isRuleFile passes over hidden files: a mounted ConfigMap keeps its versions in them.
func isRuleFile(name string) bool {
	return !strings.HasPrefix(name, ".") && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// withoutPath drops a path that is relative to the directory, and so says nothing.
func withoutPath(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}
