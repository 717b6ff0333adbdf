// Package importer turns what Azure holds into ARMResources that adopt it without a write. It sends nothing but GETs.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/observe/browse"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/knowntypes"
)

const groupType = "Microsoft.Resources/resourceGroups"

// Versions overrides the newest stable api-versions.
type Versions struct {
	// Named is for the resources that were asked for, and for their children of the same provider.
	Named string
	// ByType goes by type in lower case, and comes first.
	ByType map[string]string
}

// Result is what an import has found. Its texts quote Azure, unescaped.
type Result struct {
	// Objects has parents before their children.
	Objects []v1alpha1.ARMResource
	// Failures say what is left out for an error, and Notes what is left out on purpose.
	Failures, Notes []string
	// Secrets name, by object, the values that Azure shows and a PUT carries. Hidden name those that it does not show.
	Secrets, Hidden []string
}

type resource struct {
	id         arm.ID
	apiVersion string
	observed   drift.Observation
}

type importer struct {
	Result
	browse.Reader
	catalog  *rules.Catalog
	versions Versions
	// named, visited and found go by the key of an ID.
	named, visited map[string]bool
	found          map[string]resource
	// listed has the items that stand in for their GETs.
	listed map[string]browse.Item
}

func newImporter(azure browse.Reader, catalog *rules.Catalog, ids []arm.ID, versions Versions) *importer {
	im := &importer{
		Reader: azure, catalog: catalog, versions: versions,
		named: map[string]bool{}, visited: map[string]bool{}, found: map[string]resource{}, listed: map[string]browse.Item{},
	}
	for _, id := range ids {
		im.named[id.Key()] = true
	}
	return im
}

// Import reads the resources and all below them. It fails only if it is interrupted.
func Import(ctx context.Context, azure browse.Reader, catalog *rules.Catalog, ids []arm.ID, versions Versions) (Result, error) {
	im := newImporter(azure, catalog, ids, versions)
	for _, id := range ids {
		im.visit(ctx, id, versions.Named)
	}
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}

	// Children go first: a parent's body depends on which of them have objects of their own.
	objects := map[string]*v1alpha1.ARMResource{}
	imported := func(id string) bool { _, ok := objects[strings.ToLower(id)]; return ok }
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(im.found))) {
		if object, err := im.declare(im.found[key], imported); err != nil {
			im.fail(im.found[key].id.String(), err)
		} else {
			objects[key] = object
		}
	}
	if err := link(objects); err != nil {
		return Result{}, err
	}
	for _, key := range slices.Sorted(maps.Keys(objects)) {
		im.Objects = append(im.Objects, *objects[key])
	}
	slices.Sort(im.Secrets)
	slices.Sort(im.Hidden)
	return im.Result, nil
}

func (im *importer) fail(what string, err error) {
	im.Failures = append(im.Failures, fmt.Sprintf("%s: %v", what, err))
}

func (im *importer) note(what, text string) { im.Notes = append(im.Notes, what+": "+text) }

func (im *importer) versionOf(resourceType, inherited string) string {
	if strings.EqualFold(resourceType, groupType) {
		inherited = "" // A provider's version that is given for a mixed list of IDs would not suit a group.
	}
	return cmp.Or(im.versions.ByType[strings.ToLower(resourceType)], inherited, knowntypes.APIVersion(resourceType))
}

func (im *importer) visit(ctx context.Context, id arm.ID, inherited string) {
	if im.visited[id.Key()] || ctx.Err() != nil {
		return
	}
	if im.visited[id.Key()] = true; im.named[id.Key()] {
		inherited = im.versions.Named
	}
	version := im.versionOf(id.Type(), inherited)
	set := im.catalog.For(id.Type(), version)
	switch {
	case version == "":
		im.fail(id.String(), fmt.Errorf("no api-version is known: pass --api-version %s=VERSION", id.Type()))
		return
	case set.AlwaysPut():
		im.note(id.String(), "a GET of this type does not show whether a PUT is needed, so it cannot be adopted without one")
		return
	}
	reading := im.read(ctx, id, version, set)
	if reading.Err != nil {
		im.fail(id.String(), reading.Err)
		return
	}
	if owner := arm.ManagedBy(reading.Body); owner != "" && !im.named[id.Key()] {
		im.note(id.String(), "it is managed by "+owner+". Give its ID to import it all the same")
		return
	}
	im.found[id.Key()] = resource{id, version, reading.Observation}

	if strings.EqualFold(id.Type(), groupType) {
		members, err := im.List(ctx, id, "resources", version)
		if err != nil {
			im.fail(id.String()+"/resources", err)
		}
		im.listMembers(ctx, members.IDs)
		im.visitAll(ctx, id, members.IDs, "")
		return
	}
	children, complete := knowntypes.WritableChildren(id.Type())
	if !complete {
		im.note(id.String(), "putless does not know its provider's types, so it did not look for children. To import them, give their IDs")
	}
	for _, childType := range children {
		if version := im.versionOf(childType, inherited); !im.catalog.For(childType, version).AlwaysPut() && !embedsNone(reading.Body, set, childType) {
			im.visitAll(ctx, id, im.children(ctx, id, childType, version), inherited)
		}
	}
}

func (im *importer) visitAll(ctx context.Context, scope arm.ID, members []string, inherited string) {
	for _, member := range members {
		switch id, err := arm.ParseID(member); {
		case err != nil:
			im.fail("a resource under "+scope.String(), err)
		case !strings.HasPrefix(id.Key(), scope.Key()+"/"):
			im.note(member, "it is listed under "+scope.String()+", but its ID is outside that scope")
		default:
			im.visit(ctx, id, inherited)
		}
	}
}

func (im *importer) children(ctx context.Context, parent arm.ID, childType, version string) []string {
	collection := parent.String() + "/" + path.Base(childType)
	set := im.catalog.For(childType, version)
	members, err := im.Children(ctx, parent, childType, version, set)
	im.takeChildren(ctx, members, set, version)
	if errors.Is(err, browse.ErrNoList) {
		im.note(collection, err.Error())
	} else if err != nil {
		im.fail(collection, err)
	}
	return members.IDs
}
