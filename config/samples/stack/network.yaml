apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: platform-net
spec:
  type: Microsoft.Network/virtualNetworks
  apiVersion: "2024-05-01"
  parent: {name: platform}
  body:
    location: westus2
    properties:
      addressSpace:
        addressPrefixes: [10.30.0.0/16]
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: nodes-nsg
spec:
  type: Microsoft.Network/networkSecurityGroups
  apiVersion: "2024-05-01"
  parent: {name: platform}
  body:
    location: westus2
    properties:
      securityRules:
        - name: https
          properties:
            priority: 100
            direction: Inbound
            access: Allow
            protocol: Tcp
            sourceAddressPrefix: Internet
            sourcePortRange: "*"
            destinationAddressPrefix: "*"
            destinationPortRange: "443"
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: nodes
spec:
  type: Microsoft.Network/virtualNetworks/subnets
  apiVersion: "2024-05-01"
  parent: {name: platform-net}
  dependsOn: [{name: nodes-nsg}] # so that it is deleted first, too
  body:
    properties:
      addressPrefix: 10.30.0.0/22
  valuesFrom:
    - path: /properties/networkSecurityGroup/id
      resourceRef: {name: nodes-nsg, path: /id}
---
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: endpoints
spec:
  type: Microsoft.Network/virtualNetworks/subnets
  apiVersion: "2024-05-01"
  parent: {name: platform-net}
  dependsOn: [{name: nodes}] # A network takes one write at a time.
  body:
    properties:
      addressPrefix: 10.30.4.0/24
