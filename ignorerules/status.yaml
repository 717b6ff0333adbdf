# Timestamps and reports that a service keeps, where the Swagger is missing or does not mark them read-only.
# A path under both ignore and preserve is one that a request can set too, so a PUT sends it back.

# No time of creation or of the last edit goes on every type: either may be the only sign of a new secret.
- type: "*"
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/provisioningStateTransitionTime
    - /properties/earliestRestoreDate
  cases:
    - name: the oldest backup expires
      type: Microsoft.DBforMySQL/servers
      baseline: {properties: {earliestRestoreDate: "2025-01-01T00:00:00Z"}}
      observed: {properties: {earliestRestoreDate: "2025-02-01T00:00:00Z"}}
      expect: skip
    - name: the service provisions it again
      type: Microsoft.BatchAI/workspaces
      baseline: {properties: {provisioningStateTransitionTime: "2025-01-01T00:00:00Z"}}
      observed: {properties: {provisioningStateTransitionTime: "2025-02-01T00:00:00Z"}}
      expect: skip
    - name: the resource is deleted and made again
      type: Microsoft.Automation/automationAccounts
      baseline: {properties: {creationTime: "2025-01-01T00:00:00Z"}}
      observed: {properties: {creationTime: "2025-02-01T00:00:00Z"}}
      expect: put
    - name: someone gives a credential another password
      type: Microsoft.Automation/automationAccounts/credentials
      baseline: {properties: {userName: deploy, lastModifiedTime: "2025-01-01T00:00:00Z"}}
      observed: {properties: {userName: deploy, lastModifiedTime: "2025-02-01T00:00:00Z"}}
      expect: put
    - name: someone gives a secret another value
      type: Microsoft.KeyVault/vaults/secrets
      baseline: {properties: {secretUriWithVersion: "https://shop.vault.azure.net/secrets/db/1"}}
      observed: {properties: {secretUriWithVersion: "https://shop.vault.azure.net/secrets/db/2"}}
      expect: put

# These types have no secret whose change only a stamp would show.
- type:
    - Microsoft.Automation/automationAccounts
    - Microsoft.EventHub/namespaces
    - Microsoft.IoTCentral/iotApps
    - Microsoft.OperationalInsights/workspaces/dataExports
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/lastModifiedDate
    - /properties/lastModifiedTime
    - /properties/lastUpdated
    - /properties/updatedAt
  cases:
    - name: the service stamps the resource
      baseline: {properties: {}}
      observed:
        properties:
          lastModifiedDate: "2025-02-01T00:00:00Z"
          lastModifiedTime: "2025-02-01T00:00:00Z"
          lastUpdated: "2025-02-01T00:00:00Z"
          updatedAt: "2025-02-01T00:00:00Z"
      expect: skip
    - name: someone opens it to the internet
      baseline: {properties: {publicNetworkAccess: Disabled}}
      observed: {properties: {publicNetworkAccess: Enabled}}
      expect: put

# Azure Policy keeps its stamps among the user's own metadata.
- type: [Microsoft.Authorization/policyAssignments, Microsoft.Authorization/policyDefinitions, Microsoft.Authorization/policySetDefinitions]
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/metadata/updatedBy
    - /properties/metadata/updatedOn
  preserve:
    - /properties/metadata/updatedBy
    - /properties/metadata/updatedOn
  cases:
    - name: a write changes nothing
      baseline: {properties: {metadata: {category: Tags}}}
      observed: {properties: {metadata: {category: Tags, updatedBy: pipeline, updatedOn: "2025-02-01T00:00:00Z"}}}
      expect: skip
    - name: someone changes the category
      baseline: {properties: {metadata: {category: Tags}}}
      observed: {properties: {metadata: {category: Cost, updatedBy: pipeline}}}
      expect: put

- type: [Microsoft.DBforMySQL/servers, Microsoft.DBforPostgreSQL/servers, Microsoft.DBforMariaDB/servers]
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/userVisibleState
  cases:
    - name: the server reports another state
      baseline: {properties: {userVisibleState: Ready}}
      observed: {properties: {userVisibleState: Disabled}}
      expect: skip
    - name: someone turns TLS off
      baseline: {properties: {sslEnforcement: Enabled}}
      observed: {properties: {sslEnforcement: Disabled}}
      expect: put

