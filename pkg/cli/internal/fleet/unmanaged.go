package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/kube/apiclient"
	"github.com/putless/putless/pkg/observe/browse"
	"github.com/putless/putless/pkg/observe/contents"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/knowntypes"
)

// readers keeps the pacing, not the latency of a read, the limit of a large search.
const readers = 16

// Unmanaged lists what Azure has beneath the resources of some objects, and no object stands for.
type Unmanaged struct {
	Resources []Stray `json:"unmanaged"`
	// Failures say where Azure could not be read, so that the list may be incomplete. Notes say what was not looked for.
	Failures []string `json:"failures"`
	Notes    []string `json:"notes"`
}

// Stray is a resource that no object stands for.
type Stray struct {
	ID string `json:"id"`
	// Under is the namespace and the name of the nearest object above it.
	Under string `json:"under"`
}

type search struct {
	azure   browse.Reader
	catalog *rules.Catalog
	// managed has the key of each resource that an object stands for.
	managed map[string]bool

	// listed has what lists have shown of the parents. listHides says that an audit has found a child which its item lacks.
	listed    map[string]browse.Item
	listHides bool

	mu       sync.Mutex
	strays   map[string]Stray
	children map[string]childTypes
	Unmanaged
}

// FindUnmanaged looks beneath the ARMResources of a namespace, or of all for "". It sends nothing but GETs.
func FindUnmanaged(ctx context.Context, api client.Reader, azure browse.Reader, catalog *rules.Catalog, namespace string) (*Unmanaged, error) {
	s := &search{azure: azure, catalog: catalog, managed: map[string]bool{}, strays: map[string]Stray{}, children: map[string]childTypes{}}
	objects, err := s.readCluster(ctx, api, namespace)
	if err != nil {
		return nil, fmt.Errorf("listing ARMResources: %w", err)
	}
	s.listParents(ctx, objects)
	if err = s.lookUnderAll(ctx, objects); s.listHides {
		s.listed, s.Failures = nil, nil
		err = s.lookUnderAll(ctx, objects)
	}
	found := &Unmanaged{Resources: []Stray{}}
	for _, key := range slices.Sorted(maps.Keys(s.strays)) {
		found.Resources = append(found.Resources, s.strays[key])
	}
	found.Failures = append([]string{}, slices.Sorted(slices.Values(s.Failures))...)
	found.Notes = append([]string{}, slices.Compact(slices.Sorted(slices.Values(s.Notes)))...)
	return found, err
}

// readCluster lists all namespaces if it may, since an object in any of them can manage a child.
func (s *search) readCluster(ctx context.Context, api client.Reader, namespace string) (objects []*v1alpha1.ARMResource, err error) {
	note := func(item runtime.Object) error {
		switch item := item.(type) {
		case *v1alpha1.Baseline:
			s.managed[strings.ToLower(item.Spec.ID)] = true
		case *v1alpha1.ARMResource:
			if s.managed[strings.ToLower(item.Status.ID)] = true; item.Status.ID != "" && (namespace == "" || item.Namespace == namespace) {
				objects = append(objects, item.DeepCopy())
			}
		}
		return nil
	}
	if err = apiclient.EachItem(ctx, api, &v1alpha1.ARMResourceList{}, "", note); apierrors.IsForbidden(err) && namespace != "" {
		s.Notes = append(s.Notes, "You may not list ARMResources in all namespaces, so an object in another one may manage some of these")
		err = apiclient.EachItem(ctx, api, &v1alpha1.ARMResourceList{}, namespace, note)
	}
	_ = apiclient.EachItem(ctx, api, &v1alpha1.BaselineList{}, "", note) // Most clusters have no proxy, and few users may list its Baselines.
	return objects, err
}

// listParents leaves out the types that have no children, which are not read at all.
func (s *search) listParents(ctx context.Context, objects []*v1alpha1.ARMResource) {
	var wanted []browse.Wanted
	for _, obj := range objects {
		id, err := arm.ParseID(obj.Status.ID)
		if childTypes, _ := s.childTypesOf(obj.Spec.Type); err == nil && len(childTypes) > 0 && browse.CanList(s.catalog.For(obj.Spec.Type, obj.Spec.APIVersion)) {
			wanted = append(wanted, browse.Wanted{ID: id, APIVersion: obj.Spec.APIVersion})
		}
	}
	s.listed = s.azure.Listed(ctx, wanted)
}

func (s *search) childTypesOf(resourceType string) (childTypes []string, complete bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	known, ok := s.children[resourceType]
	if !ok {
		known.types, known.complete = knowntypes.WritableChildren(resourceType)
		s.children[resourceType] = known
	}
	return known.types, known.complete
}

type childTypes struct {
	types    []string
	complete bool
}

func (s *search) lookUnderAll(ctx context.Context, objects []*v1alpha1.ARMResource) error {
	var group errgroup.Group
	group.SetLimit(readers)
	for _, obj := range objects {
		group.Go(func() error {
			s.lookUnder(ctx, obj)
			return ctx.Err()
		})
	}
	return group.Wait()
}

func (s *search) lookUnder(ctx context.Context, obj *v1alpha1.ARMResource) {
	id, err := arm.ParseID(obj.Status.ID)
	if err != nil {
		s.fail(obj.Status.ID, err)
		return
	}
	if !contents.IsGroup(id) {
		s.lookForChildren(ctx, obj, id)
		return
	}
	members, err := s.azure.List(ctx, id, "resources", obj.Spec.APIVersion)
	if azure, ok := errors.AsType[*arm.Error](err); err != nil && (!ok || azure.Code != "ResourceGroupNotFound") {
		s.fail(id.String()+"/resources", err)
	}
	for i, member := range members.IDs {
		// The list has some children too. Those are found beneath their parent, if that has an object.
		if found, err := arm.ParseID(member); err == nil && strings.Count(found.Type(), "/") == 1 && arm.ManagedBy(members.Items[i]) == "" {
			s.consider(ctx, obj, found)
		}
	}
}

