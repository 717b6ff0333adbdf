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

- type: [Microsoft.DBforMySQL/servers, Microsoft.DBforMariaDB/servers, Microsoft.DBforPostgreSQL/servers]
  adr: 0007-values-that-only-grow
  preserve:
    - path: /properties/storageProfile/storageMB
      override: true
      ifGreater: true
      when: {path: /properties/storageProfile/storageAutogrow, oneOf: [Enabled]}
  cases:
    - name: the disk grows
      desired: {properties: {storageProfile: {storageMB: 5120, storageAutogrow: Enabled}}}
      baseline: {properties: {storageProfile: {storageMB: 5120}}}
      observed: {properties: {storageProfile: {storageMB: 10240}}}
      expect: skip
    - name: someone changes it where that is off
      desired: {properties: {storageProfile: {storageMB: 5120, storageAutogrow: Disabled}}}
      baseline: {properties: {storageProfile: {storageMB: 5120}}}
      observed: {properties: {storageProfile: {storageMB: 10240}}}
      expect: put

- type: Microsoft.ElasticSan/elasticSans
  adr: 0007-values-that-only-grow
  preserve:
    - path: /properties/extendedCapacitySizeTiB
      override: true
      ifGreater: true
      when: {path: /properties/autoScaleProperties/scaleUpProperties/autoScalePolicyEnforcement, oneOf: [Enabled]}
  cases:
    - name: the capacity grows
      desired: {properties: {extendedCapacitySizeTiB: 1, autoScaleProperties: {scaleUpProperties: {autoScalePolicyEnforcement: Enabled}}}}
      baseline: {properties: {extendedCapacitySizeTiB: 1}}
      observed: {properties: {extendedCapacitySizeTiB: 3}}
      expect: skip
    - name: someone changes it where that is off
      desired: {properties: {extendedCapacitySizeTiB: 1, autoScaleProperties: {scaleUpProperties: {autoScalePolicyEnforcement: Disabled}}}}
      baseline: {properties: {extendedCapacitySizeTiB: 1}}
      observed: {properties: {extendedCapacitySizeTiB: 3}}
      expect: put

- type: Microsoft.ServiceFabric/clusters
  adr: 0007-values-that-only-grow
  preserve:
    - path: /properties/clusterCodeVersion
      override: true
      ifGreater: true
      when: {path: /properties/upgradeMode, oneOf: [Automatic]}
  cases:
    - name: the runtime is upgraded
      desired: {properties: {clusterCodeVersion: 10.0.1816.9590, upgradeMode: Automatic}}
      baseline: {properties: {clusterCodeVersion: 10.0.1816.9590}}
      observed: {properties: {clusterCodeVersion: 10.1.1541.9590}}
      expect: skip
    - name: someone changes it where that is off
      desired: {properties: {clusterCodeVersion: 10.0.1816.9590, upgradeMode: Manual}}
      baseline: {properties: {clusterCodeVersion: 10.0.1816.9590}}
      observed: {properties: {clusterCodeVersion: 10.1.1541.9590}}
      expect: put

- type: Microsoft.ServiceFabric/managedClusters
  adr: 0007-values-that-only-grow
  preserve:
    - path: /properties/clusterCodeVersion
      override: true
      ifGreater: true
      when: {path: /properties/clusterUpgradeMode, oneOf: [Automatic]}
  cases:
    - name: the runtime is upgraded
      desired: {properties: {clusterCodeVersion: 10.0.1816.9590, clusterUpgradeMode: Automatic}}
      baseline: {properties: {clusterCodeVersion: 10.0.1816.9590}}
      observed: {properties: {clusterCodeVersion: 10.1.1541.9590}}
      expect: skip
    - name: someone changes it where that is off
      desired: {properties: {clusterCodeVersion: 10.0.1816.9590, clusterUpgradeMode: Manual}}
      baseline: {properties: {clusterCodeVersion: 10.0.1816.9590}}
      observed: {properties: {clusterCodeVersion: 10.1.1541.9590}}
      expect: put

- type: Microsoft.KubernetesConfiguration/extensions
  adr: 0007-values-that-only-grow
  preserve:
    - path: /properties/version
      override: true
      ifGreater: true
      when: {path: /properties/autoUpgradeMinorVersion}
  cases:
    - name: the extension is upgraded
      desired: {properties: {version: 1.8.0, autoUpgradeMinorVersion: true}}
      baseline: {properties: {version: 1.8.0}}
      observed: {properties: {version: 1.9.1}}
      expect: skip
    - name: someone changes it where that is off
      desired: {properties: {version: 1.8.0, autoUpgradeMinorVersion: false}}
      baseline: {properties: {version: 1.8.0}}
      observed: {properties: {version: 1.9.1}}
      expect: put

# A pool is upgraded with its cluster, whose request a pool's rule cannot see. So the rule has no condition.
- type: Microsoft.ContainerService/managedClusters/agentPools
  adr: 0007-values-that-only-grow
  preserve:
    - {path: /properties/orchestratorVersion, override: true, ifGreater: true}
  cases:
    - name: the pool is upgraded with its cluster
      baseline: {properties: {orchestratorVersion: 1.29.4}}
      observed: {properties: {orchestratorVersion: 1.30.2}}
      expect: skip
    - name: so is one whose version is declared
      desired: {properties: {orchestratorVersion: 1.29.4}}
      baseline: {properties: {orchestratorVersion: 1.29.4}}
      observed: {properties: {orchestratorVersion: 1.30.2}}
      expect: skip
    - name: someone takes the pool below the declared version
      desired: {properties: {orchestratorVersion: 1.30.2}}
      baseline: {properties: {orchestratorVersion: 1.30.2}}
      observed: {properties: {orchestratorVersion: 1.29.4}}
      expect: put
