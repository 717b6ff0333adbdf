package arm_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/arm"
)

const (
	async    = "Azure-AsyncOperation"
	location = "Location"
)

func TestWhatIsPolled(t *testing.T) {
	const done = `{"properties":{"provisioningState":"Succeeded"}}`
	s, foreign := newServer(t), newServer(t)
	for _, tt := range []struct {
		name    string
		status  int
		headers headers
		want    string
	}{
		{"no header", 200, nil, ""},
		{"202 with no header", 202, nil, ""},
		{"async despite the body", 200, headers{async: "$ARM/a?" + signature}, "/a?" + signature},
		{"async first", 202, headers{async: "$ARM/a", "Operation-Location": "$ARM/o", location: "$ARM/l"}, "/a"},
		{"Operation-Location second", 202, headers{"Operation-Location": "$ARM/o", location: "$ARM/l"}, "/o"},
		{"Location", 201, headers{location: "$ARM/l?" + signature}, "/l?" + signature},
		{"relative Location of a 202", 202, headers{location: "/l?" + signature}, "/l?" + signature},
		{"relative Location of a 201", 201, headers{location: "/l"}, ""},
		{"foreign Location of a 201", 201, headers{location: foreign.URL + "/l"}, ""},
		{"foreign Location beside async", 201, headers{async: "$ARM/a", location: foreign.URL + "/l"}, "/a"},
		{"foreign async beside Location", 202, headers{async: foreign.URL + "/a", location: "$ARM/l"}, "/l"},
		{"Location of the resource", 201, headers{location: "$ARM" + strings.ToLower(vnet) + "?api-version=1.0"}, ""},
		{"Location on the resource", 201, headers{location: "$ARM" + vnet + "?asyncId=1"}, vnet + "?asyncId=1"},
		{"spaces", 202, headers{async: "$ARM/West US/a?b=c d"}, "/West%20US/a?b=c%20d"},
		{"long URL", 202, headers{async: "$ARM/a?" + strings.Repeat("c", 8000)}, "/a?" + strings.Repeat("c", 8000)},
	} {
		t.Run(tt.name, func(t *testing.T) {
			op := s.put(t, answer{tt.status, tt.headers, done}).Operation
			if (op == "") != (tt.want == "") {
				t.Fatalf("got operation %q, want a poll of %q", op, tt.want)
			}
			if op == "" {
				return
			}
			s.serve(answer{status: 200, body: `{"status":"Succeeded"}`})
			restarted := s.newClient(t, credential, arm.Options{})
			if got, err := restarted.Poll(t.Context(), op); err != nil || got.State != arm.Succeeded {
				t.Errorf("got %v, %v", got, err)
			}
			if got := s.expect(t, 1)[0].line; got != "GET "+tt.want {
				t.Errorf("got %s, want GET %s", got, tt.want)
			}
		})
	}
	foreign.expect(t, 0)
}

func TestPollOutcomes(t *testing.T) {
	const unread arm.State = ""
	type testCase struct {
		header  string
		status  int
		body    string
		want    arm.State
		failure string
	}
	tests := []testCase{
		{async, 200, `{"status":"InProgress"}`, arm.Running, ""},
		{async, 200, `{"status":"Creating pools: 1/3 nodes succeeded"}`, arm.Running, ""},
		{async, 202, ``, arm.Running, ""},
		{async, 200, `{"Status":"succeeded"}`, arm.Succeeded, ""},
		{async, 200, `{"status":"Failed","error":{"code":"ServerIsBusy","message":"m"}}`, arm.Failed, "Conflict ServerIsBusy: m"},
		{async, 200, `{"status":"Failed","properties":{"error":{"code":"InternalServerError"}}}`, arm.Failed, "Transient InternalServerError: Azure gave no reason"},
		{async, 200, `{"status":"Failed"}`, arm.Failed, "Permanent OperationFailed: Azure gave no reason"},
		{async, 200, `{"status":"Cancelled"}`, arm.Failed, "Transient OperationCanceled: Azure gave no reason"},
		{async, 400, `{"status":"Failed","error":{"code":"A"}}`, arm.Failed, "Permanent A (HTTP 400)"},
		{async, 400, `{"error":{"code":"BadSignature"}}`, arm.Lost, ""},
		{async, 200, `{}`, arm.Lost, ""},
		{"Operation-Location", 200, `{"status":"Running"}`, arm.Running, ""},
		{location, 202, `Accepted`, arm.Running, ""},
		{location, 200, `{"status":"InProgress"}`, arm.Running, ""},
		{location, 204, ``, arm.Succeeded, ""},
		{location, 200, `{"status":"Running","properties":{"provisioningState":"Ready"}}`, arm.Succeeded, ""},
		{location, 200, `{"status":"Active","properties":{"provisioningState":"Failed"}}`, arm.Failed, "Permanent OperationFailed: Azure gave no reason"},
		{location, 409, `{"error":{"code":"A","message":"m"}}`, arm.Failed, "Conflict A (HTTP 409): m"},
	}
	for _, header := range []string{async, location} {
		for _, status := range []int{200, 401, 403, 408, 429, 500, 503} {
			tests = append(tests, testCase{header, status, "<html>", unread, ""})
		}
		for _, status := range []int{302, 404, 410} {
			tests = append(tests, testCase{header, status, "", arm.Lost, ""})
		}
	}
	s := newServer(t)
	for _, tt := range tests {
		op := s.start(t, tt.header)
		s.serve(answer{status: tt.status, body: tt.body})
		got, err := s.client.Poll(t.Context(), op)
		s.expect(t, 1)
		failure := ""
		if got.Failure != nil {
			failure = string(got.Failure.Class) + " " + got.Failure.Error()
		}
		if got.State != tt.want || failure != tt.failure || (err != nil) != (tt.want == unread) {
			t.Errorf("%v: got %q, failure %q, error %v", tt, got.State, failure, err)
		}
	}
}

