{{- if .Values.metrics.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "putless.metadata" (list . "" .Release.Namespace) }}
    {{- with .Values.metrics.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  jobLabel: app.kubernetes.io/instance
  selector:
    matchLabels:
      {{- include "putless.labels" . | nindent 6 }}
  endpoints:
  - port: metrics
    scheme: https
    bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    tlsConfig:
      # The operator makes its own certificate at each start.
      insecureSkipVerify: true
{{- end }}
{{- if .Values.metrics.prometheusRule }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "putless.metadata" (list . "" .Release.Namespace) }}
    {{- with .Values.metrics.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- range .Files.Get "generated/prometheus-rules.yaml" | trim | splitList "\n" }}
{{ if . }}  {{ . }}{{ end }}
  {{- end }}
{{- end }}
