package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/kube/apiclient"
	"github.com/putless/putless/pkg/kube/namespaces"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/operator"
	"github.com/putless/putless/pkg/operator/adapter"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/preview/diffreport"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/rules"
)

// Diff compares an ARMResource with Azure as an operator with this configuration would. It writes nothing, anywhere,
// and reads Azure with cfg.Credential whatever credential the object has.
func Diff(ctx context.Context, cfg *operator.Config, catalog *rules.Catalog, name client.ObjectKey) (*diffreport.Comparison, error) {
	comparison, _, err := compare(ctx, cfg, catalog, name)
	return comparison, err
}

// compare also returns the spec as it is in the cluster.
func compare(ctx context.Context, cfg *operator.Config, catalog *rules.Catalog, name client.ObjectKey) (*diffreport.Comparison, *v1alpha1.ARMResourceSpec, error) {
	whole, err := apiclient.New(cfg.Kubernetes, apiclient.Timeout)
	if err != nil {
		return nil, nil, err
	}
	api := inspectClient{apiclient.NoCreate{Client: whole}}

	obj := &v1alpha1.ARMResource{}
	switch err := api.Get(ctx, name, obj); {
	case meta.IsNoMatchError(err):
		return nil, nil, errors.New("the cluster has no ARMResource CRD")
	case apierrors.IsNotFound(err):
		return nil, nil, fmt.Errorf("there is no ARMResource %q in the namespace %q", name.Name, name.Namespace)
	case err != nil:
		return nil, nil, fmt.Errorf("reading the ARMResource %s: %w", name, err)
	case armresource.IsDeleting(obj):
		return nil, nil, fmt.Errorf("the ARMResource %s is being deleted, and will not be PUT again", name)
	}
	spec := obj.Spec.DeepCopy()
	azure, err := arm.NewClient(cfg.Credential, cfg.ARM)
	if err != nil {
		return nil, nil, fmt.Errorf("AZURE_RESOURCE_MANAGER_ENDPOINT: %w", err)
	}
	// The object knows the operator's subscription better than this shell does.
	known, _ := arm.ParseID(obj.Status.ID)
	subscription, err := armresource.SubscriptionScope(cmp.Or(known.Subscription(), cfg.SubscriptionID))
	if err != nil {
		return nil, nil, err
	}

	held := diffreport.Held{Name: name.String(), Owner: string(obj.UID), NoLearning: len(obj.Status.Learned) == 0} // Status follows the operator's --learn.
	may, err := livePermissions(ctx, api, obj, goal.Policy(cfg.DefaultPolicy))
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, err)
	}
	held.Watched, held.Adopt, held.Restraints, held.Undeclared = may.Policy == goal.Skip, may.Adopt, may.Restraints, may.Undeclared
	held.Claimed = orDetached(owned.Object{Object: obj, Conditions: obj.Status.Conditions}, claimsIn(ctx, whole, obj.Namespace))
	if held.Key, held.Blind, err = readKey(ctx, api, cfg.Namespace); err != nil {
		return nil, nil, err
	}
	if held.Key == nil {
		held.Undeclared = cmp.Or(held.Undeclared, drift.Undeclared(obj.Status.Undeclared)) // The default goes by the record.
	}
	stored := owned.Object{Object: obj, Conditions: obj.Status.Conditions, Key: held.Key}
	held.Complete, held.Standing = stored.Complete, stored.Standing()
	a := adapter.NewPreview(adapter.PreviewOptions{Cluster: api, Namespace: cfg.Namespace, Azure: azure, Subscription: subscription, Rules: catalog, Key: held.Key})
	if err := declare(ctx, a, obj, &held); err != nil {
		return nil, nil, fmt.Errorf("the operator cannot build a request for %s: %w", name, err)
	}
	// The record of a duplicate's resource is with the other object, as it is until a rename is complete.
	ownedAs, _ := owned.Stored(obj.Status.Conditions)
	held.Untraced = ownedAs.Reason == ownership.Duplicate || held.Key == nil && armresource.MayShowFormerSecrets(obj)
	held.Period = cmp.Or(held.Period, cfg.SyncPeriod, drift.DefaultPeriod)
	comparison, err := diffreport.FromAzure(ctx, azure, catalog, held)
	if pending, _ := pendingPut(obj); err == nil && held.Key == nil && comparison.Action == drift.Skip && pending != "" {
		comparison.Action, comparison.Reason = drift.Put, pending
		comparison.Notes = append(comparison.Notes, "Azure shows the declared values, but the object's status says that a PUT is needed and held back.")
	}
	if stalled := meta.FindStatusCondition(obj.Status.Conditions, "Stalled"); err == nil && stalled != nil && stalled.Reason == string(ownership.Duplicate) {
		comparison.Notes = append(comparison.Notes, "This object writes nothing, with or without consent, because "+stalled.Message+".")
	}
	return comparison, spec, err
}

