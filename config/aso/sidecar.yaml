apiVersion: apps/v1
kind: Deployment
metadata:
  name: azureserviceoperator-controller-manager
spec:
  template:
    spec:
      # As a native sidecar, the proxy serves before ASO starts and stops after it.
      initContainers:
      - name: putless
        image: putless
        restartPolicy: Always
        args:
        - proxy
        - --listen=127.0.0.1:8444
        - --upstream=$(UPSTREAM)
        - --dry-run=$(DRY_RUN)
        - --carry=$(CARRY)
        # A sidecar that exits makes the pod unready, and ASO's webhooks then block every edit of its objects.
        - --fail-open
        - --rules-dir=/etc/putless/rules
        - --tls-cert=/var/run/putless/tls/tls.crt
        - --tls-key=/var/run/putless/tls/tls.key
        - --metrics-bind-address=:8090
        - --health-probe-bind-address=:8091
        env:
        - {name: UPSTREAM, value: "https://management.azure.com"}
        - {name: DRY_RUN, value: "false"}
        - {name: CARRY, value: "false"}
        - {name: GOMEMLIMIT, value: 125MiB}
        - name: POD_NAMESPACE
          valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
        ports:
        - {name: putless-metrics, containerPort: 8090}
        - {name: putless-health, containerPort: 8091}
        # No readiness probe: it would take ASO's webhooks out of service along with the proxy.
        startupProbe:
          httpGet: {path: /readyz, port: 8091}
          periodSeconds: 1
          failureThreshold: 120
        livenessProbe:
          httpGet: {path: /healthz, port: 8091}
          timeoutSeconds: 5
        resources:
          requests: {cpu: 50m, memory: 64Mi}
          limits: {memory: 256Mi}
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        volumeMounts:
        - {name: putless-tls, mountPath: /var/run/putless/tls, readOnly: true}
        - {name: putless-rules, mountPath: /etc/putless/rules, readOnly: true}
      containers:
      - name: manager
        env:
        - name: AZURE_RESOURCE_MANAGER_ENDPOINT
          value: https://127.0.0.1:8444
          valueFrom: null
        # Go reads these directories as well as the system's bundle, which Entra ID needs. SSL_CERT_FILE would replace that.
        - name: SSL_CERT_DIR
          value: /etc/ssl/certs:/etc/pki/tls/certs:/var/run/putless/ca
        volumeMounts:
        - {name: putless-ca, mountPath: /var/run/putless/ca, readOnly: true}
      volumes:
      - name: putless-tls
        secret: {secretName: putless-proxy-tls}
      - name: putless-rules
        configMap: {name: putless-rules, optional: true}
      - name: putless-ca
        secret:
          secretName: putless-proxy-tls
          items: [{key: ca.crt, path: ca.crt}]
