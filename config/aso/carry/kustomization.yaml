# Makes a forwarded PUT carry the live values that rules preserve. List it after the component above.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- target: {kind: Deployment, name: azureserviceoperator-controller-manager}
  patch: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: azureserviceoperator-controller-manager
    spec:
      template:
        spec:
          initContainers:
          - name: putless
            env: [{name: CARRY, value: "true"}]
