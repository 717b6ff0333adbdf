// Package role tells what a JSON member's name says by itself, whatever the rules.
package role

import "bytes"

// Role is how normalization treats the members of one name.
type Role uint8

// The roles. Most names have none.
const (
	none Role = iota
	etag
	State
	Properties
	Caseless
	Location
	// UserData holds keys that users choose. In there, "etag" is as meaningful as any other name.
	UserData
)

var namesByRole = map[Role][]string{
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
	role Role
}

// knownNames goes by length and first letter, which spares most names any comparison: every member of every body is looked up.
var knownNames = func() (index [32][32][]knownName) {
	for role, names := range namesByRole {
		for _, name := range names {
			alike := &index[len(name)][name[0]%32]
			*alike = append(*alike, knownName{name, role})
		}
	}
	return index
}()

// Of returns the role of a name in any letter case.
func Of(name []byte) Role {
	if len(name) == 0 || len(name) >= len(knownNames) {
		return none
	}
	for _, known := range knownNames[len(name)][name[0]%32] {
		// The usual spelling is quicker to compare.
		if string(name) == known.name || bytes.EqualFold(name, []byte(known.name)) {
			return known.role
		}
	}
	return none
}

// IsBookkeeping reports whether ARM keeps such a member for itself.
func (r Role) IsBookkeeping() bool { return r == etag || r == State }
