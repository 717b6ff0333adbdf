package demo

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

// apply creates the objects, and reports every one that the API server refuses.
func apply(ctx context.Context, cluster client.Client, manifests []manifest) ([]*resource, error) {
	var resources []*resource
	var problems []error
	for _, m := range manifests {
		err := createNamespace(ctx, cluster, m.GetNamespace())
		if err == nil {
			err = cluster.Create(ctx, m.Unstructured, client.FieldValidation(metav1.FieldValidationStrict))
		}
		if err == nil && m.GetKind() == "ARMResource" {
			r := &resource{manifest: m}
			resources = append(resources, r)
			err = cluster.Get(ctx, client.ObjectKeyFromObject(m), &r.object)
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if err != nil {
			problems = append(problems, m.Errorf("%w", err))
		}
	}
	return resources, errors.Join(problems...)
}

func createNamespace(ctx context.Context, cluster client.Client, name string) error {
	return client.IgnoreAlreadyExists(cluster.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
}

// refresh reads the resources' objects again.
func (d *demo) refresh(ctx context.Context) error {
	var list v1alpha1.ARMResourceList
	if err := d.cluster.List(ctx, &list); err != nil {
		return err
	}
	current := map[types.UID]v1alpha1.ARMResource{}
	for _, object := range list.Items {
		current[object.UID] = object
	}
	for _, r := range d.resources {
		r.object = current[r.GetUID()]
		if put := r.object.Status.LastPut; put != nil && put.Reason == "AlwaysPut" && !r.alwaysPut {
			r.alwaysPut = true
			d.screen.notef("%s is PUT on every sync, by a rule or for lack of a GET, and is left out of the counts at rest", r.label)
		}
	}
	return nil
}

func (r *resource) is(condition string) bool {
	return meta.IsStatusConditionTrue(r.object.Status.Conditions, condition)
}

// unready lists the objects that are not Ready, each with its place in the files and its conditions.
func (d *demo) unready() string {
	var report strings.Builder
	for _, r := range d.resources {
		if r.is("Ready") {
			continue
		}
		fmt.Fprintf(&report, "\n  %s: ARMResource %s is not Ready", r.Source, r.label)
		for _, c := range r.object.Status.Conditions {
			if c.Status == metav1.ConditionTrue {
				fmt.Fprintf(&report, "\n    %s, %s: %s", c.Type, c.Reason, printable(c.Message))
			}
		}
	}
	return report.String()
}
