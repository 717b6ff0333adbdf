# Fields that a write to some other resource fills in, and that the Swagger does not mark read-only in every version.
# A path under both ignore and preserve is one that a request can set too, so a PUT sends it back.

- type: "*"
  adr: 0013-back-references
  ignore:
    - /properties/privateEndpointConnections
  cases:
    - name: a private endpoint connects
      type: Microsoft.Automation/automationAccounts
      baseline: {properties: {privateEndpointConnections: []}}
      observed: {properties: {privateEndpointConnections: [{name: apps}]}}
      expect: skip
    - name: someone opens the resource to the internet
      type: Microsoft.Automation/automationAccounts
      baseline: {properties: {privateEndpointConnections: [], publicNetworkAccess: false}}
      observed: {properties: {privateEndpointConnections: [{name: apps}], publicNetworkAccess: true}}
      expect: put

- type: Microsoft.Network/networkInterfaces
  adr: 0013-back-references
  ignore:
    - /properties/macAddress
    - /properties/primary
    - /properties/dnsSettings/appliedDnsServers
    - /properties/dnsSettings/internalDomainNameSuffix
  cases:
    - name: a virtual machine takes the interface
      baseline: {properties: {dnsSettings: {appliedDnsServers: []}}}
      observed:
        properties:
          macAddress: 00-0D-3A-00-00-01
          primary: true
          dnsSettings: {appliedDnsServers: [10.0.0.4], internalDomainNameSuffix: example.internal}
      expect: skip
    - name: someone gives it a DNS server of its own
      baseline: {properties: {dnsSettings: {dnsServers: [], appliedDnsServers: []}}}
      observed: {properties: {dnsSettings: {dnsServers: [10.0.0.4], appliedDnsServers: [10.0.0.4]}}}
      expect: put

- type: Microsoft.Network/virtualNetworks/subnets
  adr: 0013-back-references
  ignore:
    - /properties/serviceAssociationLinks
    - /properties/resourceNavigationLinks
    - /properties/applicationGatewayIPConfigurations
  cases:
    - name: services move into the subnet
      baseline: {properties: {}}
      observed:
        properties:
          serviceAssociationLinks: [{name: apps}]
          resourceNavigationLinks: [{name: cache}]
          applicationGatewayIPConfigurations: [{id: gateway}]
      expect: skip
    - name: someone delegates it
      baseline: {properties: {delegations: []}}
      observed: {properties: {delegations: [{name: apps}], serviceAssociationLinks: [{name: apps}]}}
      expect: put

