# Tags that Azure's own services put on a resource.

# Linking an app to Application Insights, or to its plan, is recorded in tags.
- type: [Microsoft.Web/sites, Microsoft.Web/sites/slots, Microsoft.Web/staticSites, Microsoft.Web/serverfarms]
  adr: 0005-tags-that-azure-adds
  preserve:
    - /tags/hidden-link:*
    - /tags/hidden-related:*
  sensitive:
    - /tags/hidden-link:*conn-string
  cases:
    - name: an untagged app is linked
      baseline: {}
      observed: {tags: {"hidden-link: /app-insights-conn-string": a, "hidden-related:/plans/shop": empty}}
      expect: skip
    - name: someone adds another tag
      baseline: {}
      observed: {tags: {"hidden-link: /app-insights-conn-string": a, owner: web}}
      expect: put
    - name: a declared link is changed
      desired: {tags: {"hidden-link: /app-insights-conn-string": a}}
      baseline: {tags: {"hidden-link: /app-insights-conn-string": a}}
      observed: {tags: {"hidden-link: /app-insights-conn-string": b}}
      expect: put

# Azure Monitor ties its resources to what they watch in the same way.
- type:
    - Microsoft.Insights/webtests
    - Microsoft.Insights/components
    - Microsoft.Insights/autoscaleSettings
    - Microsoft.Insights/metricAlerts
    - Microsoft.Insights/scheduledQueryRules
  adr: 0005-tags-that-azure-adds
  preserve:
    - /tags/hidden-link:*
  cases:
    - name: a web test is linked to a component
      desired: {tags: {team: web}}
      baseline: {tags: {team: web}}
      observed: {tags: {team: web, "hidden-link:/components/shop": Resource}}
      expect: skip
    - name: a declared tag is removed
      desired: {tags: {team: web}}
      baseline: {tags: {team: web}}
      observed: {tags: {"hidden-link:/components/shop": Resource}}
      expect: put

# The Kubernetes cloud provider notes which Services use an address.
- type: Microsoft.Network/publicIPAddresses
  adr: 0005-tags-that-azure-adds
  preserve:
    - /tags/k8s-azure-*
  cases:
    - name: a Service takes the address
      baseline: {}
      observed: {tags: {k8s-azure-service: shop/ingress, k8s-azure-cluster-name: kubernetes}}
      expect: skip
    - name: someone adds a similar tag
      baseline: {}
      observed: {tags: {k8s-team: shop}}
      expect: put
