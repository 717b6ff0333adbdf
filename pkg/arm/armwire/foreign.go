package armwire

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Foreign reports whether the answer to a GET, PUT, PATCH or DELETE of a resource cannot be ARM's own:
// a gateway's page, say, or another resource. Of the errors of a write, it judges only the 404 and the 405.
func (r Response) Foreign() bool {
	body := bytes.TrimSpace(r.Body)
	switch {
	case r.Status == http.StatusNotFound:
		return len(body) > 0 && !r.isNotFoundError(body)
	case r.Status == http.StatusMethodNotAllowed, !r.succeeded() && r.Method == http.MethodGet:
		isPage := len(body) > 0 && !json.Valid(body) && !xmlMessage.Match(body)
		return isPage || len(body) == 0 && r.Status >= http.StatusInternalServerError
	case !r.succeeded():
		return false
	case r.Method == http.MethodGet:
		return r.Status != http.StatusOK || !isResource(body, r.URL.Path)
	case r.Operation() != Operation{}:
		return false
	case r.Method == http.MethodDelete, r.Status == http.StatusAccepted, r.Status == http.StatusNoContent:
		return len(body) > 0 && (!json.Valid(body) || hasError(body))
	case len(body) == 0:
		return !r.passedThroughARM()
	}
	return !isResource(body, r.URL.Path)
}

// Finished reports whether the reply to a write leaves no operation to wait for. Its provisioningState may say otherwise.
func (r Response) Finished() bool {
	return r.Status != http.StatusAccepted && r.Operation() == Operation{}
}

// isNotFoundError knows the shapes in which providers say so. A gateway's JSON has a message, and no code.
func (r Response) isNotFoundError(body []byte) bool {
	if !json.Valid(body) {
		return xmlMessage.Match(body)
	}
	var problem struct {
		Title string `json:"title"`
	}
	decode(body, &problem)
	causes := readCauses(body)
	hasCode := slices.ContainsFunc(causes, func(c cause) bool { return c.code != "" })
	return hasCode || problem.Title != "" || body[0] == '"' || len(causes) > 0 && r.passedThroughARM()
}

func (r Response) passedThroughARM() bool {
	return r.Header.Get("X-Ms-Request-Id") != "" || r.Header.Get("X-Ms-Correlation-Request-Id") != "" || r.Header.Get("X-Ms-Error-Code") != ""
}

func hasError(body []byte) bool {
	var reply struct {
		ID    string           `json:"id"`
		Error *json.RawMessage `json:"error"`
	}
	decode(body, &reply)
	return reply.Error != nil && reply.ID == ""
}

// statusWords are what errors, health checks and lists are made of. A resource without an id has other members too.
var statusWords = []string{
	"code", "count", "description", "detail", "details", "id", "message", "msg", "nextlink", "ok", "path", "reason", "requestid",
	"result", "status", "statuscode", "success", "target", "timestamp", "title", "traceid", "type", "version",
}

// isResource stops at the id, which is usually the first member, since it runs on every GET.
func isResource(body []byte, path string) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return false
	}
	var substance, failure bool
	for decoder.PeekKind() == '"' {
		token, err := decoder.ReadToken()
		if err != nil {
			return false
		}
		name := strings.ToLower(token.String())
		value, err := decoder.ReadValue()
		if err != nil {
			return false
		}
		switch kind := value.Kind(); {
		case name == "id" && kind == '"' && bytes.Contains(value, []byte("/")):
			id, _ := jsontext.AppendUnquote(nil, value) // Invalid UTF-8 is replaced, and then fails to match.
			return sameResource(string(id), path)
		case kind == 'n', name == "value" && kind == '[', slices.Contains(statusWords, name):
		case strings.Contains(name, "error"):
			failure = true
		default:
			substance = true
		}
	}
	return substance && !failure
}

// sameResource compares the provider and the names. Providers take liberties with the rest of an ID: they misspell
// the type, drop the leading slash, or give the scope at which a role is defined.
func sameResource(id, path string) bool {
	if strings.EqualFold(id, path) {
		return true
	}
	if plain, err := url.PathUnescape(id); err == nil {
		id = plain
	}
	got, want := providerAndNames(id), providerAndNames(path)
	if len(got) != len(want) {
		return len(got) > 1 && len(want) > 1 && got[0] == want[0] && got[len(got)-1] == want[len(want)-1]
	}
	return slices.Equal(got, want)
}

// providerAndNames returns the last provider of an ID and the names below it, or the last name if there is no provider.
func providerAndNames(id string) []string {
	segments := strings.Split(strings.ToLower(strings.Trim(id, "/")), "/")
	words := segments[len(segments)-1:]
	for i := 1; i < len(segments); i += 2 {
		name, _, _ := strings.Cut(segments[i], ";") // API Management adds the revision.
		if name == "current" {
			name = "default" // Both name the only resource of a type.
		}
		if segments[i-1] == "providers" {
			words = nil
		} else if !slices.Contains(segments[:i], "providers") {
			continue
		}
		words = append(words, name)
	}
	return words
}
