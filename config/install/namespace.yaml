apiVersion: v1
kind: Namespace
metadata:
  name: "putless-system"
  # Deleting the namespace would delete the key, and any ARMResources in it with their Azure resources.
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
