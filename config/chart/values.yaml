# No image is published: build one with `make image`, push it, and name it here.
image: putless
imagePullPolicy: IfNotPresent
imagePullSecrets: []

# One replica reconciles, and the others wait for its lease.
replicas: 1

azure:
  # The parent of objects that name none.
  subscriptionID: ""
  # The two that workload identity needs.
  tenantID: ""
  clientID: ""
  # The audience of the federated credentials, the operator's and the namespaces'. Sovereign clouds have their own.
  tokenAudience: api://AzureADTokenExchange

# A Secret, which need not exist, whose keys become variables. It is the place for AZURE_CLIENT_SECRET.
settingsSecret: putless-settings
# Further variables, as in {AZURE_SYNC_PERIOD: 10m}, and flags, as in [--read-rate=10].
env: {}
extraArgs: []

# With resource-graph, outside changes are found as Azure Resource Graph reports them, and not only at the next sync.
changeFeed: none

# The namespaces to watch, which must exist. The operator then gets a Role in each, and no access to any other.
targetNamespaces: []

# Rule files by name, as in {tags.yaml: "..."}. They make the ConfigMap <release>-rules, which you may also make yourself.
rules: {}

# The namespaces that may use the operator's identity, as in [shop], or ["*"] for all. Any other needs scopes, or a credential of its own.
# With null that is the namespace default, or none if scopes is a map.
ownCredentialNamespaces: null

# Namespaces that may use the operator's identity in these ARM scopes only, as in {shop: [/subscriptions/ID/resourceGroups/shop]}.
scopes: null

# One Deployment for each, as in [{name: a, selector: "!putless.dev/shard"}, {name: b, selector: putless.dev/shard=b}].
# Every object must match exactly one selector.
shards: []

crds:
  # They are upgraded with the release, and stay when it is uninstalled.
  install: true
  # The admission policy that refuses to delete what has the annotation putless.dev/protect. A cluster has one, as it
  # has one set of CRDs, so it is installed only with them, and stays as they do.
  admissionPolicy: true

metrics:
  # The service accounts that may read the metrics, as in [{namespace: monitoring, name: prometheus-k8s}].
  readers: []
  # These two need the Prometheus Operator's CRDs.
  serviceMonitor: false
  prometheusRule: false
  # Labels for both, by which your Prometheus selects them.
  labels: {}

# Request 55Mi, and 10Ki for each ARMResource with a small body. GOMEMLIMIT follows the memory limit.
resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 1Gi}

podLabels: {}
podAnnotations: {}
nodeSelector: {kubernetes.io/os: linux}
tolerations: []
affinity: {}
priorityClassName: ""
