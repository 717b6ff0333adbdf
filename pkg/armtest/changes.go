package armtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	resourceChanges  = "resourcechanges"
	containerChanges = "resourcecontainerchanges"

	maxChangeRows = 200_000
)

// indexedChildren are the child types that Resource Graph holds as resources of their own.
var indexedChildren = []string{
	"microsoft.sql/servers/databases", "microsoft.compute/virtualmachines/extensions",
	"microsoft.network/privatednszones/virtualnetworklinks", "microsoft.web/sites/slots",
}

// ChangeTables say how Resource Graph's change tables behave. The zero value is prompt and faithful.
type ChangeTables struct {
	// Lag is how long a row takes to show. Its timestamp is that of the change all the same.
	Lag time.Duration
	// LoseEvery drops every so-manyth row, and RepeatEvery has every so-manyth show twice.
	LoseEvery, RepeatEvery int
	// Unreadable, if set, says whether a caller may not read a subscription. It must not call the Server.
	Unreadable func(caller Credential, subscription string) bool
	// MaxReplyBytes is the size above which a page is refused as ResponsePayloadTooLarge. The default is 16 MiB.
	MaxReplyBytes int
}

// changeLog compares each resource that was touched with its last indexed state, as Resource Graph does.
type changeLog struct {
	ChangeTables
	indexed map[string]map[string]string // by key, then by path
	touched []*resource
	made    int
	rows    []*changeRow
}

type changeRow struct {
	id, table, subscription string
	time, shows             time.Time
	properties              json.RawMessage
}

// RecordChanges has changes from now on show in Resource Graph's change tables, which are otherwise empty.
// It also has systemData name the last writer. Call it again to treat later rows differently.
func (s *Server) RecordChanges(tables ChangeTables) {
	s.lock()
	defer s.mu.Unlock()
	if s.changes == nil {
		s.changes = &changeLog{indexed: map[string]map[string]string{}}
		for _, key := range slices.Sorted(maps.Keys(s.resources)) {
			if r := s.resources[key]; tableOf(r) != "" {
				s.changes.indexed[key] = s.indexedState(r)
			}
		}
	}
	s.changes.ChangeTables, s.signs = tables, true
}

// tableOf returns "" for a resource that has no rows of its own.
func tableOf(r *resource) string {
	switch {
	case r.isRoot():
		return ""
	case r.typeKey == groupType:
		return containerChanges
	case r.parent.typeKey == groupType && locationOf(r.body) != "", slices.Contains(indexedChildren, r.typeKey):
		return resourceChanges
	}
	return ""
}

// note does nothing on a nil log.
func (l *changeLog) note(r *resource) {
	if l == nil {
		return
	}
	if r = r.owner; r.typeKey == poolType {
		r = r.parent
	}
	if len(l.touched) == 0 || l.touched[len(l.touched)-1] != r {
		l.touched = append(l.touched, r)
	}
}

func (s *Server) recordChanges(at time.Time) {
	l := s.changes
	if l == nil {
		return
	}
	for _, r := range l.touched {
		if tableOf(r) == "" {
			continue
		}
		before, current := l.indexed[r.key], s.visible(r.key)
		if current == nil {
			if delete(l.indexed, r.key); before != nil {
				s.addRow(r, at, "Delete", nil)
			}
			continue
		}
		after := s.indexedState(current)
		if l.indexed[r.key] = after; before == nil {
			s.addRow(r, at, "Create", nil)
		} else if changes := changesBetween(before, after); len(changes) > 0 {
			s.addRow(r, at, "Update", changes)
		}
	}
	l.touched = nil
}

func (s *Server) addRow(r *resource, at time.Time, changeType string, changes object) {
	l := s.changes
	l.made++
	every := func(n int) bool { return n > 0 && l.made%n == 0 }
	if every(l.LoseEvery) {
		return
	}
	verb := "/write"
	if changeType == "Delete" {
		verb = "/delete"
	}
	// The case of IDs varies in these tables, so a client must not count on it.
	target := r.id
	if l.made%2 == 0 {
		target = r.key
	}
	properties := object{
		"targetResourceId": target, "targetResourceType": r.typeKey, "changeType": changeType,
		"changeAttributes": object{
			"timestamp": graphTime(at), "changesCount": len(changes), "operation": r.typeKey + verb, "clientType": "Unknown",
			"correlationId": cmp.Or(s.actor.CorrelationID, guid(s.nextSerial())),
			"changedBy":     cmp.Or(s.actor.Name, "Unknown"), "changedByType": s.actor.kind(),
		},
		"changes": mergeInto(nil, changes, false),
	}
	row := &changeRow{
		id: target + "/providers/Microsoft.Resources/changes/" + guid(s.nextSerial()), table: tableOf(r),
		subscription: strings.ToLower(r.subscription), time: at.Truncate(time.Millisecond), shows: at.Add(l.Lag), properties: encode(properties),
	}
	if l.rows = append(l.rows, row); every(l.RepeatEvery) {
		l.rows = append(l.rows, row)
	}
	l.rows = l.rows[max(len(l.rows)-maxChangeRows, 0):]
}

func graphTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000-07:00") }

// indexedState has a resource's values as text, by path, less those that move without a change.
func (s *Server) indexedState(r *resource) map[string]string {
	body := s.shownState(r)
	for _, pointer := range s.behavior(r.typeKey).Volatile {
		deleteAt(body, pointer)
	}
	state := map[string]string{}
	flatten(body, "", state)
	return state
}

func flatten(value any, path string, into map[string]string) {
	switch value := value.(type) {
	case nil:
	case object:
		for name, member := range value {
			if !strings.EqualFold(name, "etag") && name != "systemData" {
				flatten(member, strings.TrimPrefix(path+"."+name, "."), into)
			}
		}
	case []any:
		for i, element := range value {
			flatten(element, fmt.Sprintf("%s[%d]", path, i), into)
		}
	default:
		into[path] = fmt.Sprint(value)
	}
}

func changesBetween(before, after map[string]string) object {
	changes := object{}
	add := func(path, kind string, change object) {
		change["propertyChangeType"], change["changeCategory"] = kind, "User"
		if strings.HasSuffix(path, ".provisioningState") {
			change["changeCategory"] = "System"
		}
		changes[path] = change
	}
	for path, old := range before {
		if current, kept := after[path]; !kept {
			add(path, "Remove", object{"previousValue": old})
		} else if current != old {
			add(path, "Update", object{"previousValue": old, "newValue": current})
		}
	}
	for path, current := range after {
		if _, existed := before[path]; !existed {
			add(path, "Insert", object{"newValue": current})
		}
	}
	return changes
}
