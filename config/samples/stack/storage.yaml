apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: uploads
spec:
  type: Microsoft.Storage/storageAccounts
  apiVersion: "2023-05-01"
  name: platformuploads001 # must be unique across Azure
  parent: {name: platform}
  body:
    location: westus2
    kind: StorageV2
    sku: {name: Standard_LRS}
    properties:
      minimumTlsVersion: TLS1_2
      allowBlobPublicAccess: false
  exports:
    - secretName: uploads
      key: connectionString
      action: listKeys
      expression: >-
        'DefaultEndpointsProtocol=https;AccountName=%s;AccountKey=%s'.format([self.name, reply.keys[0].value])
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: platform-logs
spec:
  type: Microsoft.OperationalInsights/workspaces
  apiVersion: "2023-09-01"
  parent: {name: platform}
  body:
    location: westus2
    properties:
      sku: {name: PerGB2018}
      retentionInDays: 30
  exports:
    - {secretName: platform-logs, key: workspaceId, path: /properties/customerId}
    - {secretName: platform-logs, key: sharedKey, action: sharedKeys, path: /primarySharedKey}
