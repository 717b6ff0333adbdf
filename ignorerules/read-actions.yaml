# POSTs that only read, although their names do not start with list. An export may call them.

- type: Microsoft.OperationalInsights/workspaces
  adr: 0029-expressions
  readActions: [sharedKeys]

- type: Microsoft.DocumentDB/databaseAccounts
  adr: 0029-expressions
  readActions: [readonlykeys]

- type: Microsoft.NotificationHubs/namespaces/notificationHubs
  adr: 0029-expressions
  readActions: [pnsCredentials]

- type: Microsoft.HDInsight/clusters
  adr: 0029-expressions
  readActions: [getGatewaySettings]
