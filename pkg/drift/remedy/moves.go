package remedy

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/fingerprint"
)

// move is a difference between two bodies that a rule could speak of. Unlike Mask.Diff, it follows an element to its new index.
type move struct {
	kind moveKind
	at   position
}

type moveKind int

const (
	// changed is a scalar member of an object that came, went or has another value.
	changed moveKind = iota
	// reordered is an array whose elements changed places.
	reordered
	// cameOrWent is a named element that only one of the bodies has.
	cameOrWent
)

type walk struct {
	// fromRequest forgives what Mask.Unmet does: order, the case of keys, and the members that Azure adds.
	fromRequest bool
	moves       []move
}

// movesBetween leaves out what no narrow rule can cover, such as a new entry in a list of addresses.
func movesBetween(before, after any, fromRequest bool) []move {
	w := walk{fromRequest: fromRequest}
	w.containers(position{}, before, after)
	return w.moves
}

func (w *walk) containers(at position, before, after any) {
	if len(at.named) > maxPathBytes || reflect.DeepEqual(before, after) {
		return
	}
	if old, current, ok := both[map[string]any](before, after); ok {
		w.members(at, old, current)
	} else if old, current, ok := both[[]any](before, after); ok {
		w.elements(at, old, current)
	}
}

// both takes a value that is absent for an empty one.
func both[T any](before, after any) (old, current T, ok bool) {
	old, oldFits := before.(T)
	current, currentFits := after.(T)
	return old, current, (oldFits || before == nil) && (currentFits || after == nil)
}

func (w *walk) members(at position, before, after map[string]any) {
	names, spelling := slices.Collect(maps.Keys(before)), map[string]string{}
	for name := range after {
		if w.fromRequest {
			spelling[strings.ToLower(name)] = name
		} else if before[name] == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		liveName := name
		if other, ok := spelling[strings.ToLower(name)]; ok && after[name] == nil {
			liveName = other
		}
		switch old, current := before[name], after[liveName]; {
		case isContainer(old) || isContainer(current):
			w.containers(at.member(name, liveName), old, current)
		case old != current:
			w.moves = append(w.moves, move{changed, at.member(name, liveName)})
		}
	}
}

func (w *walk) elements(at position, before, after []any) {
	at.list = at.after
	partners := pair(before, after)
	paired := slices.DeleteFunc(slices.Clone(partners), func(index int) bool { return index == unpaired })
	if !w.fromRequest && !slices.IsSorted(paired) {
		w.moves = append(w.moves, move{reordered, at})
	}
	lone := func(element any, index int) {
		if name := nameOf(element); name != "" {
			w.moves = append(w.moves, move{cameOrWent, at.element(index, index, name)})
		}
	}
	taken := make([]bool, len(after))
	for index, partner := range partners {
		if partner == unpaired {
			lone(before[index], index)
			continue
		}
		taken[partner] = true
		if isContainer(before[index]) {
			w.containers(at.element(index, partner, nameOf(before[index])), before[index], after[partner])
		}
	}
	for index, element := range after {
		if !taken[index] {
			lone(element, index)
		}
	}
}

func isContainer(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}

// nameOf gives a scalar no name: that would be its value, which may be a secret.
func nameOf(element any) string {
	if !isContainer(element) {
		return ""
	}
	return fingerprint.ElementName(element)
}
