package changefeed

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/arm"
)

// The tables. Their names and a time are all that goes into the text of a query.
const (
	resourceChanges  = "resourcechanges"
	containerChanges = "resourcecontainerchanges"
)

const groupType = "microsoft.resources/resourcegroups"

// embedded has the child types that have no rows of their own and show inside their parent, with the property that holds them.
var embedded = map[string]string{
	"microsoft.network/virtualnetworks/subnets":                  "subnets",
	"microsoft.network/virtualnetworks/virtualnetworkpeerings":   "virtualnetworkpeerings",
	"microsoft.network/routetables/routes":                       "routes",
	"microsoft.network/networksecuritygroups/securityrules":      "securityrules",
	"microsoft.network/loadbalancers/inboundnatrules":            "inboundnatrules",
	"microsoft.network/loadbalancers/backendaddresspools":        "backendaddresspools",
	"microsoft.network/trafficmanagerprofiles/azureendpoints":    "endpoints",
	"microsoft.network/trafficmanagerprofiles/externalendpoints": "endpoints",
	"microsoft.network/trafficmanagerprofiles/nestedendpoints":   "endpoints",
	"microsoft.containerservice/managedclusters/agentpools":      poolProfiles,
}

// poolProfiles differs from the others in that its elements are the children's properties, and not their bodies.
const poolProfiles = "agentpoolprofiles"

// holderOf returns the key of the resource whose rows tell of this one: its parent if it shows there, or else itself.
func holderOf(id arm.ID) string {
	if embedded[strings.ToLower(id.Type())] != "" {
		return path.Dir(path.Dir(id.Key()))
	}
	return id.Key()
}

// shapeInParent returns where the parent's body shows a value of an embedded child.
func shapeInParent(child arm.ID, shape string) string {
	property := embedded[strings.ToLower(child.Type())]
	if property == poolProfiles {
		shape = strings.TrimPrefix(shape, "properties.")
	}
	return "properties." + property + "." + shape
}

// elementOf reads an embedded child's parent, and returns the child's place there as a row spells it, or "".
// A row tells one child from another by nothing else.
func elementOf(ctx context.Context, client *arm.Client, child arm.ID, apiVersion string) string {
	parent := child.Parent()
	client.Admit(parent, arm.Reads, arm.Immediate) // It belongs to a sync that was admitted, so it counts and does not wait.
	read, err := client.Get(ctx, parent, apiVersion)
	var body struct{ Properties map[string]json.RawMessage }
	if err != nil || json.Unmarshal(read.Body, &body) != nil {
		return ""
	}
	type sibling struct{ Name string }
	for property, array := range body.Properties {
		var siblings []sibling
		if !strings.EqualFold(property, embedded[strings.ToLower(child.Type())]) || json.Unmarshal(array, &siblings) != nil {
			continue
		}
		if index := slices.IndexFunc(siblings, func(s sibling) bool { return strings.EqualFold(s.Name, child.Name()) }); index >= 0 {
			return fmt.Sprintf("[%d]", index)
		}
	}
	return ""
}

// isTracked reports whether a resource is surely in the tables, as those directly in a group that have a location are.
func isTracked(id arm.ID, body []byte) bool {
	const segmentsOfTopLevelID = 8
	var resource struct{ Location string }
	return strings.Count(id.String(), "/") == segmentsOfTopLevelID && json.Unmarshal(body, &resource) == nil && resource.Location != ""
}

func tableOf(id arm.ID) string {
	if strings.EqualFold(id.Type(), groupType) {
		return containerChanges
	}
	return resourceChanges
}
