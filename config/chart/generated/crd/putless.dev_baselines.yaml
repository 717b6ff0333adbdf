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
    - jsonPath: .status.lastPut.time
      name: Last PUT
      type: date
    - jsonPath: .status.lastPut.reason
      name: Reason
      type: string
    - jsonPath: .status.lastDrift.time
      name: Last Drift
      type: date
    - jsonPath: .status.lastDrift.paths
      name: Drifted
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
          Baseline holds the proxy's record of one Azure resource, in its annotations. The proxy makes and removes it.
          Deleting one costs one PUT.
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
            description: BaselineStatus shows the record, with paths and never values.
              It is no subresource, so that one patch writes both.
            properties:
              drifted:
                description: Drifted is set while the last drift is reported and not
                  repaired.
                type: boolean
              knownDifferences:
                description: |-
                  KnownDifferences are declared paths that Azure returns otherwise, or not at all.
                  Drift in a field that Azure does not return goes unseen until the proxy's --max-age.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              lastDrift:
                description: LastDrift is the latest outside change that was found.
                properties:
                  by:
                    description: |-
                      By is an email address or an application's ID, as Azure's change records or systemData give it.
                      It is absent if they do not name one author, and may be added or taken back when a record comes late.
                    type: string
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
                    description: Paths are where Azure differed from the request or
                      from the baseline.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  reason:
                    type: string
                  time:
                    format: date-time
                    type: string
                required:
                - reason
                - time
                type: object
              lastSeen:
                description: LastSeen is, to within a day, when a request for the
                  resource last came through.
                format: date-time
                type: string
              learned:
                description: |-
                  Learned are paths that repairs have proved to move by themselves. A change there alone draws no PUT.
                  A * stands for any element of an array, and " (order)" follows an array whose order alone is learned.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              recentDrifts:
                description: RecentDrifts are the last five outside changes that were
                  found, the latest first.
                items:
                  description: Drift says when an outside change was found, where,
                    and who made it.
                  properties:
                    by:
                      description: |-
                        By is an email address or an application's ID, as Azure's change records or systemData give it.
                        It is absent if they do not name one author, and may be added or taken back when a record comes late.
                      type: string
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
