package adapter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/rules"
)

// checkClash stalls a child whose PUT writes what the object of its parent declares otherwise. Each would undo the other at every sync.
func (a *adapter) checkClash(ctx context.Context, obj *v1alpha1.ARMResource, body []byte) error {
	if !armresource.WritesIntoParent(obj.Spec.Type) || armresource.IsDeleting(obj) {
		return nil
	}
	parent, err := a.parentObject(ctx, obj)
	if parent == nil || onlyWatches(parent) {
		return err
	}
	name := cmp.Or(obj.Spec.Name, obj.Name)
	if obj.Spec.NameFrom != nil {
		id, err := a.locate(ctx, obj)
		if err != nil {
			return err
		}
		name = id.Name()
	}
	keeps := cmp.Or(parent.Annotations[annotation.Undeclared], parent.Status.Undeclared) == string(drift.Keep)
	place := armresource.Clash(&obj.Spec, name, &parent.Spec, keeps)
	if place == "" || a.givesWay(parent, place, strconv.Quote(name)+string(body)) {
		return nil
	}
	who := "an ARMResource in another namespace"
	if parent.Namespace == obj.Namespace {
		who = fmt.Sprintf("ARMResource %q", parent.Name)
	} else if entitled, err := a.mayLearnOf(ctx, obj, parent); !entitled {
		return err
	}
	return reconciler.Invalid(reasonParentConflict, fmt.Errorf("this object writes %s of its parent, and %s declares another value there, so each would undo the other: %s",
		place, who, armresource.CureOfClash(place)))
}

// mayLearnOf reports whether a child may be told of a clash with a parent in another namespace, which gives away what that declares.
// One that may not goes on to Azure, which refuses it or gives it access.
func (a *adapter) mayLearnOf(ctx context.Context, obj, parent *v1alpha1.ARMResource) (bool, error) {
	if armresource.HasAccess(obj) {
		return true, nil
	}
	id, _ := arm.ParseID(parent.Status.ID) // The child has been located under it.
	azure, _, err := a.clientFor(ctx, obj, id)
	if err != nil {
		return false, nil //nolint:nilerr // The child has connected, so it is the parent that lies outside its scopes.
	}
	azure.Admit(id, arm.Reads, arm.Immediate)
	_, err = azure.Get(ctx, id, obj.Spec.APIVersion)
	if refusal, ok := errors.AsType[*arm.Error](err); ok && refusal.Status/100 == 4 && refusal.Class != arm.Throttled {
		return refusal.Status != http.StatusUnauthorized && refusal.Status != http.StatusForbidden, nil
	}
	return err == nil, err
}

// parentObject returns the object that manages the parent, or nil. One that is named by its ID is found only in the operator's own cache.
func (a *adapter) parentObject(ctx context.Context, obj *v1alpha1.ARMResource) (*v1alpha1.ARMResource, error) {
	switch parent := obj.Spec.Parent; {
	case parent != nil && parent.Name != "":
		return a.sibling(ctx, obj, parent.Name)
	case parent == nil || a.unindexed:
		return nil, nil
	}
	holders, err := a.indexed(ctx, "", bySharedID, strings.ToLower(obj.Spec.Parent.ID))
	for i := range holders {
		if holder := &holders[i]; armresource.IsBound(holder) && !onlyWatches(holder) && (holder.Namespace == obj.Namespace || armresource.HasAccess(holder)) {
			return holder, nil
		}
	}
	return nil, err
}

// onlyWatches reports whether an object never writes. Its status tells of a skip policy that it inherits.
func onlyWatches(obj *v1alpha1.ARMResource) bool {
	may, _ := goal.PermissionsOf(obj.Annotations, goal.NoNamespace, goal.Permissions{}) // An invalid annotation is soon corrected.
	return may.Policy == goal.Skip || may.AdoptOnly || may.Policy == "" && obj.Status.DryRun != nil
}

// givesWay reports whether a preserve rule of the parent overrides what it declares at a place, or keeps the child's elements there.
// The text of the child has its name and its body, where such an element's name would be.
func (a *adapter) givesWay(parent *v1alpha1.ARMResource, place v1alpha1.Pointer, child string) bool {
	shared, child := strings.ToLower(string(place))+"/", strings.ToLower(child)
	return slices.ContainsFunc(a.rulesOf(parent).Rules(), func(rule rules.Rule) bool {
		preserved := strings.ToLower(rule.Path)
		list, element := path.Split(preserved)
		keepsElement := list == shared && (strings.Contains(element, "*") || strings.Contains(child, strconv.Quote(element)))
		return rule.Kind == rules.Preserve && (keepsElement || rule.Override && strings.HasPrefix(shared, preserved+"/"))
	})
}
