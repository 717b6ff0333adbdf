# Adds putless's health checks to the kustomization that installs Argo CD. See docs/guides/gitops.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- path: health.yaml
  target: {kind: ConfigMap, name: argocd-cm}
