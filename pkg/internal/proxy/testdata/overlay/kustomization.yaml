resources: [aso.yaml]
components:
- ../../../../../config/aso
- ../../../../../config/aso/dry-run
images:
- {name: putless, newName: registry.example/putless, newTag: v1}
