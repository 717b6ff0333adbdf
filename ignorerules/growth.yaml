# Sizes and versions that a service only ever raises, where the request turns that on. The declared value is a floor.

- type: [Microsoft.DBforPostgreSQL/flexibleServers, Microsoft.DBforMySQL/flexibleServers]
  adr: 0007-values-that-only-grow
  preserve:
    - path: /properties/storage/storageSizeGB
      override: true
      ifGreater: true
      when: {path: /properties/storage/autoGrow, oneOf: [Enabled]}
  cases:
    - name: the disk grows
      desired: {properties: {storage: {storageSizeGB: 32, autoGrow: Enabled}}}
      baseline: {properties: {storage: {storageSizeGB: 32, autoGrow: Enabled}}}
      observed: {properties: {storage: {storageSizeGB: 64, autoGrow: Enabled}}}
      expect: skip
    - name: someone enlarges a disk that does not grow by itself
      desired: {properties: {storage: {storageSizeGB: 32, autoGrow: Disabled}}}
      baseline: {properties: {storage: {storageSizeGB: 32, autoGrow: Disabled}}}
      observed: {properties: {storage: {storageSizeGB: 64, autoGrow: Disabled}}}
      expect: put

- type: Microsoft.EventHub/namespaces
  adr: 0007-values-that-only-grow
  preserve:
    - {path: /sku/capacity, override: true, ifGreater: true, when: {path: /properties/isAutoInflateEnabled}}
  cases:
    - name: the namespace inflates
      desired: {sku: {capacity: 2}, properties: {isAutoInflateEnabled: true}}
      baseline: {sku: {capacity: 2}}
      observed: {sku: {capacity: 5}}
      expect: skip
    - name: someone scales it below the declared capacity
      desired: {sku: {capacity: 2}, properties: {isAutoInflateEnabled: true}}
      baseline: {sku: {capacity: 2}}
      observed: {sku: {capacity: 1}}
      expect: put

# The node-image channel is left out: it does not change the version of Kubernetes.
- type: Microsoft.ContainerService/managedClusters
  adr: 0007-values-that-only-grow
  preserve:
    - path: /properties/kubernetesVersion
      override: true
      ifGreater: true
      when: {path: /properties/autoUpgradeProfile/upgradeChannel, oneOf: [patch, stable, rapid]}
    - path: /properties/agentPoolProfiles/*/orchestratorVersion
      override: true
      ifGreater: true
      when: {path: /properties/autoUpgradeProfile/upgradeChannel, oneOf: [patch, stable, rapid]}
  cases:
    - name: the channel applies a patch
      desired:
        properties:
          autoUpgradeProfile: {upgradeChannel: patch}
          kubernetesVersion: "1.31"
          agentPoolProfiles: [{name: system, orchestratorVersion: 1.31.9}]
      baseline: {properties: {kubernetesVersion: "1.31", agentPoolProfiles: [{name: system, orchestratorVersion: 1.31.9}]}}
      observed: {properties: {kubernetesVersion: 1.31.10, agentPoolProfiles: [{name: system, orchestratorVersion: 1.31.10}]}}
      expect: skip
    - name: someone upgrades a cluster whose channel does not
      desired: {properties: {autoUpgradeProfile: {upgradeChannel: node-image}, kubernetesVersion: 1.31.9}}
      baseline: {properties: {kubernetesVersion: 1.31.9}}
      observed: {properties: {kubernetesVersion: 1.32.1}}
      expect: put
