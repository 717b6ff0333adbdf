{{- $env := dict
  "AZURE_FEDERATED_TOKEN_FILE" "/var/run/secrets/azure/tokens/azure-identity-token"
  "AZURE_SUBSCRIPTION_ID" .Values.azure.subscriptionID
  "AZURE_TENANT_ID" .Values.azure.tenantID
  "AZURE_CLIENT_ID" .Values.azure.clientID
  "AZURE_TARGET_NAMESPACES" (join "," .Values.targetNamespaces)
  "GOMEMLIMIT" (include "putless.memoryLimit" .) }}
{{- range $name, $value := .Values.env }}
  {{- $_ := set $env $name (toString $value) }}
{{- end }}
{{- $scoped := kindIs "map" .Values.scopes }}
{{- range .Values.shards | default (list (dict "name" "" "selector" "")) }}
{{- $suffix := ternary "" (print "-" .name) (empty .name) }}
{{- $labels := printf "%s\napp.kubernetes.io/component: operator%s" (include "putless.labels" $) $suffix }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "putless.metadata" (list $ $suffix $.Release.Namespace) }}
spec:
  replicas: {{ $.Values.replicas }}
  selector:
    matchLabels:
      {{- $labels | nindent 6 }}
  template:
    metadata:
      labels:
        {{- $labels | nindent 8 }}
        {{- with $.Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with $.Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $.Release.Name | quote }}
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
        image: {{ quote $.Values.image }}
        imagePullPolicy: {{ $.Values.imagePullPolicy }}
        args:
        - operator
        - --leader-elect
        - --metrics-secure
        - --metrics-bind-address=:8443
        - --health-probe-bind-address=:8081
        - --rules-dir=/etc/putless/rules
        - {{ printf "--reserved-names=%s,%s-rules,%s-scopes" $.Values.settingsSecret $.Release.Name $.Release.Name | quote }}
        - {{ print "--token-audience=" $.Values.azure.tokenAudience | quote }}
        {{- if kindIs "slice" $.Values.ownCredentialNamespaces }}
        - {{ print "--own-credential-namespaces=" (join "," $.Values.ownCredentialNamespaces) | quote }}
        {{- end }}
        {{- if $scoped }}
        - --scopes-file=/etc/putless/scopes/scopes.yaml
        {{- end }}
        {{- if eq (toString $.Values.changeFeed) "resource-graph" }}
        - --change-feed=resource-graph
        {{- end }}
        {{- with .selector }}
        - {{ print "--shard-selector=" . | quote }}
        {{- end }}
        {{- range $.Values.extraArgs }}
        - {{ quote . }}
        {{- end }}
        envFrom:
        - secretRef:
            name: {{ quote $.Values.settingsSecret }}
            optional: true
        env:
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        {{- range $name, $value := $env }}
        {{- if $value }}
        - name: {{ quote $name }}
          value: {{ quote $value }}
        {{- end }}
        {{- end }}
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
          {{- toYaml $.Values.resources | nindent 10 }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - {name: azure-identity-token, mountPath: /var/run/secrets/azure/tokens, readOnly: true}
        - {name: rules, mountPath: /etc/putless/rules, readOnly: true}
        {{- if $scoped }}
        - {name: scopes, mountPath: /etc/putless/scopes, readOnly: true}
        {{- end }}
      volumes:
      # Workload identity, with no need for its webhook.
      - name: azure-identity-token
        projected:
          sources:
          - serviceAccountToken:
              path: azure-identity-token
              audience: {{ quote $.Values.azure.tokenAudience }}
              expirationSeconds: 3600
      - name: rules
        configMap:
          name: {{ $.Release.Name }}-rules
          optional: true
      {{- if $scoped }}
      - name: scopes
        configMap:
          name: {{ $.Release.Name }}-scopes
      {{- end }}
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            {{- $labels | nindent 12 }}
      {{- range $field, $value := pick $.Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- if $value }}
      {{- dict $field $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
{{- end }}
