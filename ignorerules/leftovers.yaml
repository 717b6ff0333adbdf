# Resources that Azure makes unasked, and leaves in a resource group when what they served is deleted.

# Application Insights makes these along with a component.
- type: Microsoft.Insights/actionGroups
  adr: 0035-what-a-group-still-holds
  leftovers: Application Insights Smart Detection

- type: Microsoft.AlertsManagement/smartDetectorAlertRules
  adr: 0035-what-a-group-still-holds
  leftovers: Failure Anomalies - *

# Managed Prometheus makes these when it is turned on for a cluster. Each name ends in the cluster's.
- type: Microsoft.AlertsManagement/prometheusRuleGroups
  adr: 0035-what-a-group-still-holds
  leftovers:
    - KubernetesRecordingRulesRuleGroup*
    - NodeAndKubernetesRecordingRulesRuleGroup*
    - NodeRecordingRulesRuleGroup*
    - UXRecordingRulesRuleGroup*

- type:
    - Microsoft.Insights/dataCollectionEndpoints
    - Microsoft.Insights/dataCollectionRules
  adr: 0035-what-a-group-still-holds
  leftovers: MSProm-*
