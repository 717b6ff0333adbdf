# Refuses to delete what has the annotation putless.dev/protect. Like the CRDs, it exists once in a cluster and serves every install.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: putless-protect
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups: [putless.dev]
      apiVersions: ["*"]
      resources: [armresources]
      operations: [DELETE]
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [namespaces]
      operations: [DELETE]
  variables:
  # What Go's strconv.ParseBool reads as false. Any other value protects, so that a misspelled "true" deletes nothing.
  - name: falseValues
    expression: "['0', 'f', 'F', 'false', 'FALSE', 'False']"
  - name: isNamespace
    expression: request.resource.resource == 'namespaces'
  # The request to delete a whole collection has no name, so names come from the objects.
  - name: namespaceName
    expression: "variables.isNamespace ? oldObject.metadata.name : oldObject.metadata.namespace"
  - name: annotated
    expression: >-
      has(oldObject.metadata.annotations) && 'putless.dev/protect' in oldObject.metadata.annotations &&
      !(oldObject.metadata.annotations['putless.dev/protect'] in variables.falseValues)
  - name: namespaceProtected
    expression: >-
      variables.isNamespace ? variables.annotated :
      has(namespaceObject.metadata.annotations) && 'putless.dev/protect' in namespaceObject.metadata.annotations &&
      !(namespaceObject.metadata.annotations['putless.dev/protect'] in variables.falseValues)
  validations:
  - expression: "!variables.namespaceProtected"
    reason: Forbidden
    messageExpression: >-
      'the annotation putless.dev/protect on the Namespace ' + variables.namespaceName + ' protects it and its ARMResources from deletion. ' +
      'To remove it, run: kubectl annotate namespace ' + variables.namespaceName + ' putless.dev/protect-'
  - expression: variables.isNamespace || !variables.annotated
    reason: Forbidden
    messageExpression: >-
      'the annotation putless.dev/protect on the ARMResource ' + oldObject.metadata.name + ' protects it from deletion. ' +
      'To remove it, run: kubectl -n ' + variables.namespaceName + ' annotate armresource ' + oldObject.metadata.name + ' putless.dev/protect-'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: putless-protect
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  policyName: putless-protect
  validationActions: [Deny]