// claimsIn returns drift.Desired.Claimed for the objects of a namespace, which it lists on first use.
func claimsIn(ctx context.Context, api client.Client, namespace string) func(id string) bool {
	list := sync.OnceValues(func() ([]v1alpha1.ARMResource, error) { return listResources(ctx, api, namespace) })
	return func(id string) bool {
		all, _ := list() // Without the list, the child is shown as one that a PUT would remove.
		return slices.ContainsFunc(all, func(other v1alpha1.ARMResource) bool {
			return strings.EqualFold(other.Status.ID, id) && other.Status.DryRun == nil
		})
	}
}

// orDetached adds the children that objects have left beneath the resource, and that are meant to stay.
func orDetached(obj owned.Object, claimed func(id string) bool) func(id string) bool {
	return func(id string) bool {
		return obj.Describe(drift.Record{}, ownership.Settings{}).HoldsDetached(id) || claimed(id)
	}
}

// readKey returns the operator's key or, if that is missing or withheld, the reason.
func readKey(ctx context.Context, api inspectClient, namespace string) (key *fingerprint.Key, blind string, err error) {
	switch key, err = reconciler.LoadKey(ctx, api, namespace); {
	case errors.Is(err, apiclient.ErrMissing):
		return nil, fmt.Sprintf("The namespace %q has no Secret putless-key (pass --operator-namespace if the operator runs elsewhere)", namespace), nil
	case apierrors.IsForbidden(err):
		return nil, fmt.Sprintf("You may not read the Secret putless-key in the namespace %q", namespace), nil
	}
	return key, "", err
}

// declare fills in what the object declares. Values from Secrets are left out for a user who may not read them.
func declare(ctx context.Context, a adapter.Preview, obj *v1alpha1.ARMResource, held *diffreport.Held) error {
	address, err := a.Locate(ctx, obj)
	if err != nil {
		return err
	}
	secrets := map[string]string{}
	desired, err := a.Desire(ctx, obj)
	if apierrors.IsForbidden(err) {
		var readable []v1alpha1.ValueFrom
		places := armresource.Places(&obj.Spec)
		for i, from := range obj.Spec.ValuesFrom {
			if slices.ContainsFunc(armresource.ReferencesBehind(&obj.Spec, i), func(r armresource.Reference) bool { return r.SecretKeyRef != nil }) {
				secrets[string(places[i])] = ""
			} else {
				readable = append(readable, from)
			}
		}
		obj.Spec.ValuesFrom = readable
		held.Key, held.Blind = nil, cmp.Or(held.Blind, "You may not read the Secrets in spec.valuesFrom")
		desired, err = a.Desire(ctx, obj)
	}
	maps.Copy(secrets, goal.ByPath(desired.Secrets))
	held.Object = goal.Object{
		ID: address.ID, APIVersion: address.APIVersion, Body: desired.Body, Secrets: secrets, Rules: desired.Rules,
		Period: desired.SyncPeriod, MaxAge: desired.MaxAge, Annotations: obj.Annotations, Adopt: held.Adopt, Restraints: held.Restraints,
		Standing: held.Standing, Undeclared: held.Undeclared, Claimed: held.Claimed, Limited: true,
	}
	return err
}

// livePermissions takes the operator's defaults from what the status shows of them. A Namespace that may not be read counts as having no annotations.
func livePermissions(ctx context.Context, api client.Reader, obj *v1alpha1.ARMResource, policy goal.Policy) (goal.Permissions, error) {
	if obj.Status.DryRun != nil {
		policy = goal.Skip
	}
	ready := meta.FindStatusCondition(obj.Status.Conditions, "Ready")
	restraint := gate.Restraints{Paused: obj.Status.Paused, ReportOnly: ready != nil && ready.Reason == string(drift.ReasonReported)}
	return goal.PermissionsOf(obj.Annotations, func() (map[string]string, error) {
		namespace, err := namespaces.Get(ctx, api, obj.Namespace)
		if apierrors.IsForbidden(err) {
			return nil, nil
		}
		return namespace.Annotations, err
	}, goal.Permissions{Policy: policy, Restraints: restraint})
}

// inspectClient stands in for the operator's client and cache, for one object.
type inspectClient struct{ apiclient.NoCreate }

// List finds nothing. The adapter lists only to serve other objects, by indexes that the API server does not have.
func (inspectClient) List(context.Context, client.ObjectList, ...client.ListOption) error { return nil }
