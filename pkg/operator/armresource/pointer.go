package armresource

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/internal/jsonutil"
)

// DecodeReply takes an empty reply as one with no values. It drops the decoder's error, which quotes the reply.
func DecodeReply(text []byte) (any, error) {
	value, err := jsonutil.Decode(text)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.New("the reply from Azure is not JSON")
	}
	return value, nil
}

// Lookup returns the value at path in a reply from Azure, or nil if it is missing or empty.
func Lookup(node any, path v1alpha1.Pointer) any {
	value, _ := lookup(node, path)
	return value
}

// lookup also returns the place of a value, as the reply spells it.
func lookup(node any, path v1alpha1.Pointer) (_ any, place jsontext.Pointer) {
	for token := range jsontext.Pointer(path).Tokens() {
		switch parent := node.(type) {
		case map[string]any:
			token = jsonutil.Spelling(parent, token) // Azure changes the case of names, and of IDs that serve as keys.
			node = parent[token]
		case []any:
			i, err := elementIn(parent, token)
			if err != nil {
				return nil, ""
			}
			token, node = strconv.Itoa(i), parent[i]
		default:
			return nil, ""
		}
		place = place.AppendToken(token)
	}
	if node == "" {
		return nil, place
	}
	return node, place
}

// IsSelector reports whether a segment has the form member=value, which in an array chooses the element that has that value.
func IsSelector(token string) bool { return strings.Index(token, "=") > 0 }

// elementIn returns the index of the one element that an index or a selector stands for.
func elementIn(array []any, token string) (int, error) {
	var found []int
	if IsSelector(token) {
		if found = selected(array, token, func(a, b string) bool { return a == b }); len(found) == 0 {
			found = selected(array, token, strings.EqualFold) // Azure changes the case of names.
		}
	} else if i, err := strconv.Atoi(token); err == nil && strconv.Itoa(i) == token && i >= 0 && i < len(array) {
		return i, nil
	}
	switch len(found) {
	case 0:
		return 0, fmt.Errorf("no element %q", token)
	case 1:
		return found[0], nil
	}
	return 0, fmt.Errorf("%d elements %q", len(found), token)
}

func selected(array []any, selector string, equal func(a, b string) bool) (found []int) {
	name, want, _ := strings.Cut(selector, "=")
	for i, element := range array {
		members, _ := element.(map[string]any)
		if value := members[jsonutil.Spelling(members, name)]; value != nil && equal(fmt.Sprint(value), want) {
			found = append(found, i)
		}
	}
	return found
}

// Set returns the body with value at path. Objects on the way are created. Its errors hold no values.
func Set(body any, path v1alpha1.Pointer, value any) (any, error) {
	return setBelow(body, "", slices.Collect(jsontext.Pointer(path).Tokens()), value)
}

func setBelow(node any, at jsontext.Pointer, tokens []string, value any) (_ any, err error) {
	if len(tokens) == 0 {
		return value, nil
	}
	token := tokens[0]
	switch parent := node.(type) {
	case nil:
		if token == "-" || strings.Trim(token, "0123456789") == "" || IsSelector(token) && len(tokens) > 1 {
			return nil, fmt.Errorf("spec.body has nothing at %s: declare the array, or the object, that holds %q", at, token)
		}
		return setBelow(map[string]any{}, at, tokens, value)
	case map[string]any:
		parent[token], err = setBelow(parent[token], at.AppendToken(token), tokens[1:], value)
		return parent, err
	case []any:
		i, err := elementIn(parent, token)
		if err != nil {
			return nil, fmt.Errorf("spec.body has an array of length %d at %s, with %w", len(parent), at, err)
		}
		parent[i], err = setBelow(parent[i], at.AppendToken(token), tokens[1:], value)
		return parent, err
	default:
		return nil, fmt.Errorf("spec.body has neither an object nor an array at %s", at)
	}
}

// IDPath is the one path of a resourceRef that needs no GET, since the status has the ID.
const IDPath v1alpha1.Pointer = "/id"
