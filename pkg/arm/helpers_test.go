package arm_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/putless/putless/pkg/arm"
)

const (
	group     = "/subscriptions/s/resourceGroups/rg"
	vnet      = group + "/providers/Microsoft.Network/virtualNetworks/net"
	version   = "2024-03-01"
	signature = "api-version=2024-03-01&t=1&s=SIGNED%2f%2F+a=&c=b;c&b"
)

type credentialFunc func(policy.TokenRequestOptions) error

func (f credentialFunc) GetToken(_ context.Context, opts policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{Token: "token", ExpiresOn: time.Now().Add(time.Hour)}, f(opts)
}

var credential = credentialFunc(func(policy.TokenRequestOptions) error { return nil })

type headers = map[string]string

// answer is a canned response. $ARM in a header stands for the server's URL.
type answer struct {
	status  int
	headers headers
	body    string
}

func (a answer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range a.headers {
		w.Header().Set(name, strings.ReplaceAll(value, "$ARM", "https://"+r.Host))
	}
	w.WriteHeader(a.status)
	_, _ = io.WriteString(w, a.body)
}

type received struct {
	line, body string
	header     http.Header
}

// server is a TLS server that notes what it receives, and a client of it.
type server struct {
	*httptest.Server
	client *arm.Client

	mu       sync.Mutex
	handler  http.Handler
	requests []received
}

func newServer(t *testing.T) *server {
	t.Helper()
	s := &server{handler: answer{status: 200, body: "{}"}}
	s.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.requests = append(s.requests, received{r.Method + " " + r.RequestURI, string(body), r.Header})
		handler := s.handler
		s.mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	s.client = s.newClient(t, credential, arm.Options{})
	return s
}

func (s *server) newClient(t *testing.T, cred azcore.TokenCredential, opts arm.Options) *arm.Client {
	t.Helper()
	opts.Endpoint, opts.Transport = s.URL, s.Client()
	client, err := arm.NewClient(cred, opts)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// serve sets the handler, and forgets earlier requests.
func (s *server) serve(handler http.Handler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handler, s.requests = handler, nil
}

func (s *server) expect(t *testing.T, count int) []received {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.requests) != count {
		t.Fatalf("the server got %d requests, want %d: %v", len(s.requests), count, s.requests)
	}
	return s.requests
}

func (s *server) put(t *testing.T, a answer) arm.Reply {
	t.Helper()
	s.serve(a)
	reply, err := s.client.Put(t.Context(), mustID(t, vnet), version, []byte("{}"), arm.Precondition{})
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// start begins an operation that is announced in the given header.
func (s *server) start(t *testing.T, header string) arm.Operation {
	t.Helper()
	return s.put(t, answer{status: 202, headers: headers{header: "$ARM/op?" + signature}}).Operation
}

func mustID(t *testing.T, s string) arm.ID {
	t.Helper()
	id, err := arm.ParseID(s)
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func armError(t *testing.T, err error) *arm.Error {
	t.Helper()
	e, ok := errors.AsType[*arm.Error](err)
	if !ok {
		t.Fatalf("got %v, want an *arm.Error", err)
	}
	return e
}

func wantMention(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got error %v, want one that says %q", err, cause)
	}
}
