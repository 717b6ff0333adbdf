# Has references in ARMResources follow the objects that kustomize renames. See docs/guides/gitops.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configurations: [armresource.yaml]
