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
      desired: {properties: {agentPoolProfiles: [{name: system}]}}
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

# More lists that only allow.
- type: Microsoft.Storage/storageAccounts
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/networkAcls/resourceAccessRules
  cases:
    - name: they come back in another order
      baseline: {properties: {networkAcls: {resourceAccessRules: [{resourceId: a}, {resourceId: b}]}}}
      observed: {properties: {networkAcls: {resourceAccessRules: [{resourceId: b}, {resourceId: a}]}}}
      expect: skip
    - name: one is added
      baseline: {properties: {networkAcls: {resourceAccessRules: [{resourceId: a}]}}}
      observed: {properties: {networkAcls: {resourceAccessRules: [{resourceId: b}, {resourceId: a}]}}}
      expect: put

- type: [Microsoft.KeyVault/managedHSMs, Microsoft.ElasticSan/elasticSans/volumeGroups]
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/networkAcls/virtualNetworkRules
    - /properties/networkAcls/ipRules
  cases:
    - name: they come back in another order
      baseline: {properties: {networkAcls: {virtualNetworkRules: [{id: a}, {id: b}], ipRules: [{value: 192.0.2.1}, {value: 192.0.2.2}]}}}
      observed: {properties: {networkAcls: {virtualNetworkRules: [{id: b}, {id: a}], ipRules: [{value: 192.0.2.2}, {value: 192.0.2.1}]}}}
      expect: skip
    - name: one is added
      baseline: {properties: {networkAcls: {virtualNetworkRules: [{id: a}]}}}
      observed: {properties: {networkAcls: {virtualNetworkRules: [{id: b}, {id: a}]}}}
      expect: put

- type: [Microsoft.ContainerRegistry/registries, Microsoft.Search/searchServices]
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/networkRuleSet/ipRules
  cases:
    - name: they come back in another order
      baseline: {properties: {networkRuleSet: {ipRules: [{value: 192.0.2.1}, {value: 192.0.2.2}]}}}
      observed: {properties: {networkRuleSet: {ipRules: [{value: 192.0.2.2}, {value: 192.0.2.1}]}}}
      expect: skip
    - name: one is added
      baseline: {properties: {networkRuleSet: {ipRules: [{value: 192.0.2.1}]}}}
      observed: {properties: {networkRuleSet: {ipRules: [{value: 192.0.2.2}, {value: 192.0.2.1}]}}}
      expect: put

- type:
    - Microsoft.EventHub/namespaces/networkRuleSets
    - Microsoft.ServiceBus/namespaces/networkRuleSets
    - Microsoft.Relay/namespaces/networkRuleSets
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/ipRules
    - /properties/virtualNetworkRules
  cases:
    - name: they come back in another order
      baseline:
        properties: {ipRules: [{ipMask: 192.0.2.1}, {ipMask: 192.0.2.2}], virtualNetworkRules: [{subnet: {id: a}}, {subnet: {id: b}}]}
      observed:
        properties: {ipRules: [{ipMask: 192.0.2.2}, {ipMask: 192.0.2.1}], virtualNetworkRules: [{subnet: {id: b}}, {subnet: {id: a}}]}
      expect: skip
    - name: one is added
      baseline: {properties: {ipRules: [{ipMask: 192.0.2.1}]}}
      observed: {properties: {ipRules: [{ipMask: 192.0.2.2}, {ipMask: 192.0.2.1}]}}
      expect: put

- type: [Microsoft.EventGrid/topics, Microsoft.EventGrid/domains, Microsoft.EventGrid/namespaces, Microsoft.EventGrid/partnerNamespaces]
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/inboundIpRules
  cases:
    - name: they come back in another order
      baseline: {properties: {inboundIpRules: [{ipMask: 192.0.2.1}, {ipMask: 192.0.2.2}]}}
      observed: {properties: {inboundIpRules: [{ipMask: 192.0.2.2}, {ipMask: 192.0.2.1}]}}
      expect: skip
    - name: one is added
      baseline: {properties: {inboundIpRules: [{ipMask: 192.0.2.1}]}}
      observed: {properties: {inboundIpRules: [{ipMask: 192.0.2.2}, {ipMask: 192.0.2.1}]}}
      expect: put

