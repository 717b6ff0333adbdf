package arm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Page is one page of a list. It may be empty although more follow.
type Page struct {
	// IDs are as ARM gave them, and have not been checked.
	IDs []string
	// Items are the bodies of those IDs. They may hold less than a GET does.
	Items [][]byte
	// Next leads to the next page, and is "" on the last page.
	Next string
}

// maxPages ends a list whose every page links to a new one.
const maxPages = 10_000

// AllPages reads a collection to its end, and returns its pages as one. With an error, it returns those that it could read.
// The collection lies under the scope, as a network's "subnets" or a group's "resources" do.
// Each request is passed to send, which may wait before it calls read, and may call it again if it fails.
func (c *Client) AllPages(ctx context.Context, scope ID, collection, apiVersion string, send func(read func() error) error) (Page, error) {
	if err := checkTypeSegment(collection); err != nil {
		return Page{}, refusal("InvalidResourceType", err)
	}
	var all Page
	for followed := map[string]bool{}; !followed[all.Next] && len(followed) < maxPages; {
		followed[all.Next] = true
		var page Page
		err := send(func() (err error) {
			page, err = c.page(ctx, request{id: scope}, scope.escapedPath()+"/"+collection, apiVersion, all.Next)
			return err
		})
		if err != nil {
			return all, err
		}
		if all = (Page{IDs: append(all.IDs, page.IDs...), Items: append(all.Items, page.Items...), Next: page.Next}); all.Next == "" {
			return all, nil
		}
	}
	return all, errors.New("the list does not end: Azure keeps returning a next page")
}

// ManagedBy returns the managedBy of a resource's body or of its item in a list, or "". It is usually an ARM ID, but need not be.
func ManagedBy(body []byte) string {
	var resource struct{ ManagedBy string }
	_ = json.Unmarshal(body, &resource, lenient) // A body that cannot be read names no manager.
	return resource.ManagedBy
}

// A sloppy page is still worth reading.
var lenient = json.JoinOptions(json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// listItem is a resource's ID, and the whole of its JSON.
type listItem struct {
	id   string
	body []byte
}

// maxPageItems is more resources than fit in the 8 MB that ARM takes from a provider.
// MaxResponseBytes alone would let in millions of empty items, which take a gigabyte to hold.
const maxPageItems = 50_000

var errTooManyItems = fmt.Errorf("the page has over %d items", maxPageItems)

// readItems returns the option that reads the items of one page.
func readItems() json.Options {
	count := 0
	return json.WithUnmarshalers(json.UnmarshalFunc(func(body []byte, item *listItem) error {
		if count++; count > maxPageItems {
			return errTooManyItems
		}
		var named struct{ ID string }
		err := json.Unmarshal(body, &named, lenient)
		*item = listItem{named.ID, bytes.Clone(body)}
		return err
	}))
}

// pageURI returns the path and query of a list's first page or, if next is set, of the page that it leads to.
// It refuses a link that would take the token to another host.
func (c *Client) pageURI(path, apiVersion, next string) (string, error) {
	if next == "" {
		if err := CheckAPIVersion(apiVersion); err != nil {
			return "", refusal("InvalidAPIVersion", err)
		}
		return path + "?api-version=" + apiVersion, nil
	}
	host := func(u *url.URL) string { return strings.TrimSuffix(strings.ToLower(u.Host), ":443") }
	link, err := c.endpoint.Parse(next)
	if err != nil || link.Scheme != c.endpoint.Scheme || host(link) != host(c.endpoint) {
		return "", refusal("InvalidNextLink", errors.New("the list's nextLink does not lead to the ARM endpoint"))
	}
	// Some providers leave the spaces of a filter unescaped.
	return strings.ReplaceAll(link.RequestURI(), " ", "%20"), nil
}

func (c *Client) page(ctx context.Context, req request, path, apiVersion, next string) (Page, error) {
	uri, err := c.pageURI(path, apiVersion, next)
	if err != nil {
		return Page{}, err
	}
	req.method, req.url = http.MethodGet, c.endpoint.String()+uri
	resp, err := c.send(ctx, req)
	if err == nil {
		err = ErrorIn(resp)
	}
	if err != nil {
		return Page{}, err
	}
	var list struct {
		Value        []listItem
		NextLink, ID string
	}
	var into any = &list
	if jsontext.Value(resp.Body).Kind() == '[' {
		into = &list.Value // Some lists, such as a web app's virtualNetworkConnections, are bare arrays.
	}
	switch err := json.Unmarshal(resp.Body, into, lenient, readItems()); {
	case errors.Is(err, errTooManyItems):
		return Page{}, &Error{Status: resp.Status, Code: "InvalidResponse", Message: errTooManyItems.Error(), Class: Permanent}
	case err == nil && list.Value == nil && list.ID != "":
		list.Value = []listItem{{list.ID, resp.Body}} // A collection of one may answer with its member.
	case err != nil, list.Value == nil && list.NextLink == "":
		return Page{}, &Error{Status: resp.Status, Code: "InvalidResponse", Message: "the answer is not a list", Class: Permanent, Foreign: true}
	}
	page := Page{Next: list.NextLink}
	for _, item := range list.Value {
		page.IDs, page.Items = append(page.IDs, item.id), append(page.Items, item.body)
	}
	return page, nil
}
