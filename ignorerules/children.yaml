# Children that have a PUT of their own, and that a PUT of the parent could delete by leaving them out.
# The generated rules find more. These are written out so that no change in the Swagger can drop them.

- type: Microsoft.Network/virtualNetworks
  adr: 0012-children-that-a-parent-put-deletes
  preserve:
    - /properties/subnets
    - /properties/virtualNetworkPeerings
  cases:
    - name: a subnet and a peering are made as resources of their own
      baseline: {properties: {subnets: [], virtualNetworkPeerings: []}}
      observed: {properties: {subnets: [{name: apps}], virtualNetworkPeerings: [{name: hub}]}}
      expect: skip
    - name: a subnet joins the declared ones
      desired: {properties: {subnets: [{name: apps}]}}
      baseline: {properties: {subnets: [{name: apps}]}}
      observed: {properties: {subnets: [{name: apps}, {name: stray}]}}
      expect: put

- type: Microsoft.Network/routeTables
  adr: 0012-children-that-a-parent-put-deletes
  preserve:
    - /properties/routes
  cases:
    - name: a route is made as a resource of its own
      baseline: {properties: {routes: []}}
      observed: {properties: {routes: [{name: default}]}}
      expect: skip
    - name: a route appears in a table that is declared empty
      desired: {properties: {routes: []}}
      baseline: {properties: {routes: []}}
      observed: {properties: {routes: [{name: default}]}}
      expect: put

- type: Microsoft.Network/networkSecurityGroups
  adr: 0012-children-that-a-parent-put-deletes
  preserve:
    - /properties/securityRules
  cases:
    - name: a rule is made as a resource of its own
      baseline: {properties: {securityRules: []}}
      observed: {properties: {securityRules: [{name: https}]}}
      expect: skip
    - name: a rule joins the declared ones
      desired: {properties: {securityRules: [{name: https}]}}
      baseline: {properties: {securityRules: [{name: https}]}}
      observed: {properties: {securityRules: [{name: https}, {name: ssh}]}}
      expect: put

- type: Microsoft.Network/loadBalancers
  adr: 0012-children-that-a-parent-put-deletes
  preserve:
    - /properties/inboundNatRules
    - /properties/backendAddressPools
  cases:
    - name: a NAT rule and a pool are made as resources of their own
      baseline: {properties: {inboundNatRules: [], backendAddressPools: []}}
      observed: {properties: {inboundNatRules: [{name: ssh}], backendAddressPools: [{name: web}]}}
      expect: skip
    - name: an outbound rule appears, which only a write to the load balancer can cause
      baseline: {properties: {outboundRules: []}}
      observed: {properties: {outboundRules: [{name: all}]}}
      expect: put

- type: Microsoft.Network/trafficManagerProfiles
  adr: 0012-children-that-a-parent-put-deletes
  preserve:
    - /properties/endpoints
  cases:
    - name: an endpoint is made as a resource of its own
      baseline: {properties: {endpoints: []}}
      observed: {properties: {endpoints: [{name: west}]}}
      expect: skip
    - name: a declared endpoint is disabled
      desired: {properties: {endpoints: [{name: west}]}}
      baseline: {properties: {endpoints: [{name: west, properties: {endpointStatus: Enabled}}]}}
      observed: {properties: {endpoints: [{name: west, properties: {endpointStatus: Disabled}}]}}
      expect: put

- type: Microsoft.StreamAnalytics/streamingjobs
  adr: 0012-children-that-a-parent-put-deletes
  preserve:
    - /properties/inputs
    - /properties/outputs
    - /properties/functions
    - /properties/transformation
  cases:
    - name: a child is made as a resource of its own
      baseline: {properties: {inputs: [], outputs: [], functions: []}}
      observed: {properties: {inputs: [{name: a}], outputs: [{name: a}], functions: [{name: a}], transformation: {name: a}}}
      expect: skip
    - name: one appears in a collection that is declared empty
      desired: {properties: {inputs: []}}
      baseline: {properties: {inputs: []}}
      observed: {properties: {inputs: [{name: a}]}}
      expect: put

- type: Microsoft.Cdn/profiles/ruleSets
  adr: 0012-children-that-a-parent-put-deletes
  preserve:
    - /properties/rules
  cases:
    - name: a child is made as a resource of its own
      baseline: {properties: {rules: []}}
      observed: {properties: {rules: [{name: a}]}}
      expect: skip
    - name: one appears in a collection that is declared empty
      desired: {properties: {rules: []}}
      baseline: {properties: {rules: []}}
      observed: {properties: {rules: [{name: a}]}}
      expect: put

- type: Microsoft.DataLakeAnalytics/accounts
  adr: 0012-children-that-a-parent-put-deletes
  preserve:
    - /properties/storageAccounts
  cases:
    - name: a child is made as a resource of its own
      baseline: {properties: {storageAccounts: []}}
      observed: {properties: {storageAccounts: [{name: a}]}}
      expect: skip
    - name: one appears in a collection that is declared empty
      desired: {properties: {storageAccounts: []}}
      baseline: {properties: {storageAccounts: []}}
      observed: {properties: {storageAccounts: [{name: a}]}}
      expect: put

- type: Microsoft.Network/virtualHubs
  adr: 0012-children-that-a-parent-put-deletes
  preserve:
    - /properties/virtualNetworkConnections
  cases:
    - name: a child is made as a resource of its own
      baseline: {properties: {virtualNetworkConnections: []}}
      observed: {properties: {virtualNetworkConnections: [{name: a}]}}
      expect: skip
    - name: one appears in a collection that is declared empty
      desired: {properties: {virtualNetworkConnections: []}}
      baseline: {properties: {virtualNetworkConnections: []}}
      observed: {properties: {virtualNetworkConnections: [{name: a}]}}
      expect: put
