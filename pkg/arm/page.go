package arm

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
)

// Page is one page of a list. It may be empty although more follow.
type Page struct {
	// IDs are as ARM gave them, and have not been checked.
	IDs []string
	// Next is for NextPage, and "" on the last page.
	Next string
}

// FirstPage starts to list a collection under a scope, such as a network's "subnets" or a group's "resources".
func (c *Client) FirstPage(ctx context.Context, scope ID, collection, apiVersion string) (Page, error) {
	if err := checkTypeSegment(collection); err != nil {
		return Page{}, refusal("InvalidResourceType", err)
	}
	if err := CheckAPIVersion(apiVersion); err != nil {
		return Page{}, refusal("InvalidAPIVersion", err)
	}
	return c.page(ctx, scope, scope.escapedPath()+"/"+collection+"?api-version="+apiVersion)
}

// NextPage follows a Page's Next. It refuses a link that would take the token to another host.
func (c *Client) NextPage(ctx context.Context, scope ID, next string) (Page, error) {
	host := func(u *url.URL) string { return strings.TrimSuffix(strings.ToLower(u.Host), ":443") }
	link, err := c.endpoint.Parse(next)
	if err != nil || link.Scheme != c.endpoint.Scheme || host(link) != host(c.endpoint) {
		return Page{}, refusal("InvalidNextLink", errors.New("the list's nextLink does not lead to the ARM endpoint"))
	}
	// Some providers leave the spaces of a filter unescaped.
	return c.page(ctx, scope, strings.ReplaceAll(link.RequestURI(), " ", "%20"))
}

func (c *Client) page(ctx context.Context, scope ID, target string) (Page, error) {
	resp, err := c.send(ctx, request{id: scope, method: http.MethodGet, url: c.endpoint.String() + target})
	if err != nil {
		return Page{}, err
	}
	if failure := resp.Failure(); failure != nil {
		refused := fromWire(failure)
		refused.Foreign = resp.Foreign()
		return Page{}, refused
	}
	var list struct {
		Value        []struct{ ID string }
		NextLink, ID string
	}
	if err := json.Unmarshal(resp.Body, &list); err == nil && list.Value == nil && list.ID != "" {
		return Page{IDs: []string{list.ID}}, nil // A collection of one may answer with its member.
	} else if err != nil || list.Value == nil && list.NextLink == "" {
		return Page{}, &Error{Status: resp.Status, Code: "InvalidResponse", Message: "the answer is not a list", Class: Permanent, Foreign: true}
	}
	page := Page{Next: list.NextLink}
	for _, item := range list.Value {
		page.IDs = append(page.IDs, item.ID)
	}
	return page, nil
}
