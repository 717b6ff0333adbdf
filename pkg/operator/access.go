package operator

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/operator/adapter"
)

// need is a rule of RBAC. It has a name wherever the operator's requests do, since a role may list resourceNames.
type need struct {
	verbs           []string
	group, resource string
	subresource     string
	namespace, name string
	flag            string // that asks for it
}

func (n need) String() string {
	text := strings.Join(n.verbs, ", ") + " " + schema.GroupResource{Group: n.group, Resource: n.resource}.String()
	if n.subresource != "" {
		text += "/" + n.subresource
	}
	if n.name != "" {
		text += fmt.Sprintf(" %q", n.name)
	}
	if n.namespace == metav1.NamespaceAll {
		text += " in the whole cluster"
	} else {
		text += fmt.Sprintf(" in the namespace %q", n.namespace)
	}
	if n.flag != "" {
		text += ", for " + n.flag
	}
	return text
}

// needsToWatch leaves out getting and writing Secrets and ConfigMaps, whose refusal shows in the condition of the object that asks.
func needsToWatch(namespace string) []need {
	group := v1alpha1.GroupVersion.Group
	return []need{
		{verbs: []string{"get", "list", "watch", "patch"}, group: group, resource: "armresources", namespace: namespace},
		{verbs: []string{"patch"}, group: group, resource: "armresources", subresource: "status", namespace: namespace},
		{verbs: []string{"list", "watch"}, resource: "secrets", namespace: namespace},
		{verbs: []string{"list", "watch"}, resource: "configmaps", namespace: namespace},
		{verbs: []string{"create", "patch"}, group: "events.k8s.io", resource: "events", namespace: namespace},
	}
}

// needsToRun leaves out creating the key, which only the first start does, and LoadKey reports.
func needsToRun(cfg *Config, lease string) []need {
	needs := []need{{verbs: []string{"get"}, resource: "secrets", namespace: cfg.Namespace, name: adapter.KeySecret}}
	if cfg.LeaderElect {
		const group, flag = "coordination.k8s.io", "--leader-elect, which is on by default in a pod"
		needs = append(needs,
			need{verbs: []string{"create"}, group: group, resource: "leases", namespace: cfg.Namespace, flag: flag},
			need{verbs: []string{"get", "update"}, group: group, resource: "leases", namespace: cfg.Namespace, name: lease, flag: flag})
	}
	if cfg.MetricsSecure && cmp.Or(cfg.MetricsAddress, "0") != "0" {
		const flag = "--metrics-secure"
		needs = append(needs,
			need{verbs: []string{"create"}, group: "authentication.k8s.io", resource: "tokenreviews", flag: flag},
			need{verbs: []string{"create"}, group: "authorization.k8s.io", resource: "subjectaccessreviews", flag: flag})
	}
	return needs
}

func watchedNamespaces(cfg *Config) []string {
	if len(cfg.TargetNamespaces) == 0 {
		return []string{metav1.NamespaceAll}
	}
	return cfg.TargetNamespaces
}

// checkAccess finds what would be retried for ever, in a pod that looks healthy. It takes forbidden namespaces
// out of cfg.TargetNamespaces as long as one is left, so that no tenant can keep the operator from the others.
func checkAccess(ctx context.Context, api client.Writer, cfg *Config, lease string) error {
	missing, err := refused(ctx, api, needsToRun(cfg, lease))
	if err != nil {
		return err
	}
	watched, forbidden := watchedNamespaces(cfg), map[string][]string{}
	for _, namespace := range watched {
		if forbidden[namespace], err = refused(ctx, api, needsToWatch(namespace)); err != nil {
			return err
		}
	}
	allowed := slices.DeleteFunc(slices.Clone(watched), func(namespace string) bool { return len(forbidden[namespace]) > 0 })
	if len(missing) > 0 || len(allowed) == 0 {
		for _, namespace := range watched {
			missing = append(missing, forbidden[namespace]...)
		}
		return fmt.Errorf("the operator's account may not:\n  %s\n"+
			"Grant it these, as the roles and bindings of `putless manifests` and of the chart do. "+
			"If a namespace is gone, take it out of AZURE_TARGET_NAMESPACES", strings.Join(missing, "\n  "))
	}
	if len(allowed) == len(watched) {
		return nil
	}

	logger := cfg.Logger
	if logger.GetSink() == nil {
		logger = log.Log
	}
	for _, namespace := range watched {
		if rules := forbidden[namespace]; len(rules) > 0 {
			logger.Error(fmt.Errorf("the operator's account may not: %s", strings.Join(rules, "; ")),
				"Leaving out a target namespace. If it is gone, take it out of AZURE_TARGET_NAMESPACES, which is the chart's targetNamespaces. "+
					"Otherwise restore its Role and RoleBinding, as helm upgrade does, and restart the operator", "namespace", namespace)
		}
	}
	cfg.TargetNamespaces = allowed
	return nil
}

// refused describes the needs that the API server does not grant, each with only the verbs that it lacks.
func refused(ctx context.Context, api client.Writer, needs []need) ([]string, error) {
	var missing []string
	for _, n := range needs {
		lacking := n
		lacking.verbs = nil
		for _, verb := range n.verbs {
			review := &authorizationv1.SelfSubjectAccessReview{}
			review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
				Verb: verb, Group: n.group, Resource: n.resource, Subresource: n.subresource, Namespace: n.namespace, Name: n.name,
			}
			if err := api.Create(ctx, review); err != nil {
				return nil, fmt.Errorf("cannot ask what the operator's account may do, which the built-in ClusterRole system:basic-user allows: %w", err)
			}
			if !review.Status.Allowed {
				lacking.verbs = append(lacking.verbs, verb)
			}
		}
		if len(lacking.verbs) > 0 {
			missing = append(missing, lacking.String())
		}
	}
	return missing, nil
}
