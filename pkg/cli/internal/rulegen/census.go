package rulegen

import (
	"slices"
	"strings"
)

// A name is a setting's if so many providers accept it, and so many times as many as call it read-only.
const (
	minProvidersOfSetting = 6
	settingMajority       = 3
)

// census is what all types together say about fields. It exposes a read-only flag that is wrong, or was not always there.
type census struct {
	// accepted holds the fields that some PUT or PATCH accepts, under each of their aliases.
	accepted map[alias]bool
	// writers and readers hold, by name, the providers that accept a field and those that call it read-only.
	writers, readers map[string]map[string]bool
}

// alias identifies a field across types: by the definition or the object that it lies within, at one provider or, with none, at any.
type alias struct{ provider, within, name string }

func takeCensus(all resources) *census {
	c := &census{accepted: map[alias]bool{}, writers: map[string]map[string]bool{}, readers: map[string]map[string]bool{}}
	for _, r := range all {
		c.count(r.provider(), "", r.root)
	}
	return c
}

func (c *census) count(provider, within string, parent *field) {
	if parent.elements != nil {
		c.count(provider, within, parent.elements)
	}
	for key, f := range parent.members {
		switch {
		case f.input:
			addTo(c.writers, key, provider)
			for _, a := range aliases(provider, within, f) {
				c.accepted[a] = true
			}
			c.accepted[alias{provider, within, key}] = true
			c.count(provider, key, f)
		case f.readOnly:
			addTo(c.readers, key, provider)
		}
	}
}

func addTo(sets map[string]map[string]bool, key, provider string) {
	if sets[key] == nil {
		sets[key] = map[string]bool{}
	}
	sets[key][provider] = true
}

func aliases(provider, within string, f *field) []alias {
	name := strings.ToLower(f.name)
	var all []alias
	for _, definition := range f.declaredIn {
		all = append(all, alias{provider, strings.ToLower(definition), name})
	}
	if within != "" && within != "properties" {
		all = append(all, alias{"", within, name})
	}
	return all
}

// acceptedElsewhere reports whether another type takes what looks like the same field.
func (c *census) acceptedElsewhere(provider, within string, f *field) bool {
	return slices.ContainsFunc(aliases(provider, within, f), func(a alias) bool { return c.accepted[a] })
}

// acceptedInline reports whether a type of the same provider takes a property of r in its own body, as a SQL server does its administrators.
func (c *census) acceptedInline(r *resource, key string) bool {
	return c.accepted[alias{r.provider(), r.kind(), key}]
}

// namesSetting reports whether a name is nearly always that of something that users set.
func (c *census) namesSetting(name string) bool {
	key := strings.ToLower(name)
	writers := len(c.writers[key])
	return switchName.MatchString(name) || writers >= minProvidersOfSetting && writers >= settingMajority*len(c.readers[key])
}
