{{- if .Values.rules }}
---
apiVersion: v1
kind: ConfigMap
{{ include "putless.metadata" (list . "-rules" .Release.Namespace) }}
data:
  {{- toYaml .Values.rules | nindent 2 }}
{{- end }}
{{- if kindIs "map" .Values.scopes }}
---
apiVersion: v1
kind: ConfigMap
{{ include "putless.metadata" (list . "-scopes" .Release.Namespace) }}
data:
  scopes.yaml: |
    {{- toYaml .Values.scopes | nindent 4 }}
{{- end }}
