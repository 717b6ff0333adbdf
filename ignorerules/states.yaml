# Values of provisioningState, other than Succeeded, at which a resource rests.

- type: [Microsoft.Sql/servers/outboundFirewallRules, Microsoft.Sql/servers/privateEndpointConnections]
  adr: 0010-odd-resting-states
  settledStates: [Ready]
  cases:
    - name: it rests at Ready
      baseline: {properties: {provisioningState: Ready}}
      observed: {properties: {provisioningState: Ready}}
      expect: skip
    - name: it fails
      baseline: {properties: {provisioningState: Ready}}
      observed: {properties: {provisioningState: Failed}}
      expect: put

- type: Microsoft.DigitalTwins/digitalTwinsInstances/privateEndpointConnections
  adr: 0010-odd-resting-states
  settledStates: [Approved, Rejected]
  cases:
    - name: it rests at Approved
      baseline: {properties: {provisioningState: Approved}}
      observed: {properties: {provisioningState: Approved}}
      expect: skip
    - name: it rests at Rejected
      baseline: {properties: {provisioningState: Rejected}}
      observed: {properties: {provisioningState: Rejected}}
      expect: skip
    - name: someone rejects an approved connection
      baseline: {properties: {provisioningState: Approved, privateLinkServiceConnectionState: {status: Approved}}}
      observed: {properties: {provisioningState: Rejected, privateLinkServiceConnectionState: {status: Rejected}}}
      expect: put

- type: [Microsoft.DataBoxEdge/dataBoxEdgeDevices/roles, Microsoft.DataBoxEdge/dataBoxEdgeDevices/roles/addons]
  adr: 0010-odd-resting-states
  settledStates: [Created]
  cases:
    - name: it rests at Created
      baseline: {properties: {provisioningState: Created}}
      observed: {properties: {provisioningState: Created}}
      expect: skip
    - name: it fails
      baseline: {properties: {provisioningState: Created}}
      observed: {properties: {provisioningState: Failed}}
      expect: put

- type: Microsoft.EventHub/clusters
  adr: 0010-odd-resting-states
  settledStates: [Active]
  cases:
    - name: it rests at Active
      baseline: {sku: {capacity: 1}, properties: {provisioningState: Active}}
      observed: {sku: {capacity: 1}, properties: {provisioningState: Active}}
      expect: skip
    - name: someone scales it
      baseline: {sku: {capacity: 1}, properties: {provisioningState: Active}}
      observed: {sku: {capacity: 2}, properties: {provisioningState: Active}}
      expect: put

- type: Microsoft.KeyVault/managedHSMs
  adr: 0010-odd-resting-states
  settledStates: [Activated]
  cases:
    - name: its security domain is downloaded
      baseline: {properties: {provisioningState: Succeeded}}
      observed: {properties: {provisioningState: Activated}}
      expect: skip
    - name: someone opens it to the internet
      baseline: {properties: {provisioningState: Activated, publicNetworkAccess: Disabled}}
      observed: {properties: {provisioningState: Activated, publicNetworkAccess: Enabled}}
      expect: put
