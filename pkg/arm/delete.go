package arm

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// DeleteOptions is what some types need in a DELETE.
type DeleteOptions struct {
	// Query holds further parameters, unescaped. It cannot set the api-version.
	Query map[string]string
	// IfMatch is the etag that the resource must still have, or "*".
	IfMatch string
}

// Delete removes a resource. For one that is already gone, some providers
// answer with success and others with an *Error of class NotFound.
func (c *Client) Delete(ctx context.Context, id ID, apiVersion string, opts DeleteOptions) (Reply, error) {
	header, err := Precondition{IfMatch: opts.IfMatch}.header()
	if err != nil {
		return Reply{}, refusal("InvalidPrecondition", err)
	}
	query, err := furtherQuery(opts.Query)
	if err != nil {
		return Reply{}, refusal("InvalidQuery", err)
	}
	return c.write(ctx, request{method: http.MethodDelete, header: header, query: query}, id, apiVersion)
}

var parameterPattern = regexp.MustCompile(`^[\w$][\w.$-]*$`)

// furtherQuery returns what to append to a URL that has a query.
func furtherQuery(parameters map[string]string) (string, error) {
	values := url.Values{}
	for name, value := range parameters {
		if !parameterPattern.MatchString(name) || isKeyword(name, "api-version") {
			return "", fmt.Errorf("the query parameter %s cannot be sent", quote(name))
		}
		values.Set(name, value)
	}
	if len(values) == 0 {
		return "", nil
	}
	return "&" + strings.ReplaceAll(values.Encode(), "+", "%20"), nil // Only forms take + for a space.
}