func (s *search) lookForChildren(ctx context.Context, obj *v1alpha1.ARMResource, parent arm.ID) {
	childTypes, complete := s.childTypesOf(parent.Type())
	if !complete {
		s.locked(func() {
			s.Notes = append(s.Notes, "putless does not know which children "+parent.Type()+" can have, and did not look for any")
		})
	}
	if len(childTypes) == 0 {
		return
	}
	declared, _ := jsonutil.Decode(obj.Spec.Body.Raw) // An absent body is nil.
	live, ok := s.bodyOf(ctx, obj, parent, func(body any) bool {
		return slices.ContainsFunc(childTypes, func(childType string) bool {
			children, _ := embeddedIn(body, parent, childType)
			return slices.ContainsFunc(children, func(child arm.ID) bool { return !s.managed[child.Key()] && !declaresElement(declared, child.Name()) })
		})
	})
	if !ok {
		return
	}
	for _, childType := range childTypes {
		for _, child := range s.childrenOf(ctx, parent, childType, live) {
			if !declaresElement(declared, child.Name()) {
				s.consider(ctx, obj, child)
			}
		}
	}
}

func (*search) versionFor(obj *v1alpha1.ARMResource, id arm.ID) string {
	if strings.EqualFold(obj.Spec.Type, id.Type()) {
		return obj.Spec.APIVersion
	}
	return knowntypes.APIVersion(id.Type())
}

// bodyOf takes a parent from a list only if its item has no stray. So a list can only say that there is nothing to report.
func (s *search) bodyOf(ctx context.Context, obj *v1alpha1.ARMResource, parent arm.ID, hasStray func(body any) bool) (body any, ok bool) {
	item, listed := s.listed[parent.Key()]
	body, _ = jsonutil.Decode(item.Body) // It is nil if there is no item.
	if listed = listed && !hasStray(body); listed && !item.Audit {
		return body, true
	}
	reading := s.azure.Get(ctx, parent, s.versionFor(obj, parent), new(rules.Set))
	if reading.Outcome != drift.Found && reading.Outcome != drift.Missing {
		s.fail(parent.String(), reading.Err)
	}
	if body, _ = jsonutil.Decode(reading.Body); listed && hasStray(body) {
		s.locked(func() { s.listHides = true })
	}
	return body, reading.Outcome == drift.Found
}

// embeddedIn is not ok unless the parent's body has a list of such children.
func embeddedIn(body any, parent arm.ID, childType string) (children []arm.ID, ok bool) {
	elements, ok := jsonutil.Member(jsonutil.Member(body, "properties"), path.Base(childType)).([]any)
	for _, element := range elements {
		if id, err := arm.NewID(parent, childType, nameOf(element)); err == nil {
			children = append(children, id)
		}
	}
	return children, ok
}

// childrenOf asks for a list only if the parent's own body does not have the children.
func (s *search) childrenOf(ctx context.Context, parent arm.ID, childType string, live any) (children []arm.ID) {
	if children, ok := embeddedIn(live, parent, childType); ok {
		return children
	}
	version := knowntypes.APIVersion(childType)
	set := s.catalog.For(childType, version)
	if version == "" || set.AlwaysPut() {
		return nil
	}
	found, err := s.azure.Children(ctx, parent, childType, version, set)
	if err != nil && !errors.Is(err, browse.ErrNoList) {
		s.fail(parent.String()+"/"+path.Base(childType), err)
	}
	for _, text := range found.IDs {
		if id, err := arm.ParseID(text); err == nil && strings.HasPrefix(id.Key(), parent.Key()+"/") {
			children = append(children, id)
		}
	}
	return children
}

// consider looks through a resource that comes with its parent, such as an account's blob service, since nobody has added that.
func (s *search) consider(ctx context.Context, under *v1alpha1.ARMResource, id arm.ID) {
	switch set := s.catalog.For(id.Type(), knowntypes.APIVersion(id.Type())); {
	case s.managed[id.Key()], set.Leftover(id.Name()):
	case set.ComesWithParent() || set.AlwaysExists():
		s.lookForChildren(ctx, under, id)
	default:
		s.locked(func() { s.strays[id.Key()] = Stray{id.String(), client.ObjectKeyFromObject(under).String()} })
	}
}

// declaresElement goes by the name alone, since a list in a body need not be named as its children's type is.
func declaresElement(body any, name string) bool {
	properties, _ := jsonutil.Member(body, "properties").(map[string]any)
	for _, value := range properties {
		list, _ := value.([]any)
		if slices.ContainsFunc(list, func(element any) bool { return strings.EqualFold(nameOf(element), name) }) {
			return true
		}
	}
	return false
}

func nameOf(element any) string {
	name, _ := jsonutil.Member(element, "name").(string)
	return name
}

func (s *search) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// fail leaves out Azure's message, since this search does not know the secrets that it may quote.
func (s *search) fail(what string, err error) {
	if azure, ok := errors.AsType[*arm.Error](err); ok {
		err = &arm.Error{Status: azure.Status, Code: azure.Code}
	}
	s.locked(func() { s.Failures = append(s.Failures, fmt.Sprintf("%s: %v", what, err)) })
}
