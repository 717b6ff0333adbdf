package rulegen

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/membername"
)

// deriver turns the fields of one type into rules.
type deriver struct {
	resource *resource
	children []*resource
	census   *census
	entry    entry
}

// position is where the members of an object lie.
type position struct {
	path jsontext.Pointer
	// within is the name of the object, or of the collection that holds it.
	within string
	// embedded is set inside a collection, whose elements are not the resource itself.
	embedded bool
}

// deriveAll returns the rules of each type, by its name in lower case.
func deriveAll(all resources) (map[string]entry, error) {
	if err := all.merge(); err != nil {
		return nil, err
	}
	census, entries := takeCensus(all), map[string]entry{}
	for key, r := range all {
		entries[key] = derive(r, all, census)
	}
	return entries, nil
}

func derive(r *resource, all resources, c *census) entry {
	d := deriver{resource: r, census: c, entry: entry{Type: r.name, AlwaysPut: !r.hasGet}}
	for _, other := range all {
		if other.isChildOf(r) {
			d.children = append(d.children, other)
		}
	}
	// A private endpoint makes its own connection, so the list is never the parent's to write, flagged or not.
	if slices.ContainsFunc(d.children, (*resource).isPrivateEndpointConnection) {
		d.entry.Ignore = append(d.entry.Ignore, "/properties/privateEndpointConnections")
	}
	if r.hasGet {
		d.findNoise(r.root, position{})
	}
	d.findSecrets(r.root, "")
	d.findIrregularities()
	if r.hasGet {
		d.findWriteOnly(r.root, "")
	}
	return d.entry
}

// spellable reports whether a rule can name a member without matching others.
func spellable(key string) bool { return key != "" && !strings.Contains(key, "*") }

func (d *deriver) findSecrets(f *field, path jsontext.Pointer) {
	if f.secret && path != "" {
		d.entry.Sensitive = append(d.entry.Sensitive, string(path))
		return
	}
	if f.elements != nil {
		d.findSecrets(f.elements, path+"/*")
	}
	for key, member := range sorted(f.members) {
		if spellable(key) {
			d.findSecrets(member, path.AppendToken(member.name))
		}
	}
}

func (d *deriver) findNoise(parent *field, at position) {
	if parent.freeForm && at.path != "" {
		return
	}
	if parent.elements != nil {
		d.findNoise(parent.elements, position{at.path + "/*", at.within, true})
	}
	for key, f := range sorted(parent.members) {
		// Bookkeeping is left to normalization, which keeps a nested Failed that a rule would hide.
		if !spellable(key) || membername.Of([]byte(key)).IsBookkeeping() || at.path == "" && slices.Contains(envelope, key) {
			continue
		}
		path := at.path.AppendToken(f.name)
		if slices.Contains(d.entry.Ignore, string(path)) {
			continue
		}
		if d.isReadOnly(key, f, at) {
			if !d.betraysReplacement(key, at) && !d.betraysSecretEdit(key, parent) {
				d.entry.Ignore = append(d.entry.Ignore, string(path))
				continue
			}
			d.entry.ReadOnly = append(d.entry.ReadOnly, string(path))
		}
		if strings.EqualFold(string(at.path), "/properties") && d.holdsChildren(f, parent) {
			// Azure would refuse the live children in a PUT, so they are only left out of the hash.
			if withholds(f.elements, func(f *field) bool { return f.required }) {
				d.entry.Ignore = append(d.entry.Ignore, string(path))
				continue
			}
			// Sent back without their passwords, the children would lose them.
			if !withholds(f.elements, func(f *field) bool { return f.withheld }) {
				d.entry.Preserve = append(d.entry.Preserve, string(path))
			}
		}
		d.findNoise(f, position{path, key, at.embedded})
	}
}

// isReadOnly believes a read-only flag only if nothing speaks against it. A wrong one would hide drift, and have a PUT erase the value.
func (d *deriver) isReadOnly(key string, f *field, at position) bool {
	switch {
	case !f.readOnly, key == "properties", slices.Contains(identifiers, key):
		return false
	case d.acceptedAtOtherLevel(key, at), d.census.acceptedElsewhere(d.resource.provider(), at.within, f):
		return false
	case !at.embedded && at.within == "properties" && d.census.acceptedInline(d.resource, key):
		return false
	case f.item().reference:
		// Back-references share their names, and their models, with what users write on the other side.
		return true
	}
	return !d.census.namesSetting(f.name) && !hasStatedInput(f)
}

// betraysReplacement recognizes a read-only field that may be the only sign of a resource that was made again, or promoted.
func (d *deriver) betraysReplacement(key string, at position) bool {
	return !at.embedded && (membername.MarksIncarnation(d.resource.kind(), key) || masterName.MatchString(key))
}

// betraysSecretEdit recognizes a read-only field that may be the only sign of a new value which a GET withholds.
func (d *deriver) betraysSecretEdit(key string, parent *field) bool {
	if !stampName.MatchString(key) {
		return digestName.MatchString(key)
	}
	for _, sibling := range parent.members {
		if sibling.input && (sibling.secret || sibling.withheld) {
			return true
		}
	}
	return secretKind.MatchString(d.resource.kind())
}

// withholds reports whether f holds a member that no GET returns, such as an access key, and that matters.
func withholds(f *field, matters func(*field) bool) bool {
	for _, member := range f.members {
		if member.returned && withholds(member, matters) || !member.returned && matters(member) {
			return true
		}
	}
	return false
}

// acceptedAtOtherLevel catches a PUT or PATCH model that has at its top what the GET has under properties, or the reverse.
func (d *deriver) acceptedAtOtherLevel(key string, at position) bool {
	var twin *field
	switch strings.ToLower(string(at.path)) {
	case "":
		twin = d.resource.root.member("properties").member(key)
	case "/properties":
		twin = d.resource.root.member(key)
	}
	return twin != nil && twin.input
}

func hasStatedInput(f *field) bool {
	for _, member := range f.item().members {
		if member.stated {
			return true
		}
	}
	return false
}

// holdsChildren recognizes an array of whole child resources that have their own PUT and GET.
// A namesake whose elements are plain settings, as a vault's access policies are, belongs to the parent.
func (d *deriver) holdsChildren(f, parent *field) bool {
	if !f.array || !f.input || f.elements.member("properties") == nil {
		return false
	}
	return slices.ContainsFunc(d.children, func(child *resource) bool {
		// The name decides where it can: defaultSecurityRules has the model of securityRules, and no PUT.
		if namesake := parent.member(child.kind()); namesake != nil {
			return child.hasGet && namesake == f
		}
		sameModel := slices.ContainsFunc(slices.Concat(child.root.shapes, child.copies), func(s *schema) bool { return slices.Contains(f.elements.shapes, s) })
		return child.hasGet && sameModel
	})
}
