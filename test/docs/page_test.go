package docs_test

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

// page is what the checks need of a Markdown file.
type page struct {
	path    string
	source  []byte
	anchors map[string]bool
	links   []snippet
	blocks  []snippet
	spans   []snippet
}

// snippet is a link's target, a fenced block or a code span.
type snippet struct {
	text string
	line int
	// language is a block's.
	language string
	// headsRow says that a span is in the first column of a table.
	headsRow bool
}

var notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)

func readPage(t *testing.T, path string) *page {
	t.Helper()
	source, err := os.ReadFile(path)
	must(t, err)
	p := &page{path: path, source: source, anchors: map[string]bool{}}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	must(t, ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			p.add(node)
		}
		return ast.WalkContinue, nil
	}))
	return p
}

func (p *page) add(node ast.Node) {
	switch node := node.(type) {
	case *ast.Heading:
		// As GitHub names them.
		base := strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(p.textOf(node).text), ""), " ", "-")
		anchor := base
		for n := 1; p.anchors[anchor]; n++ {
			anchor = fmt.Sprint(base, "-", n)
		}
		p.anchors[anchor] = true
	case *ast.Link:
		p.links = append(p.links, snippet{text: string(node.Destination), line: p.textOf(node).line})
	case *ast.Image:
		p.links = append(p.links, snippet{text: string(node.Destination), line: p.textOf(node).line})
	case *ast.CodeSpan:
		span := p.textOf(node)
		span.headsRow = node.Parent().Kind() == gfm.KindTableCell && node.Parent().PreviousSibling() == nil
		p.spans = append(p.spans, span)
	case *ast.FencedCodeBlock:
		if lines := node.Lines(); lines.Len() > 0 {
			p.blocks = append(p.blocks, snippet{text: string(lines.Value(p.source)), line: p.lineAt(lines.At(0).Start), language: string(node.Language(p.source))})
		}
	}
}

func (p *page) textOf(node ast.Node) (all snippet) {
	if leaf, ok := node.(*ast.Text); ok {
		return snippet{text: string(leaf.Value(p.source)), line: p.lineAt(leaf.Segment.Start)}
	}
	for child := node.LastChild(); child != nil; child = child.PreviousSibling() {
		part := p.textOf(child)
		all = snippet{text: part.text + all.text, line: part.line}
	}
	return all
}

func (p *page) lineAt(offset int) int { return 1 + bytes.Count(p.source[:offset], []byte("\n")) }
