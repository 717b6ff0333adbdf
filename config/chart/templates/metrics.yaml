apiVersion: v1
kind: Service
{{ include "putless.metadata" (list . "-metrics" .Release.Namespace) }}
spec:
  selector:
    {{- include "putless.labels" . | nindent 4 }}
  ports:
  - name: metrics
    port: 8443
    targetPort: metrics
    appProtocol: https
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "putless.metadata" (list . "-metrics-reader" "") }}
rules:
- nonResourceURLs: [/metrics]
  verbs: [get]
{{- if .Values.metrics.readers }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "putless.metadata" (list . "-metrics-reader" "") }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ .Release.Name }}-metrics-reader
subjects:
{{- range .Values.metrics.readers }}
- kind: ServiceAccount
  name: {{ quote .name }}
  namespace: {{ quote .namespace }}
{{- end }}
{{- end }}
