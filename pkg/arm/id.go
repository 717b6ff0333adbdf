package arm

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

const (
	subscriptionType  = "Microsoft.Resources/subscriptions"
	resourceGroupType = "Microsoft.Resources/resourceGroups"
	// The ID of this type ends in the type, with no name after it.
	sharedKeyType = "Microsoft.Network/connections/sharedkey"

	maxIDBytes = 4096
)

// ID names a subscription, a resource group or a resource. The zero ID is the
// tenant. An ID keeps the letter case that it was given, which ARM ignores:
// compare keys to tell whether two IDs name the same thing.
type ID struct {
	path         string
	resourceType string
	subscription string
}

// ParseID reads the ID of a subscription, a resource group, or a resource at
// any scope. Names are plain text, not URL-encoded.
func ParseID(s string) (ID, error) {
	id, err := parseID(s)
	if err != nil {
		return ID{}, fmt.Errorf("invalid ARM ID %s: %w", quote(s), err)
	}
	return id, nil
}

func parseID(s string) (ID, error) {
	if len(s) > maxIDBytes {
		return ID{}, fmt.Errorf("it is longer than %d bytes", maxIDBytes)
	}
	if !strings.HasPrefix(s, "/") {
		return ID{}, errors.New("it must start with /subscriptions/ or /providers/")
	}
	rest := strings.Split(s[1:], "/")
	for _, segment := range rest {
		if err := checkName(segment); err != nil {
			return ID{}, fmt.Errorf("segment %s %w", quote(segment), err)
		}
	}
	if len(rest)%2 == 0 {
		return parsePairs(s, rest)
	}
	last := len(rest) - 1
	id, err := parsePairs(s, rest[:last])
	if id.resourceType += "/" + rest[last]; err != nil || !isKeyword(id.resourceType, sharedKeyType) {
		return ID{}, fmt.Errorf("%s is not followed by a name", quote(rest[last]))
	}
	return id, nil
}

// parsePairs reads segments that alternate between a keyword or type, and a name.
func parsePairs(path string, rest []string) (ID, error) {
	id := ID{path: path}
	if len(rest) > 0 && isKeyword(rest[0], "subscriptions") {
		id.resourceType, id.subscription, rest = subscriptionType, rest[1], rest[2:]
		if len(rest) > 0 && isKeyword(rest[0], "resourceGroups") {
			id.resourceType, rest = resourceGroupType, rest[2:]
		}
	}
	if len(rest) > 0 && !isKeyword(rest[0], "providers") {
		return ID{}, fmt.Errorf("found %s where the order is /subscriptions/ID, /resourceGroups/NAME, /providers/NAMESPACE", quote(rest[0]))
	}
	for ; len(rest) > 0; rest = rest[2:] {
		word := rest[0]
		if isKeyword(word, "providers") {
			word = rest[1]
			if len(rest) == 2 || isKeyword(rest[2], "providers") {
				return ID{}, fmt.Errorf("provider %s is not followed by a type and a name", quote(word))
			}
			id.resourceType = word
		} else {
			id.resourceType += "/" + word
		}
		if err := checkTypeSegment(word); err != nil {
			return ID{}, err
		}
	}
	return id, nil
}

// NewID builds the ID of a resource under parent. A top-level type such as
// Microsoft.Network/virtualNetworks goes under any scope, which makes it an
// extension if parent is a resource. A child type such as
// Microsoft.Network/virtualNetworks/subnets needs a parent of the type above
// it, and Microsoft.Resources/resourceGroups needs a subscription.
func NewID(parent ID, resourceType, name string) (ID, error) {
	collection, err := collectionUnder(parent, resourceType)
	if err != nil {
		return ID{}, fmt.Errorf("invalid resource type %s: %w", quote(resourceType), err)
	}
	if err := checkName(name); err != nil {
		return ID{}, fmt.Errorf("invalid name %s: it %w", quote(name), err)
	}
	if isKeyword(resourceType, sharedKeyType) {
		if !isKeyword(name, collection) {
			return ID{}, fmt.Errorf("invalid name %s: a %s is always named %s", quote(name), resourceType, collection)
		}
		return ParseID(parent.path + "/" + name)
	}
	return ParseID(parent.path + "/" + collection + "/" + name)
}

// collectionUnder returns the part of an ID between the parent and the name.
func collectionUnder(parent ID, resourceType string) (string, error) {
	segments := strings.Split(resourceType, "/")
	if len(segments) < 2 {
		return "", errors.New("it must be a namespace and a type, such as Microsoft.Storage/storageAccounts")
	}
	for _, segment := range segments {
		if err := checkTypeSegment(segment); err != nil {
			return "", err
		}
	}
	last := len(segments) - 1
	collection, parentType := segments[last], strings.Join(segments[:last], "/")
	switch {
	case isKeyword(resourceType, subscriptionType):
		return "", errors.New("a subscription is a scope, not a resource under one")
	case isKeyword(resourceType, resourceGroupType):
		collection, parentType = "resourceGroups", subscriptionType
	case last == 1:
		return "providers/" + resourceType, nil
	}
	if parent.IsZero() {
		return "", fmt.Errorf("it needs a parent of type %s, and has none", parentType)
	}
	if !isKeyword(parent.resourceType, parentType) {
		return "", fmt.Errorf("it needs a parent of type %s, not %s", parentType, parent.resourceType)
	}
	return collection, nil
}

// String returns the ID as it was given, or "" for the zero ID.
func (id ID) String() string { return id.path }

// Key returns the ID in lower case.
func (id ID) Key() string { return strings.ToLower(id.path) }

// Type returns the full type, such as Microsoft.Network/virtualNetworks/subnets.
func (id ID) Type() string { return id.resourceType }

// Name returns the last segment.
func (id ID) Name() string { return id.path[strings.LastIndexByte(id.path, '/')+1:] }

// Subscription returns the subscription, or "" for an ID outside any.
func (id ID) Subscription() string { return id.subscription }

// Provider returns the namespace of the type, such as Microsoft.Network.
func (id ID) Provider() string {
	namespace, _, _ := strings.Cut(id.resourceType, "/")
	return namespace
}

// IsZero reports whether id is the zero ID.
func (id ID) IsZero() bool { return id.path == "" }

func (id ID) escapedPath() string {
	segments := strings.Split(id.path, "/")
	for i, segment := range segments {
		segments[i] = url.PathEscape(segment)
	}
	return strings.Join(segments, "/")
}
