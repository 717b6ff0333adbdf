# Gives the sidecar the values of ASO's HTTPS_PROXY and NO_PROXY, since a container inherits no variable from another.
# List it after the component above. The build fails unless ASO's container has both by then, each with a value.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
replacements:
- source:
    kind: Deployment
    name: azureserviceoperator-controller-manager
    fieldPath: spec.template.spec.containers.[name=manager].env.[name=HTTPS_PROXY].value
  targets:
  - select: {kind: Deployment, name: azureserviceoperator-controller-manager}
    fieldPaths: ["spec.template.spec.initContainers.[name=putless].env.[name=HTTPS_PROXY].value"]
    options: {create: true}
- source:
    kind: Deployment
    name: azureserviceoperator-controller-manager
    fieldPath: spec.template.spec.containers.[name=manager].env.[name=NO_PROXY].value
  targets:
  - select: {kind: Deployment, name: azureserviceoperator-controller-manager}
    fieldPaths: ["spec.template.spec.initContainers.[name=putless].env.[name=NO_PROXY].value"]
    options: {create: true}
