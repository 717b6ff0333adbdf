package arm_test

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/putless/putless/pkg/arm"
)

func TestRequests(t *testing.T) {
	s, ctx, id := newServer(t), t.Context(), mustID(t, vnet)
	_, err1 := s.client.Put(ctx, id, version, []byte(`{"a":1}`), arm.Precondition{IfMatch: `W/"1"`})
	_, err2 := s.client.Put(ctx, id, version, []byte(`{}`), arm.Precondition{IfAbsent: true})
	_, err3 := s.client.Delete(ctx, id, version, arm.DeleteOptions{})
	keys, err4 := s.client.Ask(ctx, id, version, "listKeys")
	if err := errors.Join(err1, err2, err3, err4); err != nil || string(keys) != "{}" {
		t.Fatalf("got keys %q and error %v", keys, err)
	}
	const query = "?api-version=" + version
	requests := s.expect(t, 4)
	for i, want := range [][5]string{
		{"PUT " + vnet + query, `{"a":1}`, "application/json", `W/"1"`, ""},
		{"PUT " + vnet + query, `{}`, "application/json", "", "*"},
		{"DELETE " + vnet + query},
		{"POST " + vnet + "/listKeys" + query},
	} {
		r := requests[i]
		got := [5]string{r.line, r.body, r.header.Get("Content-Type"), r.header.Get("If-Match"), r.header.Get("If-None-Match")}
		if got != want || r.header.Get("Authorization") != "Bearer token" {
			t.Errorf("got %v, want %q with a token", r, want)
		}
	}
}

func TestGetFindsTheETag(t *testing.T) {
	s := newServer(t)
	for _, tt := range []struct{ header, body, want string }{
		{`W/"h"`, `{"etag":"b"}`, `W/"h"`},
		{"", `{"etag":"W/\"b\""}`, `W/"b"`},
		{"", `{"eTag":"bare","properties":{"etag":"p"}}`, "bare"},
		{"", `{"etag":7,"properties":{"eTag":"p"}}`, "p"},
		{"", "\ufeff" + `{"ETag":"b"}`, "b"},
		{"", `{"tags":{"etag":"t"},"properties":{"subnets":[{"etag":"c"}]}}`, ""},
		{"", `{"etag":"a\r\nb"}`, ""},
	} {
		s.serve(answer{200, headers{"ETag": tt.header}, tt.body})
		got, err := s.client.Get(t.Context(), mustID(t, vnet), version)
		if err != nil || got.ETag() != tt.want || string(got.Body) != strings.TrimPrefix(tt.body, "\ufeff") {
			t.Errorf("%s: got %q, %v, want etag %q", tt.body, got.ETag(), err, tt.want)
		}
	}
}

func TestRefusalsSendNothing(t *testing.T) {
	s, ctx, id := newServer(t), t.Context(), mustID(t, vnet)
	refused := func(err error, cause string) {
		t.Helper()
		wantMention(t, err, cause)
		if e := armError(t, err); e.Status != 0 || e.Class != arm.Permanent {
			t.Errorf("got %#v", e)
		}
	}
	_, err := s.client.Get(ctx, arm.ID{}, version)
	refused(err, "ID is empty")
	_, err = s.client.Delete(ctx, id, version+"&force=true", arm.DeleteOptions{})
	refused(err, "api-version")
	_, err = s.client.Put(ctx, id, version, make([]byte, arm.MaxRequestBytes+1), arm.Precondition{})
	refused(err, "4 MiB")
	_, err = s.client.Put(ctx, id, version, nil, arm.Precondition{IfMatch: "a\nb"})
	refused(err, "etag")
	_, err = s.client.Put(ctx, id, version, nil, arm.Precondition{IfMatch: "a", IfAbsent: true})
	refused(err, "exclude each other")
	for _, action := range []string{"", "list/../restart", "listKeys?a=b", "listKeys#", "list%2f", "liſt"} {
		_, err = s.client.Ask(ctx, id, version, action)
		refused(err, "one word")
	}
	s.expect(t, 0)
}

func TestBodiesAtTheLimitsPass(t *testing.T) {
	s := newServer(t)
	s.serve(answer{status: 200, body: strings.Repeat(" ", arm.MaxResponseBytes)})
	reply, err := s.client.Put(t.Context(), mustID(t, vnet), version, make([]byte, arm.MaxRequestBytes), arm.Precondition{})
	if err != nil || len(reply.Body) != arm.MaxResponseBytes {
		t.Errorf("got %d bytes, %v", len(reply.Body), err)
	}
}

