package main

import (
	"go/types"
	"regexp"
	"slices"

	"golang.org/x/exp/apidiff"
)

// subject finds the name and the member that a message of apidiff begins with: "T", "T.Field" or "(*T[P]).Method".
var subject = regexp.MustCompile(`^\(?\*?(\w*)(?:\[.*?\])?\)?(?:\.(\w+))?`)

// breaks lists the incompatible changes to promised names, each as "FOLDER: NAME: CHANGE".
func (p *promise) breaks(current api) (breaks []string) {
	for folder, old := range p.released {
		now := current[folder]
		if now == nil {
			now = types.NewPackage(old.Path(), old.Name())
		}
		for _, change := range apidiff.Changes(old, now).Changes {
			if !change.Compatible && !p.leavesFree(old, change.Message) {
				breaks = append(breaks, folder+": "+change.Message)
			}
		}
	}
	slices.Sort(breaks)
	return breaks
}

// leavesFree reports whether a message is about a name that is not promised. One that cannot be read counts as a break.
func (p *promise) leavesFree(old *types.Package, message string) bool {
	m := subject.FindStringSubmatch(message)
	object := old.Scope().Lookup(m[1])
	if object == nil {
		return false
	}
	return !p.names[nameOf(object)] || m[2] != "" && p.excepts(nameOf(object)+"."+m[2])
}
