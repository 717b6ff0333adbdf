# Adds a ServiceMonitor and a PrometheusRule, which need the Prometheus Operator's CRDs.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- monitoring.yaml
