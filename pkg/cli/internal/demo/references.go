package demo

import (
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/operator/adapter"
	"github.com/putless/putless/pkg/operator/armresource"
)

// computeNames evaluates each nameFrom as the operator will. The objects must be in the cluster.
func computeNames(ctx context.Context, cluster client.Client, resources []*resource) error {
	subscription, err := arm.ParseID("/subscriptions/" + subscriptionOf(resources))
	if err != nil {
		return err
	}
	for _, r := range resources {
		if r.object.Spec.NameFrom == nil {
			continue
		}
		id, err := adapter.NewPreview(adapter.PreviewOptions{Cluster: cluster, Subscription: subscription}).Identify(ctx, &r.object)
		if err != nil {
			return r.Errorf("%w", err)
		}
		r.computedName = id.Name()
	}
	return nil
}

// reference is a field that names another object.
type reference struct {
	field, kind string
	name        v1alpha1.ObjectName
}

func referencesOf(spec *v1alpha1.ARMResourceSpec) (all []reference) {
	for r := range armresource.References(spec) {
		if held, _, ok := r.Held(); ok {
			all = append(all, reference{r.Field(), string(held.Kind), v1alpha1.ObjectName(held.Name)})
		} else if r.ResourceRef != nil {
			all = append(all, reference{r.Field(), "ARMResource", r.ResourceRef.Name})
		}
	}
	for i, on := range spec.DependsOn {
		all = append(all, reference{fmt.Sprintf("spec.dependsOn[%d]", i), "ARMResource", on.Name})
	}
	return all
}

// checkReferences refuses at once what the operator would wait for without end.
func checkReferences(r *resource, resources []*resource, applied []manifest) error {
	for _, ref := range referencesOf(&r.object.Spec) {
		given := slices.ContainsFunc(applied, func(m manifest) bool {
			return m.GetKind() == ref.kind && m.GetName() == string(ref.name) && m.GetNamespace() == r.object.Namespace
		})
		exported := slices.ContainsFunc(resources, func(other *resource) bool {
			return other.object.Namespace == r.object.Namespace && slices.ContainsFunc(other.object.Spec.Exports, func(e v1alpha1.Export) bool {
				return ref.kind == "Secret" && e.SecretName == ref.name || ref.kind == "ConfigMap" && e.ConfigMapName == ref.name
			})
		})
		if !given && !exported {
			return r.Errorf("%s: the files have no %s %q in namespace %q; add one, with any values", ref.field, ref.kind, ref.name, r.object.Namespace)
		}
	}
	return nil
}
