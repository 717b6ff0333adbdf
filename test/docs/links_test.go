package docs_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRelativeLinksResolve(t *testing.T) {
	run(t, "link", func(p *page, wrong func(int, string, ...any)) {
		for _, link := range p.links {
			target, err := url.Parse(link.text)
			if err != nil {
				wrong(link.line, "%v", err)
				continue
			}
			if target.Scheme != "" {
				continue
			}
			path := p.path
			if target.Path != "" {
				path = filepath.Join(filepath.Dir(p.path), target.Path)
			}
			if _, err := os.Stat(path); err != nil {
				wrong(link.line, "there is no %s", target.Path)
			} else if target.Fragment != "" && strings.HasSuffix(path, ".md") && !readPage(t, path).anchors[target.Fragment] {
				wrong(link.line, "%s has no heading #%s", filepath.Base(path), target.Fragment)
			}
		}
	})
}
