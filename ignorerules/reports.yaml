# Health, usage and progress that a service reports, where the generated rules doubt the flag or find none.

- type: [Microsoft.Web/sites, Microsoft.Web/sites/slots]
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/availabilityState
    - /properties/contentAvailabilityState
    - /properties/runtimeAvailabilityState
    - /properties/usageState
  cases:
    - name: the app runs into its quota
      baseline:
        properties: {availabilityState: Normal, contentAvailabilityState: Normal, runtimeAvailabilityState: Normal, usageState: Normal}
      observed:
        properties: {availabilityState: Limited, contentAvailabilityState: Limited, runtimeAvailabilityState: Degraded, usageState: Exceeded}
      expect: skip
    - name: someone disables the app
      baseline: {properties: {enabled: true}}
      observed: {properties: {enabled: false}}
      expect: put

# The number of workers that was asked for is /sku/capacity.
- type: Microsoft.Web/serverfarms
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/status
    - /properties/currentNumberOfWorkers
    - /properties/currentNumberOfZonesUtilized
  cases:
    - name: the workers come up
      baseline: {properties: {status: Pending, currentNumberOfWorkers: 1, currentNumberOfZonesUtilized: 1}}
      observed: {properties: {status: Ready, currentNumberOfWorkers: 2, currentNumberOfZonesUtilized: 2}}
      expect: skip
    - name: someone raises the burst limit
      baseline: {properties: {maximumElasticWorkerCount: 1}}
      observed: {properties: {maximumElasticWorkerCount: 20}}
      expect: put

# Early api-versions accept a status. On a queue, topic or event hub it is a switch in all of them.
- type: [Microsoft.EventHub/namespaces, Microsoft.ServiceBus/namespaces]
  apiVersion: ["2017-*", "2018-*", "202*"]
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/status
  cases:
    - name: the namespace becomes active
      apiVersion: "2024-01-01"
      baseline: {properties: {status: Activating}}
      observed: {properties: {status: Active}}
      expect: skip
    - name: someone allows shared keys
      apiVersion: "2024-01-01"
      baseline: {properties: {disableLocalAuth: true}}
      observed: {properties: {disableLocalAuth: false}}
      expect: put

- type: [Microsoft.DBforMySQL/flexibleServers, Microsoft.DBforPostgreSQL/flexibleServers]
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/haState
    - /properties/replica/replicationState
  cases:
    - name: the standby and the replica catch up
      baseline: {properties: {haState: CreatingStandby, replica: {replicationState: Catchup}}}
      observed: {properties: {haState: Healthy, replica: {replicationState: Active}}}
      expect: skip
    - name: someone removes the standby
      baseline: {properties: {haEnabled: Enabled}}
      observed: {properties: {haEnabled: Disabled}}
      expect: put

- type: [Microsoft.DBforMySQL/servers/virtualNetworkRules, Microsoft.DBforPostgreSQL/servers/virtualNetworkRules]
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/state
  cases:
    - name: the rule takes effect
      baseline: {properties: {state: InProgress}}
      observed: {properties: {state: Ready}}
      expect: skip
    - name: someone lets another subnet in
      baseline: {properties: {virtualNetworkSubnetId: apps}}
      observed: {properties: {virtualNetworkSubnetId: guests}}
      expect: put

- type: Microsoft.DocumentDB/databaseAccounts/sqlDatabases/containers
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/resource/statistics
  cases:
    - name: documents are written
      baseline: {properties: {resource: {statistics: [{documentCount: 0}]}}}
      observed: {properties: {resource: {statistics: [{documentCount: 900}]}}}
      expect: skip
    - name: someone lets documents expire
      baseline: {properties: {resource: {defaultTtl: -1}}}
      observed: {properties: {resource: {defaultTtl: 60}}}
      expect: put

- type: Microsoft.DataFactory/factories
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/factoryStatistics
  cases:
    - name: a pipeline is added
      baseline: {properties: {factoryStatistics: {totalResourceCount: 0}}}
      observed: {properties: {factoryStatistics: {totalResourceCount: 1}}}
      expect: skip
    - name: someone opens it to the internet
      baseline: {properties: {publicNetworkAccess: Disabled}}
      observed: {properties: {publicNetworkAccess: Enabled}}
      expect: put

