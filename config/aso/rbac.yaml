apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: putless-proxy
  namespace: azureserviceoperator-system
rules:
- apiGroups: [putless.dev]
  resources: [baselines]
  verbs: [get, list, watch, create, patch, delete]
# The key is made on first start. RBAC cannot narrow create to one name.
- apiGroups: [""]
  resources: [secrets]
  verbs: [create]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [putless-key]
  verbs: [get]
# Under --fail-open each proxy keeps a Lease. ASO's own role allows this too, so it works while this one is missing.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [list, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: putless-proxy
  namespace: azureserviceoperator-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: putless-proxy}
subjects:
# With no namespace here, the account is looked for in the binding's own.
- {kind: ServiceAccount, name: azureserviceoperator-default}
