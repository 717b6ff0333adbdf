# A platform with no subscription ID, tenant ID or ARM ID in it. Try it with: putless demo -f config/samples/stack
# For Azure, change the password and the three names that must be unique.
apiVersion: v1
kind: ConfigMap
metadata:
  name: platform-settings
data:
  nodes: "2"
  workloadIdentity: "true"
  serviceAccount: web
  namespace: shop
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: platform
spec:
  type: Microsoft.Resources/resourceGroups
  apiVersion: "2021-04-01"
  body:
    location: westus2
