# Counts that a service raises and lowers, where the request turns that on.

- type: Microsoft.ContainerService/managedClusters/agentPools
  adr: 0006-counts-that-a-service-scales
  preserve:
    - {path: /properties/count, override: true, when: {path: /properties/enableAutoScaling}}
  cases:
    - name: the autoscaler adds nodes
      desired: {properties: {count: 3, enableAutoScaling: true}}
      baseline: {properties: {count: 3, enableAutoScaling: true}}
      observed: {properties: {count: 5, enableAutoScaling: true}}
      expect: skip
    - name: someone turns the autoscaler off
      desired: {properties: {count: 3, enableAutoScaling: true}}
      baseline: {properties: {count: 3, enableAutoScaling: true}}
      observed: {properties: {count: 5, enableAutoScaling: false}}
      expect: put
    - name: someone scales a fixed pool
      desired: {properties: {count: 3, enableAutoScaling: false}}
      baseline: {properties: {count: 3, enableAutoScaling: false}}
      observed: {properties: {count: 5, enableAutoScaling: false}}
      expect: put

- type: Microsoft.ContainerService/managedClusters
  adr: 0006-counts-that-a-service-scales
  preserve:
    - path: /properties/agentPoolProfiles/*/count
      override: true
      when: {path: /properties/agentPoolProfiles/*/enableAutoScaling}
  cases:
    - name: the autoscaler adds nodes to its pool
      desired: {properties: {agentPoolProfiles: [{name: fixed, count: 1}, {name: auto, count: 1, enableAutoScaling: true}]}}
      baseline: {properties: {agentPoolProfiles: [{name: fixed, count: 1}, {name: auto, count: 1, enableAutoScaling: true}]}}
      observed: {properties: {agentPoolProfiles: [{name: fixed, count: 1}, {name: auto, count: 4, enableAutoScaling: true}]}}
      expect: skip
    - name: someone scales the fixed pool beside it
      desired: {properties: {agentPoolProfiles: [{name: fixed, count: 1}, {name: auto, count: 1, enableAutoScaling: true}]}}
      baseline: {properties: {agentPoolProfiles: [{name: fixed, count: 1}, {name: auto, count: 1, enableAutoScaling: true}]}}
      observed: {properties: {agentPoolProfiles: [{name: fixed, count: 4}, {name: auto, count: 1, enableAutoScaling: true}]}}
      expect: put

- type: Microsoft.Kusto/clusters
  adr: 0006-counts-that-a-service-scales
  preserve:
    - {path: /sku/capacity, override: true, when: {path: /properties/optimizedAutoscale/isEnabled}}
  cases:
    - name: optimized autoscale adds instances
      desired: {sku: {capacity: 2}, properties: {optimizedAutoscale: {isEnabled: true}}}
      baseline: {sku: {capacity: 2}}
      observed: {sku: {capacity: 6}}
      expect: skip
    - name: someone scales a fixed cluster
      desired: {sku: {name: Standard_E8ads_v5}}
      baseline: {sku: {name: Standard_E8ads_v5, capacity: 2}}
      observed: {sku: {name: Standard_E8ads_v5, capacity: 6}}
      expect: put

- type: Microsoft.Synapse/workspaces/bigDataPools
  adr: 0006-counts-that-a-service-scales
  preserve:
    - {path: /properties/nodeCount, override: true, when: {path: /properties/autoScale/enabled}}
  cases:
    - name: the pool scales within its bounds
      desired: {properties: {nodeCount: 3, autoScale: {enabled: true}}}
      baseline: {properties: {nodeCount: 3, autoScale: {enabled: true, maxNodeCount: 10}}}
      observed: {properties: {nodeCount: 8, autoScale: {enabled: true, maxNodeCount: 10}}}
      expect: skip
    - name: someone raises the bound
      desired: {properties: {nodeCount: 3, autoScale: {enabled: true}}}
      baseline: {properties: {nodeCount: 3, autoScale: {enabled: true, maxNodeCount: 10}}}
      observed: {properties: {nodeCount: 8, autoScale: {enabled: true, maxNodeCount: 40}}}
      expect: put

# A role scales by load or by schedule. Neither has a switch, so each is known by a field that it needs.
- type: Microsoft.HDInsight/clusters
  adr: 0006-counts-that-a-service-scales
  preserve:
    - path: /properties/computeProfile/roles/*/targetInstanceCount
      override: true
      when: {path: /properties/computeProfile/roles/*/autoscale/capacity/maxInstanceCount}
    - path: /properties/computeProfile/roles/*/targetInstanceCount
      override: true
      when: {path: /properties/computeProfile/roles/*/autoscale/recurrence/timeZone}
  cases:
    - name: workers scale by load
      desired:
        properties: {computeProfile: {roles: [{name: workernode, targetInstanceCount: 3, autoscale: {capacity: {maxInstanceCount: 9}}}]}}
      baseline: {properties: {computeProfile: {roles: [{name: workernode, targetInstanceCount: 3}]}}}
      observed: {properties: {computeProfile: {roles: [{name: workernode, targetInstanceCount: 7}]}}}
      expect: skip
    - name: workers scale by schedule
      desired:
        properties: {computeProfile: {roles: [{name: workernode, targetInstanceCount: 3, autoscale: {recurrence: {timeZone: UTC}}}]}}
      baseline: {properties: {computeProfile: {roles: [{name: workernode, targetInstanceCount: 3}]}}}
      observed: {properties: {computeProfile: {roles: [{name: workernode, targetInstanceCount: 7}]}}}
      expect: skip
    - name: someone resizes a fixed role
      desired: {properties: {computeProfile: {roles: [{name: workernode, targetInstanceCount: 3}]}}}
      baseline: {properties: {computeProfile: {roles: [{name: workernode, targetInstanceCount: 3}]}}}
      observed: {properties: {computeProfile: {roles: [{name: workernode, targetInstanceCount: 7}]}}}
      expect: put

- type: Microsoft.DBforMySQL/flexibleServers
  adr: 0006-counts-that-a-service-scales
  preserve:
    - path: /properties/storage/iops
      override: true
      when: {path: /properties/storage/autoIoScaling, oneOf: [Enabled]}
  cases:
    - name: the server takes more IOPS
      desired: {properties: {storage: {iops: 360, autoIoScaling: Enabled}}}
      baseline: {properties: {storage: {iops: 360}}}
      observed: {properties: {storage: {iops: 900}}}
      expect: skip
    - name: someone changes it where that is off
      desired: {properties: {storage: {iops: 360, autoIoScaling: Disabled}}}
      baseline: {properties: {storage: {iops: 360}}}
      observed: {properties: {storage: {iops: 900}}}
      expect: put
