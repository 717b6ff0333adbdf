package armtest

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// Behavior is what sets one resource type apart. The zero value, which types
// that the emulator does not know have, writes synchronously, replaces on PUT
// and has no etag.
//
// Paths are JSON Pointers. In the strings of Defaults, ReadOnly and Actions,
// {name}, {group} and {location} stand for the resource's own, {time} for the
// present, {guid} for a new GUID, and {key1} and {key2} for its access keys.
type Behavior struct {
	// Create, Update and Delete say how each kind of write is answered.
	Create, Update, Delete OperationStyle
	// OperationTime overrides [Options.OperationTime].
	OperationTime time.Duration
	// RestingState is the provisioningState after a success, if not "Succeeded".
	RestingState string
	// NoState leaves provisioningState out of the body.
	NoState bool
	// NoGet answers GET with 405. HEAD still works.
	NoGet bool
	// Put says what becomes of the values that a PUT leaves out.
	Put PutStyle
	// Known, if set, has a write drop whatever else it holds below /properties, as a misspelled name.
	// The paths of Defaults, WriteOnly and Collections are known too.
	Known []string
	// IgnoredAtCreation paths are accepted in a creation, and take effect only in an update.
	IgnoredAtCreation []string
	// Immutable paths keep their first value. An update with another gets 409 PropertyChangeNotAllowed.
	Immutable []string
	// ReplyOmits paths are left out of the reply to a write, although a GET shows them.
	ReplyOmits []string

	// List says how the type's lists differ from its GETs.
	List ListBehavior

	// ETag says where the etag is shown. Without one, conditions are ignored.
	ETag ETagStyle
	// MovingETag changes the etag at every GET. The one read last is valid.
	MovingETag bool
	// IgnoreConditions disregards If-Match and If-None-Match.
	IgnoreConditions bool

	// Defaults are values, by path, filled in where a write leaves them out.
	Defaults map[string]any
	// ReadOnly are values, by path, made at creation and kept whatever a request
	// says. With {guid} or {time} they tell one incarnation from the next.
	ReadOnly map[string]any
	// WriteOnly paths are stored but never returned. A write that omits one keeps it.
	WriteOnly []string
	// ShownByChild maps a child, such as "config/web", to the object whose members a GET returns as nulls.
	// A GET of the child has them as its properties.
	ShownByChild map[string]string
	// Volatile paths hold a timestamp that differs at every GET.
	Volatile []string
	// NeedsLocation refuses to create a resource that has no location.
	NeedsLocation bool
	// DisplayLocation returns "West US 2" rather than "westus2".
	DisplayLocation bool
	// LowercaseGroup returns the resource group part of the ID in lower case.
	LowercaseGroup bool
	// Normalize may change a body before it is stored. Numbers from requests
	// are of type [encoding/json.Number]. It must not call the Server.
	Normalize func(body map[string]any)

	// Collections are the child types that are also part of this type's body.
	Collections []Collection
	// Actions are the replies to POSTs, by action name. Every type has a
	// listKeys. While the resource is being created the reply is empty.
	Actions map[string]any

	// InUseCode, if set, refuses to delete a resource while another one refers
	// to it as {"id": ...}.
	InUseCode string
	// BusyCode replaces AnotherOperationInProgress in the 409 of a busy resource.
	BusyCode string
	// MismatchCode replaces PreconditionFailed in a 412.
	MismatchCode string
	// NotProvisionedCode, if set, answers actions with a 409 during creation.
	NotProvisionedCode string

	// CreateOnly paths are refused in an update, unless they read Default, Create or Update.
	CreateOnly []string
	// ETagInBody, if set, is the path at which an update must hold the present etag.
	ETagInBody string
	// NoPut answers PUT with 405. Make such a resource with [Server.Put], and write it by PATCH.
	NoPut bool
	// NoDelete answers DELETE with 405.
	NoDelete bool
	// ComesWith maps each child that exists as soon as the resource does, such as "blobServices/default", to its properties.
	// [Server.IDs] leaves such a child out until it is written.
	ComesWith map[string]map[string]any
	// DeleteNeedsIfMatch answers a DELETE without that header with 412.
	DeleteNeedsIfMatch bool
	// AbsentStatus and AbsentCode, if set, answer the GET and the DELETE of a resource that does not exist.
	AbsentStatus int
	AbsentCode   string
	// SoftDelete, if set, has a deleted resource hold its name.
	SoftDelete *SoftDelete

	// Side effects of built-in types on other resources.
	afterWrite, afterDelete func(*Server, *resource)
	// showOthers adds to the body of a built-in type what it shows of other resources.
	showOthers func(*Server, *resource, object)
}

