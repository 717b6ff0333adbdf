package suggest

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/kube/apiclient"
)

// ListFleet reads the ARMResources and Baselines of a namespace, or of all for "". A cluster may lack either kind.
// The notes tell of a kind that the user may not list.
func ListFleet(ctx context.Context, api client.Reader, namespace string) (fleet []Learner, notes []string, err error) {
	collect := func(item runtime.Object) error {
		switch object := item.(type) {
		case *v1alpha1.ARMResource:
			fleet = append(fleet, Learner{Type: object.Spec.Type, APIVersion: object.Spec.APIVersion, Learned: object.Status.Learned})
		case *v1alpha1.Baseline:
			fleet = append(fleet, Learner{Type: object.Spec.Type, Learned: object.Status.Learned})
		}
		return nil
	}
	var unread []error
	kinds := []struct {
		name  string
		empty client.ObjectList
	}{{"ARMResources", &v1alpha1.ARMResourceList{}}, {"Baselines", &v1alpha1.BaselineList{}}}
	for _, kind := range kinds {
		switch err := apiclient.EachItem(ctx, api, kind.empty, namespace, collect); {
		case meta.IsNoMatchError(err):
			unread = append(unread, fmt.Errorf("the cluster has no CRD for %s", kind.name))
		case apierrors.IsForbidden(err):
			unread = append(unread, err)
			notes = append(notes, fmt.Sprintf("You may not list %s there, so the counts leave them out.", kind.name))
		case err != nil:
			return nil, nil, fmt.Errorf("listing %s: %w", kind.name, err)
		}
	}
	if len(unread) == len(kinds) {
		return nil, nil, errors.Join(unread...)
	}
	return fleet, notes, nil
}
