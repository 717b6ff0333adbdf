# Adds putless proxy to Azure Service Operator's Deployment. See docs/guides/proxy.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- certificate.yaml
- rbac.yaml
patches:
- path: sidecar.yaml
  target: {kind: Deployment, name: azureserviceoperator-controller-manager}
images:
# Your own kustomization points this name at your registry.
- {name: putless, newTag: latest}
