package compat_test

import (
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	reasonTable  = regexp.MustCompile(`(?m)^\| Reason \|.*\n(?:\|.*\n)+`)
	firstCell    = regexp.MustCompile(`(?m)^\|[^|]*`)
	eventInProse = regexp.MustCompile("(?:event|Warning|condition)\\s`\\w+`|`\\w+`\\sevent")
	codeSpan     = regexp.MustCompile("`([A-Z][A-Za-z]+)`")
	quotedWord   = regexp.MustCompile(`(?m)^\s*//.*|"([A-Z][A-Za-z]+)"`) // The first branch passes over comments.
	notProduct   = regexp.MustCompile(`_test\.go$|/changelog\.md$|(^|/)(armtest|testenv|testdata|demo|adr|internals)/`)
)

// goneReasons finds the reasons that were renamed or removed. When each is given is the business of the tests of its feature.
// It asks the manual too, since the code may keep a name only to read what an earlier release stored.
func goneReasons(t *testing.T) (breaks []string) {
	t.Helper()
	inCode, manual := words(quotedWord, productText(t, "pkg", ".go")), productText(t, "docs", ".md")
	eachRelease(t, "reasons.txt", func(t *testing.T, file string) {
		tables := strings.Join(reasonTable.FindAllString(manual, -1), "")
		mentions := append(firstCell.FindAllString(tables, -1), eventInProse.FindAllString(manual, -1)...)
		// The tables also have some of Azure's own codes, which putless only passes on.
		reasons := slices.DeleteFunc(words(codeSpan, strings.Join(mentions, " ")), func(reason string) bool { return !slices.Contains(inCode, reason) })
		must(t, os.WriteFile(file, []byte(strings.Join(reasons, "\n")+"\n"), 0o600))
	}, func(t *testing.T, file string) {
		text, err := os.ReadFile(file)
		must(t, err)
		for reason := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n") {
			if !slices.Contains(inCode, reason) || !strings.Contains(manual, "`"+reason+"`") {
				breaks = append(breaks, "reason "+reason)
			}
		}
	})
	return breaks
}

// productText joins the files in a folder of the module that have a suffix.
func productText(t *testing.T, folder, suffix string) string {
	t.Helper()
	var all strings.Builder
	root := os.DirFS("../..")
	must(t, fs.WalkDir(root, folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, suffix) || notProduct.MatchString(path) {
			return err
		}
		text, err := fs.ReadFile(root, path)
		all.Write(text)
		return err
	}))
	return all.String()
}

// words returns what the pattern's group matches, sorted and once each.
func words(pattern *regexp.Regexp, text string) []string {
	found := map[string]bool{}
	for _, m := range pattern.FindAllStringSubmatch(text, -1) {
		found[m[1]] = true
	}
	delete(found, "")
	return slices.Sorted(maps.Keys(found))
}