- type: Microsoft.Batch/batchAccounts
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/networkProfile/accountAccess/ipRules
    - /properties/networkProfile/nodeManagementAccess/ipRules
  cases:
    - name: they come back in another order
      baseline:
        properties:
          networkProfile:
            accountAccess: {ipRules: [{value: 192.0.2.1}, {value: 192.0.2.2}]}
            nodeManagementAccess: {ipRules: [{value: 192.0.2.1}, {value: 192.0.2.2}]}
      observed:
        properties:
          networkProfile:
            accountAccess: {ipRules: [{value: 192.0.2.2}, {value: 192.0.2.1}]}
            nodeManagementAccess: {ipRules: [{value: 192.0.2.2}, {value: 192.0.2.1}]}
      expect: skip
    - name: one is added
      baseline: {properties: {networkProfile: {accountAccess: {ipRules: [{value: 192.0.2.1}]}}}}
      observed: {properties: {networkProfile: {accountAccess: {ipRules: [{value: 192.0.2.2}, {value: 192.0.2.1}]}}}}
      expect: put

- type: Microsoft.Devices/IotHubs
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/networkRuleSets/ipRules
  cases:
    - name: they come back in another order
      baseline: {properties: {networkRuleSets: {ipRules: [{ipMask: 192.0.2.1}, {ipMask: 192.0.2.2}]}}}
      observed: {properties: {networkRuleSets: {ipRules: [{ipMask: 192.0.2.2}, {ipMask: 192.0.2.1}]}}}
      expect: skip
    - name: one is added
      baseline: {properties: {networkRuleSets: {ipRules: [{ipMask: 192.0.2.1}]}}}
      observed: {properties: {networkRuleSets: {ipRules: [{ipMask: 192.0.2.2}, {ipMask: 192.0.2.1}]}}}
      expect: put

- type: [Microsoft.CognitiveServices/accounts, Microsoft.Devices/IotHubs, Microsoft.Kusto/clusters]
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/allowedFqdnList
  cases:
    - name: they come back in another order
      baseline: {properties: {allowedFqdnList: [a.example, b.example]}}
      observed: {properties: {allowedFqdnList: [b.example, a.example]}}
      expect: skip
    - name: one is added
      baseline: {properties: {allowedFqdnList: [a.example]}}
      observed: {properties: {allowedFqdnList: [b.example, a.example]}}
      expect: put

- type: Microsoft.Kusto/clusters
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/allowedIpRangeList
  cases:
    - name: they come back in another order
      baseline: {properties: {allowedIpRangeList: [192.0.2.1, 192.0.2.2]}}
      observed: {properties: {allowedIpRangeList: [192.0.2.2, 192.0.2.1]}}
      expect: skip
    - name: one is added
      baseline: {properties: {allowedIpRangeList: [192.0.2.1]}}
      observed: {properties: {allowedIpRangeList: [192.0.2.2, 192.0.2.1]}}
      expect: put

- type: Microsoft.DocumentDB/databaseAccounts
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/capabilities
    - /properties/networkAclBypassResourceIds
  cases:
    - name: they come back in another order
      baseline: {properties: {capabilities: [{name: EnableMongo}, {name: EnableServerless}], networkAclBypassResourceIds: [a, b]}}
      observed: {properties: {capabilities: [{name: EnableServerless}, {name: EnableMongo}], networkAclBypassResourceIds: [b, a]}}
      expect: skip
    - name: one is added
      baseline: {properties: {capabilities: [{name: EnableMongo}]}}
      observed: {properties: {capabilities: [{name: EnableServerless}, {name: EnableMongo}]}}
      expect: put

- type: Microsoft.HealthcareApis/services
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/accessPolicies
  cases:
    - name: they come back in another order
      baseline: {properties: {accessPolicies: [{objectId: a}, {objectId: b}]}}
      observed: {properties: {accessPolicies: [{objectId: b}, {objectId: a}]}}
      expect: skip
    - name: one is added
      baseline: {properties: {accessPolicies: [{objectId: a}]}}
      observed: {properties: {accessPolicies: [{objectId: b}, {objectId: a}]}}
      expect: put

- type: [Microsoft.Web/sites/config, Microsoft.Web/sites/slots/config, Microsoft.SignalRService/signalR]
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/cors/allowedOrigins
  cases:
    - name: they come back in another order
      baseline: {properties: {cors: {allowedOrigins: ["https://a.example", "https://b.example"]}}}
      observed: {properties: {cors: {allowedOrigins: ["https://b.example", "https://a.example"]}}}
      expect: skip
    - name: one is added
      baseline: {properties: {cors: {allowedOrigins: ["https://a.example"]}}}
      observed: {properties: {cors: {allowedOrigins: ["https://b.example", "https://a.example"]}}}
      expect: put

