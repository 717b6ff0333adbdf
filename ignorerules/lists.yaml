# Types whose lists cannot stand in for a GET, in at least one recording.

# Items lack values that the GET has.
- type:
    - Microsoft.Automation/automationAccounts
    - Microsoft.Automation/automationAccounts/runbooks
    - Microsoft.BotService/botServices/connections
    - Microsoft.ContainerInstance/containerGroups
    - Microsoft.ContainerService/managedClusters
    - Microsoft.DataLakeAnalytics/accounts
    - Microsoft.DataProtection/backupVaults/backupInstances/recoveryPoints
    - Microsoft.DBforPostgreSQL/servers
    - Microsoft.DocumentDB/databaseAccounts/gremlinDatabases/graphs
    - Microsoft.DocumentDB/databaseAccounts/sqlDatabases/containers
    - Microsoft.EventHub/namespaces
    - Microsoft.GuestConfiguration/guestConfigurationAssignments
    - Microsoft.ImportExport/jobs
    - Microsoft.Logic/integrationAccounts
    - Microsoft.Media/mediaServices/streamingLocators
    - Microsoft.Network/trafficManagerProfiles
    - Microsoft.Network/vpnGateways/vpnConnections
    - Microsoft.PolicyInsights/policyMetadata
    - Microsoft.RecoveryServices/vaults/backupJobs
    - Microsoft.RecoveryServices/vaults/replicationJobs
    - Microsoft.SignalRService/webPubSub/replicas
  adr: 0027-bulk-reads
  thinList: true

# Items show other values than the GET.
- type:
    - Microsoft.AAD/domainServices
    - Microsoft.ContainerRegistry/registries/replications
    - Microsoft.DataBox/jobs
    - Microsoft.DataProtection/backupVaults/backupInstances
    - Microsoft.HybridCompute/machines
    - Microsoft.Logic/integrationAccounts/maps
    - Microsoft.RecoveryServices/vaults/replicationFabrics
  adr: 0027-bulk-reads
  thinList: true
