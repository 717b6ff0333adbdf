# Types whose PUT does something that their GET does not show. Types with no GET at all are among the generated rules.

# A template is applied again.
- type: [Microsoft.Resources/deployments, Microsoft.Resources/deploymentStacks]
  adr: 0011-puts-that-are-actions
  alwaysPut: true
  cases:
    - name: the deployment reads the same, whatever became of its resources
      baseline: {properties: {mode: Incremental, provisioningState: Succeeded}}
      observed: {properties: {mode: Incremental, provisioningState: Succeeded}}
      expect: put

# A script or a task is run.
- type:
    - Microsoft.Compute/virtualMachines/runCommands
    - Microsoft.Compute/virtualMachineScaleSets/virtualMachines/runCommands
    - Microsoft.Resources/deploymentScripts
    - Microsoft.PolicyInsights/remediations
  adr: 0011-puts-that-are-actions
  alwaysPut: true
  cases:
    - name: the command reads the same, whatever became of the machine
      baseline: {properties: {source: {script: systemctl enable chronyd}}}
      observed: {properties: {source: {script: systemctl enable chronyd}}}
      expect: put

# A package is deployed to an app (MSDeploy, onedeploy).
- type: [Microsoft.Web/sites/extensions, Microsoft.Web/sites/slots/extensions]
  adr: 0011-puts-that-are-actions
  alwaysPut: true
  cases:
    - name: the deployment reads the same, whatever became of the files
      baseline: {properties: {complete: true}}
      observed: {properties: {complete: true}}
      expect: put

# The name is a verb: add, replace or remove.
- type: Microsoft.KeyVault/vaults/accessPolicies
  adr: 0011-puts-that-are-actions
  alwaysPut: true
  cases:
    - name: the policy is added again
      baseline: {properties: {accessPolicies: [{objectId: a}]}}
      observed: {properties: {accessPolicies: [{objectId: a}]}}
      expect: put
