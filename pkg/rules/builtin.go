package rules

import (
	"path"
	"strings"
	"sync"

	"github.com/putless/putless/ignorerules"
	"github.com/putless/putless/pkg/internal/core/rulefile"
)

// builtinLabel is the directory under which built-in files are named.
const builtinLabel = "ignorerules"

var handWritten = sync.OnceValue(func() []rulefile.Entry {
	return must(parse(must(rulefile.ReadDir(ignorerules.Files, builtinLabel))...))
})

// providers maps a provider, in lower case, to its generated entries, which are parsed on first use.
var providers = sync.OnceValue(func() map[string]func() []rulefile.Entry {
	byName := map[string]func() []rulefile.Entry{}
	listed, _ := ignorerules.Files.ReadDir("generated") // A missing directory means no rules.
	for _, item := range listed {
		name := path.Join("generated", item.Name())
		if provider, ok := strings.CutSuffix(item.Name(), ".yaml"); ok {
			byName[provider] = sync.OnceValue(func() []rulefile.Entry {
				return must(parse(rulefile.File{Name: path.Join(builtinLabel, name), Data: must(ignorerules.Files.ReadFile(name))}))
			})
		}
	}
	return byName
})

func generated(resourceType string) []rulefile.Entry {
	provider, _, _ := strings.Cut(strings.ToLower(resourceType), "/")
	if entries := providers()[provider]; entries != nil {
		return entries()
	}
	return nil
}

// must is for the files that are compiled in, all of which a test parses.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