func TestOversizedResponsesAreNotReadToTheEnd(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"announced": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(arm.MaxResponseBytes+1))
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		},
		"endless": func(w http.ResponseWriter, _ *http.Request) {
			for chunk := make([]byte, 1<<16); ; {
				if _, err := w.Write(chunk); err != nil {
					return
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t)
			s.serve(handler)
			_, err := s.client.Get(t.Context(), mustID(t, vnet), version)
			if e := armError(t, err); e.Code != "ResponseTooLarge" {
				t.Errorf("got %v", e)
			}
			_, err = s.client.Delete(t.Context(), mustID(t, vnet), version, arm.DeleteOptions{})
			wantMention(t, err, "16 MiB")
			if errors.As(err, new(*arm.Error)) {
				t.Error("a write that may have been applied passes for a refused one")
			}
		})
	}
}

func TestAsynchronousActionIsNotAnEmptyResult(t *testing.T) {
	s := newServer(t)
	s.serve(answer{status: 202})
	_, err := s.client.Ask(t.Context(), mustID(t, vnet), version, "listKeys")
	wantMention(t, err, "long-running")
}

func TestTimeoutLeavesTheOutcomeUnknown(t *testing.T) {
	s := newServer(t)
	s.serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	client := s.newClient(t, credential, arm.Options{Timeout: 50 * time.Millisecond})
	_, err := client.Delete(t.Context(), mustID(t, vnet), version, arm.DeleteOptions{})
	if !errors.Is(err, context.DeadlineExceeded) || errors.As(err, new(*arm.Error)) {
		t.Errorf("got %#v", err)
	}
}

func TestCredentialFailure(t *testing.T) {
	s := newServer(t)
	rule := strings.Repeat("-", 80)
	for cause, want := range map[string]string{
		"Attempted credentials:\n\tEnvironmentCredential: missing AZURE_TENANT_ID":  "Attempted credentials: EnvironmentCredential: missing AZURE_TENANT_ID",
		"failed\n" + rule + "\nRESPONSE 400\n" + rule:                               "failed RESPONSE 400",
		rule + `{"error_description": "AADSTS7000215: Bad secret.\r\nTrace ID: 1"}`: "AADSTS7000215: Bad secret.",
		"failed " + strings.Repeat("x", 5000):                                       "failed…",
	} {
		client := s.newClient(t, credentialFunc(func(policy.TokenRequestOptions) error { return errors.New(cause) }), arm.Options{})
		_, err := client.Get(t.Context(), mustID(t, vnet), version)
		if got := *armError(t, err); got != (arm.Error{Code: "CredentialFailed", Message: "no Azure token: " + want, Class: arm.Transient}) {
			t.Errorf("got %#v, want %q", got, want)
		}
	}
	s.expect(t, 0)
}

type policyFunc func(*policy.Request) (*http.Response, error)

func (f policyFunc) Do(req *policy.Request) (*http.Response, error) { return f(req) }

func TestAudienceAndPolicies(t *testing.T) {
	s := newServer(t)
	for audience, want := range map[string]string{
		"":                    "https://management.core.windows.net//.default Bearer token",
		"https://arm.example": "https://arm.example/.default Bearer token",
	} {
		var seen []string
		client := s.newClient(t, credentialFunc(func(opts policy.TokenRequestOptions) error {
			seen = append(seen, opts.Scopes...)
			return nil
		}), arm.Options{Audience: audience, Policies: []policy.Policy{policyFunc(func(req *policy.Request) (*http.Response, error) {
			seen = append(seen, req.Raw().Header.Get("Authorization"))
			return req.Next()
		})}})
		if _, err := client.Get(t.Context(), mustID(t, vnet), version); err != nil || strings.Join(seen, " ") != want {
			t.Errorf("got %q, %v, want %q", seen, err, want)
		}
	}
}

func TestNewClientNamesTheCause(t *testing.T) {
	for endpoint, cause := range map[string]string{
		"http://127.0.0.1": "https URL", "127.0.0.1": "https URL", "https://": "https URL", "https://a b": "https URL",
		"https://127.0.0.1/arm": "no path", "https://127.0.0.1?a": "no path", "https://me:pw@127.0.0.1": "user name",
	} {
		_, err := arm.NewClient(credential, arm.Options{Endpoint: endpoint})
		wantMention(t, err, cause)
	}
	_, err := arm.NewClient(nil, arm.Options{})
	wantMention(t, err, "credential")
	_, err = arm.NewClient(credential, arm.Options{Timeout: -1})
	wantMention(t, err, "negative")
}

func TestAReplyOfTooManyValues(t *testing.T) {
	s, id := newServer(t), mustID(t, vnet)
	s.serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"list": [` + strings.Repeat("0,", 500_000) + "0]}"))
	}))
	_, err := s.client.Get(t.Context(), id, version)
	wantMention(t, err, "limit of 500000 values")
	_, err = s.client.Ask(t.Context(), id, version, "listKeys")
	wantMention(t, err, "limit of 500000 values")
	if reply, err := s.client.Put(t.Context(), id, version, []byte("{}"), arm.Precondition{}); err != nil || reply.Body != nil {
		t.Errorf("an accepted PUT gives %d bytes and %v", len(reply.Body), err)
	}
}
