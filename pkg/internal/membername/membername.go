// Package membername tells what a JSON member's name says by itself, whatever the rules.
package membername

import "bytes"

// Kind is how normalization treats the members of one name.
type Kind uint8

// The kinds. Most names have none.
const (
	none Kind = iota
	etag
	State
	Properties
	Caseless
	Location
	// UserData holds keys that users choose. In there, "etag" is as meaningful as any other name.
	UserData
)

var namesByKind = map[Kind][]string{
	etag:       {"etag", "_etag", "@odata.etag", "odata.etag"},
	State:      {"provisioningState"},
	Properties: {"properties"},
	Caseless:   {"name", "type"},
	Location:   {"location"},
	UserData: {
		"tags", "labels", "nodeLabels", "annotations", "metadata",
		"parameters", "parameterValues", "variables", "environmentVariables", "values",
		"settings", "appSettings", "configurationSettings", "protectedSettings",
		"customProperties", "applicationProperties", "additionalProperties", "webhookProperties",
		"definition", "template", "mainTemplate", "policyRule", "headers",
	},
}

type knownName struct {
	name string
	kind Kind
}

// knownNames goes by length and first letter, which spares most names any comparison: every member of every body is looked up.
var knownNames = func() (index [32][32][]knownName) {
	for kind, names := range namesByKind {
		for _, name := range names {
			alike := &index[len(name)][name[0]%32]
			*alike = append(*alike, knownName{name, kind})
		}
	}
	return index
}()

// Of returns the kind of a name in any letter case.
func Of(name []byte) Kind {
	if len(name) == 0 || len(name) >= len(knownNames) {
		return none
	}
	for _, known := range knownNames[len(name)][name[0]%32] {
		// The usual spelling is quicker to compare.
		if string(name) == known.name || bytes.EqualFold(name, []byte(known.name)) {
			return known.kind
		}
	}
	return none
}

// IsBookkeeping reports whether ARM keeps such a member for itself.
func (r Kind) IsBookkeeping() bool { return r == etag || r == State }
