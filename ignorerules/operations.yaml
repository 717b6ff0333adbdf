# Values that an action or a child's PUT changes, and that a PUT of the resource cannot or must not put back.

# A cluster is stopped and started by actions, and refuses every PUT while it is stopped.
- type: Microsoft.ContainerService/managedClusters
  adr: 0038-values-that-another-operation-sets
  preserve:
    - {path: /properties/agentPoolProfiles/*/powerState, override: true}
    - /properties/agentPoolProfiles/*/nodeImageVersion
  cases:
    - name: the cluster is stopped
      desired: {properties: {agentPoolProfiles: [{name: system, powerState: {code: Running}}]}}
      baseline: {properties: {agentPoolProfiles: [{name: system, powerState: {code: Running}}]}}
      observed: {properties: {agentPoolProfiles: [{name: system, powerState: {code: Stopped}}]}}
      expect: skip
    - name: a pool gets a new image
      apiVersion: "2026-04-01"
      desired: {properties: {agentPoolProfiles: [{name: system}]}}
      baseline: {properties: {agentPoolProfiles: [{name: system, nodeImageVersion: AKSUbuntu-202604.01.0}]}}
      observed: {properties: {agentPoolProfiles: [{name: system, nodeImageVersion: AKSUbuntu-202605.01.0}]}}
      expect: skip
    - name: someone allows more pods
      desired: {properties: {agentPoolProfiles: [{name: system}]}}
      baseline: {properties: {agentPoolProfiles: [{name: system, maxPods: 30}]}}
      observed: {properties: {agentPoolProfiles: [{name: system, maxPods: 110}]}}
      expect: put

# A pool's own PUT does start and stop it, so a declared powerState counts.
- type: Microsoft.ContainerService/managedClusters/agentPools
  adr: 0038-values-that-another-operation-sets
  preserve:
    - /properties/powerState
    - /properties/nodeImageVersion
  cases:
    - name: the pool is stopped with its cluster
      baseline: {properties: {powerState: {code: Running}}}
      observed: {properties: {powerState: {code: Stopped}}}
      expect: skip
    - name: the pool gets a new image
      apiVersion: "2026-04-01"
      baseline: {properties: {nodeImageVersion: AKSUbuntu-202604.01.0}}
      observed: {properties: {nodeImageVersion: AKSUbuntu-202605.01.0}}
      expect: skip
    - name: someone stops a pool that is declared to run
      desired: {properties: {powerState: {code: Running}}}
      baseline: {properties: {powerState: {code: Running}}}
      observed: {properties: {powerState: {code: Stopped}}}
      expect: put

# A failover takes secondaryType from one database and gives it to the other.
- type: Microsoft.Sql/servers/databases
  adr: 0038-values-that-another-operation-sets
  preserve:
    - {path: /properties/secondaryType, override: true}
  cases:
    - name: the primary becomes a secondary
      baseline: {properties: {}}
      observed: {properties: {secondaryType: Geo}}
      expect: skip
    - name: the secondary becomes the primary
      desired: {properties: {secondaryType: Geo}}
      baseline: {properties: {secondaryType: Geo}}
      observed: {properties: {}}
      expect: skip
    - name: someone turns off zone redundancy
      baseline: {properties: {zoneRedundant: true}}
      observed: {properties: {zoneRedundant: false}}
      expect: put
