package operator

// These make config/rbac/role.yaml, which is not installed as it is: the chart grants each rule only where it is used.

// +kubebuilder:rbac:groups=putless.dev,resources=armresources,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=putless.dev,resources=armresources/status,verbs=patch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Objects inherit annotations from their Namespace.
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch

// valuesFrom reads Secrets and ConfigMaps, and exports write them. Owning one takes the right to the finalizers.
// +kubebuilder:rbac:groups="",resources=secrets;configmaps,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups=putless.dev,resources=armresources/finalizers,verbs=update

// Workload identity presents a token of this one account, in the object's namespace.
// +kubebuilder:rbac:groups="",resources=serviceaccounts/token,resourceNames=aso-workload,verbs=create

// Leader election. A shard's lease is named after its selector, so the names cannot be listed.
// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=get;create;update
// +kubebuilder:rbac:groups="",resources=events,verbs=create;patch

// --metrics-secure.
// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create
