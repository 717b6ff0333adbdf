package importer

import (
	"context"
	"maps"
	"path"
	"reflect"
	"strings"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/observe"
	"github.com/putless/putless/pkg/observe/browse"
	"github.com/putless/putless/pkg/rules"
)

// listMembers reads the members of a group by the lists of their types, where there are many.
func (im *importer) listMembers(ctx context.Context, members []string) {
	byType := map[string][]browse.Wanted{}
	for _, member := range members {
		if id, err := arm.ParseID(member); err == nil && !im.named[id.Key()] {
			key := strings.ToLower(id.Type())
			byType[key] = append(byType[key], browse.Wanted{ID: id, APIVersion: im.versionOf(id.Type(), "")})
		}
	}
	for resourceType, wanted := range byType {
		if version := wanted[0].APIVersion; version != "" && browse.CanList(im.catalog.For(resourceType, version)) {
			im.trustIfAudited(ctx, im.Listed(ctx, wanted), version)
		}
	}
}

// takeChildren keeps the items of a list of many children, which has been read in any case.
func (im *importer) takeChildren(ctx context.Context, page arm.Page, set *rules.Set, version string) {
	if im.GetsOnly || len(page.IDs) < browse.WorthAList || !browse.CanList(set) {
		return
	}
	items := map[string]browse.Item{}
	for i, id := range page.IDs {
		if key := strings.ToLower(id); !im.named[key] {
			items[key] = browse.Item{Body: page.Items[i]}
		}
	}
	im.trustIfAudited(ctx, browse.WithAudits(items), version)
}

// trustIfAudited lets the items of one type stand in for their GETs, if each of those that are audited is the same as its GET.
func (im *importer) trustIfAudited(ctx context.Context, items map[string]browse.Item, version string) {
	for _, item := range items {
		if !item.Audit {
			continue
		}
		listed, _ := jsonutil.Decode(item.Body) // A page has been parsed.
		text, _ := jsonutil.Member(listed, "id").(string)
		id, err := arm.ParseID(text)
		if err != nil {
			return
		}
		read, _ := jsonutil.Decode(im.Get(ctx, id, version, im.catalog.For(id.Type(), version)).Body)
		if !reflect.DeepEqual(listed, read) {
			return
		}
	}
	maps.Copy(im.listed, items)
}

// read takes the resource from a list that has passed its audits, or else by its GET.
func (im *importer) read(ctx context.Context, id arm.ID, version string, set *rules.Set) observe.Reading {
	if item, ok := im.listed[id.Key()]; ok {
		return observe.Reading{Observation: drift.Observation{Outcome: drift.Found, Body: item.Body}}
	}
	return im.Get(ctx, id, version, set)
}

// embedsNone reports whether a body shows that it has no children of a type. Only a list that a PUT would have to preserve is sure to be whole.
func embedsNone(body []byte, set *rules.Set, childType string) bool {
	tree, _ := jsonutil.Decode(body) // One that cannot be read shows nothing.
	children, shown := jsonutil.Member(jsonutil.Member(tree, "properties"), path.Base(childType)).([]any)
	return shown && len(children) == 0 && isPreserved(set.Root().Step("properties").Step(path.Base(childType)))
}
