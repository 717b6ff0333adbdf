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

// userDataByLength spares most names any comparison: this is asked of every member of every body.
var userDataByLength = func() (index [32][]string) {
	for _, name := range userDataNames {
		index[len(name)] = append(index[len(name)], name)
	}
	return index
}()

func holdsUserData(name []byte) bool {
	if len(name) >= len(userDataByLength) {
		return false
	}
	for _, known := range userDataByLength[len(name)] {
		if equalFold(name, known) {
			return true
		}
	}
	return false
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
