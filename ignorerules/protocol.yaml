# Types that are not written, deleted or found absent as ARM's contract says. docs/reference/irregular-types.md explains the keys.

# Deleting the last app of a plan deletes the plan too, unless the DELETE says not to.
- type: [Microsoft.Web/sites, Microsoft.Web/sites/slots]
  adr: 0025-types-that-break-the-contract
  delete:
    query: {deleteEmptyServerFarm: false}

# The parameter is required, and its other value deletes the cluster or the machine that was attached.
- type: Microsoft.MachineLearningServices/workspaces/computes
  adr: 0025-types-that-break-the-contract
  delete:
    query: {underlyingResourceAction: Detach}

# The Swagger requires If-Match.
- type:
    - Microsoft.Storage/storageAccounts/blobServices/containers/immutabilityPolicies
    - Microsoft.Devices/IotHubs/certificates
    - Microsoft.Devices/provisioningServices/certificates
    - Microsoft.ApiManagement/service/*
  adr: 0025-types-that-break-the-contract
  delete: {ifMatch: true}

# Deleting the subscriptions as well cuts off their callers, so it is the object's to ask for.
- type: [Microsoft.ApiManagement/service/products, Microsoft.ApiManagement/service/workspaces/products]
  adr: 0025-types-that-break-the-contract
  permanentErrors:
    - code: ValidationError
      message: existing subscriptions
      cure: "delete the product's subscriptions, or add the rule delete: {query: {deleteSubscriptions: true}}"

# The mode of a creation: a replica, a copy, a restore or a recovery.
# The single servers of MariaDB, MySQL and PostgreSQL are left out, since each PUT of theirs must have a createMode.
- type:
    - Microsoft.AppConfiguration/configurationStores
    - Microsoft.DBforMySQL/flexibleServers
    - Microsoft.DBforPostgreSQL/flexibleServers
    - Microsoft.DocumentDB/databaseAccounts
    - Microsoft.DocumentDB/mongoClusters
    - Microsoft.KeyVault/managedHSMs
    - Microsoft.KeyVault/vaults
    - Microsoft.Sql/managedInstances/databases
    - Microsoft.Sql/servers/databases
    - Microsoft.Synapse/workspaces/sqlPools
  adr: 0025-types-that-break-the-contract
  createOnly: [/properties/createMode]

- type: [Microsoft.ApiManagement/service, Microsoft.CognitiveServices/accounts]
  adr: 0025-types-that-break-the-contract
  createOnly: [/properties/restore]

# An update with another administrator is refused. After creation it is the child administrators/ActiveDirectory.
- type: [Microsoft.Sql/servers, Microsoft.Sql/managedInstances]
  adr: 0025-types-that-break-the-contract
  createOnly: [/properties/administrators]

# An update is checked against the etag in its body.
- type:
    - Microsoft.SecurityInsights/*
    - Microsoft.OperationalInsights/workspaces/dataSources
    - Microsoft.OperationalInsights/workspaces/savedSearches
  adr: 0025-types-that-break-the-contract
  etagInBody: /etag

- type:
    - Microsoft.Consumption/budgets
    - Microsoft.CostManagement/budgets
    - Microsoft.CostManagement/exports
    - Microsoft.CostManagement/views
    - Microsoft.OperationalInsights/workspaces/storageInsightConfigs
  adr: 0025-types-that-break-the-contract
  etagInBody: /eTag

# The Swagger has a GET and a PATCH, and no PUT.
- type:
    - Microsoft.ApiManagement/service/quotas
    - Microsoft.ApiManagement/service/quotas/periods
    - Microsoft.Authorization/roleManagementPolicies
    - Microsoft.Batch/batchAccounts/privateEndpointConnections
    - Microsoft.ContainerRegistry/registries/runs
    - Microsoft.DataFactory/factories/integrationRuntimes/nodes
    - Microsoft.DBforMySQL/flexibleServers/maintenances
    - Microsoft.EventHub/clusters/quotaConfiguration
    - Microsoft.Insights/components/workItemConfigs
    - Microsoft.Sql/servers/automaticTuning
    - Microsoft.Sql/servers/databases/advisors/recommendedActions
    - Microsoft.Sql/servers/databases/automaticTuning
    - Microsoft.Synapse/workspaces/integrationRuntimes/nodes
  adr: 0025-types-that-break-the-contract
  writeWith: PATCH

# Nobody has a role on a group that does not exist.
- type: Microsoft.Management/managementGroups
  adr: 0025-types-that-break-the-contract
  absentOn: {status: 403, code: AuthorizationFailed}

- type:
    - Microsoft.KeyVault/managedHSMs
    - Microsoft.KeyVault/vaults/privateEndpointConnections
    - Microsoft.Relay/namespaces/wcfRelays
  adr: 0025-types-that-break-the-contract
  absentOn: {status: 204}

- type: Microsoft.Storage/storageAccounts/blobServices/containers/immutabilityPolicies
  adr: 0025-types-that-break-the-contract
  absentOn: {status: 200, when: {path: /properties/state, oneOf: [Deleted]}}

- type: Microsoft.Authorization/roleAssignments
  adr: 0025-types-that-break-the-contract
  permanentErrors:
    - code: RoleAssignmentExists
      cure: the principal has this role at this scope under another name. Give the object that assignment's name, or delete that assignment

- type: Microsoft.Authorization/roleDefinitions
  adr: 0025-types-that-break-the-contract
  permanentErrors:
    - code: RoleDefinitionWithSameNameExists
      cure: choose another roleName, or give the object the ID of the role that has it

# A soft-deleted resource holds the name. Key Vault has the code ConflictError for parallel writes too.
- type: [Microsoft.KeyVault/vaults, Microsoft.KeyVault/managedHSMs]
  adr: 0025-types-that-break-the-contract
  permanentErrors:
    - code: ConflictError
      message: deleted
      cure: "choose another name, purge the soft-deleted one, or add the rule recover: [{code: ConflictError, message: deleted, send: {properties: {createMode: recover}}}]"
    - code: VaultAlreadyExists
      cure: "choose another name. If a soft-deleted vault of yours holds it, purge that, or add the rule recover: [{code: VaultAlreadyExists, send: {properties: {createMode: recover}}}]"

- type: Microsoft.CognitiveServices/accounts
  adr: 0025-types-that-break-the-contract
  permanentErrors:
    - code: FlagMustBeSetForRestore
      cure: "choose another name, purge the soft-deleted account, or add the rule recover: [{code: FlagMustBeSetForRestore, send: {properties: {restore: true}}}]"
    - code: CustomDomainInUse
      cure: choose another customSubDomainName, or purge the soft-deleted account that holds it

- type: Microsoft.ApiManagement/service
  adr: 0025-types-that-break-the-contract
  permanentErrors:
    - code: ServiceAlreadyExistsInSoftDeletedState
      cure: "choose another name, purge the soft-deleted service, or add the rule recover: [{code: ServiceAlreadyExistsInSoftDeletedState, send: {properties: {restore: true}}}]"

- type: Microsoft.AppConfiguration/configurationStores
  adr: 0025-types-that-break-the-contract
  permanentErrors:
    - code: NameUnavailable
      cure: "choose another name. If a soft-deleted store of yours holds it, purge that, or add the rule recover: [{code: NameUnavailable, send: {properties: {createMode: Recover}}}]"

- type: Microsoft.MachineLearningServices/workspaces
  adr: 0025-types-that-break-the-contract
  permanentErrors:
    - code: BadRequest
      message: soft-deleted
      cure: choose another name, or recover or purge the soft-deleted workspace in Azure

# Someone else has the name, which is global.
- type: Microsoft.Storage/storageAccounts
  adr: 0025-types-that-break-the-contract
  permanentErrors:
    - {code: StorageAccountAlreadyTaken, cure: "choose another name, which must be unique in all of Azure"}
