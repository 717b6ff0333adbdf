# Generated from config/chart by 'make generate'. DO NOT EDIT.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "putless"
  namespace: "putless-system"
  labels:
    app.kubernetes.io/name: putless
    app.kubernetes.io/instance: "putless"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "putless-metrics-reader"
  labels:
    app.kubernetes.io/name: putless
    app.kubernetes.io/instance: "putless"
rules:
- nonResourceURLs: [/metrics]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "putless"
  labels:
    app.kubernetes.io/name: putless
    app.kubernetes.io/instance: "putless"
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "putless-namespaces"
  labels:
    app.kubernetes.io/name: putless
    app.kubernetes.io/instance: "putless"
rules:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "putless-metrics-auth"
  labels:
    app.kubernetes.io/name: putless
    app.kubernetes.io/instance: "putless"
rules:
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "putless"
  labels:
    app.kubernetes.io/name: putless
    app.kubernetes.io/instance: "putless"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "putless"
subjects:
- kind: ServiceAccount
  name: "putless"
  namespace: "putless-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "putless-namespaces"
  labels:
    app.kubernetes.io/name: putless
    app.kubernetes.io/instance: "putless"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "putless-namespaces"
subjects:
- kind: ServiceAccount
  name: "putless"
  namespace: "putless-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "putless-metrics-auth"
  labels:
    app.kubernetes.io/name: putless
    app.kubernetes.io/instance: "putless"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "putless-metrics-auth"
subjects:
- kind: ServiceAccount
  name: "putless"
  namespace: "putless-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "putless-key-and-lease"
  namespace: "putless-system"
  labels:
    app.kubernetes.io/name: putless
    app.kubernetes.io/instance: "putless"
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
- apiGroups:
  - ""
  resourceNames:
  - putless-key
  resources:
  - secrets
  verbs:
  - get
- apiGroups:
  - ""
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
  - get
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "putless-key-and-lease"
  namespace: "putless-system"
  labels:
    app.kubernetes.io/name: putless
    app.kubernetes.io/instance: "putless"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: "putless-key-and-lease"
subjects:
- kind: ServiceAccount
  name: "putless"
  namespace: "putless-system"
---
apiVersion: v1
kind: Service
metadata:
  name: "putless-metrics"
  namespace: "putless-system"
  labels:
    app.kubernetes.io/name: putless
    app.kubernetes.io/instance: "putless"
spec:
  selector:
    app.kubernetes.io/name: putless
    app.kubernetes.io/instance: "putless"
  ports:
  - name: metrics
    port: 8443
    targetPort: metrics
    appProtocol: https
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "putless"
  namespace: "putless-system"
  labels:
    app.kubernetes.io/name: putless
    app.kubernetes.io/instance: "putless"
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: putless
      app.kubernetes.io/instance: "putless"
      app.kubernetes.io/component: operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: putless
        app.kubernetes.io/instance: "putless"
        app.kubernetes.io/component: operator
    spec:
      serviceAccountName: "putless"
      # Longer than the 30 seconds that syncs get to finish, so that the lease is handed over.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: operator
        image: "putless"
        imagePullPolicy: IfNotPresent
        args:
        - operator
        - --leader-elect
        - --metrics-secure
        - --metrics-bind-address=:8443
        - --health-probe-bind-address=:8081
        - --rules-dir=/etc/putless/rules
        - "--reserved-names=putless-settings,putless-rules,putless-scopes"
        - "--token-audience=api://AzureADTokenExchange"
        envFrom:
        - secretRef:
            name: "putless-settings"
            optional: true
        env:
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: "AZURE_FEDERATED_TOKEN_FILE"
          value: "/var/run/secrets/azure/tokens/azure-identity-token"
        - name: "GOMEMLIMIT"
          value: "921MiB"
        ports:
        - name: metrics
          containerPort: 8443
        - name: health
          containerPort: 8081
        # The port opens once the cluster and the credential have been checked.
        startupProbe:
          httpGet: {path: /healthz, port: health}
          periodSeconds: 2
          failureThreshold: 90
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: health}
          timeoutSeconds: 5
        resources:
          limits:
            memory: 1Gi
          requests:
            cpu: 100m
            memory: 128Mi
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - {name: azure-identity-token, mountPath: /var/run/secrets/azure/tokens, readOnly: true}
        - {name: rules, mountPath: /etc/putless/rules, readOnly: true}
      volumes:
      # Workload identity, with no need for its webhook.
      - name: azure-identity-token
        projected:
          sources:
          - serviceAccountToken:
              path: azure-identity-token
              audience: "api://AzureADTokenExchange"
              expirationSeconds: 3600
      - name: rules
        configMap:
          name: putless-rules
          optional: true
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: putless
            app.kubernetes.io/instance: "putless"
            app.kubernetes.io/component: operator
      nodeSelector:
        kubernetes.io/os: linux
