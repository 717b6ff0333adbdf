# Makes the proxy forward every PUT, and count those that it could have saved. List it after the component above.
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
            env: [{name: DRY_RUN, value: "true"}]
