# Fields that a write to some other resource fills in, and that the Swagger does not mark read-only in every version.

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