- type: Microsoft.HDInsight/clusters
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/clusterState
    - /properties/quotaInfo
  cases:
    - name: the cluster reports
      baseline: {properties: {clusterState: Operational, quotaInfo: {coresUsed: 20}}}
      observed: {properties: {clusterState: Running, quotaInfo: {coresUsed: 36}}}
      expect: skip
    - name: someone allows an older TLS
      baseline: {properties: {minSupportedTlsVersion: "1.2"}}
      observed: {properties: {minSupportedTlsVersion: "1.0"}}
      expect: put

- type: Microsoft.Batch/batchAccounts
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/autoStorage/lastKeySync
  cases:
    - name: the storage keys are read again
      baseline: {properties: {autoStorage: {lastKeySync: "2025-01-01T00:00:00Z"}}}
      observed: {properties: {autoStorage: {lastKeySync: "2025-02-01T00:00:00Z"}}}
      expect: skip
    - name: someone links other storage
      baseline: {properties: {autoStorage: {storageAccountId: ours}}}
      observed: {properties: {autoStorage: {storageAccountId: theirs}}}
      expect: put

- type:
    - Microsoft.ApiManagement/service/namedValues
    - Microsoft.ApiManagement/service/certificates
    - Microsoft.ApiManagement/service/workspaces/namedValues
    - Microsoft.ApiManagement/service/workspaces/certificates
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/keyVault/lastStatus
  cases:
    - name: the service reads the vault again
      baseline: {properties: {keyVault: {lastStatus: {timeStampUtc: "2025-01-01T00:00:00Z"}}}}
      observed: {properties: {keyVault: {lastStatus: {timeStampUtc: "2025-02-01T00:00:00Z"}}}}
      expect: skip
    - name: someone points it at another secret
      baseline: {properties: {keyVault: {secretIdentifier: ours}}}
      observed: {properties: {keyVault: {secretIdentifier: theirs}}}
      expect: put

- type: Microsoft.ContainerService/fleets/members
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/status
  cases:
    - name: the member reports an operation
      baseline: {properties: {status: {lastOperationId: a}}}
      observed: {properties: {status: {lastOperationId: b}}}
      expect: skip
    - name: someone moves it to another update group
      baseline: {properties: {group: canary}}
      observed: {properties: {group: rest}}
      expect: put

- type: Microsoft.App/managedEnvironments
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/daprConfiguration/version
    - /properties/kedaConfiguration/version
  cases:
    - name: Azure upgrades its add-ons
      baseline: {properties: {daprConfiguration: {version: 1.12.5}, kedaConfiguration: {version: 2.14.0}}}
      observed: {properties: {daprConfiguration: {version: 1.13.6}, kedaConfiguration: {version: 2.15.1}}}
      expect: skip
    - name: someone turns mutual TLS off
      baseline: {properties: {peerAuthentication: {mtls: {enabled: true}}}}
      observed: {properties: {peerAuthentication: {mtls: {enabled: false}}}}
      expect: put

- type: Microsoft.App/jobs
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/outboundIpAddresses
  cases:
    - name: Azure adds an outbound address
      baseline: {properties: {outboundIpAddresses: [192.0.2.1]}}
      observed: {properties: {outboundIpAddresses: [192.0.2.1, 192.0.2.2]}}
      expect: skip
    - name: someone changes the timeout
      baseline: {properties: {configuration: {replicaTimeout: 60}}}
      observed: {properties: {configuration: {replicaTimeout: 600}}}
      expect: put

