package armtest

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// ListScope is a set of the scopes at which a type can be listed.
type ListScope int

// The scopes of lists. The tenant counts as a parent.
const (
	BySubscription ListScope = 1 << iota
	ByGroup
	ByParent
)

// ListBehavior is what sets the lists of one type apart. With the zero value,
// every scope has a list, pages are full, and an item is the body of the GET.
type ListBehavior struct {
	// Unsupported are the scopes at which a list is answered with 404.
	Unsupported ListScope
	// PageSizes are the sizes of the first pages, and then repeat. Zero is an
	// empty page, so zeros alone make a list that never ends.
	PageSizes []int
	// EmptyLastPage has the page with the last item link to one more.
	EmptyLastPage bool
	// SkipToken is the token's name as nextLink spells it: "$skipToken",
	// "$skiptoken" or, by default, "%24skiptoken".
	SkipToken string
	// Omit are the paths that items lack. A * stands for each element of an array.
	Omit []string
	// Override are values, by path, that items show in place of the true ones.
	Override map[string]any
}

func (b ListBehavior) clone() ListBehavior {
	b.PageSizes, b.Omit, b.Override = slices.Clone(b.PageSizes), slices.Clone(b.Omit), copyOf(b.Override)
	return b
}

func (req *request) isList() bool {
	return req.Method == http.MethodGet && req.leaf != "" && !req.isPoll()
}

func (t target) listScope() ListScope {
	switch t.typeKey {
	case subscriptionType:
		return BySubscription
	case groupType:
		return ByGroup
	}
	return ByParent
}

func (t target) listsAllTypes() bool {
	return t.provider == "" && strings.EqualFold(t.leaf, "resources") && t.listScope() != ByParent
}

// cursor is where a page begins. It holds offsets, which is what lets a page cost no more than its items.
type cursor struct {
	pagesBefore int
	run, offset int
}

const cursorFormat = "%d-%d-%d"

// cursor reads the skip token, and returns the query without it.
func (req *request) cursor() (at cursor, rest url.Values, ok bool) {
	rest, ok = req.URL.Query(), true
	for name, values := range rest {
		if strings.EqualFold(name, "$skiptoken") {
			_, err := fmt.Sscanf(values[0], cursorFormat, &at.pagesBefore, &at.run, &at.offset)
			ok = ok && err == nil && min(at.pagesBefore, at.run, at.offset) >= 0
			delete(rest, name)
		}
	}
	return at, rest, ok
}

func (req *request) page() int {
	at, _, _ := req.cursor()
	return at.pagesBefore + 1
}

func (s *Server) list(req *request) response {
	scope, typeKey := s.visible(req.key), req.listedType()
	b := s.behavior(typeKey).List
	at, query, ok := req.cursor()
	switch {
	case scope == nil:
		return s.notFound(req.address).response()
	case b.Unsupported&req.listScope() != 0:
		return refuse(404, "InvalidResourceType", "The type '%s' has no list at this scope.", typeKey).response()
	case !ok:
		return refuse(400, "InvalidSkipToken", "The $skiptoken is not one from a nextLink.").response()
	}
	size := s.options.PageSize
	if len(b.PageSizes) > 0 {
		size = max(b.PageSizes[at.pagesBefore%len(b.PageSizes)], 0)
	}
	page, next, more := paginate(s.runs(scope, req.target), at, size)

	// Items are dropped after paging, as ARM drops them: that is what leaves pages short.
	items := make([][]byte, 0, len(page))
	for _, r := range page {
		if item := s.itemFor(req, r); item != nil && s.hasRole(req, Reader, r.key) {
			items = append(items, item)
		}
	}
	var link []byte // the member nextLink, with the comma before it
	if more || b.EmptyLastPage && len(page) > 0 {
		token := fmt.Sprintf(cursorFormat, next.pagesBefore, next.run, next.offset)
		nextLink := req.origin() + req.URL.EscapedPath() + "?" + query.Encode() + "&" + cmp.Or(b.SkipToken, "%24skiptoken") + "=" + token
		link = append([]byte(`,"nextLink":`), encode(nextLink)...)
	}
	// The items are JSON already, which encoding/json would parse again.
	return textResponse(http.StatusOK, jsonContentType, fmt.Appendf(nil, `{"value":[%s]%s}`, bytes.Join(items, []byte(",")), link))
}

// runs returns the resources of a list by the number of their run: the scope's own, those of
// each of its groups, and last the deleted ones that linger.
func (s *Server) runs(scope *resource, t target) func(int) (run []*resource, exists bool) {
	groups, typeKey := scope.children[groupType], t.listedType()
	of := func(parent *resource) []*resource {
		if !t.listsAllTypes() {
			return parent.children[typeKey]
		}
		return s.tracked(parent)
	}
	return func(i int) ([]*resource, bool) {
		switch {
		case i == 0:
			return of(scope), true
		case i <= len(groups):
			return of(groups[i-1]), true
		case i == len(groups)+1:
			return s.lingering(scope, typeKey), true
		}
		return nil, false
	}
}

func paginate(runs func(int) ([]*resource, bool), at cursor, size int) (page []*resource, next cursor, more bool) {
	at.pagesBefore++
	for ; ; at.run, at.offset = at.run+1, 0 {
		run, exists := runs(at.run)
		if !exists {
			return page, at, false
		}
		run = run[min(at.offset, len(run)):]
		if room := size - len(page); len(run) > room {
			at.offset += room
			return append(page, run[:room]...), at, true
		}
		page = append(page, run...)
	}
}

// itemFor returns what this list shows of r, or nil.
func (s *Server) itemFor(req *request, r *resource) []byte {
	if s.isHiddenFrom(req.principal, r) {
		return nil
	}
	if req.listsAllTypes() {
		// This list comes from ARM's own records, which hold no properties.
		summary := s.shownState(r)
		delete(summary, "properties")
		return encode(summary)
	}
	return s.listedItem(r)
}

// freshItem is the item of r in a list that is up to date.
func (s *Server) freshItem(r *resource) []byte {
	s.refreshView(r)
	b := &s.behavior(r.typeKey).List
	if len(b.Omit) == 0 && len(b.Override) == 0 {
		return r.view
	}
	if r.item == nil {
		body := s.shownState(r)
		for _, pointer := range b.Omit {
			deleteEach(body, pointer)
		}
		for _, pointer := range slices.Sorted(maps.Keys(b.Override)) {
			setAt(body, pointer, mapStrings(b.Override[pointer], nil))
		}
		r.item = encode(body)
	}
	return r.item
}

// deleteEach is deleteAt for a pointer in which * stands for each element of an array.
func deleteEach(body object, pointer string) {
	array, rest, found := strings.Cut(pointer, "/*")
	if !found {
		deleteAt(body, pointer)
		return
	}
	elements, _ := valueAt(body, array).([]any)
	for _, element := range elements {
		if element, ok := element.(object); ok {
			deleteEach(element, rest)
		}
	}
}
