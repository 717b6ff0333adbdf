# A stand-in for Azure Service Operator's manifests, with the names and ports that the component depends on.
apiVersion: v1
kind: Namespace
metadata: {name: azureserviceoperator-system}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: azureserviceoperator-controller-manager, namespace: azureserviceoperator-system}
spec:
  selector: {matchLabels: {app: stand-in}}
  template:
    metadata: {labels: {app: stand-in}}
    spec:
      serviceAccountName: azureserviceoperator-default
      terminationGracePeriodSeconds: 10
      containers:
      - name: manager
        image: stand-in
        ports: [{containerPort: 8081}, {containerPort: 8443}, {containerPort: 9443}]
        env:
        - {name: GOMEMLIMIT, value: 400MiB}
        - {name: HTTPS_PROXY, value: "http://egress.example:3128"}
        - {name: NO_PROXY, value: "10.0.0.0/8,.svc"}
        - name: AZURE_RESOURCE_MANAGER_ENDPOINT
          valueFrom: {secretKeyRef: {name: settings, key: endpoint, optional: true}}
        volumeMounts: [{name: cert, mountPath: /cert}]
      volumes: [{name: cert, secret: {secretName: webhook}}]