- type: [Microsoft.Web/sites, Microsoft.Web/sites/slots]
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/siteConfig/cors/allowedOrigins
    - /properties/hostNameSslStates
  cases:
    - name: they come back in another order
      baseline:
        properties:
          siteConfig: {cors: {allowedOrigins: ["https://a.example", "https://b.example"]}}
          hostNameSslStates: [{name: a}, {name: b}]
      observed:
        properties:
          siteConfig: {cors: {allowedOrigins: ["https://b.example", "https://a.example"]}}
          hostNameSslStates: [{name: b}, {name: a}]
      expect: skip
    - name: one is added
      baseline: {properties: {siteConfig: {cors: {allowedOrigins: ["https://a.example"]}}}}
      observed: {properties: {siteConfig: {cors: {allowedOrigins: ["https://b.example", "https://a.example"]}}}}
      expect: put

- type: Microsoft.Network/virtualNetworks/subnets
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/delegations
  cases:
    - name: they come back in another order
      baseline: {properties: {delegations: [{name: a}, {name: b}]}}
      observed: {properties: {delegations: [{name: b}, {name: a}]}}
      expect: skip
    - name: one is added
      baseline: {properties: {delegations: [{name: a}]}}
      observed: {properties: {delegations: [{name: b}, {name: a}]}}
      expect: put

- type: Microsoft.Network/localNetworkGateways
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/localNetworkAddressSpace/addressPrefixes
  cases:
    - name: they come back in another order
      baseline: {properties: {localNetworkAddressSpace: {addressPrefixes: ["10.0.0.0/16", "10.1.0.0/16"]}}}
      observed: {properties: {localNetworkAddressSpace: {addressPrefixes: ["10.1.0.0/16", "10.0.0.0/16"]}}}
      expect: skip
    - name: one is added
      baseline: {properties: {localNetworkAddressSpace: {addressPrefixes: ["10.0.0.0/16"]}}}
      observed: {properties: {localNetworkAddressSpace: {addressPrefixes: ["10.1.0.0/16", "10.0.0.0/16"]}}}
      expect: put

# Every receiver is told.
- type: Microsoft.Insights/actionGroups
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/emailReceivers
    - /properties/smsReceivers
    - /properties/webhookReceivers
    - /properties/armRoleReceivers
    - /properties/azureFunctionReceivers
    - /properties/logicAppReceivers
    - /properties/eventHubReceivers
    - /properties/voiceReceivers
    - /properties/azureAppPushReceivers
    - /properties/automationRunbookReceivers
    - /properties/itsmReceivers
  cases:
    - name: they come back in another order
      baseline:
        properties:
          emailReceivers: [{name: a}, {name: b}]
          smsReceivers: [{name: a}, {name: b}]
          webhookReceivers: [{name: a}, {name: b}]
          armRoleReceivers: [{name: a}, {name: b}]
          azureFunctionReceivers: [{name: a}, {name: b}]
          logicAppReceivers: [{name: a}, {name: b}]
          eventHubReceivers: [{name: a}, {name: b}]
          voiceReceivers: [{name: a}, {name: b}]
          azureAppPushReceivers: [{name: a}, {name: b}]
          automationRunbookReceivers: [{name: a}, {name: b}]
          itsmReceivers: [{name: a}, {name: b}]
      observed:
        properties:
          emailReceivers: [{name: b}, {name: a}]
          smsReceivers: [{name: b}, {name: a}]
          webhookReceivers: [{name: b}, {name: a}]
          armRoleReceivers: [{name: b}, {name: a}]
          azureFunctionReceivers: [{name: b}, {name: a}]
          logicAppReceivers: [{name: b}, {name: a}]
          eventHubReceivers: [{name: b}, {name: a}]
          voiceReceivers: [{name: b}, {name: a}]
          azureAppPushReceivers: [{name: b}, {name: a}]
          automationRunbookReceivers: [{name: b}, {name: a}]
          itsmReceivers: [{name: b}, {name: a}]
      expect: skip
    - name: one is added
      baseline: {properties: {emailReceivers: [{name: a}]}}
      observed: {properties: {emailReceivers: [{name: b}, {name: a}]}}
      expect: put

- type: Microsoft.Insights/diagnosticSettings
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/logs
    - /properties/metrics
  cases:
    - name: they come back in another order
      baseline: {properties: {logs: [{category: a}, {category: b}], metrics: [{category: a}, {category: b}]}}
      observed: {properties: {logs: [{category: b}, {category: a}], metrics: [{category: b}, {category: a}]}}
      expect: skip
    - name: one is added
      baseline: {properties: {logs: [{category: a}]}}
      observed: {properties: {logs: [{category: b}, {category: a}]}}
      expect: put

