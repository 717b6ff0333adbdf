package armwire

import (
	"cmp"
	"encoding/json"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	maxMessageBytes = 4096
	maxCodeBytes    = 128
	maxPageBytes    = 300

	// Past these, an error body is not worth the work of reading it.
	maxErrorBytes = 1 << 20
	maxCauses     = 32
	maxCauseDepth = 6
)

var (
	codePattern = regexp.MustCompile(`^[\w.:/ -]+$`)
	nonWord     = regexp.MustCompile(`\W`)
	xmlCode     = regexp.MustCompile(`(?i)<code>([^<]*)</code>`)
	xmlMessage  = regexp.MustCompile(`(?i)<message>([^<]*)</message>`)
	markup      = regexp.MustCompile(`(?is)<style.*?</style>|<script.*?</script>|<[^>]*>`)
)

// Failure is an error that ARM reported.
type Failure struct {
	Status     int
	Code       string
	Message    string
	RetryAfter time.Duration
	Class      Class
	// Busy says that another operation is in progress, on the resource or on one that it shares a lock with.
	Busy bool
	// Unregistered is the provider namespace that an error about registration names, if it names one.
	Unregistered string
}

// Failure reads an error of any shape. It returns nil for a 2xx.
func (r Response) Failure() *Failure {
	if r.succeeded() {
		return nil
	}
	fallback := cause{code: cmp.Or(nonWord.ReplaceAllString(http.StatusText(r.Status), ""), "UnknownStatus")}
	if r.Status >= 300 && r.Status < 400 {
		// The body of a redirect only repeats its URL.
		return r.failure(nil, cause{fallback.code, "ARM answered with a redirect, and redirects are not followed"})
	}
	return r.failure(readCauses(r.Body), fallback)
}

// operationFailure reads the error in a poll that answered 2xx.
func (r Response) operationFailure(status string) *Failure {
	fallback := cause{"OperationFailed", "Azure gave no reason"}
	if !strings.EqualFold(status, "failed") {
		fallback.code = "OperationCanceled"
	}
	return r.failure(readCauses(r.Body), fallback)
}

func (r Response) failure(causes []cause, fallback cause) *Failure {
	f := &Failure{Status: r.Status, RetryAfter: r.RetryAfter()}
	var codes []string
	for _, c := range slices.Concat(causes, []cause{{code: r.Header.Get("X-Ms-Error-Code")}}) {
		if len(c.code) <= maxCodeBytes && codePattern.MatchString(c.code) {
			codes = append(codes, c.code)
		}
	}
	codes = append(codes, fallback.code)
	f.Code = codes[0]
	message := cmp.Or(describe(causes, f.Code), fallback.message)
	f.Message = Shorten(HideQueries(message, r.URL.RawQuery), maxMessageBytes)
	f.Class = r.classify(codes, f.Message)
	f.Busy = (f.Class == Conflict || f.Class == Transient) && slices.ContainsFunc(append(codes, f.Message), anotherOperation.MatchString)
	if NeedsRegistration(f.Code) {
		f.Unregistered = unregisteredProvider(r.Body)
		if f.Class == Permanent {
			f.Class = Transient
		}
	}
	return f
}

// cause is an error or one of its details.
type cause struct{ code, message string }

// describe joins the causes, without the repeats that some providers send.
func describe(causes []cause, mainCode string) string {
	var parts []string
	said := map[string]bool{"": true, mainCode: true}
	for _, c := range causes {
		var words []string
		for _, s := range []string{c.code, c.message} {
			if !said[s] {
				said[s] = true
				words = append(words, s)
			}
		}
		if len(words) > 0 {
			parts = append(parts, strings.Join(words, ": "))
		}
	}
	return strings.Join(parts, "; ")
}

// readCauses returns the error in body and its details, outermost first.
func readCauses(body []byte) []cause {
	if len(body) > maxErrorBytes {
		return nil
	}
	if json.Valid(body) {
		return appendCauses(nil, body, 0)
	}
	page := string(body)
	if message := xmlMessage.FindStringSubmatch(page); message != nil {
		c := cause{message: html.UnescapeString(message[1])}
		if code := xmlCode.FindStringSubmatch(page); code != nil {
			c.code = code[1]
		}
		return []cause{c}
	}
	words := strings.Fields(html.UnescapeString(markup.ReplaceAllString(page, " ")))
	return []cause{{message: Shorten(strings.Join(words, " "), maxPageBytes)}}
}

// appendCauses walks JSON in which an error, or a list of them, may be wrapped
// or bare, an object or a string, and spelt in any case.
func appendCauses(causes []cause, data json.RawMessage, depth int) []cause {
	if len(data) == 0 || len(causes) >= maxCauses || depth > maxCauseDepth {
		return causes
	}
	var node struct {
		Code       json.RawMessage `json:"code"`
		Subcode    json.RawMessage `json:"subcode"`
		Message    json.RawMessage `json:"message"`
		Title      string          `json:"title"`
		Detail     string          `json:"detail"`
		Error      json.RawMessage `json:"error"`
		OData      json.RawMessage `json:"odata.error"`
		Details    json.RawMessage `json:"details"`
		InnerError json.RawMessage `json:"innererror"`
		Properties struct {
			Error json.RawMessage `json:"error"`
		} `json:"properties"`
	}
	decode(data, &node)
	var list [maxCauses]json.RawMessage
	decode(data, &list)

	for _, c := range []cause{
		{scalar(node.Code), cmp.Or(scalar(node.Message), node.Detail, node.Title, scalar(data))},
		{code: scalar(node.Subcode)},
	} {
		if c != (cause{}) {
			causes = append(causes, c)
		}
	}
	for _, inner := range append(list[:], node.Error, node.OData, node.Properties.Error, node.Details, node.InnerError) {
		causes = appendCauses(causes, inner, depth+1)
	}
	return causes
}

// scalar returns a JSON string or number, or OData's {"value": ...}, as text.
func scalar(data json.RawMessage) string {
	var (
		text    string
		number  json.Number
		wrapped struct {
			Value string `json:"value"`
		}
	)
	if json.Unmarshal(data, &text) != nil && json.Unmarshal(data, &number) != nil {
		decode(data, &wrapped)
	}
	return strings.TrimSpace(cmp.Or(text, number.String(), wrapped.Value))
}
