package armtest

import (
	"fmt"
	"slices"
	"strings"
)

const (
	poolType         = "microsoft.containerservice/managedclusters/agentpools"
	poolProfilesPath = "/properties/agentPoolProfiles"
)

func managedCluster() *Behavior {
	return &Behavior{
		Create: AsyncHeader, Update: AsyncHeader, Delete: BothHeaders,
		Put: MergeIgnoringNull, ETag: CamelCaseETag, NeedsLocation: true, LowercaseGroup: true,
		BusyCode: "OperationNotAllowed", MismatchCode: "PreconditionFailedEtagMismatch",
		WriteOnly: []string{"/properties/servicePrincipalProfile/secret", "/properties/windowsProfile/adminPassword"},
		Defaults: object{
			"/sku/name":                                  "Base",
			"/sku/tier":                                  "Free",
			"/properties/enableRBAC":                     true,
			"/properties/kubernetesVersion":              "1.33",
			"/properties/nodeResourceGroup":              "MC_{group}_{name}_{location}",
			"/properties/networkProfile/loadBalancerSku": "standard",
		},
		ReadOnly: object{
			"/properties/resourceUID":     "{guid}",
			"/properties/fqdn":            "{name}.hcp.{location}.azmk8s.io",
			"/properties/powerState/code": "Running",
		},
		Normalize: addIssuer,
		afterWrite: func(s *Server, cluster *resource) {
			updatePools(s, cluster)
			rewriteLoadBalancer(s, cluster)
		},
		showOthers:  showPools,
		afterDelete: deleteNodeGroup,
	}
}

func addIssuer(body object) {
	if valueAt(body, "/properties/oidcIssuerProfile/enabled") == true {
		setAt(body, "/properties/oidcIssuerProfile/issuerURL", fmt.Sprintf("https://%s.oic.prod-aks.azure.com/%s/%v/", locationOf(body), tenantID, valueAt(body, "/properties/resourceUID")))
	}
}

// showPools lists the pools that are resources of their own among the cluster's profiles.
func showPools(s *Server, cluster *resource, body object) {
	profiles, _ := valueAt(body, poolProfilesPath).([]any)
	for _, pool := range cluster.children[poolType] {
		profile := object{}
		if properties, ok := s.shownState(pool)["properties"].(object); ok {
			profile = properties
		}
		profile["name"] = pool.name
		profiles = append(slices.DeleteFunc(profiles, isProfileOf(pool)), profile)
		setAt(body, poolProfilesPath, profiles)
	}
}

// updatePools hands each such pool the profile that a write of the cluster lists for it. One that is left out stays as it is.
func updatePools(s *Server, cluster *resource) {
	profiles, _ := valueAt(cluster.body, poolProfilesPath).([]any)
	for _, pool := range cluster.children[poolType] {
		i := slices.IndexFunc(profiles, isProfileOf(pool))
		if i < 0 {
			continue
		}
		profile, _ := profiles[i].(object)
		profiles = slices.Delete(profiles, i, i+1)
		setAt(cluster.body, poolProfilesPath, profiles)
		delete(profile, "name")
		s.store(pool.address, mergeInto(s.trueState(pool), object{"properties": profile}, false), asClient)
	}
}

func isProfileOf(pool *resource) func(any) bool {
	return func(profile any) bool { return strings.EqualFold(nameOf(profile), pool.name) }
}

func nodeGroupID(cluster *resource) string {
	name, _ := valueAt(cluster.body, "/properties/nodeResourceGroup").(string)
	return "/subscriptions/" + cluster.subscription + "/resourceGroups/" + name
}

// rewriteLoadBalancer drives the cluster's load balancer to its goal state, as
// AKS does on every write: outbound rules that it did not make are lost.
func rewriteLoadBalancer(s *Server, cluster *resource) {
	at, err := parseID(nodeGroupID(cluster) + "/providers/Microsoft.Network/loadBalancers/kubernetes")
	if err != nil {
		return
	}
	body := object{"location": cluster.body["location"], "sku": object{"name": "Standard"}}
	if balancer := s.resources[at.key]; balancer != nil {
		body = s.trueState(balancer)
	}
	setAt(body, "/properties/outboundRules", []any{
		object{"name": "aksOutboundRule", "properties": object{"protocol": "All", "idleTimeoutInMinutes": 30}},
	})
	// A refusal leaves the load balancer as it is, and the cluster's write stands.
	_ = s.putDirectly(at, body)
}

func deleteNodeGroup(s *Server, cluster *resource) {
	if group := s.resources[keyOf(nodeGroupID(cluster))]; group != nil && group.typeKey == groupType {
		s.remove(group)
	}
}
