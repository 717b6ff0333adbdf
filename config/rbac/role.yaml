---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: putless
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  - secrets
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resourceNames:
  - aso-workload
  resources:
  - serviceaccounts/token
  verbs:
  - create
- apiGroups:
  - ""
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - authentication.k8s.io
  resources:
  - tokenreviews
  verbs:
  - create
- apiGroups:
  - authorization.k8s.io
  resources:
  - subjectaccessreviews
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
  - get
  - update
- apiGroups:
  - putless.dev
  resources:
  - armresources
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - putless.dev
  resources:
  - armresources/finalizers
  verbs:
  - update
- apiGroups:
  - putless.dev
  resources:
  - armresources/status
  verbs:
  - patch
