resources: [aso.yaml]
components:
- ../../../../config/aso
- ../../../../config/aso/dry-run
- ../../../../config/aso/carry
- ../../../../config/aso/https-proxy
images:
- {name: putless, newName: registry.example/putless, newTag: v1}
