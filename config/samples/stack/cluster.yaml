apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: cluster-identity
spec:
  type: Microsoft.ManagedIdentity/userAssignedIdentities
  apiVersion: "2023-01-31"
  parent: {name: platform}
  body:
    location: westus2
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: cluster-joins-network
spec:
  type: Microsoft.Authorization/roleAssignments
  apiVersion: "2022-04-01"
  parent: {name: nodes}
  nameFrom:
    expression: guid(self.parentId, inputs.identity, 'Network Contributor')
  inputs:
    - {name: identity, resourceRef: {name: cluster-identity, path: /id}}
  body:
    properties:
      principalType: ServicePrincipal
  valuesFrom:
    - path: /properties/principalId
      resourceRef: {name: cluster-identity, path: /properties/principalId}
    - path: /properties/roleDefinitionId
      expression: >-
        '/subscriptions/' + self.subscriptionId + '/providers/Microsoft.Authorization/roleDefinitions/4d97b98b-1d4f-4787-a291-c67834d212e7'
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: cluster
spec:
  type: Microsoft.ContainerService/managedClusters
  apiVersion: "2024-09-01"
  parent: {name: platform}
  dependsOn: [{name: cluster-joins-network}, {name: cluster-identity}, {name: nodes}]
  inputs:
    - {name: identity, resourceRef: {name: cluster-identity, path: /id}}
    - {name: nodes, configMapKeyRef: {name: platform-settings, key: nodes}}
    - {name: workloadIdentity, configMapKeyRef: {name: platform-settings, key: workloadIdentity}}
  body:
    location: westus2
    identity:
      type: UserAssigned
    properties:
      agentPoolProfiles:
        - {name: system, mode: System, vmSize: Standard_D4ds_v5, osType: Linux}
      networkProfile: {networkPlugin: azure, networkPluginMode: overlay}
      oidcIssuerProfile: {enabled: true}
  valuesFrom:
    - path: /identity/userAssignedIdentities
      expression: "{inputs.identity: {}}"
    - path: /properties/dnsPrefix
      expression: self.resourceGroup + '-' + self.name
    - path: /properties/agentPoolProfiles/name=system/count
      expression: int(inputs.nodes)
    - path: /properties/agentPoolProfiles/name=system/vnetSubnetID
      resourceRef: {name: nodes, path: /id}
    - path: /properties/securityProfile/workloadIdentity/enabled
      expression: bool(inputs.workloadIdentity)
