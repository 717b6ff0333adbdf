package armtest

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
		afterWrite:  rewriteLoadBalancer,
		afterDelete: deleteNodeGroup,
	}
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
