package arm_test

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/arm/armwire"
	"github.com/putless/putless/pkg/internal/corpus"
)

const recordedARM = "https://management.azure.com"

func replay(e corpus.Exchange) answer {
	a := answer{e.Status, headers{}, e.Body}
	for name, value := range e.Headers {
		a.headers[name] = strings.Replace(value, recordedARM, "$ARM", 1)
	}
	return a
}

func mustURL(t *testing.T, s string) *url.URL {
	t.Helper()
	u, err := url.Parse(s)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestCorpusOperations(t *testing.T) {
	operations := corpus.Read[corpus.Operation](t, "operations.jsonl.gz")
	s, outcomes := newServer(t), map[string]int{}
	for _, recorded := range operations {
		t.Run(recorded.Name, func(t *testing.T) { outcomes[s.play(t, recorded.Exchanges)]++ })
	}
	t.Logf("%d operations: %v", len(operations), outcomes)
}

// play sends a recorded PUT, its polls and its last GET, and names the outcome.
func (s *server) play(t *testing.T, exchanges []corpus.Exchange) string {
	t.Helper()
	put, rest := exchanges[0], exchanges[1:]
	target := mustURL(t, put.URL)
	id, apiVersion := mustID(t, target.Path), target.Query().Get("api-version")

	s.serve(replay(put))
	reply, err := s.client.Put(t.Context(), id, apiVersion, put.Request, arm.Precondition{})
	if err != nil {
		t.Fatal(err)
	}
	s.expectRecorded(t, put)

	isRead := func(e corpus.Exchange) bool { return strings.EqualFold(e.URL, put.URL) }
	polls := slices.DeleteFunc(slices.Clone(rest), isRead)
	outcome := "nothing to poll"
	switch {
	case len(polls) > 0:
		outcome = string(s.playPolls(t, reply.Operation, polls))
	case put.Headers["azure-asyncoperation"] != "":
		// The recording's client believed the body. Ours must not.
		outcome = "polled, but no poll was recorded"
		s.serve(answer{status: 200, body: `{"status":"Succeeded"}`})
		if _, err := s.client.Poll(t.Context(), reply.Operation); err != nil {
			t.Fatal(err)
		}
		s.expectRecorded(t, corpus.Exchange{Method: http.MethodGet, URL: put.Headers["azure-asyncoperation"]})
	case reply.Operation != "":
		t.Errorf("got operation %.80s, want none", reply.Operation)
	}

	if last := rest[len(rest)-1]; isRead(last) {
		s.serve(replay(last))
		got, err := s.client.Get(t.Context(), id, apiVersion)
		s.expectRecorded(t, last)
		if last.Status >= 400 {
			if armError(t, err).Status != last.Status {
				t.Errorf("got %v, want status %d", err, last.Status)
			}
		} else if err != nil || string(got.Body) != strings.TrimPrefix(last.Body, "\ufeff") || got.ETag() != cmp.Or(last.Headers["etag"], got.ETag()) {
			t.Errorf("the last GET gave etag %q and error %v", got.ETag(), err)
		}
	}
	return outcome
}

// playPolls expects an operation to run for as long as it was polled.
func (s *server) playPolls(t *testing.T, op arm.Operation, polls []corpus.Exchange) arm.State {
	t.Helper()
	var want arm.State
	for i, poll := range polls {
		var body struct{ Status string }
		switch {
		case i < len(polls)-1:
			want = arm.Running
		case json.Unmarshal([]byte(poll.Body), &body) == nil && body.Status == "Failed":
			want = arm.Failed
		default:
			want = arm.Succeeded
		}
		s.serve(replay(poll))
		got, err := s.client.Poll(t.Context(), op)
		s.expectRecorded(t, poll)
		if err != nil || got.State != want {
			t.Fatalf("poll %d: got %v, %v, want %s", i, got, err, want)
		}
		if want == arm.Failed && !strings.Contains(poll.Body, `"`+got.Failure.Code+`"`) {
			t.Errorf("the code of %v is not the recorded one", got.Failure)
		}
	}
	return want
}

func (s *server) expectRecorded(t *testing.T, e corpus.Exchange) {
	t.Helper()
	method, uri, _ := strings.Cut(s.expect(t, 1)[0].line, " ")
	got, want := mustURL(t, uri), mustURL(t, e.URL)
	if method != e.Method || !strings.EqualFold(got.Path, want.Path) || got.RawQuery != want.RawQuery {
		t.Errorf("sent %s %.300s, want %s %.300s", method, uri, e.Method, e.URL)
	}
}

// The errors go to the parser directly, since some answer calls that a Client
// never makes.
func TestCorpusErrors(t *testing.T) {
	recorded, classes := corpus.Read[corpus.Exchange](t, "errors.jsonl.gz"), map[arm.Class]int{}
	for _, e := range recorded {
		header := http.Header{}
		for name, value := range e.Headers {
			header.Set(name, value)
		}
		got := armwire.Response{Method: e.Method, URL: mustURL(t, e.URL), Status: e.Status, Header: header, Body: []byte(e.Body)}.Failure()
		classes[arm.Class(got.Class)]++
		if want := expectedClass(e, got.Code); arm.Class(got.Class) != want {
			t.Errorf("%s: got %+v, want %s", e.Method, got, want)
		}
		body := strings.ToLower(e.Body)
		if strings.Contains(body, `"code": `) && !strings.Contains(e.Body, `ode": "`+got.Code+`"`) && !strings.Contains(e.Body, `ode": `+got.Code+`,`) {
			t.Errorf("got code %s from %s", got.Code, e.Body)
		}
		if got.Message == "" && body != "" && !strings.Contains(body, `"message": null`) {
			t.Errorf("got no message from %s", e.Body)
		}
		if (got.RetryAfter > 0) != (e.Headers["retry-after"] != "") {
			t.Errorf("got a wait of %s from %v", got.RetryAfter, e.Headers)
		}
	}
	t.Logf("%d errors: %v", len(recorded), classes)
}

// expectedClass is model-labelled, from the recorded messages.
func expectedClass(e corpus.Exchange, code string) arm.Class {
	clears := []string{
		"PrincipalNotFound", "ServicePrincipalNotFound", "FailedIdentityOperation", "InvalidResourceReference",
		"ReferencedResourceNotProvisioned", "ManagedEnvironmentNotProvisioned", "StorageProvisioningStateNotSucceeded",
		"VulnerabilityAssessmentADSIsDisabled", "NetworkSecurityGroupNotFoundForFlowLog", "NetworkProfileNotFound", "WorkspaceNotFound",
	}
	switch {
	case e.Status == 404:
		return arm.NotFound
	case e.Status == 412:
		return arm.PreconditionFailed
	case e.Status == 429 && strings.Contains(e.Body, "too many requests"):
		return arm.Throttled
	case e.Status == 429, e.Status == 409, code == "Conflict":
		return arm.Conflict
	case e.Status >= 500, slices.Contains(clears, code), strings.Contains(e.Body, "invalid provisioning state"),
		e.Method == http.MethodDelete && code != "InvalidParameter":
		return arm.Transient
	}
	return arm.Permanent
}

func TestCorpusIDs(t *testing.T) {
	cases := corpus.Read[struct{ ID, APIVersion string }](t, "cases.jsonl.gz")
	for _, c := range cases {
		if _, err := arm.ParseID(c.ID); err != nil {
			t.Error(err)
		}
		if err := arm.CheckAPIVersion(c.APIVersion); err != nil {
			t.Error(err)
		}
	}
	t.Logf("%d IDs and api-versions", len(cases))
}
