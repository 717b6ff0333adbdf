# Values that Azure takes and no GET shows, although the schemas do not say so. The generated rules find more.

# Only a POST lists these, and a PUT that has a siteConfig without them may erase them.
- type: [Microsoft.Web/sites, Microsoft.Web/sites/slots]
  adr: 0039-read-only-and-write-only
  writeOnly:
    - /properties/siteConfig/appSettings
    - /properties/siteConfig/connectionStrings
    - /properties/siteConfig/azureStorageAccounts
    - /properties/hostNameSslStates/*/toUpdate

# A webhook's URL may hold a key, so a GET has only endpointBaseUrl.
- type: [Microsoft.EventGrid/eventSubscriptions, Microsoft.EventGrid/*/eventSubscriptions]
  adr: 0039-read-only-and-write-only
  writeOnly:
    - /properties/destination/properties/endpointUrl
    - /properties/*/destination/properties/endpointUrl
    - /properties/deliveryConfiguration/push/destination/properties/endpointUrl

# Credentials, with what goes with them.
- type: [Microsoft.Devices/IotHubs, Microsoft.Devices/provisioningServices]
  adr: 0039-read-only-and-write-only
  writeOnly: [/properties/authorizationPolicies]

- type: Microsoft.HDInsight/clusters
  adr: 0039-read-only-and-write-only
  writeOnly:
    - /properties/clusterDefinition/configurations
    - /properties/storageProfile/storageaccounts/*/key

- type: Microsoft.MachineLearningServices/workspaces/computes
  adr: 0039-read-only-and-write-only
  writeOnly: [/properties/properties/administratorAccount]

- type: Microsoft.Solutions/applicationDefinitions
  adr: 0039-read-only-and-write-only
  writeOnly: [/properties/packageFileUri]

# A GET shows these only if a query parameter asks for them. An alsoRead rule would watch them, at one more GET a sync.
- type: Microsoft.Compute/virtualMachines
  adr: 0039-read-only-and-write-only
  writeOnly: [/properties/userData]

- type: Microsoft.Compute/virtualMachineScaleSets
  adr: 0039-read-only-and-write-only
  writeOnly: [/properties/virtualMachineProfile/userData]

- type: Microsoft.Insights/workbooks
  adr: 0039-read-only-and-write-only
  writeOnly: [/properties/serializedData]

- type: Microsoft.SqlVirtualMachine/sqlVirtualMachines
  adr: 0039-read-only-and-write-only
  writeOnly:
    - /properties/autoBackupSettings
    - /properties/autoPatchingSettings
    - /properties/keyVaultCredentialSettings
    - /properties/serverConfigurationsManagementSettings
    - /properties/storageConfigurationSettings

# Throughput is set here, and shown by the child throughputSettings.
- type: Microsoft.DocumentDB/databaseAccounts/*
  adr: 0039-read-only-and-write-only
  writeOnly: [/properties/options/*]

# These children take their parent's location, and show none. The wildcard keeps it out of status.notCarried, since nothing is lost.
- type: [Microsoft.DocumentDB/databaseAccounts/*, Microsoft.NotificationHubs/*/authorizationRules]
  adr: 0039-read-only-and-write-only
  writeOnly: [/location*]
