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
	"github.com/putless/putless/pkg/internal/textutil"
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

	mu     sync.Mutex
	strays map[string]Stray
	Unmanaged
}

// FindUnmanaged looks beneath the ARMResources of a namespace, or of all for "". It sends nothing but GETs.
func FindUnmanaged(ctx context.Context, api client.Reader, azure *arm.Client, catalog *rules.Catalog, namespace string) (*Unmanaged, error) {
	s := &search{azure: browse.Reader{Azure: azure}, catalog: catalog, managed: map[string]bool{}, strays: map[string]Stray{}}
	objects, err := s.readCluster(ctx, api, namespace)
	if err != nil {
		return nil, fmt.Errorf("listing ARMResources: %w", err)
	}
	var group errgroup.Group
	group.SetLimit(readers)
	for _, obj := range objects {
		group.Go(func() error {
			s.lookUnder(ctx, obj)
			return ctx.Err()
		})
	}
	found := &Unmanaged{Resources: []Stray{}}
	err = group.Wait()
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
	childTypes, complete := knowntypes.WritableChildren(parent.Type())
	if !complete {
		s.locked(func() {
			s.Notes = append(s.Notes, "putless does not know which children "+parent.Type()+" can have, and did not look for any")
		})
	}
	if len(childTypes) == 0 {
		return
	}
	reading := s.azure.Get(ctx, parent, s.versionFor(obj, parent), new(rules.Set))
	if reading.Outcome != drift.Found {
		if reading.Outcome != drift.Missing {
			s.fail(parent.String(), reading.Err)
		}
		return
	}
	live, _ := jsonutil.Decode(reading.Body) // It was found to be a resource.
	declared, _ := jsonutil.Decode(obj.Spec.Body.Raw)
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

// childrenOf asks for a list only if the parent's own body does not have the children.
func (s *search) childrenOf(ctx context.Context, parent arm.ID, childType string, live any) (children []arm.ID) {
	if embedded, ok := member(member(live, "properties"), path.Base(childType)).([]any); ok {
		for _, element := range embedded {
			if id, err := arm.NewID(parent, childType, nameOf(element)); err == nil {
				children = append(children, id)
			}
		}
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
	properties, _ := member(body, "properties").(map[string]any)
	for _, value := range properties {
		list, _ := value.([]any)
		if slices.ContainsFunc(list, func(element any) bool { return strings.EqualFold(nameOf(element), name) }) {
			return true
		}
	}
	return false
}

func member(node any, name string) any {
	members, _ := node.(map[string]any)
	return members[jsonutil.Spelling(members, name)]
}

func nameOf(element any) string {
	name, _ := member(element, "name").(string)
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

// Text returns the list for a terminal.
func (u *Unmanaged) Text() string {
	var out strings.Builder
	byObject := map[string][]string{}
	for _, stray := range u.Resources {
		byObject[stray.Under] = append(byObject[stray.Under], stray.ID)
	}
	list := func(heading string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(&out, "%s (%d)\n", heading, len(lines))
		}
		for _, line := range lines {
			fmt.Fprintln(&out, " ", textutil.Escape(line))
		}
	}
	for _, object := range slices.Sorted(maps.Keys(byObject)) {
		list("Unmanaged, under "+object, byObject[object])
	}
	if len(u.Resources)+len(u.Failures) == 0 {
		fmt.Fprintln(&out, "Nothing unmanaged was found.")
	}
	list("Could not be read", u.Failures)
	list("Notes", u.Notes)
	return out.String()
}
