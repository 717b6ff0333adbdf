# Single elements that belong to someone else, in arrays that otherwise count.

# Without the condition, a request that says nothing of the firewall would be sent with half of one.
- type: Microsoft.Storage/storageAccounts
  adr: 0022-elements-that-belong-to-someone-else
  preserve:
    - path: /properties/networkAcls/resourceAccessRules/*
      where: {path: /resourceId, like: /subscriptions/*/providers/Microsoft.Security/datascanners/*}
      when: {path: /properties/networkAcls/defaultAction}
  cases:
    - name: Defender adds its scanner
      desired: {properties: {networkAcls: {defaultAction: Deny}}}
      baseline: {properties: {networkAcls: {resourceAccessRules: []}}}
      observed:
        properties:
          networkAcls: {resourceAccessRules: [{resourceId: /subscriptions/s/providers/Microsoft.Security/datascanners/StorageDataScanner}]}
      expect: skip
    - name: a stranger is let in beside it
      desired: {properties: {networkAcls: {defaultAction: Deny}}}
      baseline:
        properties:
          networkAcls: {resourceAccessRules: [{resourceId: /subscriptions/s/providers/Microsoft.Security/datascanners/StorageDataScanner}]}
      observed:
        properties:
          networkAcls:
            resourceAccessRules:
              - {resourceId: /subscriptions/s/providers/Microsoft.Security/datascanners/StorageDataScanner}
              - {resourceId: /subscriptions/s/resourceGroups/g/providers/Microsoft.Synapse/workspaces/w}
      expect: put

# A cluster must be created with a pool, so its request cannot leave the whole collection out.
- type: Microsoft.ContainerService/managedClusters
  adr: 0022-elements-that-belong-to-someone-else
  preserve:
    - /properties/agentPoolProfiles/*
  cases:
    - name: a pool is made as a resource of its own
      desired: {properties: {agentPoolProfiles: [{name: system, count: 2}]}}
      baseline: {properties: {agentPoolProfiles: [{name: system, count: 2}]}}
      observed: {properties: {agentPoolProfiles: [{name: system, count: 2}, {name: batch, count: 1}]}}
      expect: skip
    - name: the declared pool is scaled
      desired: {properties: {agentPoolProfiles: [{name: system, count: 2}]}}
      baseline: {properties: {agentPoolProfiles: [{name: system, count: 2}, {name: batch, count: 1}]}}
      observed: {properties: {agentPoolProfiles: [{name: system, count: 5}, {name: batch, count: 1}]}}
      expect: put
    - name: the declared pool is deleted
      desired: {properties: {agentPoolProfiles: [{name: system, count: 2}]}}
      baseline: {properties: {agentPoolProfiles: [{name: system, count: 2}, {name: batch, count: 1}]}}
      observed: {properties: {agentPoolProfiles: [{name: batch, count: 1}]}}
      expect: put

# What a service needs in the subnet that is delegated to it, and just-in-time access to virtual machines.
- type: Microsoft.Network/networkSecurityGroups
  adr: 0022-elements-that-belong-to-someone-else
  preserve:
    - {path: /properties/securityRules/*, where: {path: /name, like: Microsoft.Databricks-workspaces_UseOnly_*}}
    - {path: /properties/securityRules/*, where: {path: /name, like: Microsoft.Sql-managedInstances_UseOnly_*}}
    - {path: /properties/securityRules/*, where: {path: /name, like: MicrosoftDefenderForCloud-JITRule*}}
    - {path: /properties/securityRules/*, where: {path: /name, like: SecurityCenter-JITRule*}}
  cases:
    - name: the services add theirs to the declared ones
      desired: {properties: {securityRules: [{name: mine}]}}
      baseline: {properties: {securityRules: [{name: mine}]}}
      observed:
        properties:
          securityRules:
            - {name: mine}
            - {name: Microsoft.Databricks-workspaces_UseOnly_databricks-worker-to-sql}
            - {name: Microsoft.Sql-managedInstances_UseOnly_mi-healthprobe-in}
            - {name: MicrosoftDefenderForCloud-JITRule_1}
            - {name: SecurityCenter-JITRule_1}
      expect: skip
    - name: a stranger adds one beside them
      desired: {properties: {securityRules: [{name: mine}]}}
      baseline: {properties: {securityRules: [{name: mine}, {name: Microsoft.Databricks-workspaces_UseOnly_databricks-worker-to-sql}]}}
      observed:
        properties:
          securityRules: [{name: mine}, {name: Microsoft.Databricks-workspaces_UseOnly_databricks-worker-to-sql}, {name: stray}]
      expect: put

# With kubenet, AKS routes the pods of each node.
- type: Microsoft.Network/routeTables
  adr: 0022-elements-that-belong-to-someone-else
  preserve:
    - {path: /properties/routes/*, where: {path: /name, like: Microsoft.Sql-managedInstances_UseOnly_*}}
    - {path: /properties/routes/*, where: {path: /name, like: aks-*-vmss*}}
  cases:
    - name: the services add theirs to the declared ones
      desired: {properties: {routes: [{name: mine}]}}
      baseline: {properties: {routes: [{name: mine}]}}
      observed:
        properties:
          routes:
            - {name: mine}
            - {name: Microsoft.Sql-managedInstances_UseOnly_mi-Storage}
            - {name: aks-system-12345678-vmss000000____102440024}
      expect: skip
    - name: a stranger adds one beside them
      desired: {properties: {routes: [{name: mine}]}}
      baseline: {properties: {routes: [{name: mine}, {name: Microsoft.Sql-managedInstances_UseOnly_mi-Storage}]}}
      observed: {properties: {routes: [{name: mine}, {name: Microsoft.Sql-managedInstances_UseOnly_mi-Storage}, {name: stray}]}}
      expect: put
