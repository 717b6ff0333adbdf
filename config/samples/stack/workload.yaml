# An identity that a service account in the cluster can take on, and a vault whose secrets it may read.
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: web-identity
spec:
  type: Microsoft.ManagedIdentity/userAssignedIdentities
  apiVersion: "2023-01-31"
  parent: {name: platform}
  body:
    location: westus2
  exports:
    - {configMapName: web-identity, key: AZURE_CLIENT_ID, path: /properties/clientId}
    - {configMapName: web-identity, key: AZURE_TENANT_ID, path: /properties/tenantId}
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: web-federation
spec:
  type: Microsoft.ManagedIdentity/userAssignedIdentities/federatedIdentityCredentials
  apiVersion: "2023-01-31"
  parent: {name: web-identity}
  inputs:
    - {name: ns, configMapKeyRef: {name: platform-settings, key: namespace}}
    - {name: account, configMapKeyRef: {name: platform-settings, key: serviceAccount}}
  body:
    properties:
      audiences: ["api://AzureADTokenExchange"]
  valuesFrom:
    - path: /properties/issuer
      resourceRef: {name: cluster, path: /properties/oidcIssuerProfile/issuerURL}
    - path: /properties/subject
      expression: "'system:serviceaccount:' + inputs.ns + ':' + inputs.account"
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: vault
spec:
  type: Microsoft.KeyVault/vaults
  apiVersion: "2023-07-01"
  name: platform-vault-001 # must be unique across Azure
  parent: {name: platform}
  body:
    location: westus2
    properties:
      sku: {family: A, name: standard}
      enableRbacAuthorization: true
  valuesFrom:
    - path: /properties/tenantId
      resourceRef: {name: web-identity, path: /properties/tenantId}
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: web-reads-vault
spec:
  type: Microsoft.Authorization/roleAssignments
  apiVersion: "2022-04-01"
  parent: {name: vault}
  nameFrom:
    expression: guid(self.parentId, inputs.identity, 'Key Vault Secrets User')
  inputs:
    - {name: identity, resourceRef: {name: web-identity, path: /id}}
  body:
    properties:
      principalType: ServicePrincipal
  valuesFrom:
    - path: /properties/principalId
      resourceRef: {name: web-identity, path: /properties/principalId}
    - path: /properties/roleDefinitionId
      expression: >-
        '/subscriptions/' + self.subscriptionId + '/providers/Microsoft.Authorization/roleDefinitions/4633458b-17de-408a-b874-0445c86b69e6'