- type: [Microsoft.Insights/metricAlerts, Microsoft.Insights/activityLogAlerts, Microsoft.Insights/scheduledQueryRules]
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/scopes
  cases:
    - name: they come back in another order
      baseline: {properties: {scopes: [a, b]}}
      observed: {properties: {scopes: [b, a]}}
      expect: skip
    - name: one is added
      baseline: {properties: {scopes: [a]}}
      observed: {properties: {scopes: [b, a]}}
      expect: put

- type: Microsoft.Authorization/roleDefinitions
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/assignableScopes
  cases:
    - name: they come back in another order
      baseline: {properties: {assignableScopes: [a, b]}}
      observed: {properties: {assignableScopes: [b, a]}}
      expect: skip
    - name: one is added
      baseline: {properties: {assignableScopes: [a]}}
      observed: {properties: {assignableScopes: [b, a]}}
      expect: put

- type: Microsoft.Authorization/policyAssignments
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/notScopes
  cases:
    - name: they come back in another order
      baseline: {properties: {notScopes: [a, b]}}
      observed: {properties: {notScopes: [b, a]}}
      expect: skip
    - name: one is added
      baseline: {properties: {notScopes: [a]}}
      observed: {properties: {notScopes: [b, a]}}
      expect: put

# Parts that others refer to by name. Listeners, routing rules and path rules can be tried in order, and are left alone.
- type: Microsoft.Network/applicationGateways
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/backendAddressPools
    - /properties/backendHttpSettingsCollection
    - /properties/frontendIPConfigurations
    - /properties/frontendPorts
    - /properties/probes
    - /properties/redirectConfigurations
    - /properties/rewriteRuleSets
    - /properties/sslCertificates
    - /properties/trustedRootCertificates
    - /properties/urlPathMaps
  cases:
    - name: they come back in another order
      baseline:
        properties:
          backendAddressPools: [{name: a}, {name: b}]
          backendHttpSettingsCollection: [{name: a}, {name: b}]
          frontendIPConfigurations: [{name: a}, {name: b}]
          frontendPorts: [{name: a}, {name: b}]
          probes: [{name: a}, {name: b}]
          redirectConfigurations: [{name: a}, {name: b}]
          rewriteRuleSets: [{name: a}, {name: b}]
          sslCertificates: [{name: a}, {name: b}]
          trustedRootCertificates: [{name: a}, {name: b}]
          urlPathMaps: [{name: a}, {name: b}]
      observed:
        properties:
          backendAddressPools: [{name: b}, {name: a}]
          backendHttpSettingsCollection: [{name: b}, {name: a}]
          frontendIPConfigurations: [{name: b}, {name: a}]
          frontendPorts: [{name: b}, {name: a}]
          probes: [{name: b}, {name: a}]
          redirectConfigurations: [{name: b}, {name: a}]
          rewriteRuleSets: [{name: b}, {name: a}]
          sslCertificates: [{name: b}, {name: a}]
          trustedRootCertificates: [{name: b}, {name: a}]
          urlPathMaps: [{name: b}, {name: a}]
      expect: skip
    - name: one is added
      baseline: {properties: {backendAddressPools: [{name: a}]}}
      observed: {properties: {backendAddressPools: [{name: b}, {name: a}]}}
      expect: put

# The first frontend can be the primary one, so frontends are left alone.
- type: Microsoft.Network/loadBalancers
  adr: 0009-arrays-that-are-sets
  unordered:
    - /properties/backendAddressPools
    - /properties/inboundNatRules
    - /properties/loadBalancingRules
    - /properties/outboundRules
    - /properties/probes
  cases:
    - name: they come back in another order
      desired: {properties: {backendAddressPools: [{name: a}, {name: b}], inboundNatRules: [{name: a}, {name: b}]}}
      baseline:
        properties:
          backendAddressPools: [{name: a}, {name: b}]
          inboundNatRules: [{name: a}, {name: b}]
          loadBalancingRules: [{name: a}, {name: b}]
          outboundRules: [{name: a}, {name: b}]
          probes: [{name: a}, {name: b}]
      observed:
        properties:
          backendAddressPools: [{name: b}, {name: a}]
          inboundNatRules: [{name: b}, {name: a}]
          loadBalancingRules: [{name: b}, {name: a}]
          outboundRules: [{name: b}, {name: a}]
          probes: [{name: b}, {name: a}]
      expect: skip
    - name: one is added
      desired: {properties: {backendAddressPools: [{name: a}]}}
      baseline: {properties: {backendAddressPools: [{name: a}]}}
      observed: {properties: {backendAddressPools: [{name: b}, {name: a}]}}
      expect: put
