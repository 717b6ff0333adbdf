package crd_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/putless/putless/pkg/kube/crd"
)

const (
	served      = `{"name": "widgets", "kind": "Widget", "verbs": ["create", "delete", "get", "list", "patch", "update", "watch"]}`
	terminating = `{"name": "widgets", "kind": "Widget", "verbs": ["delete", "deletecollection", "get", "list", "watch"]}`
	subresource = `{"name": "widgets/approval", "kind": "Widget", "verbs": ["create"]}`
	anotherKind = `{"name": "gadgets", "kind": "Gadget", "verbs": ["create"]}`
)

// answer is what discovery says of example.test/v1.
type answer struct {
	status int
	body   string
}

func listing(resources ...string) answer {
	return answer{http.StatusOK, `{"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": "example.test/v1", "resources": [` + strings.Join(resources, ",") + `]}`}
}

// kindOn returns the kind Widget of a group, on a server that gives the next of the answers to each request.
func kindOn(t *testing.T, group string, answers ...answer) crd.Kind {
	t.Helper()
	queue := make(chan answer, len(answers))
	for _, a := range answers {
		queue <- a
	}
	close(queue)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next, ok := <-queue
		if !ok || r.URL.Path != "/apis/example.test/v1" {
			t.Errorf("an unexpected request for %s", r.URL)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(next.status)
		_, _ = io.WriteString(w, next.body)
	}))
	t.Cleanup(server.Close)
	kind, err := crd.For(schema.GroupVersionKind{Group: group, Version: "v1", Kind: "Widget"}, &rest.Config{Host: server.URL}, server.Client())
	if err != nil {
		t.Fatal(err)
	}
	return kind
}

func TestBeingDeleted(t *testing.T) {
	for name, c := range map[string]struct {
		answer         answer
		deleted, fails bool
	}{
		"served":                        {answer: listing(anotherKind, served)},
		"terminating":                   {answer: listing(terminating), deleted: true},
		"something else can be created": {answer: listing(anotherKind, subresource, terminating), deleted: true},
		"no longer listed":              {answer: listing(anotherKind), deleted: true},
		"the group is gone":             {answer: answer{http.StatusNotFound, ""}, fails: true},
		"forbidden":                     {answer: answer{http.StatusForbidden, ""}, fails: true},
		"a gateway's page":              {answer: answer{http.StatusOK, "<html>Sign in</html>"}, fails: true},
	} {
		deleted, err := kindOn(t, "example.test", c.answer).BeingDeleted(t.Context())
		if deleted != c.deleted || (err != nil) != c.fails {
			t.Errorf("%s: got %t and %v", name, deleted, err)
		}
	}
}

func TestNoAnswerIsCached(t *testing.T) {
	kind := kindOn(t, "example.test", listing(served), listing(terminating))
	for _, want := range []bool{false, true} {
		if deleted, err := kind.BeingDeleted(t.Context()); deleted != want || err != nil {
			t.Errorf("got %t and %v, want %t", deleted, err, want)
		}
	}
}

func TestCoreKindHasNoCRD(t *testing.T) {
	if deleted, err := kindOn(t, "").BeingDeleted(t.Context()); deleted || err != nil {
		t.Errorf("got %t and %v", deleted, err)
	}
}
