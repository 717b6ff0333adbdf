package docs_test

import (
	"path/filepath"
	"testing"
)

func TestIndexesListEveryPage(t *testing.T) {
	manual, adrs := filepath.Join(root, "docs/README.md"), filepath.Join(root, "docs/adr/README.md")
	listedIn := map[string]map[string]bool{manual: {}, adrs: {}}
	for index, listed := range listedIn {
		for _, link := range readPage(t, index).links {
			listed[filepath.Join(filepath.Dir(index), link.text)] = true
		}
	}
	for _, p := range pages(t) {
		path, index := filepath.Clean(p.path), manual
		if path == manual || filepath.Dir(path) == root {
			continue
		}
		if path != adrs && filepath.Dir(path) == filepath.Dir(adrs) {
			index = adrs
		}
		if !listedIn[index][path] {
			t.Errorf("%s does not list %s", index, path)
		}
	}
}
