# With no parent, a resource goes in the operator's subscription.
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: shop
spec:
  type: Microsoft.Resources/resourceGroups
  apiVersion: "2021-04-01"
  name: shop-rg
  body:
    location: westus2
    tags:
      team: shop
