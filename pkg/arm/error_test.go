package arm_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/arm"
)

// failPut returns the error for an answer, which must not have been retried.
func (s *server) failPut(t *testing.T, id string, a answer) *arm.Error {
	t.Helper()
	s.serve(a)
	_, err := s.client.Put(t.Context(), mustID(t, id), version, []byte("{}"), arm.Precondition{})
	s.expect(t, 1)
	return armError(t, err)
}

func TestErrorShapes(t *testing.T) {
	s := newServer(t)
	for _, tt := range []struct{ name, body, code, message string }{
		{"wrapped", `{"error":{"code":"A","message":"m","details":null}}`, "A", "m"},
		{"details", `{"error":{"code":"A","message":"m","details":[{"code":"B","message":"n","details":[{"code":"C"}]}],"innerError":{"message":"o"}}}`, "A", "m; B: n; C; o"},
		{"one detail", `{"error":{"code":"A","details":{"code":"B","message":"n"}}}`, "A", "B: n"},
		{"bare", `{"code":"A","subcode":"B","message":"m"}`, "A", "m; B"},
		{"numeric", `{"code":400016,"message":"m"}`, "400016", "m"},
		{"capitalised", `{"Code":"A","Message":"m","Details":[{"Message":"m"},{"Code":"A"}]}`, "A", "m"},
		{"no code", `{"Message":"m"}`, "BadRequest", "m"},
		{"no message", `{"code":"A","message":null}`, "A", ""},
		{"unusable code", `{"code":"a\nb"}`, "BadRequest", "a\nb"},
		{"problem details", `{"title":"t","detail":"d","status":400}`, "BadRequest", "d"},
		{"OData", `{"odata.error":{"code":"A","message":{"lang":"en","value":"m"}}}`, "A", "m"},
		{"string", `"m"`, "BadRequest", "m"},
		{"XML", `<Error><Code>A</Code><Message>m &amp; n</Message></Error>`, "A", "m & n"},
		{"HTML", "<html><style>p {}</style>\n<h1>Out of</h1><p>order</p></html>", "BadRequest", "Out of order"},
		{"empty", ``, "BadRequest", ""},
		{"signed URL", `{"code":"A","message":"see https://arm.example/op?` + signature + ` or https://docs.example/?id=1"}`, "A", "see https://arm.example/op or https://docs.example/?id=1"},
		{"long", `{"code":"A","message":"m ` + strings.Repeat("secret", 1000) + `"}`, "A", "m…"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got := s.failPut(t, vnet, answer{status: 400, body: tt.body})
			if got.Status != 400 || got.Code != tt.code || got.Message != tt.message {
				t.Errorf("got %#v, want %s: %s", got, tt.code, tt.message)
			}
		})
	}
	got := s.failPut(t, vnet, answer{404, headers{"x-ms-error-code": "A"}, `{"message":"m"}`})
	if want := "A (HTTP 404): m"; got.Error() != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestErrorClasses(t *testing.T) {
	const cosmos = group + "/providers/Microsoft.DocumentDB/databaseAccounts/a"
	s := newServer(t)
	for _, tt := range []struct {
		id     string
		status int
		code   string
		want   arm.Class
	}{
		{vnet, 404, "ResourceGroupNotFound", arm.NotFound},
		{vnet, 409, "MissingSubscriptionRegistration", arm.Conflict},
		{vnet, 400, "Conflict", arm.Conflict},
		{vnet, 429, "RetryableError", arm.Conflict},
		{vnet, 429, "429", arm.Throttled},
		{vnet, 429, "", arm.Throttled},
		{vnet, 412, "PreconditionFailedEtagMismatch", arm.PreconditionFailed},
		{vnet, 408, "", arm.Transient},
		{vnet, 503, "", arm.Transient},
		{vnet, 400, "PrincipalNotFound", arm.Transient},
		{vnet, 400, "InvalidResourceReference", arm.Transient},
		{vnet, 401, "ExpiredAuthenticationToken", arm.Transient},
		{cosmos + "/sqlDatabases/b", 400, "BadRequest", arm.Transient},
		{cosmos, 400, "BadRequest", arm.Permanent},
		{vnet, 400, "InvalidRequestContent", arm.Permanent},
		{vnet, 403, "RequestDisallowedByPolicy", arm.Permanent},
		{vnet, 405, "", arm.Permanent},
	} {
		got := s.failPut(t, tt.id, answer{status: tt.status, body: fmt.Sprintf(`{"error":{"code":%q}}`, tt.code)})
		if got.Class != tt.want {
			t.Errorf("%v is %s, want %s", got, got.Class, tt.want)
		}
	}
	for code, want := range map[string]arm.Class{"BadRequest": arm.Transient, "InvalidApiVersionParameter": arm.Permanent} {
		s.serve(answer{status: 400, body: fmt.Sprintf(`{"code":%q}`, code)})
		if _, err := s.client.Delete(t.Context(), mustID(t, vnet), version, arm.DeleteOptions{}); armError(t, err).Class != want {
			t.Errorf("%v on a DELETE is not %s", err, want)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	const noon = "Mon, 02 Jan 2006 12:00:00 GMT"
	s := newServer(t)
	for _, tt := range []struct {
		headers headers
		want    time.Duration
	}{
		{nil, 0},
		{headers{"Retry-After": "17"}, 17 * time.Second},
		{headers{"Retry-After": "17", "Retry-After-Ms": "250"}, 250 * time.Millisecond},
		{headers{"Retry-After": "17", "x-ms-retry-after-ms": "300"}, 300 * time.Millisecond},
		{headers{"Retry-After": "17", "Retry-After-Ms": "soon"}, 17 * time.Second},
		{headers{"Retry-After": "Mon, 02 Jan 2006 12:01:00 GMT", "Date": noon}, time.Minute},
		{headers{"Retry-After": noon}, 0},
		{headers{"Retry-After": "-5"}, 0},
		{headers{"Retry-After": "NaN"}, 0},
		{headers{"Retry-After": "99999999999999999999"}, time.Hour},
	} {
		if got := s.failPut(t, vnet, answer{status: 429, headers: tt.headers}).RetryAfter; got != tt.want {
			t.Errorf("%v: got %s, want %s", tt.headers, got, tt.want)
		}
	}
}
