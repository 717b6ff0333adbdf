apiVersion: v1
kind: Secret
metadata:
  name: orders-admin
stringData:
  password: Replace-this-sample-1
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: orders
spec:
  type: Microsoft.DBforPostgreSQL/flexibleServers
  apiVersion: "2024-08-01"
  name: shop-orders-001 # must be unique across Azure
  parent:
    name: shop
  body:
    location: westus2
    sku:
      name: Standard_B1ms
      tier: Burstable
    properties:
      version: "16"
      administratorLogin: shopadmin
      storage:
        storageSizeGB: 32
  valuesFrom:
    - path: /properties/administratorLoginPassword
      secretKeyRef:
        name: orders-admin
        key: password
