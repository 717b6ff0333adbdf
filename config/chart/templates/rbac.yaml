{{- /* The generated role lists all that the operator does. Each rule is granted only where it is used. */}}
{{- $watched := list }}
{{- $reviews := list }}
{{- $namespaces := list }}
{{- $own := list
  (dict "apiGroups" (list "") "resources" (list "secrets") "verbs" (list "create"))
  (dict "apiGroups" (list "") "resources" (list "secrets") "verbs" (list "get") "resourceNames" (list "putless-key")) }}
{{- range (.Files.Get "generated/role.yaml" | fromYaml).rules }}
  {{- if has "leases" .resources }}
    {{- $own = append $own . }}
  {{- else if or (has "tokenreviews" .resources) (has "subjectaccessreviews" .resources) }}
    {{- $reviews = append $reviews . }}
  {{- else if has "namespaces" .resources }}
    {{- $namespaces = append $namespaces . }}
  {{- else }}
    {{- $watched = append $watched . }}
    {{- if has "events" .resources }}
      {{- $own = append $own . }}
    {{- end }}
  {{- end }}
{{- end -}}
apiVersion: v1
kind: ServiceAccount
{{ include "putless.metadata" (list . "" .Release.Namespace) }}
{{- range .Values.targetNamespaces | default (list "") }}
{{ include "putless.grant" (list $ "" . $watched) }}
{{- end }}
{{ include "putless.grant" (list . "-key-and-lease" .Release.Namespace $own) }}
{{ include "putless.grant" (list . "-namespaces" "" $namespaces) }}
{{ include "putless.grant" (list . "-metrics-auth" "" $reviews) }}
