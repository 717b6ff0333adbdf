---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: baselines.putless.dev
spec:
  group: putless.dev
  names:
    categories:
    - putless
    kind: Baseline
    listKind: BaselineList
    plural: baselines
    singular: baseline
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.type
      name: ARM Type
      type: string
    - jsonPath: .spec.name
      name: ARM Name
      type: string
    - jsonPath: .status.lastPut.summary
      name: Last PUT
      type: string
    - jsonPath: .status.lastPut.time
      name: PUT Age
      type: date
    - jsonPath: .status.lastDrift.time
      name: Drift Age
      type: date
    - jsonPath: .status.lastDrift.paths
      name: Drift Paths
      priority: 1
      type: string
    - jsonPath: .spec.id
      name: ID
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Baseline holds, in its annotations, the proxy's record of the last write to one Azure resource. The proxy creates and deletes it.
          If you delete one, the proxy forwards the next PUT of that resource.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: BaselineSpec names the resource, in the letter case of its
              first PUT.
            properties:
              id:
                description: ID is the resource's ARM ID.
                type: string
              name:
                description: Name is the last segment of the ID.
                type: string
              type:
                description: Type is the ARM type, such as Microsoft.Network/virtualNetworks.
                type: string
            required:
            - id
            - name
            - type
            type: object
            x-kubernetes-validations:
            - message: spec is immutable
              rule: self == oldSelf
          status:
            description: BaselineStatus shows what the proxy has recorded. It names
              fields by path and never shows their values.
            properties:
              drifted:
                description: Drifted is true while the change in lastDrift has been
                  reported but not repaired.
                type: boolean
              knownDifferences:
                description: |-
                  KnownDifferences are declared fields that Azure returns with a different value, or does not return.
                  A change to a field that Azure does not return cannot be detected. To repair it on a schedule, set the proxy's --max-age.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              lastDrift:
                description: LastDrift is the latest change to the resource that was
                  made outside putless.
                properties:
                  by:
                    description: |-
                      By is an email address or an application's ID, as Azure's change records or systemData give it.
                      It is empty unless they name exactly one author. Change records can arrive late, so it may be set or cleared later.
                    type: string
                  deleted:
                    description: Deleted is true if the resource was deleted.
                    type: boolean
                  kept:
                    description: Kept is true if the fields are not declared, and
                      were left as they are.
                    type: boolean
                  paths:
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  time:
                    format: date-time
                    type: string
                required:
                - time
                type: object
              lastPut:
                description: LastPut is the latest PUT that was needed.
                properties:
                  paths:
                    description: Paths are the fields in which Azure differed from
                      the request, or from the resource as it was last recorded.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  reason:
                    description: Reason is why the PUT was needed. For example, NotFound
                      means that the resource did not exist before it.
                    type: string
                  summary:
                    description: |-
                      Summary says in one word what the PUT was sent to do, such as Created, Updated or Repaired. It does not say
                      whether the PUT succeeded. It is meant for people: programs should read reason.
                    type: string
                  time:
                    format: date-time
                    type: string
                required:
                - reason
                - time
                type: object
              lastSeen:
                description: LastSeen is when the proxy last got a request for the
                  resource, to within a day.
                format: date-time
                type: string
              learned:
                description: |-
                  Learned are fields that putless has learned to ignore, because repairs did not restore them. A change to them causes no PUT.
                  A * stands for any element of an array, and " (order)" after an array means that only its order is ignored.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              recentDrifts:
                description: RecentDrifts are the last five changes that were made
                  outside putless, the latest first.
                items:
                  description: Drift says when an outside change was found, where,
                    and who made it.
                  properties:
                    by:
                      description: |-
                        By is an email address or an application's ID, as Azure's change records or systemData give it.
                        It is empty unless they name exactly one author. Change records can arrive late, so it may be set or cleared later.
                      type: string
                    deleted:
                      description: Deleted is true if the resource was deleted.
                      type: boolean
                    kept:
                      description: Kept is true if the fields are not declared, and
                        were left as they are.
                      type: boolean
                    paths:
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    time:
                      format: date-time
                      type: string
                  required:
                  - time
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.type
    - jsonPath: .spec.name
    served: true
    storage: true
    subresources: {}
