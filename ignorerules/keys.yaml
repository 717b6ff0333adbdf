# Arrays whose elements have a key, and whose order means nothing.

# A name is there twice: for the prompt, and for the completion.
- type: [Microsoft.CognitiveServices/accounts/raiPolicies, Microsoft.CognitiveServices/raiPolicy]
  adr: 0023-match-elements-by-key
  keyed:
    - {path: /properties/contentFilters, by: [name, source]}
    - {path: /properties/customBlocklists, by: [blocklistName, source]}
  cases:
    - name: filters and blocklists come back in another order
      baseline:
        properties:
          contentFilters: [{name: Hate, source: Prompt, blocking: true}, {name: Hate, source: Completion, blocking: true}]
          customBlocklists: [{blocklistName: words, source: Prompt}, {blocklistName: words, source: Completion}]
      observed:
        properties:
          contentFilters: [{name: Hate, source: Completion, blocking: true}, {name: Hate, source: Prompt, blocking: true}]
          customBlocklists: [{blocklistName: words, source: Completion}, {blocklistName: words, source: Prompt}]
      expect: skip
    - name: two filters of one name trade their settings
      baseline:
        properties: {contentFilters: [{name: Hate, source: Prompt, blocking: true}, {name: Hate, source: Completion, blocking: false}]}
      observed:
        properties: {contentFilters: [{name: Hate, source: Completion, blocking: true}, {name: Hate, source: Prompt, blocking: false}]}
      expect: put

- type: Microsoft.ContainerService/managedClusters
  adr: 0023-match-elements-by-key
  keyed:
    - {path: /properties/agentPoolProfiles, by: [name]}
  cases:
    - name: declared pools come back in another order
      desired: {properties: {agentPoolProfiles: [{name: a, count: 1}, {name: b, count: 2}]}}
      baseline: {properties: {agentPoolProfiles: [{name: a, count: 1}, {name: b, count: 2}]}}
      observed: {properties: {agentPoolProfiles: [{name: b, count: 2}, {name: a, count: 1}]}}
      expect: skip
    - name: they trade their sizes
      desired: {properties: {agentPoolProfiles: [{name: a, count: 1}, {name: b, count: 2}]}}
      baseline: {properties: {agentPoolProfiles: [{name: a, count: 1}, {name: b, count: 2}]}}
      observed: {properties: {agentPoolProfiles: [{name: b, count: 1}, {name: a, count: 2}]}}
      expect: put

# The priority is a field of each rule, and no two share one.
- type: Microsoft.Network/networkSecurityGroups
  adr: 0023-match-elements-by-key
  keyed:
    - {path: /properties/securityRules, by: [name]}
  cases:
    - name: declared rules come back in another order
      desired: {properties: {securityRules: [{name: a}, {name: b}]}}
      baseline: {properties: {securityRules: [{name: a}, {name: b}]}}
      observed: {properties: {securityRules: [{name: b}, {name: a}]}}
      expect: skip
    - name: a rule gets another priority
      desired: {properties: {securityRules: [{name: a}, {name: b}]}}
      baseline: {properties: {securityRules: [{name: a, properties: {priority: 100}}, {name: b}]}}
      observed: {properties: {securityRules: [{name: b}, {name: a, properties: {priority: 900}}]}}
      expect: put

- type: Microsoft.App/managedEnvironments
  adr: 0023-match-elements-by-key
  keyed:
    - {path: /properties/workloadProfiles, by: [name]}
  cases:
    - name: they come back in another order
      baseline: {properties: {workloadProfiles: [{name: a}, {name: b}]}}
      observed: {properties: {workloadProfiles: [{name: b}, {name: a}]}}
      expect: skip
    - name: one is added
      baseline: {properties: {workloadProfiles: [{name: a}]}}
      observed: {properties: {workloadProfiles: [{name: b}, {name: a}]}}
      expect: put

- type: Microsoft.HDInsight/clusters
  adr: 0023-match-elements-by-key
  keyed:
    - {path: /properties/computeProfile/roles, by: [name]}
  cases:
    - name: they come back in another order
      baseline: {properties: {computeProfile: {roles: [{name: headnode}, {name: workernode}]}}}
      observed: {properties: {computeProfile: {roles: [{name: workernode}, {name: headnode}]}}}
      expect: skip
    - name: one is added
      baseline: {properties: {computeProfile: {roles: [{name: headnode}]}}}
      observed: {properties: {computeProfile: {roles: [{name: workernode}, {name: headnode}]}}}
      expect: put

- type: Microsoft.Compute/virtualMachines
  adr: 0023-match-elements-by-key
  keyed:
    - {path: /properties/storageProfile/dataDisks, by: [lun]}
  cases:
    - name: they come back in another order
      baseline: {properties: {storageProfile: {dataDisks: [{lun: 0}, {lun: 1}]}}}
      observed: {properties: {storageProfile: {dataDisks: [{lun: 1}, {lun: 0}]}}}
      expect: skip
    - name: one is added
      baseline: {properties: {storageProfile: {dataDisks: [{lun: 0}]}}}
      observed: {properties: {storageProfile: {dataDisks: [{lun: 1}, {lun: 0}]}}}
      expect: put
