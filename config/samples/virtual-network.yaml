apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: network
spec:
  type: Microsoft.Network/virtualNetworks
  apiVersion: "2024-05-01"
  parent:
    name: shop
  body:
    location: westus2
    properties:
      addressSpace:
        addressPrefixes: [10.20.0.0/16]
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: apps
spec:
  type: Microsoft.Network/virtualNetworks/subnets
  apiVersion: "2024-05-01"
  parent:
    name: network
  body:
    properties:
      addressPrefix: 10.20.1.0/24