// Collection is a child type whose resources are also an array under the
// parent's properties, as subnets are. They share the parent's etag, and a PUT
// of the parent deletes those that it does not list.
type Collection struct {
	// Name is both the property and the last part of the child's type.
	Name string
	// KeptWhenOmitted spares the children when a PUT leaves the whole array out.
	KeptWhenOmitted bool
}

// OperationStyle is a way of answering a write.
type OperationStyle int

// The operation styles. A long-running DELETE is always a 202 with Location,
// and has Azure-AsyncOperation too where its style does.
const (
	// Synchronous is done when it answers.
	Synchronous OperationStyle = iota
	// AsyncHeader answers 200 or 201 with the body and Azure-AsyncOperation.
	AsyncHeader
	// LocationHeader answers an empty 202 with Location. A new resource is 404 until done.
	LocationHeader
	// BothHeaders is LocationHeader with Azure-AsyncOperation as well.
	BothHeaders
	// StateOnly sends no polling header: only provisioningState shows progress.
	StateOnly
	// SucceededWithHeader says Succeeded in the body, yet sends Azure-AsyncOperation.
	SucceededWithHeader
	// RelativeLocation is Synchronous, with a relative Location that is not for polling.
	RelativeLocation
)

// PutStyle says what becomes of the values that a PUT leaves out.
type PutStyle int

// The PUT styles. In all of them, tags that are given replace the old tags.
const (
	// Replace drops omitted values or returns them to their defaults.
	Replace PutStyle = iota
	// Merge keeps omitted values. A null clears one.
	Merge
	// MergeIgnoringNull keeps omitted values, and takes null as omitted.
	MergeIgnoringNull
)

// ETagStyle says where a resource shows its etag.
type ETagStyle int

// The etag styles.
const (
	// NoETag shows none.
	NoETag ETagStyle = iota
	// WeakETag is W/"..." in the body's etag and in the header.
	WeakETag
	// StrongETag is in the body's etag and in the header.
	StrongETag
	// BodyETag is in the body's etag only.
	BodyETag
	// CamelCaseETag is in the body's eTag only.
	CamelCaseETag
	// PropertiesETag is in properties.eTag only.
	PropertiesETag
	// HeaderETag is in the header only.
	HeaderETag
)

// Define changes how this emulator treats a type, such as
// "Microsoft.Network/virtualNetworks/subnets". The function gets the type's
// present behavior, with maps that are ready to be added to. Define a type
// before creating resources of it, unless only its answers are to change.
func (s *Server) Define(resourceType string, change func(*Behavior)) {
	s.lock()
	defer s.mu.Unlock()
	typeKey := strings.ToLower(resourceType)
	b := *s.behavior(typeKey)
	b.Defaults, b.ReadOnly, b.Actions = copyOf(b.Defaults), copyOf(b.ReadOnly), copyOf(b.Actions)
	b.WriteOnly, b.Volatile = slices.Clone(b.WriteOnly), slices.Clone(b.Volatile)
	b.Collections, b.CreateOnly = slices.Clone(b.Collections), slices.Clone(b.CreateOnly)
	b.Known, b.IgnoredAtCreation = slices.Clone(b.Known), slices.Clone(b.IgnoredAtCreation)
	b.Immutable, b.ReplyOmits = slices.Clone(b.Immutable), slices.Clone(b.ReplyOmits)
	if b.SoftDelete != nil {
		b.SoftDelete = new(*b.SoftDelete)
	}
	comesWith := map[string]object{}
	for child, properties := range b.ComesWith {
		comesWith[child] = cloneObject(properties)
	}
	b.List, b.ComesWith = b.List.clone(), comesWith
	change(&b)
	s.behaviors[typeKey] = &b
	for _, r := range s.resources {
		r.view, r.item = nil, nil
	}
}

func copyOf(values map[string]any) map[string]any {
	copied := make(map[string]any, len(values))
	maps.Copy(copied, values)
	return copied
}

var plainBehavior Behavior

func (s *Server) behavior(typeKey string) *Behavior {
	if b, ok := s.behaviors[typeKey]; ok {
		return b
	}
	if b, ok := builtIn[typeKey]; ok {
		return b
	}
	return &plainBehavior
}

// state is the provisioningState to show for the given one.
func (b *Behavior) state(state string) string {
	switch {
	case b.NoState:
		return ""
	case state == succeeded && b.RestingState != "":
		return b.RestingState
	}
	return state
}
