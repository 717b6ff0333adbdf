# PostgreSQL, which only the network can reach, through a private endpoint.
apiVersion: v1
kind: Secret
metadata:
  name: database-admin
stringData:
  password: Replace/this@sample-1
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: database
spec:
  type: Microsoft.DBforPostgreSQL/flexibleServers
  apiVersion: "2024-08-01"
  name: platform-database-001 # must be unique across Azure
  parent: {name: platform}
  inputs:
    - {name: password, secretKeyRef: {name: database-admin, key: password}}
  body:
    location: westus2
    sku: {name: Standard_B1ms, tier: Burstable}
    properties:
      version: "16"
      administratorLogin: shopadmin
      storage: {storageSizeGB: 32}
      network: {publicNetworkAccess: Disabled}
  valuesFrom:
    - path: /properties/administratorLoginPassword
      expression: inputs.password
  exports:
    - secretName: database
      key: url
      expression: >-
        'postgresql://%s:%s@%s:5432/postgres?sslmode=require'.format([
        resource.properties.administratorLogin, urlEncode(inputs.password), resource.properties.fullyQualifiedDomainName])
      metadata:
        labels: {app.kubernetes.io/part-of: shop}
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: database-endpoint
spec:
  type: Microsoft.Network/privateEndpoints
  apiVersion: "2024-05-01"
  parent: {name: platform}
  dependsOn: [{name: endpoints}, {name: database}]
  body:
    location: westus2
    properties:
      privateLinkServiceConnections:
        - name: database
          properties:
            groupIds: [postgresqlServer]
  valuesFrom:
    - path: /properties/subnet/id
      resourceRef: {name: endpoints, path: /id}
    - path: /properties/privateLinkServiceConnections/name=database/properties/privateLinkServiceId
      resourceRef: {name: database, path: /id}
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: database-zone
spec:
  type: Microsoft.Network/privateDnsZones
  apiVersion: "2024-06-01"
  name: privatelink.postgres.database.azure.com
  parent: {name: platform}
  body:
    location: global
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: database-zone-link
spec:
  type: Microsoft.Network/privateDnsZones/virtualNetworkLinks
  apiVersion: "2024-06-01"
  parent: {name: database-zone}
  body:
    location: global
    properties:
      registrationEnabled: false
  valuesFrom:
    - path: /properties/virtualNetwork/id
      resourceRef: {name: platform-net, path: /id}
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: database-records
spec:
  type: Microsoft.Network/privateEndpoints/privateDnsZoneGroups
  apiVersion: "2024-05-01"
  name: default
  parent: {name: database-endpoint}
  body:
    properties:
      privateDnsZoneConfigs:
        - name: postgres
  valuesFrom:
    - path: /properties/privateDnsZoneConfigs/name=postgres/properties/privateDnsZoneId
      resourceRef: {name: database-zone, path: /id}