- type: Microsoft.Network/virtualNetworks
  adr: 0013-back-references
  ignore:
    - /properties/subnets/*/properties/serviceAssociationLinks
    - /properties/subnets/*/properties/resourceNavigationLinks
    - /properties/subnets/*/properties/applicationGatewayIPConfigurations
  cases:
    - name: services move into a declared subnet
      desired: {properties: {subnets: [{name: apps}]}}
      baseline: {properties: {subnets: [{name: apps, properties: {}}]}}
      observed:
        properties:
          subnets:
            - name: apps
              properties:
                serviceAssociationLinks: [{name: apps}]
                resourceNavigationLinks: [{name: cache}]
                applicationGatewayIPConfigurations: [{id: gateway}]
      expect: skip
    - name: someone detaches its security group
      desired: {properties: {subnets: [{name: apps}]}}
      baseline: {properties: {subnets: [{name: apps, properties: {networkSecurityGroup: {id: strict}}}]}}
      observed: {properties: {subnets: [{name: apps, properties: {}}]}}
      expect: put

- type: [Microsoft.Network/publicIPAddresses, Microsoft.Network/publicIPPrefixes]
  adr: 0013-back-references
  ignore:
    - /properties/natGateway
  preserve:
    - /properties/natGateway
  cases:
    - name: a NAT gateway takes the address
      baseline: {properties: {}}
      observed: {properties: {natGateway: {id: egress}}}
      expect: skip
    - name: someone gives it a DNS name
      baseline: {properties: {}}
      observed: {properties: {dnsSettings: {domainNameLabel: shop}}}
      expect: put

- type: Microsoft.Compute/availabilitySets
  adr: 0013-back-references
  ignore:
    - /properties/virtualMachines
  preserve:
    - /properties/virtualMachines
  cases:
    - name: a virtual machine joins the set
      baseline: {properties: {virtualMachines: []}}
      observed: {properties: {virtualMachines: [{id: web}]}}
      expect: skip
    - name: someone moves the set into a placement group
      baseline: {properties: {}}
      observed: {properties: {proximityPlacementGroup: {id: near}}}
      expect: put

# masterServerId stays in the hash, and shows that a replica was promoted.
- type: [Microsoft.DBforMariaDB/servers, Microsoft.DBforMySQL/servers, Microsoft.DBforPostgreSQL/servers]
  adr: 0013-back-references
  ignore:
    - /properties/replicationRole
  cases:
    - name: a replica is made of the server
      baseline: {properties: {replicationRole: None}}
      observed: {properties: {replicationRole: Master}}
      expect: skip
    - name: someone promotes the replica
      baseline: {properties: {replicationRole: Replica, masterServerId: orders}}
      observed: {properties: {replicationRole: None, masterServerId: ""}}
      expect: put

- type: Microsoft.Network/applicationGateways
  adr: 0013-back-references
  ignore:
    - /properties/backendAddressPools/*/properties/backendIPConfigurations
  cases:
    - name: an interface joins a pool
      baseline: {properties: {backendAddressPools: [{properties: {backendIPConfigurations: []}}]}}
      observed: {properties: {backendAddressPools: [{properties: {backendIPConfigurations: [{id: web}]}}]}}
      expect: skip
    - name: someone adds an address to it
      baseline: {properties: {backendAddressPools: [{properties: {backendAddresses: []}}]}}
      observed: {properties: {backendAddressPools: [{properties: {backendAddresses: [{ipAddress: 192.0.2.1}]}}]}}
      expect: put

- type: Microsoft.Network/networkProfiles
  adr: 0013-back-references
  ignore:
    - /properties/containerNetworkInterfaces
  cases:
    - name: a container group uses the profile
      baseline: {properties: {containerNetworkInterfaces: []}}
      observed: {properties: {containerNetworkInterfaces: [{name: eth0}]}}
      expect: skip
    - name: someone adds a configuration
      baseline: {properties: {containerNetworkInterfaceConfigurations: []}}
      observed: {properties: {containerNetworkInterfaceConfigurations: [{name: eth1}]}}
      expect: put

- type: Microsoft.OperationalInsights/clusters
  adr: 0013-back-references
  ignore:
    - /properties/associatedWorkspaces
  cases:
    - name: a workspace links itself to the cluster
      baseline: {properties: {associatedWorkspaces: []}}
      observed: {properties: {associatedWorkspaces: [{resourceId: logs}]}}
      expect: skip
    - name: someone changes its key
      baseline: {properties: {keyVaultProperties: {keyName: ours}}}
      observed: {properties: {keyVaultProperties: {keyName: theirs}}}
      expect: put

# The switch is a resource of its own, azureADOnlyAuthentications.
- type: Microsoft.Sql/servers/administrators
  adr: 0013-back-references
  ignore:
    - /properties/azureADOnlyAuthentication
  cases:
    - name: the server stops taking passwords
      baseline: {properties: {azureADOnlyAuthentication: false}}
      observed: {properties: {azureADOnlyAuthentication: true}}
      expect: skip
    - name: someone else becomes the administrator
      baseline: {properties: {login: ops}}
      observed: {properties: {login: guest}}
      expect: put

- type: Microsoft.Sql/servers/jobAgents/jobs
  adr: 0013-back-references
  ignore:
    - /properties/version
  cases:
    - name: a step is added
      baseline: {properties: {version: 1}}
      observed: {properties: {version: 2}}
      expect: skip
    - name: someone turns the schedule off
      baseline: {properties: {schedule: {enabled: true}}}
      observed: {properties: {schedule: {enabled: false}}}
      expect: put
