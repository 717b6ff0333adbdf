package armwire

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

// Package arm tests these parsers over HTTP. Nothing here is ever sent.
var resource = &url.URL{Scheme: "https", Host: "arm.example", Path: "/subscriptions/s"}

func response(status int, header http.Header, body string) Response {
	return Response{Method: http.MethodPut, URL: resource, Status: status, Header: header, Body: []byte(body)}
}

func TestURLOn(t *testing.T) {
	for target, want := range map[string]bool{
		"https://arm.example/op": true, "HTTPS://ARM.example:443/op": true,
		"https://arm.example:444/op": false, "http://arm.example:443/op": false, "https://a.arm.example/op": false,
		"https://arm.example.test/op": false, "https:arm.example/op": false, "/op": false,
	} {
		got, ok := Operation{statusStyle, target}.URLOn(resource)
		if ok != want || ok && got.String() != "https://arm.example/op" {
			t.Errorf("%s: got %v, %t", target, got, ok)
		}
	}
}

// Operations in flight outlive an upgrade.
func TestStoredOperationFormat(t *testing.T) {
	for text, op := range map[string]Operation{
		"":                               {},
		"status https://arm.example/a?b": {statusStyle, "https://arm.example/a?b"},
		"location https://arm.example/a": {locationStyle, "https://arm.example/a"},
	} {
		if op.Encode() != text || DecodeOperation(text) != op {
			t.Errorf("%q is not %v", text, op)
		}
	}
}

func checkFailure(t *testing.T, f *Failure) {
	t.Helper()
	if f.Code == "" || len(f.Code) > maxCodeBytes || len(f.Message) > maxMessageBytes || !utf8.ValidString(f.Message) || f.Class == "" {
		t.Errorf("got %+v", f)
	}
}

func TestEveryStatusNamesABareFailure(t *testing.T) {
	named := map[int]string{404: "NotFound", 418: "Imateapot", 599: "UnknownStatus"}
	for status := 300; status <= 999; status++ {
		failure := response(status, nil, "").Failure()
		checkFailure(t, failure)
		if want, ok := named[status]; ok && failure.Code != want {
			t.Errorf("status %d has code %q, want %q", status, failure.Code, want)
		}
	}
}

func FuzzFailure(f *testing.F) {
	f.Add(400, `{"error":{"code":"A","message":"m","details":[{"Code":1}]}}`, "")
	f.Add(599, "<Error><Message>\xff</Message></Error>", "A")
	f.Add(400, strings.Repeat(`{"error":`, 50)+"1"+strings.Repeat("}", 50), "\n")
	f.Fuzz(func(t *testing.T, status int, body, code string) {
		failure := response(status, http.Header{"X-Ms-Error-Code": {code}}, body).Failure()
		if (failure == nil) != (status/100 == 2) {
			t.Fatalf("status %d gave %v", status, failure)
		}
		if failure != nil {
			checkFailure(t, failure)
		}
	})
}

func FuzzProgress(f *testing.F) {
	f.Add(200, `{"status":"Failed","error":{"code":"A"}}`)
	f.Add(409, `{"properties":{"provisioningState":"Succeeded"}}`)
	f.Fuzz(func(t *testing.T, status int, body string) {
		for _, style := range []Style{statusStyle, locationStyle} {
			state, failure := response(status, nil, body).Progress(style)
			if (failure != nil) != (state == Failed || state == Unread) || state == Succeeded && status/100 != 2 {
				t.Fatalf("%s: got %q, %v", style, state, failure)
			}
			if failure != nil {
				checkFailure(t, failure)
			}
		}
	})
}

func FuzzOperation(f *testing.F) {
	f.Add(202, "https://arm.example/op?s=%2f", "")
	f.Add(201, "", "//arm.example@other.example/op")
	f.Fuzz(func(t *testing.T, status int, async, location string) {
		op := response(status, http.Header{"Azure-Asyncoperation": {async}, "Location": {location}}, "").Operation()
		if DecodeOperation(op.Encode()) != op || async != "" && op.Encode() == "" {
			t.Errorf("got %v", op)
		}
		for _, op := range []Operation{op, DecodeOperation("status " + async)} {
			if target, ok := op.URLOn(resource); ok {
				if u, err := url.Parse(target.String()); err != nil || u.Host != resource.Host || u.Scheme != resource.Scheme {
					t.Errorf("%v is polled at %v: %v", op, u, err)
				}
			}
		}
	})
}

func FuzzETag(f *testing.F) {
	f.Add("", `{"properties":{"eTag":"W/\"1\""}}`)
	f.Add(`"1"`, `{"etag":"\n"}`)
	f.Fuzz(func(t *testing.T, header, body string) {
		got := response(200, http.Header{"Etag": {header}}, body).ETag()
		if strings.ContainsAny(got, "\r\n\x00") || ValidETag(header) && got != header {
			t.Errorf("got %q", got)
		}
	})
}

func FuzzRetryAfter(f *testing.F) {
	f.Add("1e300", "")
	f.Add("Mon, 02 Jan 9999 12:00:00 GMT", "-1")
	f.Fuzz(func(t *testing.T, seconds, milliseconds string) {
		got := response(429, http.Header{"Retry-After": {seconds}, "Retry-After-Ms": {milliseconds}}, "").RetryAfter()
		if got < 0 || got > maxRetryAfter {
			t.Errorf("got %s", got)
		}
	})
}

func TestOnlyAnotherOperationIsBusy(t *testing.T) {
	for _, c := range []struct {
		status        int
		code, message string
		want          bool
	}{
		{409, "AnotherOperationInProgress", "", true},
		{409, "ConflictingServerOperation", "", true},
		{409, "Conflict", "Cannot modify this site because another operation is in progress.", true},
		{429, "RetryableError", "Operation is in progress on a dependent resource.", true},
		{409, "Conflict", "The name is taken.", false},
		{409, "ScopeLocked", "", false},
		{400, "InvalidTag", "The tag 'another operation' is not allowed.", false},
	} {
		body := `{"error": {"code": "` + c.code + `", "message": "` + c.message + `"}}`
		if failure := response(c.status, nil, body).Failure(); failure.Busy != c.want {
			t.Errorf("%+v: got %+v", c, failure)
		}
	}
}
