# Each field of an ARMResource that names another object, by the kind of that object.
nameReference:
- group: putless.dev
  kind: ARMResource
  fieldSpecs:
  - {group: putless.dev, kind: ARMResource, path: spec/parent/name}
  - {group: putless.dev, kind: ARMResource, path: spec/dependsOn/name}
  - {group: putless.dev, kind: ARMResource, path: spec/inputs/resourceRef/name}
  - {group: putless.dev, kind: ARMResource, path: spec/valuesFrom/resourceRef/name}
- version: v1
  kind: Secret
  fieldSpecs:
  - {group: putless.dev, kind: ARMResource, path: spec/inputs/secretKeyRef/name}
  - {group: putless.dev, kind: ARMResource, path: spec/valuesFrom/secretKeyRef/name}
  - {group: putless.dev, kind: ARMResource, path: spec/exports/secretName}
  - {group: putless.dev, kind: ARMResource, path: 'metadata/annotations/serviceoperator.azure.com\/credential-from'}
- version: v1
  kind: ConfigMap
  fieldSpecs:
  - {group: putless.dev, kind: ARMResource, path: spec/inputs/configMapKeyRef/name}
  - {group: putless.dev, kind: ARMResource, path: spec/valuesFrom/configMapKeyRef/name}
  - {group: putless.dev, kind: ARMResource, path: spec/exports/configMapName}
