package proxy

import (
	"bytes"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/httpbody"
)

const scheme = "https://"

// origin is the host of an HTTPS endpoint, in lower case, and its port unless that is 443.
type origin string

func originOf(authority string) origin {
	return origin(strings.TrimSuffix(strings.ToLower(authority), ":443"))
}

func parseUpstream(text string) (origin, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" || u.Hostname() == "" || !isASCII(u.Host) || u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "" {
		// The text is not repeated, since it may hold a password.
		return "", errors.New("--upstream must be https:// and a host, with no user, path or query, such as " + DefaultUpstream)
	}
	return originOf(u.Host), nil
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// prefixOf returns how many bytes at the start of a URL name this origin, and 0 if the URL is foreign or relative.
func (o origin) prefixOf(link string) int {
	if len(link) < len(scheme) || !strings.EqualFold(link[:len(scheme)], scheme) {
		return 0
	}
	authority := link[len(scheme):]
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority = authority[:end]
	}
	if originOf(authority) != o || !isASCII(authority) {
		return 0
	}
	return len(scheme) + len(authority)
}

// redirectLinks makes the polling URLs and the nextLink that name this origin name host instead, so that they are followed through us.
func (o origin) redirectLinks(method string, resp *http.Response, host string) error {
	for _, name := range []string{"Azure-AsyncOperation", "Operation-Location", "Location"} {
		links := resp.Header.Values(name)
		for i, link := range links {
			if n := o.prefixOf(link); n > 0 {
				links[i] = scheme + host + link[n:]
			}
		}
	}
	if mayList := method == http.MethodGet || method == http.MethodPost; !mayList || resp.StatusCode != http.StatusOK {
		return nil
	}
	body, whole, err := httpbody.Hold(&resp.Body, resp.ContentLength, arm.MaxResponseBytes)
	if !whole {
		return err
	}
	body = o.redirectNextLink(body, host)
	resp.Body, resp.ContentLength = httpbody.Replay(body, resp.Body), int64(len(body))
	resp.Header.Set("Content-Length", strconv.Itoa(len(body)))
	return nil
}

// redirectNextLink changes the start of a top-level nextLink, and no other byte.
func (o origin) redirectNextLink(body []byte, host string) []byte {
	start, link := findNextLink(body)
	n := o.prefixOf(link)
	if n == 0 {
		return body
	}
	end := start + len(`"`)
	for range n { // Each is one ASCII character, however it is escaped.
		switch {
		case body[end] != '\\':
			end++
		case body[end+1] == 'u':
			end += len(`\u002f`)
		default:
			end += len(`\/`)
		}
	}
	quoted, _ := jsontext.AppendQuote(nil, scheme+host) // Bad UTF-8 is replaced.
	return slices.Concat(body[:start], quoted[:len(quoted)-1], body[end:])
}

// findNextLink returns the offset of the link's opening quote, and its text.
func findNextLink(body []byte) (start int, link string) {
	if !bytes.Contains(body, []byte(`"nextLink"`)) {
		return 0, ""
	}
	text := bytes.TrimPrefix(body, []byte("\ufeff"))
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return 0, ""
	}
	for decoder.PeekKind() == '"' {
		name, err := decoder.ReadToken()
		if err != nil {
			break
		}
		isLink := name.String() == "nextLink"
		value, err := decoder.ReadValue()
		if err != nil {
			break
		}
		if isLink && value.Kind() == '"' {
			unquoted, _ := jsontext.AppendUnquote(nil, value) // Bad UTF-8 is replaced, and is in no host's name.
			return len(body) - len(text) + int(decoder.InputOffset()) - len(value), string(unquoted)
		}
	}
	return 0, ""
}
