// Package contents finds out what the deletion of a resource group would take with it.
//
// docs/adr/0035-what-a-group-still-holds.md gives the method and its limits.
//
// It is not part of the library that the manual describes, and may change in any release.
package contents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/observe"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/knowntypes"
)

const (
	groupType = "Microsoft.Resources/resourceGroups"
	// listVersion is fixed, and old enough for every cloud to have it.
	listVersion = "2021-04-01"

	// enoughStrangers is how many it takes to show why a group is not empty.
	enoughStrangers = 20
	// maxGets bounds the work where a list still shows thousands of deleted resources. ARM allows a burst of 250 reads.
	maxGets = 200

	// unnamed stands for an entry that has no ID.
	unnamed = "(a resource with no ID)"
)

// IsGroup reports whether the ID is that of a resource group.
func IsGroup(id arm.ID) bool { return strings.EqualFold(id.Type(), groupType) }

// Strangers returns the IDs, sorted, of what a resource group holds that accounted does not cover and no rule excuses.
// An error means that the group cannot be called empty. A group that ARM itself says does not exist is empty.
//
// The IDs are as ARM gave them. A nil catalog stands for the built-in rules, and a nil accounted covers nothing.
func Strangers(ctx context.Context, client *arm.Client, catalog *rules.Catalog, group arm.ID, accounted func(arm.ID) bool) ([]string, error) {
	if !IsGroup(group) {
		return nil, fmt.Errorf("%q is not the ID of a resource group", group)
	}
	entries, err := list(ctx, client, group)
	if err != nil {
		return nil, fmt.Errorf("listing the resources of the group %s: %w", group.Name(), err)
	}
	s := &search{client: client, catalog: cmp.Or(catalog, rules.Builtin()), group: group, accounted: accounted, entries: entries, verdicts: map[string]bool{}}
	var strangers []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if id, err := arm.ParseID(entries[key].id); err != nil || !s.inGroup(id) || s.isStranger(ctx, id) {
			strangers = append(strangers, cmp.Or(entries[key].id, unnamed))
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	slices.Sort(strangers)
	return strangers, nil
}

type entry struct{ id, managedBy string }

// list returns the entries of a group by their ID in lower case.
func list(ctx context.Context, client *arm.Client, group arm.ID) (map[string]entry, error) {
	pages := 0
	all, err := client.AllPages(ctx, group, "resources", listVersion, func(read func() error) error {
		pages++
		client.Admit(group, arm.Reads, arm.Immediate)
		return read()
	})
	if err != nil {
		reading := observe.Failure(group, err, nil)
		if azure, ok := errors.AsType[*arm.Error](err); ok && pages == 1 && reading.Outcome == drift.Missing && azure.Code == "ResourceGroupNotFound" {
			return nil, nil
		}
		return nil, reading.Err
	}
	entries := make(map[string]entry, len(all.IDs))
	for i, id := range all.IDs {
		entries[strings.ToLower(id)] = entry{id, arm.ManagedBy(all.Items[i])}
	}
	return entries, nil
}

// search is one look through a group's entries.
type search struct {
	client    *arm.Client
	catalog   *rules.Catalog
	group     arm.ID
	accounted func(arm.ID) bool
	entries   map[string]entry

	// verdicts says, by the key of an ID, whether the resource is a stranger.
	verdicts    map[string]bool
	gets, found int
}

func (s *search) inGroup(id arm.ID) bool { return strings.HasPrefix(id.Key(), s.group.Key()+"/") }

// covered reports whether the caller accounts for the resource, or a rule excuses it.
func (s *search) covered(id arm.ID) bool {
	return s.accounted != nil && s.accounted(id) || s.catalog.For(id.Type(), knowntypes.APIVersion(id.Type())).Leftover(id.Name())
}

// manager returns the resource that a managedBy names, if that lies in the group.
func (s *search) manager(managedBy string) (arm.ID, bool) {
	id, err := arm.ParseID(managedBy)
	return id, err == nil && s.inGroup(id)
}

func (s *search) isStranger(ctx context.Context, id arm.ID) bool {
	if verdict, known := s.verdicts[id.Key()]; known {
		return verdict
	}
	s.verdicts[id.Key()] = true // Resources that manage each other must not excuse each other.
	stranger := s.examine(ctx, id)
	if s.verdicts[id.Key()] = stranger; stranger {
		s.found++
	}
	return stranger
}

func (s *search) examine(ctx context.Context, id arm.ID) (stranger bool) {
	if s.covered(id) {
		return false
	}
	if manager, ok := s.manager(s.entries[id.Key()].managedBy); ok && s.covered(manager) {
		return false
	}
	apiVersion := knowntypes.APIVersion(id.Type())
	if apiVersion == "" || s.found >= enoughStrangers || s.gets >= maxGets {
		return true
	}
	s.gets++
	s.client.Admit(id, arm.Reads, arm.Immediate)
	// No rules are passed: only a 404 will do here, and not the 403 that a rule may take for one.
	reading := observe.Get(ctx, s.client, id, apiVersion, nil)
	if reading.Outcome != drift.Found {
		return reading.Outcome != drift.Missing
	}
	// The list may lag here too. A disk whose machine has just been deleted is no longer managed, and may be somebody's data.
	manager, ok := s.manager(arm.ManagedBy(reading.Body))
	return !ok || s.isStranger(ctx, manager)
}
