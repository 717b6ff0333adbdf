{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "generated/crd/*.yaml" }}
{{ $.Files.Get $path }}
{{- end }}
{{- end }}
