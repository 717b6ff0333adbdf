package fingerprint

import "slices"

// role is what a member's name says by itself, whatever the rules.
type role uint8

const (
	noRole role = iota
	etagRole
	stateRole
	propertiesRole
	caselessRole
	locationRole
	// A member with userDataRole holds keys that users choose. In there, "etag" is as meaningful as any other name.
	userDataRole
)

var namesByRole = map[role][]string{
	etagRole:       {"etag", "_etag", "@odata.etag", "odata.etag"},
	stateRole:      {"provisioningState"},
	propertiesRole: {"properties"},
	caselessRole:   {"name", "type"},
	locationRole:   {"location"},
	userDataRole: {
		"tags", "labels", "nodeLabels", "annotations", "metadata",
		"parameters", "parameterValues", "variables", "environmentVariables", "values",
		"settings", "appSettings", "configurationSettings", "protectedSettings",
		"customProperties", "applicationProperties", "additionalProperties", "webhookProperties",
		"definition", "template", "mainTemplate", "policyRule", "headers",
	},
}

type knownName struct {
	name string
	role role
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

func roleOf(name []byte) role {
	if len(name) == 0 || len(name) >= len(knownNames) {
		return noRole
	}
	for _, known := range knownNames[len(name)][name[0]%32] {
		if string(name) == known.name || equalFold(name, known.name) {
			return known.role
		}
	}
	return noRole
}

func (r role) isBookkeeping() bool { return r == etagRole || r == stateRole }

// namesBookkeeping reports whether a request uses one of those names anywhere.
func namesBookkeeping(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		for name, member := range v {
			if roleOf([]byte(name)).isBookkeeping() || namesBookkeeping(member) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(v, namesBookkeeping)
	}
	return false
}
