# A child before its parent, another subscription, and things that the demo has no use for.
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata: {name: queue, namespace: team-a}
spec:
  type: Microsoft.ServiceBus/namespaces/queues
  apiVersion: "2024-01-01"
  parent: {id: /subscriptions/11111111-2222-3333-4444-555555555555/resourceGroups/platform/providers/Microsoft.ServiceBus/namespaces/bus}
  body: {properties: {maxDeliveryCount: 5}}
  syncPeriod: 12h
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: team-a}
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: vault
  namespace: team-a
  annotations: {putless.dev/reconcile-policy: skip}
spec:
  type: Microsoft.KeyVault/vaults
  apiVersion: "2023-07-01"
  parent: {id: /subscriptions/11111111-2222-3333-4444-555555555555/resourceGroups/platform}
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata: {name: readers, namespace: team-a}
spec:
  type: Microsoft.Authorization/roleAssignments
  apiVersion: "2022-04-01"
  name: 99999999-2222-3333-4444-555555555555
  parent: {name: vault}
  body: {properties: {principalType: Group}}
