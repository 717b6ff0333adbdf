apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: assets
spec:
  type: Microsoft.Storage/storageAccounts
  apiVersion: "2023-05-01"
  name: shopassets001 # must be unique across Azure
  parent:
    name: shop
  body:
    location: westus2
    kind: StorageV2
    sku:
      name: Standard_LRS
    tags:
      team: shop
    properties:
      accessTier: Hot
      allowBlobPublicAccess: false
      minimumTlsVersion: TLS1_2
      supportsHttpsTrafficOnly: true
