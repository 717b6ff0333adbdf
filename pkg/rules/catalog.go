// Package rules parses, merges and matches the rules that say which parts of a resource are not drift.
//
// Paths are JSON Pointers in which * matches within one segment. Like ARM's property names, they ignore letter case.
//
// Only the names that the manual shows are promised. The rest may change in any release.
package rules

import (
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/putless/putless/pkg/rules/rulefile"
)

// maxCachedSets bounds memory when callers invent resource types.
const maxCachedSets = 4096

// Catalog holds the rules of all resource types. It is safe for concurrent use.
type Catalog struct {
	dir string

	mu      sync.Mutex
	files   []rulefile.File // of dir, from which entries were parsed
	entries []rulefile.Entry
	sets    map[selector]*Set
}

type selector struct{ resourceType, apiVersion string }

var builtin = &Catalog{}

// Builtin returns the rules that are compiled into putless.
func Builtin() *Catalog { return builtin }

// Load returns the built-in rules plus those in the .yaml, .yml and .json files of dir.
func Load(dir string) (*Catalog, error) {
	if dir == "" {
		return nil, errors.New("the rules directory has no name")
	}
	c := &Catalog{dir: dir}
	files, err := c.read()
	if err == nil {
		err = c.replace(files)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Catalog) read() ([]rulefile.File, error) { return rulefile.ReadDir(os.DirFS(c.dir), c.dir) }

// replace puts the files in force, unless any is broken.
func (c *Catalog) replace(files []rulefile.File) error {
	entries, err := parse(files...)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.files, c.entries, c.sets = files, entries, nil
	return nil
}

func parse(files ...rulefile.File) ([]rulefile.Entry, error) {
	var entries []rulefile.Entry
	var problems rulefile.Problems
	for _, file := range files {
		parsed, found := rulefile.Parse(file)
		entries, problems = append(entries, parsed...), append(problems, found...)
	}
	return entries, problems.Err()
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
	add := func(layer []rulefile.Entry, builtin bool) {
		for i := range layer {
			if entry := &layer[i]; entry.AppliesTo(resourceType, apiVersion) {
				all = append(all, flatten(&entry.Spec, Origin{File: entry.File, ADR: entry.ADR.Value, Builtin: builtin})...)
			}
		}
	}
	add(generated(resourceType), true)
	add(handWritten(), true)
	add(c.entries, false)
	if c.sets == nil || len(c.sets) >= maxCachedSets {
		c.sets = map[selector]*Set{}
	}
	c.sets[key] = newSet(slices.Clip(all))
	return c.sets[key]
}
