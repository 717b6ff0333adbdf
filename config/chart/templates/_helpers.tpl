{{- define "putless.labels" -}}
app.kubernetes.io/name: putless
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* An object's metadata. Takes the root, a suffix for the name and a namespace, which is "" for none. */}}
{{- define "putless.metadata" -}}
{{- $root := index . 0 -}}
metadata:
  name: {{ print $root.Release.Name (index . 1) | quote }}
  {{- with index . 2 }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "putless.labels" $root | nindent 4 }}
{{- end }}

{{/* A role and its binding to the operator's account. Takes the same, and the rules. */}}
{{- define "putless.grant" -}}
{{- $root := index . 0 -}}
{{- $kind := ternary "ClusterRole" "Role" (empty (index . 2)) -}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
{{ include "putless.metadata" . }}
rules:
{{ toYaml (index . 3) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
{{ include "putless.metadata" . }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ print $root.Release.Name (index . 1) | quote }}
subjects:
- kind: ServiceAccount
  name: {{ $root.Release.Name | quote }}
  namespace: {{ $root.Release.Namespace | quote }}
{{- end }}

{{/* Nine tenths of the memory limit, so that Go collects hard before the kernel kills. Empty unless it is in Mi or Gi. */}}
{{- define "putless.memoryLimit" -}}
{{- $limit := dig "limits" "memory" "" (.Values.resources | default dict) | toString -}}
{{- if regexMatch "^[0-9.]+[MG]i$" $limit -}}
{{ mulf (regexFind "[0-9.]+" $limit) (ternary 1024 1 (hasSuffix "Gi" $limit)) 0.9 | int }}MiB
{{- end -}}
{{- end }}
