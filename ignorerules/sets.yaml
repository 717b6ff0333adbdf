# Arrays whose order means nothing.

- type: "*"
  adr: 0009-arrays-that-are-sets
  unordered:
    - /zones
  cases:
    - name: zones come back in another order
      type: Microsoft.Network/publicIPAddresses
      baseline: {zones: ["1", "2", "3"]}
      observed: {zones: ["3", "1", "2"]}
      expect: skip
    - name: a zone is gone
      type: Microsoft.Network/publicIPAddresses
      baseline: {zones: ["1", "2", "3"]}
      observed: {zones: ["3", "1"]}
      expect: put

- type: Microsoft.Network/virtualNetworks
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/addressSpace/addressPrefixes
    - /properties/subnets
    - /properties/virtualNetworkPeerings
  cases:
    - name: prefixes and declared children come back in another order
      desired: {properties: {subnets: [{name: a}, {name: b}], virtualNetworkPeerings: [{name: c}, {name: d}]}}
      baseline:
        properties:
          addressSpace: {addressPrefixes: [10.0.0.0/16, 10.1.0.0/16]}
          subnets: [{name: a}, {name: b}]
          virtualNetworkPeerings: [{name: c}, {name: d}]
      observed:
        properties:
          addressSpace: {addressPrefixes: [10.1.0.0/16, 10.0.0.0/16]}
          subnets: [{name: b}, {name: a}]
          virtualNetworkPeerings: [{name: d}, {name: c}]
      expect: skip
    - name: the DNS servers change places
      baseline: {properties: {dhcpOptions: {dnsServers: [10.0.0.4, 10.0.0.5]}}}
      observed: {properties: {dhcpOptions: {dnsServers: [10.0.0.5, 10.0.0.4]}}}
      expect: put

- type: Microsoft.Network/virtualNetworks/subnets
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/serviceEndpoints
  cases:
    - name: service endpoints come back in another order
      baseline: {properties: {serviceEndpoints: [{service: Microsoft.Sql}, {service: Microsoft.Storage}]}}
      observed: {properties: {serviceEndpoints: [{service: Microsoft.Storage}, {service: Microsoft.Sql}]}}
      expect: skip
    - name: one is replaced
      baseline: {properties: {serviceEndpoints: [{service: Microsoft.Sql}, {service: Microsoft.Storage}]}}
      observed: {properties: {serviceEndpoints: [{service: Microsoft.Storage}, {service: Microsoft.Web}]}}
      expect: put

# The longest prefix wins, wherever it stands.
- type: Microsoft.Network/routeTables
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/routes
  cases:
    - name: declared routes come back in another order
      desired: {properties: {routes: [{name: a}, {name: b}]}}
      baseline: {properties: {routes: [{name: a}, {name: b}]}}
      observed: {properties: {routes: [{name: b}, {name: a}]}}
      expect: skip
    - name: a route joins them
      desired: {properties: {routes: [{name: a}, {name: b}]}}
      baseline: {properties: {routes: [{name: a}, {name: b}]}}
      observed: {properties: {routes: [{name: b}, {name: a}, {name: c}]}}
      expect: put