- type: Microsoft.Network/trafficManagerProfiles
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/monitorConfig/profileMonitorStatus
    - /properties/endpoints/*/properties/endpointMonitorStatus
  preserve:
    - /properties/monitorConfig/profileMonitorStatus
    - /properties/endpoints/*/properties/endpointMonitorStatus
  cases:
    - name: a probe fails
      desired: {properties: {endpoints: [{name: west}]}}
      baseline:
        properties:
          monitorConfig: {profileMonitorStatus: Online}
          endpoints: [{name: west, properties: {endpointMonitorStatus: Online}}]
      observed:
        properties:
          monitorConfig: {profileMonitorStatus: Degraded}
          endpoints: [{name: west, properties: {endpointMonitorStatus: Degraded}}]
      expect: skip
    - name: someone disables the profile
      baseline: {properties: {profileStatus: Enabled, monitorConfig: {profileMonitorStatus: Online}}}
      observed: {properties: {profileStatus: Disabled, monitorConfig: {profileMonitorStatus: Disabled}}}
      expect: put

- type: Microsoft.Network/trafficManagerProfiles/*Endpoints
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/endpointMonitorStatus
  preserve:
    - /properties/endpointMonitorStatus
  cases:
    - name: a probe fails
      type: Microsoft.Network/trafficManagerProfiles/externalEndpoints
      baseline: {properties: {endpointMonitorStatus: Online}}
      observed: {properties: {endpointMonitorStatus: Degraded}}
      expect: skip
    - name: someone disables the endpoint
      type: Microsoft.Network/trafficManagerProfiles/externalEndpoints
      baseline: {properties: {endpointStatus: Enabled, endpointMonitorStatus: Online}}
      observed: {properties: {endpointStatus: Disabled, endpointMonitorStatus: Disabled}}
      expect: put

- type: Microsoft.Network/virtualNetworks/virtualNetworkPeerings
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/peeringState
  preserve:
    - /properties/peeringState
  cases:
    - name: the other side peers back
      baseline: {properties: {peeringState: Initiated}}
      observed: {properties: {peeringState: Connected}}
      expect: skip
    - name: someone allows forwarded traffic
      baseline: {properties: {allowForwardedTraffic: false}}
      observed: {properties: {allowForwardedTraffic: true}}
      expect: put

- type: Microsoft.Network/expressRouteCircuits/authorizations
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/authorizationUseStatus
  preserve:
    - /properties/authorizationUseStatus
  cases:
    - name: a gateway redeems the authorization
      baseline: {properties: {authorizationUseStatus: Available}}
      observed: {properties: {authorizationUseStatus: InUse}}
      expect: skip
    - name: the authorization is made again
      baseline: {properties: {authorizationKey: a}}
      observed: {properties: {authorizationKey: b}}
      expect: put

- type: Microsoft.ContainerService/managedClusters
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/networkProfile/loadBalancerProfile/effectiveOutboundIPs
    - /properties/networkProfile/natGatewayProfile/effectiveOutboundIPs
  preserve:
    - /properties/networkProfile/loadBalancerProfile/effectiveOutboundIPs
    - /properties/networkProfile/natGatewayProfile/effectiveOutboundIPs
  cases:
    - name: AKS lists the addresses that it uses
      baseline: {properties: {networkProfile: {loadBalancerProfile: {}, natGatewayProfile: {}}}}
      observed:
        properties:
          networkProfile:
            loadBalancerProfile: {effectiveOutboundIPs: [{id: a}]}
            natGatewayProfile: {effectiveOutboundIPs: [{id: b}]}
      expect: skip
    - name: someone asks for more addresses
      baseline: {properties: {networkProfile: {loadBalancerProfile: {managedOutboundIPs: {count: 1}}}}}
      observed: {properties: {networkProfile: {loadBalancerProfile: {managedOutboundIPs: {count: 2}}}}}
      expect: put

- type: Microsoft.KubernetesConfiguration/extensions
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/statuses
  cases:
    - name: the extension reports
      baseline: {properties: {statuses: []}}
      observed: {properties: {statuses: [{code: Installed}]}}
      expect: skip
    - name: someone changes the release train
      baseline: {properties: {releaseTrain: Stable}}
      observed: {properties: {releaseTrain: Preview}}
      expect: put