- type: Microsoft.Network/virtualNetworks
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/virtualNetworkPeerings/*/properties/peeringState
  cases:
    - name: the other side of a declared peering peers back
      desired: {properties: {virtualNetworkPeerings: [{name: hub}]}}
      baseline: {properties: {virtualNetworkPeerings: [{name: hub, properties: {peeringState: Initiated}}]}}
      observed: {properties: {virtualNetworkPeerings: [{name: hub, properties: {peeringState: Connected}}]}}
      expect: skip
    - name: someone allows forwarded traffic
      desired: {properties: {virtualNetworkPeerings: [{name: hub}]}}
      baseline: {properties: {virtualNetworkPeerings: [{name: hub, properties: {allowForwardedTraffic: false}}]}}
      observed: {properties: {virtualNetworkPeerings: [{name: hub, properties: {allowForwardedTraffic: true}}]}}
      expect: put

- type: Microsoft.Network/virtualNetworkGateways
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/vpnClientConfiguration/vpnClientConnectionHealth
  cases:
    - name: clients connect
      baseline: {properties: {vpnClientConfiguration: {vpnClientConnectionHealth: {vpnClientConnectionsCount: 0}}}}
      observed: {properties: {vpnClientConfiguration: {vpnClientConnectionHealth: {vpnClientConnectionsCount: 4}}}}
      expect: skip
    - name: someone trusts another tenant
      baseline: {properties: {vpnClientConfiguration: {aadTenant: ours}}}
      observed: {properties: {vpnClientConfiguration: {aadTenant: theirs}}}
      expect: put

- type: Microsoft.Network/networkWatchers/connectionMonitors
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/monitoringStatus
    - /properties/startTime
  cases:
    - name: the monitor starts
      baseline: {properties: {monitoringStatus: NotStarted, startTime: "2025-01-01T00:00:00Z"}}
      observed: {properties: {monitoringStatus: Running, startTime: "2025-02-01T00:00:00Z"}}
      expect: skip
    - name: someone changes the interval
      baseline: {properties: {monitoringIntervalInSeconds: 60}}
      observed: {properties: {monitoringIntervalInSeconds: 600}}
      expect: put

- type: Microsoft.RecoveryServices/vaults/backupFabrics/protectionContainers/protectedItems
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/lastBackupStatus
    - /properties/lastBackupTime
    - /properties/lastRecoveryPoint
  cases:
    - name: a backup runs
      baseline:
        properties: {lastBackupStatus: Failed, lastBackupTime: "2025-01-01T00:00:00Z", lastRecoveryPoint: "2025-01-01T00:00:00Z"}
      observed:
        properties: {lastBackupStatus: Completed, lastBackupTime: "2025-02-01T00:00:00Z", lastRecoveryPoint: "2025-02-01T00:00:00Z"}
      expect: skip
    - name: someone stops the backups
      baseline: {properties: {protectionState: Protected}}
      observed: {properties: {protectionState: ProtectionStopped}}
      expect: put

- type: Microsoft.Consumption/budgets
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/currentSpend
    - /properties/forecastSpend
  cases:
    - name: money is spent
      baseline: {properties: {currentSpend: {amount: 10}, forecastSpend: {amount: 90}}}
      observed: {properties: {currentSpend: {amount: 12}, forecastSpend: {amount: 95}}}
      expect: skip
    - name: someone raises the budget
      baseline: {properties: {amount: 100}}
      observed: {properties: {amount: 1000}}
      expect: put

# A running job refuses every PUT. The call that starts it also sets where its output starts.
- type: Microsoft.StreamAnalytics/streamingjobs
  adr: 0014-status-and-timestamps
  ignore:
    - /properties/jobState
    - /properties/lastOutputEventTime
  preserve:
    - /properties/outputStartMode
    - /properties/outputStartTime
  cases:
    - name: the job is started, and writes output
      baseline: {properties: {jobState: Created}}
      observed:
        properties:
          jobState: Running
          lastOutputEventTime: "2026-01-01T00:15:00Z"
          outputStartMode: JobStartTime
          outputStartTime: "2026-01-01T00:00:00Z"
      expect: skip
    - name: someone changes what it does with bad output
      baseline: {properties: {outputErrorPolicy: Stop}}
      observed: {properties: {outputErrorPolicy: Drop}}
      expect: put

# The schemas flag it, and recorded PUTs set it all the same. So a PUT carries it.
- type: Microsoft.SignalRService/signalR
  adr: 0039-read-only-and-write-only
  preserve:
    - /properties/hostNamePrefix
  cases:
    - name: the prefix is filled in
      baseline: {properties: {}}
      observed: {properties: {hostNamePrefix: chat}}
      expect: skip
    - name: someone turns off the use of keys
      baseline: {properties: {disableLocalAuth: false}}
      observed: {properties: {disableLocalAuth: true}}
      expect: put
