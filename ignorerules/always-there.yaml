# What the schemas do not tell about the types that come with their parent. The generated rules have the rest.

# A service fills these in under names of its own, which the schemas do not list. None has a DELETE.
- type:
    - Microsoft.DBforMariaDB/servers/configurations
    - Microsoft.DBforMySQL/flexibleServers/configurations
    - Microsoft.DBforMySQL/servers/configurations
    - Microsoft.DBforPostgreSQL/flexibleServers/configurations
    - Microsoft.DBforPostgreSQL/serverGroupsv2/coordinatorConfigurations
    - Microsoft.DBforPostgreSQL/serverGroupsv2/nodeConfigurations
    - Microsoft.DBforPostgreSQL/servers/configurations
    - Microsoft.Insights/components/ProactiveDetectionConfigs
    - Microsoft.Sql/servers/advisors
    - Microsoft.Sql/servers/databases/advisors
  adr: 0034-resources-that-always-exist
  noDelete: true

# Of a web app's settings, only the one named backup has a DELETE. An object for that one sets noDelete to false.
- type: [Microsoft.Web/sites/config, Microsoft.Web/sites/slots/config]
  adr: 0034-resources-that-always-exist
  noDelete: true

# This has gained a DELETE since the Swagger that the generated rules come from.
- type: Microsoft.Sql/managedInstances/databases/backupLongTermRetentionPolicies
  adr: 0034-resources-that-always-exist
  noDelete: false
  comesWithParent: true

# These have a fixed name, but are whole machines, clusters, orders or migrations. One that exists is somebody's own.
- type:
    - Microsoft.AwsConnector/ec2Instances
    - Microsoft.AwsConnector/eksClusters
    - Microsoft.AzureStackHCI/virtualMachineInstances
    - Microsoft.Billing/billingAccounts/migrations
    - Microsoft.Cache/redisEnterprise/migrations
    - Microsoft.ConnectedVMwarevSphere/virtualMachineInstances
    - Microsoft.DataBoxEdge/dataBoxEdgeDevices/orders
    - Microsoft.Education/labs
    - Microsoft.HybridContainerService/provisionedClusterInstances
    - Microsoft.ScVmm/virtualMachineInstances
    - Microsoft.ServiceBus/namespaces/migrationConfigurations
    - Microsoft.Workloads/phpWorkloads/wordpressInstances
  adr: 0034-resources-that-always-exist
  comesWithParent: false

# Writing over one of these would lock a database's present administrator out.
- type:
    - Microsoft.DBforMySQL/flexibleServers/administrators
    - Microsoft.DBforMySQL/servers/administrators
    - Microsoft.DBforPostgreSQL/servers/administrators
    - Microsoft.Sql/managedInstances/administrators
    - Microsoft.Sql/servers/administrators
    - Microsoft.Synapse/workspaces/administrators
    - Microsoft.Synapse/workspaces/sqlAdministrators
  adr: 0034-resources-that-always-exist
  comesWithParent: false
