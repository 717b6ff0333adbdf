package rules

import (
	"path"
	"strings"
	"sync"

	"github.com/putless/putless/ignorerules"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// builtinLabel is the directory under which built-in files are named.
const builtinLabel = "ignorerules"

var handWritten = sync.OnceValue(func() []rulefile.Entry {
	return must(parse(must(rulefile.ReadDir(ignorerules.Files, builtinLabel))...))
})

// byProvider holds the generated entries of the providers that have been asked about, by file name.
var byProvider = struct {
	sync.Mutex
	entries map[string][]rulefile.Entry
}{entries: map[string][]rulefile.Entry{}}

func generated(resourceType string) []rulefile.Entry {
	provider, _, _ := strings.Cut(strings.ToLower(resourceType), "/")
	name := "generated/" + provider + ".yaml"

	byProvider.Lock()
	defer byProvider.Unlock()
	if entries, ok := byProvider.entries[name]; ok {
		return entries
	}
	data, err := ignorerules.Files.ReadFile(name)
	if err != nil {
		return nil // Not remembered, since callers can invent any number of providers.
	}
	byProvider.entries[name] = must(parse(rulefile.File{Name: path.Join(builtinLabel, name), Data: data}))
	return byProvider.entries[name]
}

// must is for the files that are compiled in, all of which a test parses.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