- type: Microsoft.Network/networkSecurityGroups/securityRules
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/*AddressPrefixes
    - /properties/*PortRanges
  cases:
    - name: sources and ports come back in another order
      baseline: {properties: {sourceAddressPrefixes: [10.0.0.0/8, 192.0.2.0/24], destinationPortRanges: ["80", "443"]}}
      observed: {properties: {sourceAddressPrefixes: [192.0.2.0/24, 10.0.0.0/8], destinationPortRanges: ["443", "80"]}}
      expect: skip
    - name: a port is opened
      baseline: {properties: {destinationPortRanges: ["80", "443"]}}
      observed: {properties: {destinationPortRanges: ["443", "80", "22"]}}
      expect: put

- type: Microsoft.Network/ipGroups
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/ipAddresses
  cases:
    - name: addresses come back in another order
      baseline: {properties: {ipAddresses: [192.0.2.1, 192.0.2.2]}}
      observed: {properties: {ipAddresses: [192.0.2.2, 192.0.2.1]}}
      expect: skip
    - name: one is replaced
      baseline: {properties: {ipAddresses: [192.0.2.1, 192.0.2.2]}}
      observed: {properties: {ipAddresses: [192.0.2.3, 192.0.2.1]}}
      expect: put

- type: Microsoft.Network/frontDoors
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/frontendEndpoints
    - /properties/routingRules
    - /properties/backendPools
    - /properties/healthProbeSettings
    - /properties/loadBalancingSettings
  cases:
    - name: every list comes back in another order
      baseline:
        properties:
          frontendEndpoints: [{name: a}, {name: b}]
          routingRules: [{name: a}, {name: b}]
          backendPools: [{name: a}, {name: b}]
          healthProbeSettings: [{name: a}, {name: b}]
          loadBalancingSettings: [{name: a}, {name: b}]
      observed:
        properties:
          frontendEndpoints: [{name: b}, {name: a}]
          routingRules: [{name: b}, {name: a}]
          backendPools: [{name: b}, {name: a}]
          healthProbeSettings: [{name: b}, {name: a}]
          loadBalancingSettings: [{name: b}, {name: a}]
      expect: skip
    - name: a rule is disabled
      baseline: {properties: {routingRules: [{name: a, properties: {enabledState: Enabled}}, {name: b}]}}
      observed: {properties: {routingRules: [{name: b}, {name: a, properties: {enabledState: Disabled}}]}}
      expect: put

# ARecords, MXRecords, txtRecords and so on. The strings within one TXT record keep their order.
- type: [Microsoft.Network/dnsZones/*, Microsoft.Network/privateDnsZones/*]
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/*Records
  cases:
    - name: records come back in another order
      type: Microsoft.Network/dnsZones/A
      baseline: {properties: {ARecords: [{ipv4Address: 192.0.2.1}, {ipv4Address: 192.0.2.2}]}}
      observed: {properties: {ARecords: [{ipv4Address: 192.0.2.2}, {ipv4Address: 192.0.2.1}]}}
      expect: skip
    - name: the parts of a text change places
      type: Microsoft.Network/dnsZones/TXT
      baseline: {properties: {TXTRecords: [{value: [first, second]}]}}
      observed: {properties: {TXTRecords: [{value: [second, first]}]}}
      expect: put

# These lists only allow, so no entry can shadow another.
- type: [Microsoft.Storage/storageAccounts, Microsoft.KeyVault/vaults, Microsoft.CognitiveServices/accounts]
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/networkAcls/ipRules
    - /properties/networkAcls/virtualNetworkRules
  cases:
    - name: allowed networks come back in another order
      baseline: {properties: {networkAcls: {ipRules: [{value: 192.0.2.1}, {value: 192.0.2.2}], virtualNetworkRules: [{id: a}, {id: b}]}}}
      observed: {properties: {networkAcls: {ipRules: [{value: 192.0.2.2}, {value: 192.0.2.1}], virtualNetworkRules: [{id: b}, {id: a}]}}}
      expect: skip
    - name: another address is let in
      baseline: {properties: {networkAcls: {ipRules: [{value: 192.0.2.1}]}}}
      observed: {properties: {networkAcls: {ipRules: [{value: 192.0.2.2}, {value: 192.0.2.1}]}}}
      expect: put

- type: Microsoft.DocumentDB/databaseAccounts
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/ipRules
    - /properties/virtualNetworkRules
  cases:
    - name: allowed networks come back in another order
      baseline: {properties: {ipRules: [{ipAddressOrRange: 192.0.2.1}, {ipAddressOrRange: 192.0.2.2}], virtualNetworkRules: [{id: a}, {id: b}]}}
      observed: {properties: {ipRules: [{ipAddressOrRange: 192.0.2.2}, {ipAddressOrRange: 192.0.2.1}], virtualNetworkRules: [{id: b}, {id: a}]}}
      expect: skip
    - name: another network is let in
      baseline: {properties: {virtualNetworkRules: [{id: a}]}}
      observed: {properties: {virtualNetworkRules: [{id: b}, {id: a}]}}
      expect: put

- type: Microsoft.KeyVault/vaults
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/accessPolicies
  cases:
    - name: declared policies come back in another order
      desired: {properties: {accessPolicies: [{objectId: a}, {objectId: b}]}}
      baseline: {properties: {accessPolicies: [{objectId: a}, {objectId: b}]}}
      observed: {properties: {accessPolicies: [{objectId: b}, {objectId: a}]}}
      expect: skip
    - name: someone else is given access
      desired: {properties: {accessPolicies: [{objectId: a}, {objectId: b}]}}
      baseline: {properties: {accessPolicies: [{objectId: a}, {objectId: b}]}}
      observed: {properties: {accessPolicies: [{objectId: b}, {objectId: a}, {objectId: c}]}}
      expect: put

- type: Microsoft.ContainerService/managedClusters
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/apiServerAccessProfile/authorizedIPRanges
    - /properties/agentPoolProfiles/*/availabilityZones
  cases:
    - name: ranges and zones come back in another order
      baseline:
        properties:
          apiServerAccessProfile: {authorizedIPRanges: [192.0.2.0/24, 198.51.100.0/24]}
          agentPoolProfiles: [{name: system, availabilityZones: ["1", "2"]}]
      observed:
        properties:
          apiServerAccessProfile: {authorizedIPRanges: [198.51.100.0/24, 192.0.2.0/24]}
          agentPoolProfiles: [{name: system, availabilityZones: ["2", "1"]}]
      expect: skip
    - name: the API server is opened to all
      baseline: {properties: {apiServerAccessProfile: {authorizedIPRanges: [192.0.2.0/24]}}}
      observed: {properties: {apiServerAccessProfile: {authorizedIPRanges: [0.0.0.0/0, 192.0.2.0/24]}}}
      expect: put

- type: Microsoft.ContainerService/managedClusters/agentPools
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/availabilityZones
  cases:
    - name: zones come back in another order
      baseline: {properties: {availabilityZones: ["1", "2"]}}
      observed: {properties: {availabilityZones: ["2", "1"]}}
      expect: skip
    - name: the pool is in another zone
      baseline: {properties: {availabilityZones: ["1", "2"]}}
      observed: {properties: {availabilityZones: ["3", "1"]}}
      expect: put
