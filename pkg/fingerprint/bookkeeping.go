package fingerprint

import "slices"

// userDataNames hold keys that users choose. In there, "etag" is as meaningful as any other name.
var userDataNames = []string{
	"tags", "labels", "nodeLabels", "annotations", "metadata",
	"parameters", "parameterValues", "variables", "environmentVariables", "values",
	"settings", "appSettings", "configurationSettings", "protectedSettings",
	"customProperties", "applicationProperties", "additionalProperties", "webhookProperties",
	"definition", "template", "mainTemplate", "policyRule", "headers",
}

func holdsUserData(name []byte) bool {
	return slices.ContainsFunc(userDataNames, func(known string) bool { return equalFold(name, known) })
}

func isETag(name []byte) bool {
	return equalFold(name, "etag") || equalFold(name, "_etag") || equalFold(name, "@odata.etag") || equalFold(name, "odata.etag")
}

func isProvisioningState(name []byte) bool { return equalFold(name, "provisioningState") }

func isBookkeeping(name []byte) bool { return isETag(name) || isProvisioningState(name) }

// namesBookkeeping reports whether a request uses one of those names anywhere.
func namesBookkeeping(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		for name, member := range v {
			if isBookkeeping([]byte(name)) || namesBookkeeping(member) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(v, namesBookkeeping)
	}
	return false
}
