package rules

import (
	"os"
	"slices"
	"sync"

	"github.com/putless/putless/ignorerules"
)

// maxCachedSets bounds memory when callers invent resource types.
const maxCachedSets = 4096

// Catalog holds the rules of all resource types. It is safe for concurrent use.
type Catalog struct {
	entries []entry

	mu   sync.Mutex
	sets map[selector]*Set
}

type selector struct{ resourceType, apiVersion string }

var builtin = sync.OnceValue(func() *Catalog {
	entries, err := readDir(ignorerules.Files, "ignorerules")
	if err != nil {
		panic(err) // The files are compiled in, and tested.
	}
	return &Catalog{entries: entries}
})

// Builtin returns the rules that are compiled into putless.
func Builtin() *Catalog { return builtin() }

// Load returns the built-in rules plus those in the .yaml, .yml and .json files of dir.
func Load(dir string) (*Catalog, error) {
	entries, err := readDir(os.DirFS(dir), dir)
	if err != nil {
		return nil, err
	}
	return &Catalog{entries: slices.Concat(Builtin().entries, entries)}, nil
}

// For returns the rules of one resource type at one api-version.
func (c *Catalog) For(resourceType, apiVersion string) *Set {
	c.mu.Lock()
	defer c.mu.Unlock()

	key := selector{resourceType, apiVersion}
	if set, ok := c.sets[key]; ok {
		return set
	}
	var all []Rule
	for i := range c.entries {
		if e := &c.entries[i]; e.appliesTo(resourceType, apiVersion) {
			all = append(all, e.Spec.rules(Origin{File: e.file, ADR: e.ADR})...)
		}
	}
	if c.sets == nil || len(c.sets) >= maxCachedSets {
		c.sets = map[selector]*Set{}
	}
	c.sets[key] = newSet(all)
	return c.sets[key]
}
