package armtest

import (
	"fmt"
	"slices"
	"strings"
)

const subscriptionType = "microsoft.resources/subscriptions"

// address is a parsed resource ID. The zero value is the tenant.
type address struct {
	id, key      string // as spelled, and in lower case
	parentKey    string
	name         string
	resourceType string
	typeKey      string
	subscription string
	group        string
}

// target is what a URL path names: a resource, or something beneath one.
type target struct {
	address
	provider string // set in .../providers/NAMESPACE and .../providers/NAMESPACE/LEAF
	leaf     string // a collection or an action
}

func keyOf(id string) string { return strings.ToLower(strings.TrimSuffix(id, "/")) }

func parsePath(path string) (target, error) {
	path = strings.TrimSuffix(path, "/")
	rest := strings.Split(path, "/")
	if len(rest) < 2 || rest[0] != "" || slices.ContainsFunc(rest[1:], isBadSegment) {
		return target{}, fmt.Errorf("%q is not an ARM path", path)
	}
	rest = rest[1:]
	var t target
	end, parentEnd := 0, 0
	for len(rest) >= 2 {
		length := 2
		switch kind := rest[0]; {
		case strings.EqualFold(kind, "providers") && len(rest) < 4:
			t.provider, rest = rest[1], rest[2:]
			continue
		case strings.EqualFold(kind, "providers"):
			t.resourceType, length = rest[1]+"/"+rest[2], 4
		case end == 0 && strings.EqualFold(kind, "subscriptions"):
			t.resourceType, t.subscription = "Microsoft.Resources/subscriptions", rest[1]
		case end == 0:
			return target{}, fmt.Errorf("%q starts with neither /subscriptions nor /providers", path)
		case strings.EqualFold(t.resourceType, subscriptionType) && strings.EqualFold(kind, "resourceGroups"):
			t.resourceType, t.group = "Microsoft.Resources/resourceGroups", rest[1]
		default:
			t.resourceType += "/" + kind
		}
		parentEnd = end
		for _, segment := range rest[:length] {
			end += 1 + len(segment)
		}
		t.name, rest = rest[length-1], rest[length:]
	}
	if len(rest) == 1 {
		t.leaf = rest[0]
	}
	t.id = path[:end]
	t.key, t.parentKey, t.typeKey = keyOf(t.id), keyOf(path[:parentEnd]), strings.ToLower(t.resourceType)
	return t, nil
}

func isBadSegment(segment string) bool { return segment == "" || segment == "." || segment == ".." }

func parseID(id string) (address, error) {
	t, err := parsePath(id)
	if err == nil && !t.isResource() {
		err = fmt.Errorf("%q is not the ID of a resource", id)
	}
	return t.address, err
}

func (t target) isResource() bool { return t.leaf == "" && t.provider == "" && !t.isRoot() }

// isRoot reports whether this is the tenant or a subscription, which always exist.
func (a address) isRoot() bool { return a.key == "" || a.typeKey == subscriptionType }

func (a address) namespace() string {
	namespace, _, _ := strings.Cut(a.resourceType, "/")
	return namespace
}

func (a address) groupID() string {
	return "/subscriptions/" + a.subscription + "/resourceGroups/" + a.group
}

func (a address) child(collection, name string) address {
	a.parentKey, a.name = a.key, name
	a.id += "/" + collection + "/" + name
	a.resourceType += "/" + collection
	a.key, a.typeKey = keyOf(a.id), strings.ToLower(a.resourceType)
	return a
}

// listedType is the type, in lower case, of the collection that t names.
func (t target) listedType() string {
	switch {
	case t.provider != "":
		return strings.ToLower(t.provider + "/" + t.leaf)
	case t.typeKey == subscriptionType && strings.EqualFold(t.leaf, "resourceGroups"):
		return groupType
	}
	return t.typeKey + "/" + strings.ToLower(t.leaf)
}