func TestDeleteOperationAndItsPace(t *testing.T) {
	s := newServer(t)
	s.serve(answer{status: 202, headers: headers{location: "$ARM/op", "Retry-After": "15"}})
	reply, err := s.client.Delete(t.Context(), mustID(t, vnet), version, arm.DeleteOptions{})
	if err != nil || reply.RetryAfter != 15*time.Second {
		t.Fatalf("got %v, %v", reply, err)
	}
	got, err := s.client.Poll(t.Context(), reply.Operation)
	if want := (arm.Progress{State: arm.Running, RetryAfter: 15 * time.Second}); err != nil || got != want {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}

func TestTokenGoesOnlyToTheEndpoint(t *testing.T) {
	s, foreign := newServer(t), newServer(t)
	host, foreignHost := s.Listener.Addr().String(), foreign.Listener.Addr().String()

	operations := []arm.Operation{"", "nonsense", arm.Operation(s.URL), foreign.start(t, async), foreign.start(t, location)}
	foreign.serve(answer{status: 200})
	stored := string(s.start(t, async))
	for _, base := range []string{
		foreign.URL, "//" + foreignHost, "https://" + host + "@" + foreignHost, foreign.URL + "#@" + host,
		"https://me@" + host, "http://" + host, s.URL + "/%zz", s.URL + "/" + strings.Repeat("a", 20000),
	} {
		operations = append(operations, arm.Operation(strings.Replace(stored, s.URL, base, 1)))
		for _, header := range []string{async, "Operation-Location", location} {
			op := s.put(t, answer{status: 202, headers: headers{header: base + "/op"}}).Operation
			if op == "" {
				t.Errorf("%s: %.60s passes for a finished write", header, base)
			}
			operations = append(operations, op)
		}
	}
	s.serve(answer{status: 200})
	for _, op := range operations {
		if got, err := s.client.Poll(t.Context(), op); err != nil || got.State != arm.Lost {
			t.Errorf("%.60s: got %v, %v, want Lost", op, got, err)
		}
	}
	s.expect(t, 0)

	for _, status := range []int{301, 302, 303, 307, 308} {
		redirect := answer{status: status, headers: headers{location: foreign.URL}}
		wantMention(t, s.failPut(t, vnet, redirect), "redirects are not followed")
		if got, err := s.client.Poll(t.Context(), arm.Operation(stored)); err != nil || got.State != arm.Lost {
			t.Errorf("%d: got %v, %v, want Lost", status, got, err)
		}
	}
	foreign.expect(t, 0)
}

func TestSignatureIsInNoError(t *testing.T) {
	s := newServer(t)
	op := s.start(t, async)
	for name, handler := range map[string]http.HandlerFunc{
		"dropped connection": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"malformed redirect": answer{status: 302, headers: headers{location: "/%zz?" + signature}}.ServeHTTP,
		"quoted by ARM":      func(w http.ResponseWriter, r *http.Request) { http.Error(w, "no "+r.RequestURI, http.StatusBadGateway) },
	} {
		s.serve(handler)
		_, err := s.client.Poll(t.Context(), op)
		if err == nil {
			t.Errorf("%s: no error", name)
		}
		for ; err != nil; err = errors.Unwrap(err) {
			if strings.Contains(err.Error(), "SIGNED") {
				t.Errorf("%s: %T says %v", name, err, err)
			}
		}
	}
}
