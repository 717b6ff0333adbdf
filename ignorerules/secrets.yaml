# Secrets under names that do not tell. These rules only mask: each case shows that a change still counts.

- type:
    - Microsoft.AppConfiguration/configurationStores/keyValues
    - Microsoft.ApiManagement/service/namedValues
    - Microsoft.ApiManagement/service/workspaces/namedValues
    - Microsoft.KeyVault/vaults/secrets
  adr: 0015-secrets-under-harmless-names
  sensitive:
    - /properties/value
  cases:
    - name: the value changes
      baseline: {properties: {value: a}}
      observed: {properties: {value: b}}
      expect: put

- type: Microsoft.Network/connections/sharedKey
  adr: 0015-secrets-under-harmless-names
  sensitive:
    - /value
  cases:
    - name: the key changes
      baseline: {value: a}
      observed: {value: b}
      expect: put

# Whoever knows one of these URLs can call it.
- type: Microsoft.Insights/actionGroups
  adr: 0015-secrets-under-harmless-names
  sensitive:
    - /properties/webhookReceivers/*/serviceUri
    - /properties/automationRunbookReceivers/*/serviceUri
    - /properties/logicAppReceivers/*/callbackUrl
    - /properties/azureFunctionReceivers/*/httpTriggerUrl
  cases:
    - name: the receivers point elsewhere
      baseline:
        properties:
          webhookReceivers: [{serviceUri: a}]
          automationRunbookReceivers: [{serviceUri: a}]
          logicAppReceivers: [{callbackUrl: a}]
          azureFunctionReceivers: [{httpTriggerUrl: a}]
      observed:
        properties:
          webhookReceivers: [{serviceUri: b}]
          automationRunbookReceivers: [{serviceUri: b}]
          logicAppReceivers: [{callbackUrl: b}]
          azureFunctionReceivers: [{httpTriggerUrl: b}]
      expect: put

- type: Microsoft.SignalRService/signalR
  adr: 0015-secrets-under-harmless-names
  sensitive:
    - /properties/upstream/templates/*/urlTemplate
  cases:
    - name: the upstream points elsewhere
      baseline: {properties: {upstream: {templates: [{urlTemplate: a}]}}}
      observed: {properties: {upstream: {templates: [{urlTemplate: b}]}}}
      expect: put

- type: [Microsoft.Compute/virtualMachines/runCommands, Microsoft.Compute/virtualMachineScaleSets/virtualMachines/runCommands]
  adr: 0015-secrets-under-harmless-names
  sensitive:
    - /properties/source/scriptUri
    - /properties/*BlobUri
    - /properties/protectedParameters
  cases:
    - name: the signed URLs and the parameters change
      baseline: {properties: {source: {scriptUri: a}, outputBlobUri: a, protectedParameters: [{name: login, value: a}]}}
      observed: {properties: {source: {scriptUri: b}, outputBlobUri: b, protectedParameters: [{name: login, value: b}]}}
      expect: put

- type: Microsoft.Compute/virtualMachines
  adr: 0015-secrets-under-harmless-names
  sensitive:
    - /properties/osProfile/customData
  cases:
    - name: the boot script changes
      baseline: {properties: {osProfile: {customData: a}}}
      observed: {properties: {osProfile: {customData: b}}}
      expect: put

- type: Microsoft.Compute/virtualMachineScaleSets
  adr: 0015-secrets-under-harmless-names
  sensitive:
    - /properties/virtualMachineProfile/osProfile/customData
    - /properties/virtualMachineProfile/extensionProfile/extensions/*/properties/protectedSettings
  cases:
    - name: the boot script and an extension's settings change
      baseline:
        properties:
          virtualMachineProfile:
            osProfile: {customData: a}
            extensionProfile: {extensions: [{properties: {protectedSettings: {script: a}}}]}
      observed:
        properties:
          virtualMachineProfile:
            osProfile: {customData: b}
            extensionProfile: {extensions: [{properties: {protectedSettings: {script: b}}}]}
      expect: put

# protectedSettings and configurationProtectedSettings.
- type: [Microsoft.Compute/virtualMachine*/extensions, Microsoft.KubernetesConfiguration/*]
  adr: 0015-secrets-under-harmless-names
  sensitive:
    - /properties/*protectedSettings
  cases:
    - name: a protected setting changes
      type: Microsoft.Compute/virtualMachines/extensions
      baseline: {properties: {protectedSettings: {script: a}}}
      observed: {properties: {protectedSettings: {script: b}}}
      expect: put

- type: Microsoft.ContainerInstance/containerGroups
  adr: 0015-secrets-under-harmless-names
  sensitive:
    - /properties/*containers/*/properties/environmentVariables/*/secureValue
  cases:
    - name: a secure variable changes
      baseline: {properties: {containers: [{properties: {environmentVariables: [{secureValue: a}]}}]}}
      observed: {properties: {containers: [{properties: {environmentVariables: [{secureValue: b}]}}]}}
      expect: put

- type: [Microsoft.Web/sites, Microsoft.Web/sites/slots]
  adr: 0015-secrets-under-harmless-names
  sensitive:
    - /properties/siteConfig/appSettings/*/value
  cases:
    - name: a setting changes
      baseline: {properties: {siteConfig: {appSettings: [{name: AzureWebJobsStorage, value: a}]}}}
      observed: {properties: {siteConfig: {appSettings: [{name: AzureWebJobsStorage, value: b}]}}}
      expect: put

# Certificates with their private keys.
- type: Microsoft.Web/certificates
  adr: 0015-secrets-under-harmless-names
  sensitive:
    - /properties/pfxBlob
  cases:
    - name: the certificate changes
      baseline: {properties: {pfxBlob: a}}
      observed: {properties: {pfxBlob: b}}
      expect: put

- type: Microsoft.Network/applicationGateways
  adr: 0015-secrets-under-harmless-names
  sensitive:
    - /properties/sslCertificates/*/properties/data
  cases:
    - name: the certificate changes
      baseline: {properties: {sslCertificates: [{properties: {data: a}}]}}
      observed: {properties: {sslCertificates: [{properties: {data: b}}]}}
      expect: put

# A request does not say which parameters the template takes as secure.
- type: [Microsoft.Resources/deployments, Microsoft.Resources/deploymentStacks]
  adr: 0015-secrets-under-harmless-names
  sensitive:
    - /properties/parameters/*/value
    - /properties/templateLink/queryString
  cases:
    - name: a parameter and the link's signature change
      baseline: {properties: {parameters: {login: {value: a}}, templateLink: {queryString: a}}}
      observed: {properties: {parameters: {login: {value: b}}, templateLink: {queryString: b}}}
      expect: put
