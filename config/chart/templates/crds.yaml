{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "generated/crd/*.yaml" }}
{{ $.Files.Get $path }}
{{- end }}
{{- if .Values.crds.admissionPolicy }}
---
{{ .Files.Get "generated/protect.yaml" }}
{{- end }}
{{- end }}
