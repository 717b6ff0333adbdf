---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: armresources.putless.dev
spec:
  group: putless.dev
  names:
    categories:
    - putless
    kind: ARMResource
    listKind: ARMResourceList
    plural: armresources
    shortNames:
    - arm
    singular: armresource
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.type
      name: Type
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Drifted")].status
      name: Drifted
      type: string
    - jsonPath: .status.lastPut.summary
      name: Last PUT
      type: string
    - jsonPath: .status.lastPut.time
      name: PUT Age
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Owned")].reason
      name: Owned
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ARMResource keeps one Azure resource as declared, and sends a
          PUT only when something changed.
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
            description: ARMResourceSpec is the address of a resource and the body
              of its PUT.
            properties:
              apiVersion:
                description: APIVersion is ARM's api-version for the type, such as
                  "2024-08-01".
                maxLength: 128
                type: string
                x-kubernetes-validations:
                - message: must be an ARM api-version, such as 2024-08-01 or 2024-08-01-preview
                  rule: self.matches(r'^(\d{4}-\d{2}-\d{2}|\d+\.\d+)([-.][0-9A-Za-z]+)*$')
              body:
                description: Body is the JSON body of the PUT, as described in Azure's
                  REST API reference.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              dependsOn:
                description: |-
                  DependsOn lists ARMResources in this namespace that must be Ready before this one is first written.
                  If they are deleted together with this one, this one is deleted first.
                items:
                  description: Dependency names another ARMResource in this namespace.
                  properties:
                    name:
                      description: ObjectName is the name of a Kubernetes object.
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: 'must be the name of an object in this namespace:
                          lower-case letters, digits, - and .'
                        rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                  required:
                  - name
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              exports:
                description: Exports copies values from Azure to Secrets and ConfigMaps
                  that this object owns.
                items:
                  description: Export copies one value from Azure to one key.
                  properties:
                    action:
                      description: 'Action is a POST that only reads: one whose name
                        starts with list, or that the operator''s rules name under
                        readActions.'
                      maxLength: 128
                      type: string
                      x-kubernetes-validations:
                      - message: must be one word that starts with list, such as listKeys,
                          or another action that only reads, such as sharedKeys
                        rule: self.matches(r'^[A-Za-z][\w-]*$') && !self.matches(r'^(?i:regenerate|rotate|reset|renew|revoke|delete|purge|start|stop|restart|failover)')
                    configMapName:
                      description: ConfigMapName is the ConfigMap to write.
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: 'must be the name of an object in this namespace:
                          lower-case letters, digits, - and .'
                        rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                    expression:
                      description: Expression computes the value from self, inputs,
                        resource (the GET) and reply (the action's).
                      maxLength: 4096
                      minLength: 1
                      type: string
                    key:
                      description: 'Key receives the value: a string as it is, anything
                        else as JSON.'
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: 'must be a key of a Secret or ConfigMap: letters,
                          digits, -, _ and .'
                        rule: self.matches(r'^[-.\w]+$') && self != '.' && !self.startsWith('..')
                    metadata:
                      description: Metadata is set on the Secret or ConfigMap. If
                        several exports write to the same one, their metadata is merged.
                      properties:
                        annotations:
                          additionalProperties:
                            type: string
                          maxProperties: 64
                          type: object
                        labels:
                          additionalProperties:
                            type: string
                          maxProperties: 64
                          type: object
                      type: object
                    path:
                      description: Path is a JSON Pointer into what a GET of the resource
                        returns, or into the action's reply.
                      maxLength: 1024
                      type: string
                      x-kubernetes-validations:
                      - message: must be a JSON Pointer, such as /properties/state;
                          within a name, write ~ as ~0 and / as ~1
                        rule: self.matches(r'^(/([^/~]|~[01])+)+$')
                    secretName:
                      description: SecretName is the Secret to write.
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: 'must be the name of an object in this namespace:
                          lower-case letters, digits, - and .'
                        rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                  required:
                  - key
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of secretName and configMapName
                    rule: has(self.secretName) != has(self.configMapName)
                  - message: 'an action returns secrets, which may not go to a ConfigMap:
                      use secretName'
                    rule: '!(has(self.action) && has(self.configMapName))'
                  - message: set exactly one of path and expression
                    rule: has(self.path) != has(self.expression)
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: two exports write the same key of the same object
                  rule: self.all(a, has(a.secretName) == has(a.configMapName) || self.exists_one(b,
                    a.key == b.key && (has(a.secretName) && has(b.secretName) && a.secretName
                    == b.secretName || has(a.configMapName) && has(b.configMapName)
                    && a.configMapName == b.configMapName)))
              inputs:
                description: Inputs names values of other objects in this namespace,
                  which expressions read as inputs.NAME.
                items:
                  description: Input gives a name to one value of another object.
                  properties:
                    configMapKeyRef:
                      description: ConfigMapKeyRef takes a string from a ConfigMap.
                      properties:
                        key:
                          description: DataKey is a key of a Secret or a ConfigMap.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: 'must be a key of a Secret or ConfigMap: letters,
                              digits, -, _ and .'
                            rule: self.matches(r'^[-.\w]+$') && self != '.' && !self.startsWith('..')
                        name:
                          description: ObjectName is the name of a Kubernetes object.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: 'must be the name of an object in this namespace:
                              lower-case letters, digits, - and .'
                            rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                      required:
                      - key
                      - name
                      type: object
                    name:
                      description: Name is what follows "inputs." in an expression.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be letters, digits and _, and not start with
                          a digit
                        rule: self.matches(r'^[A-Za-z_]\w*$')
                    resourceRef:
                      description: ResourceRef takes a value of any JSON type from
                        what Azure returns for another ARMResource.
                      properties:
                        name:
                          description: ObjectName is the name of a Kubernetes object.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: 'must be the name of an object in this namespace:
                              lower-case letters, digits, - and .'
                            rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                        path:
                          description: Path is a JSON Pointer into what a GET of that
                            resource returns, such as /id.
                          maxLength: 1024
                          type: string
                          x-kubernetes-validations:
                          - message: must be a JSON Pointer, such as /properties/state;
                              within a name, write ~ as ~0 and / as ~1
                            rule: self.matches(r'^(/([^/~]|~[01])+)+$')
                      required:
                      - name
                      - path
                      type: object
                    secretKeyRef:
                      description: SecretKeyRef takes a string from a Secret. Whatever
                        is computed from it is a secret too.
                      properties:
                        key:
                          description: DataKey is a key of a Secret or a ConfigMap.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: 'must be a key of a Secret or ConfigMap: letters,
                              digits, -, _ and .'
                            rule: self.matches(r'^[-.\w]+$') && self != '.' && !self.startsWith('..')
                        name:
                          description: ObjectName is the name of a Kubernetes object.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: 'must be the name of an object in this namespace:
                              lower-case letters, digits, - and .'
                            rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                      required:
                      - key
                      - name
                      type: object
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of secretKeyRef, configMapKeyRef and
                      resourceRef
                    rule: '(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                      ? 1 : 0) + (has(self.resourceRef) ? 1 : 0) == 1'
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              maxAge:
                description: |-
                  MaxAge, such as 168h, sends a PUT when the last one is that old, even if nothing seems to have changed.
                  Use it to repair fields that Azure never returns, such as passwords.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration above zero in h, m, s or ms, such as
                    168h
                  rule: self.matches(r'^(\d{1,5}(\.\d{1,3})?(ms|s|m|h)){1,4}$') &&
                    duration(self) > duration('0s')
              name:
                description: Name is the name in Azure, by default metadata.name.
                  It can be changed only while status.correctable is true.
                maxLength: 1024
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: 'must be a single name, without slashes, ?, # or two dots
                    in a row; a child names its parent in spec.parent'
                  rule: '!self.matches(r''[/\\?#]|\.\.'')'
              nameFrom:
                description: NameFrom computes the name in Azure, such as the GUID
                  of a role assignment.
                properties:
                  expression:
                    description: Expression must evaluate to a string. Its inputs
                      may be keys of ConfigMaps, and the /id of ARMResources.
                    maxLength: 4096
                    minLength: 1
                    type: string
                required:
                - expression
                type: object
              parent:
                description: |-
                  Parent is the scope or resource that holds this one, by default the operator's subscription. It can be changed only while status.correctable is true.
                  Only parent.name can then still be edited, to follow a renamed object for the same parent.
                properties:
                  id:
                    description: ID is an ARM ID, or "/" for the tenant.
                    maxLength: 4096
                    type: string
                    x-kubernetes-validations:
                    - message: must be an ARM ID, such as /subscriptions/ID/resourceGroups/NAME,
                        or / for the tenant
                      rule: self.matches(r'^(/|/(?i:subscriptions|providers)/[^/?#]+(/[^/?#]+/[^/?#]+)*)$')
                  name:
                    description: Name is another ARMResource in this namespace.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: 'must be the name of an object in this namespace: lower-case
                        letters, digits, - and .'
                      rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                type: object
                x-kubernetes-validations:
                - message: set exactly one of id and name
                  rule: has(self.id) != has(self.name)
              rules:
                description: Rules add to the operator's rules for this type.
                properties:
                  absentOn:
                    description: AbsentOn lists the answers to a GET that stand for
                      a 404.
                    items:
                      description: Absence is an answer that stands for a 404.
                      properties:
                        code:
                          description: Code narrows the rule to one error code.
                          type: string
                        status:
                          description: Status is 204, a 4xx other than 401, 408 and
                            429, or 200 together with when.
                          format: int32
                          type: integer
                        when:
                          description: When is what the body of a 200 holds if the
                            resource is absent. It needs oneOf.
                          properties:
                            oneOf:
                              description: OneOf lists the values, as text, for which
                                the condition holds.
                              items:
                                type: string
                              maxItems: 32
                              type: array
                              x-kubernetes-list-type: atomic
                            path:
                              description: Pointer is a JSON Pointer (RFC 6901) with
                                no empty segment.
                              maxLength: 1024
                              type: string
                              x-kubernetes-validations:
                              - message: must be a JSON Pointer, such as /properties/state;
                                  within a name, write ~ as ~0 and / as ~1
                                rule: self.matches(r'^(/([^/~]|~[01])+)+$')
                          required:
                          - path
                          type: object
                      required:
                      - status
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  adr:
                    description: ADR names the decision record that says why these
                      rules are safe, for putless rules lint. It changes nothing else.
                    maxLength: 256
                    type: string
                  alsoRead:
                    description: AlsoRead lists further GETs, which show what the
                      first one hides.
                    items:
                      description: AlsoRead is a second GET.
                      properties:
                        at:
                          description: At is the object in the resource whose members
                            are the properties in the reply.
                          maxLength: 1024
                          type: string
                          x-kubernetes-validations:
                          - message: must be a JSON Pointer, such as /properties/state;
                              within a name, write ~ as ~0 and / as ~1
                            rule: self.matches(r'^(/([^/~]|~[01])+)+$')
                        get:
                          description: Get is a child's type and name, such as config/web.
                            Left out, the resource itself is read again.
                          pattern: ^\w[\w-]{0,63}/\w[\w-]{0,63}$
                          type: string
                        query:
                          additionalProperties:
                            type: string
                          description: Query holds query parameters, unescaped. It
                            cannot set the api-version.
                          maxProperties: 32
                          minProperties: 1
                          type: object
                      required:
                      - at
                      type: object
                      x-kubernetes-validations:
                      - message: alsoRead needs get or query
                        rule: has(self.get) || has(self.query)
                    maxItems: 4
                    type: array
                    x-kubernetes-list-type: atomic
                  alwaysPut:
                    description: AlwaysPut sends a PUT once per sync period, for a
                      type that has no GET or whose PUT is an action.
                    type: boolean
                  comesWithParent:
                    description: |-
                      ComesWithParent says that the resource is a child with a fixed name. If it is found, it needs no consent and is never deleted.
                      False undoes a rule that says so.
                    type: boolean
                  createOnly:
                    description: CreateOnly lists values that are sent only while
                      the resource is absent.
                    items:
                      description: Pointer is a JSON Pointer (RFC 6901) with no empty
                        segment.
                      maxLength: 1024
                      type: string
                      x-kubernetes-validations:
                      - message: must be a JSON Pointer, such as /properties/state;
                          within a name, write ~ as ~0 and / as ~1
                        rule: self.matches(r'^(/([^/~]|~[01])+)+$')
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  delete:
                    description: Delete says what a DELETE carries.
                    properties:
                      ifMatch:
                        description: IfMatch reads the resource first, and sends its
                          etag.
                        type: boolean
                      query:
                        additionalProperties:
                          type: string
                        description: Query holds query parameters, unescaped. It cannot
                          set the api-version.
                        maxProperties: 32
                        type: object
                    type: object
                  etagInBody:
                    description: ETagInBody is where an update carries the live etag.
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - message: must be a JSON Pointer, such as /properties/state;
                        within a name, write ~ as ~0 and / as ~1
                      rule: self.matches(r'^(/([^/~]|~[01])+)+$')
                  ignore:
                    description: Ignore lists read-only and volatile paths. It never
                      hides a value that the body declares.
                    items:
                      description: Pointer is a JSON Pointer (RFC 6901) with no empty
                        segment.
                      maxLength: 1024
                      type: string
                      x-kubernetes-validations:
                      - message: must be a JSON Pointer, such as /properties/state;
                          within a name, write ~ as ~0 and / as ~1
                        rule: self.matches(r'^(/([^/~]|~[01])+)+$')
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  instants:
                    description: Instants lists times of which only the instant counts,
                      and not the spelling.
                    items:
                      description: Pointer is a JSON Pointer (RFC 6901) with no empty
                        segment.
                      maxLength: 1024
                      type: string
                      x-kubernetes-validations:
                      - message: must be a JSON Pointer, such as /properties/state;
                          within a name, write ~ as ~0 and / as ~1
                        rule: self.matches(r'^(/([^/~]|~[01])+)+$')
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  keyed:
                    description: Keyed lists arrays whose elements are matched by
                      some of their members, in any order.
                    items:
                      description: Keyed says what tells the elements of one array
                        apart.
                      properties:
                        by:
                          description: By names the members whose values together
                            are an element's key.
                          items:
                            maxLength: 256
                            pattern: ^[^/*, ]+$
                            type: string
                          maxItems: 8
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: atomic
                        path:
                          description: Pointer is a JSON Pointer (RFC 6901) with no
                            empty segment.
                          maxLength: 1024
                          type: string
                          x-kubernetes-validations:
                          - message: must be a JSON Pointer, such as /properties/state;
                              within a name, write ~ as ~0 and / as ~1
                            rule: self.matches(r'^(/([^/~]|~[01])+)+$')
                      required:
                      - by
                      - path
                      type: object
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  noDelete:
                    description: |-
                      NoDelete says that the type has no DELETE, so the resource always exists. It is written without consent, and never deleted.
                      False undoes a rule that says so.
                    type: boolean
                  permanentErrors:
                    description: PermanentErrors lists the refusals that no retry
                      ends. They stall the object, and are retried once a period.
                    items:
                      description: PermanentError is a refusal that no retry ends.
                      properties:
                        code:
                          description: Code is the error's code. A * stands for any
                            text.
                          minLength: 1
                          type: string
                        cure:
                          description: Cure says what to do. It is shown in the condition.
                          minLength: 1
                          type: string
                        message:
                          description: Message narrows the rule to errors whose message
                            holds this text.
                          type: string
                      required:
                      - code
                      - cure
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  preserve:
                    description: 'Preserve lists what belongs to someone else: it
                      is not drift, and a PUT carries its live value.'
                    items:
                      description: Preserve hands one path to someone else, wherever
                        the body leaves it out.
                      properties:
                        ifGreater:
                          description: IfGreater overrides only while the live value
                            is greater than the declared one.
                          type: boolean
                        override:
                          description: Override applies the rule also where the body
                            declares the path, which then counts at creation only.
                          type: boolean
                        path:
                          description: Pointer is a JSON Pointer (RFC 6901) with no
                            empty segment.
                          maxLength: 1024
                          type: string
                          x-kubernetes-validations:
                          - message: must be a JSON Pointer, such as /properties/state;
                              within a name, write ~ as ~0 and / as ~1
                            rule: self.matches(r'^(/([^/~]|~[01])+)+$')
                        when:
                          description: When ties the rule to another field of the
                            body.
                          properties:
                            oneOf:
                              description: OneOf lists the values, as text, for which
                                the condition holds.
                              items:
                                type: string
                              maxItems: 32
                              type: array
                              x-kubernetes-list-type: atomic
                            path:
                              description: Pointer is a JSON Pointer (RFC 6901) with
                                no empty segment.
                              maxLength: 1024
                              type: string
                              x-kubernetes-validations:
                              - message: must be a JSON Pointer, such as /properties/state;
                                  within a name, write ~ as ~0 and / as ~1
                                rule: self.matches(r'^(/([^/~]|~[01])+)+$')
                          required:
                          - path
                          type: object
                        where:
                          description: Where narrows the rule to some of the array
                            elements for which the last * in its path stands.
                          properties:
                            like:
                              description: Like is the value, in any letter case.
                                A * stands for any text.
                              maxLength: 1024
                              minLength: 1
                              type: string
                            path:
                              description: Path leads from the element to the value.
                                Left out, the element is the value.
                              maxLength: 1024
                              type: string
                              x-kubernetes-validations:
                              - message: must be a JSON Pointer, such as /properties/state;
                                  within a name, write ~ as ~0 and / as ~1
                                rule: self.matches(r'^(/([^/~]|~[01])+)+$')
                          required:
                          - like
                          type: object
                      required:
                      - path
                      type: object
                      x-kubernetes-validations:
                      - message: 'ifGreater narrows override: set override to true
                          as well'
                        rule: '!(has(self.ifGreater) && self.ifGreater) || (has(self.override)
                          && self.override)'
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  readOnly:
                    description: ReadOnly lists values that Azure sets. A PUT never
                      carries them, and a change to one still counts.
                    items:
                      description: Pointer is a JSON Pointer (RFC 6901) with no empty
                        segment.
                      maxLength: 1024
                      type: string
                      x-kubernetes-validations:
                      - message: must be a JSON Pointer, such as /properties/state;
                          within a name, write ~ as ~0 and / as ~1
                        rule: self.matches(r'^(/([^/~]|~[01])+)+$')
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  recover:
                    description: Recover brings back a soft-deleted resource that
                      holds the name.
                    items:
                      description: Recovery answers a refused creation with one PUT
                        that holds further values. An ordinary PUT follows.
                      properties:
                        code:
                          description: Code is the error's code. A * stands for any
                            text.
                          minLength: 1
                          type: string
                        message:
                          description: Message narrows the rule to errors whose message
                            holds this text.
                          type: string
                        send:
                          description: 'Send is merged into the body, as in {properties:
                            {createMode: recover}}.'
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - code
                      - send
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  sensitive:
                    description: Sensitive lists paths whose values are masked in
                      a diff.
                    items:
                      description: Pointer is a JSON Pointer (RFC 6901) with no empty
                        segment.
                      maxLength: 1024
                      type: string
                      x-kubernetes-validations:
                      - message: must be a JSON Pointer, such as /properties/state;
                          within a name, write ~ as ~0 and / as ~1
                        rule: self.matches(r'^(/([^/~]|~[01])+)+$')
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  settledStates:
                    description: SettledStates lists further values of provisioningState
                      in which the resource is at rest.
                    items:
                      type: string
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  thinList:
                    description: |-
                      ThinList says that a list's items show less than a GET, so that the resource is never read in bulk.
                      False undoes a rule that says so.
                    type: boolean
                  unordered:
                    description: Unordered lists arrays whose order does not count.
                    items:
                      description: Pointer is a JSON Pointer (RFC 6901) with no empty
                        segment.
                      maxLength: 1024
                      type: string
                      x-kubernetes-validations:
                      - message: must be a JSON Pointer, such as /properties/state;
                          within a name, write ~ as ~0 and / as ~1
                        rule: self.matches(r'^(/([^/~]|~[01])+)+$')
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  writeOnly:
                    description: WriteOnly lists values that Azure takes and no GET
                      shows. Their absence is expected, and a PUT cannot carry them.
                    items:
                      description: Pointer is a JSON Pointer (RFC 6901) with no empty
                        segment.
                      maxLength: 1024
                      type: string
                      x-kubernetes-validations:
                      - message: must be a JSON Pointer, such as /properties/state;
                          within a name, write ~ as ~0 and / as ~1
                        rule: self.matches(r'^(/([^/~]|~[01])+)+$')
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  writeWith:
                    description: WriteWith is the method of a write. A resource that
                      is written by PATCH is never deleted.
                    enum:
                    - PUT
                    - PATCH
                    type: string
                type: object
              syncPeriod:
                description: SyncPeriod is the time between reads of Azure, such as
                  10m, or "never". The default is the operator's.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be never, or a duration above zero in h, m, s or ms,
                    such as 10m or 1h30m
                  rule: self == 'never' || (self.matches(r'^(\d{1,5}(\.\d{1,3})?(ms|s|m|h)){1,4}$')
                    && duration(self) > duration('0s'))
              type:
                description: Type is the full resource type, such as Microsoft.Network/virtualNetworks/subnets.
                  It can be changed only while status.correctable is true.
                maxLength: 512
                type: string
                x-kubernetes-validations:
                - message: must be a namespace and a type, such as Microsoft.Storage/storageAccounts
                  rule: self.matches(r'^[\w-]+(\.[\w-]+)*(/[\w-]+(\.[\w-]+)*)+$')
              valuesFrom:
                description: ValuesFrom sets fields of the body from other objects
                  in this namespace, or from expressions.
                items:
                  description: ValueFrom sets one field of the body.
                  properties:
                    configMapKeyRef:
                      description: ConfigMapKeyRef takes a string from a ConfigMap.
                      properties:
                        key:
                          description: DataKey is a key of a Secret or a ConfigMap.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: 'must be a key of a Secret or ConfigMap: letters,
                              digits, -, _ and .'
                            rule: self.matches(r'^[-.\w]+$') && self != '.' && !self.startsWith('..')
                        name:
                          description: ObjectName is the name of a Kubernetes object.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: 'must be the name of an object in this namespace:
                              lower-case letters, digits, - and .'
                            rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                      required:
                      - key
                      - name
                      type: object
                    expression:
                      description: Expression computes a value of any JSON type from
                        self and inputs. One that uses a secret must give a string.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    path:
                      description: |-
                        Path is the JSON Pointer of the field to set. Missing parent objects are created, but array elements must exist.
                        A segment such as name=DB chooses an element by its name, which is safer than its index.
                      maxLength: 1024
                      type: string
                      x-kubernetes-validations:
                      - message: must be a JSON Pointer, such as /properties/state;
                          within a name, write ~ as ~0 and / as ~1
                        rule: self.matches(r'^(/([^/~]|~[01])+)+$')
                    resourceRef:
                      description: ResourceRef takes a value of any JSON type from
                        what Azure returns for another ARMResource.
                      properties:
                        name:
                          description: ObjectName is the name of a Kubernetes object.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: 'must be the name of an object in this namespace:
                              lower-case letters, digits, - and .'
                            rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                        path:
                          description: Path is a JSON Pointer into what a GET of that
                            resource returns, such as /id.
                          maxLength: 1024
                          type: string
                          x-kubernetes-validations:
                          - message: must be a JSON Pointer, such as /properties/state;
                              within a name, write ~ as ~0 and / as ~1
                            rule: self.matches(r'^(/([^/~]|~[01])+)+$')
                      required:
                      - name
                      - path
                      type: object
                    secretKeyRef:
                      description: SecretKeyRef takes a string from a Secret.
                      properties:
                        key:
                          description: DataKey is a key of a Secret or a ConfigMap.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: 'must be a key of a Secret or ConfigMap: letters,
                              digits, -, _ and .'
                            rule: self.matches(r'^[-.\w]+$') && self != '.' && !self.startsWith('..')
                        name:
                          description: ObjectName is the name of a Kubernetes object.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: 'must be the name of an object in this namespace:
                              lower-case letters, digits, - and .'
                            rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                      required:
                      - key
                      - name
                      type: object
                  required:
                  - path
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of secretKeyRef, configMapKeyRef, resourceRef
                      and expression
                    rule: '(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                      ? 1 : 0) + (has(self.resourceRef) ? 1 : 0) + (has(self.expression)
                      ? 1 : 0) == 1'
                maxItems: 256
                type: array
                x-kubernetes-list-map-keys:
                - path
                x-kubernetes-list-type: map
            required:
            - apiVersion
            - type
            type: object
            x-kubernetes-validations:
            - message: set at most one of name and nameFrom
              rule: '!(has(self.name) && has(self.nameFrom))'
          status:
            default:
              observedGeneration: -1
            description: |-
              ARMResourceStatus follows the kstatus conventions. It names fields by path and never shows their values.
              A sync that finds nothing new does not update it.
            properties:
              conditions:
                description: |-
                  Conditions are Ready, Reconciling and Stalled. Drifted is set while a change made outside putless has not been repaired.
                  Owned says whether the resource is this object's own. HoldsDetached lists the resources beneath it that are meant to stay in Azure.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              correctable:
                description: |-
                  Correctable is true while spec.type, spec.name and spec.parent may be edited. Either nothing has been written to Azure yet,
                  or one of them was edited just as the first PUT was sent, and must be changed back.
                type: boolean
              dryRun:
                description: DryRun is set while the reconcile policy is skip, under
                  which no PUT is sent.
                properties:
                  paths:
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  reason:
                    type: string
                  wouldPut:
                    type: boolean
                required:
                - wouldPut
                type: object
              futile:
                description: Futile is set while putless keeps sending PUTs to repair
                  fields, and the PUTs do not restore them.
                properties:
                  paths:
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  rule:
                    description: Rule is a rule that would stop these PUTs.
                    type: string
                type: object
              id:
                description: ID is the resource's ARM ID.
                type: string
              knownDifferences:
                description: KnownDifferences are declared fields that Azure returns
                  with a different value, or does not return.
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
                description: LastPut is the latest PUT that was sent.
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
              learned:
                description: |-
                  Learned are fields that putless has learned to ignore, because repairs did not restore them. A change to them causes no PUT.
                  A * stands for any element of an array, and " (order)" after an array means that only its order is ignored.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              leftOut:
                description: |-
                  LeftOut are writable fields that are set in Azure but missing from spec.body. A PUT carries them under keep, and may erase them under reset.
                  They are listed only until the first PUT.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              notApplied:
                description: 'NotApplied are fields that kept their old value although
                  Azure accepted the PUT: declared ones, and ones that have left spec.body
                  or are null there.'
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              notCarried:
                description: |-
                  NotCarried are fields that spec.body leaves out and that Azure does not return. If they are set, a PUT may erase them even under keep.
                  They are listed only until the first PUT.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              notShown:
                description: NotShown are the known differences that are not known
                  to be write-only, such as a misspelt field.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                default: -1
                description: ObservedGeneration is the generation that this status
                  describes, and -1 before the first sync.
                format: int64
                type: integer
              paused:
                description: Paused is true while putless.dev/paused or the operator's
                  --paused stops all writes to Azure for this object.
                type: boolean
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
              undeclared:
                description: |-
                  Undeclared is keep or reset: what a PUT does to the values that spec.body has never declared.
                  The annotation putless.dev/undeclared sets it. Otherwise it is reset if this object created the resource, and keep if not.
                type: string
              unwatched:
                description: |-
                  Unwatched are declared fields that Azure does not return, on a resource with no etag that would show a change to them.
                  To repair them on a schedule, set spec.maxAge.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.type
          message: 'type is immutable, unless status.correctable says that nothing
            was written: create another ARMResource'
          rule: self.spec.type == oldSelf.spec.type || has(oldSelf.status) && has(oldSelf.status.correctable)
            && oldSelf.status.correctable
        - fieldPath: .spec.name
          message: 'name is immutable, and cannot be added or removed, unless status.correctable
            says that nothing was written: create another ARMResource'
          rule: '(has(self.spec.name) ? has(oldSelf.spec.name) && self.spec.name ==
            oldSelf.spec.name : !has(oldSelf.spec.name)) || has(oldSelf.status) &&
            has(oldSelf.status.correctable) && oldSelf.status.correctable'
        - fieldPath: .spec.parent
          message: 'parent is immutable, and cannot be added or removed, unless status.correctable
            says that nothing was written: create another ARMResource'
          rule: '(has(self.spec.parent) ? has(oldSelf.spec.parent) && (self.spec.parent
            == oldSelf.spec.parent || has(self.spec.parent.name) && has(oldSelf.spec.parent.name))
            : !has(oldSelf.spec.parent)) || has(oldSelf.status) && has(oldSelf.status.correctable)
            && oldSelf.status.correctable'
    served: true
    storage: true
    subresources:
      status: {}
