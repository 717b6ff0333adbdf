# What `putless manifests` prints. See docs/guides/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- crd/putless.dev_armresources.yaml
- crd/putless.dev_baselines.yaml
- admission/protect.yaml
- install/namespace.yaml
- install/operator.yaml
