package proxy_test

import (
	"bufio"
	"compress/gzip"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/putless/putless/pkg/arm"
)

// behind starts a proxy in front of a handler.
func behind(t *testing.T, upstream http.HandlerFunc) *replica {
	t.Helper()
	server := httptest.NewTLSServer(upstream)
	t.Cleanup(server.Close)
	s := newBareScene(t)
	s.useUpstream(server.URL, server.Client())
	return s.start()
}

// received is a request as the upstream saw it.
type received struct {
	Method, Host, URI string
	Header            http.Header
	Size              int64
}

func echo(w http.ResponseWriter, r *http.Request) {
	size, _ := io.Copy(io.Discard, r.Body)
	_ = json.NewEncoder(w).Encode(received{r.Method, r.Host, r.RequestURI, r.Header, size})
}

func decodeEcho(t *testing.T, body string) (got received) {
	t.Helper()
	if err := json.Unmarshal([]byte(body), &got); err != nil {
		t.Fatalf("%v in %.200q", err, body)
	}
	return got
}

// raw sends the head of a request as it is written.
func (r *replica) raw(head string) (status int, body string) {
	t := r.t
	t.Helper()
	conn, err := tls.Dial("tcp", r.address, &tls.Config{RootCAs: serving.roots})
	must(t, err)
	defer func() { _ = conn.Close() }()
	_, err = io.WriteString(conn, head+"\r\n\r\n")
	must(t, err)
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must(t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	must(t, err)
	return resp.StatusCode, string(text)
}

func TestPathsAndQueriesGoByteForByte(t *testing.T) {
	r := behind(t, echo)
	for _, uri := range []string{
		"/operations/1?t=1&s=a%2Bb%2fc+d==&api-version=1&c=;x&bad=%zz&&z",
		"/a%2Fb/%41/c%20d/(e)/f:g?",
		"//subscriptions/../x/./y/",
		"/a%2fb/{c}|é",
		widgetID + version,
	} {
		for _, method := range []string{http.MethodGet, http.MethodPut, http.MethodPost, http.MethodDelete} {
			_, body := r.raw(method + " " + uri + " HTTP/1.1\r\nHost: localhost")
			if got := decodeEcho(t, body); got.Method != method || got.URI != uri {
				t.Errorf("%s %s arrived as %s %s", method, uri, got.Method, got.URI)
			}
		}
	}
}

func TestEveryRequestGoesToTheUpstream(t *testing.T) {
	var strays atomic.Int64
	other := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) }))
	defer other.Close()
	otherHost := strings.TrimPrefix(other.URL, "https://")
	r := behind(t, func(w http.ResponseWriter, req *http.Request) {
		if req.URL.Path == "/moved" {
			http.Redirect(w, req, other.URL, http.StatusTemporaryRedirect)
			return
		}
		w.Header().Set("Azure-AsyncOperation", other.URL+"/operation")
		echo(w, req)
	})

	for _, head := range []string{"GET /x HTTP/1.1\r\nHost: " + otherHost, "GET " + other.URL + "/x HTTP/1.1\r\nHost: localhost", "GET /x HTTP/1.0"} {
		_, body := r.raw(head)
		if got := decodeEcho(t, body); "https://"+got.Host != r.config.Upstream || got.URI != "/x" {
			t.Errorf("%q arrived as %s at %s", head, got.URI, got.Host)
		}
	}
	if status, _ := r.raw("CONNECT " + otherHost + " HTTP/1.1\r\nHost: " + otherHost); status != http.StatusMethodNotAllowed {
		t.Errorf("CONNECT got %d", status)
	}
	if got := send(t, r.client, newRequest(t, http.MethodGet, endpoint+"/moved", "")); got.status != http.StatusTemporaryRedirect || got.header.Get("Location") != other.URL {
		t.Errorf("a redirect came back as %d to %s", got.status, got.header.Get("Location"))
	}
	for range 2 { // The second check asks after the first one's operation.
		send(t, r.client, newRequest(t, http.MethodPut, endpoint+widgetID+version, `{}`))
	}
	if strays.Load() > 0 {
		t.Errorf("another host had %d requests", strays.Load())
	}
}

func TestHeadersAreTheCallers(t *testing.T) {
	seen := make(chan *http.Request, 8)
	r := behind(t, func(w http.ResponseWriter, req *http.Request) {
		seen <- req
		w.Header()["Content-Type"] = nil
		w.Header().Set("X-Ms-Request-Id", "7")
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		fmt.Fprint(zipped, `{"tags": {"a": "b"}}`)
		_ = zipped.Close()
	})
	for proto, through := range map[int]*http.Client{1: clientOf(r.address, serving.roots, false), 2: r.client} {
		r.pass(syncPeriod)
		req := newRequest(t, http.MethodPut, endpoint+widgetID+version, `{"tags": {"a": "b"}}`)
		req.Header.Set("Accept-Encoding", "br, gzip")
		req.Header.Set("X-Ms-Authorization-Auxiliary", "Bearer second")
		req.Header.Set("X-Forwarded-For", "127.0.0.9")
		got := send(t, through, req)
		if got.proto != proto || got.body != `{"tags": {"a": "b"}}` || got.header.Get("X-Ms-Request-Id") != "7" || got.header["Content-Type"] != nil {
			t.Errorf("HTTP/%d: got %+v", proto, got)
		}
	}
	if len(seen) != 3 {
		t.Fatalf("the upstream had %d requests, want a PUT, the baseline's GET and a check's", len(seen))
	}
	for range 3 {
		req := <-seen
		if req.Header.Get("Authorization") == "" || req.Header.Get("X-Ms-Authorization-Auxiliary") != "Bearer second" ||
			strings.Contains(fmt.Sprint(req.Header), "Forwarded") || req.Header.Get("Accept-Encoding") != "gzip" ||
			(req.Header.Get("Content-Type") != "") != (req.Method == http.MethodPut) {
			t.Errorf("%s arrived with %v", req.Method, req.Header)
		}
	}
	if _, body := r.raw("GET /x HTTP/1.1\r\nHost: localhost"); body == "" || (<-seen).Header["Authorization"] != nil {
		t.Error("a request with no token did not pass as it was")
	}
}

func TestPollingURLsComeBackThroughTheProxy(t *testing.T) {
	const signed = "/operations/1?api-version=1&s=a%2Bb%2f;c"
	names := []string{"Azure-AsyncOperation", "Operation-Location", "Location"}
	r := behind(t, func(w http.ResponseWriter, req *http.Request) {
		for _, name := range names {
			w.Header().Set(name, "https://"+req.Host+signed)
		}
		fmt.Fprintf(w, `{"value": [], "nextLink": "https://%s%s"}`, req.Host, signed)
	})
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		got := send(t, r.client, newRequest(t, method, endpoint+widgetID+version, `{}`))
		for _, name := range names {
			if link := got.header.Get(name); link != endpoint+signed {
				t.Errorf("%s: %s is %s", method, name, link)
			}
		}
		if method == http.MethodGet || method == http.MethodPost {
			wantText(t, got.body, `"nextLink": "`+endpoint+signed+`"}`)
		}
	}
}

func TestLargeBodiesStreamThrough(t *testing.T) {
	large := `{"a": "` + strings.Repeat("x", arm.MaxResponseBytes) + `"}`
	r := behind(t, func(w http.ResponseWriter, req *http.Request) {
		if req.Method == http.MethodGet {
			fmt.Fprint(w, large)
			return
		}
		echo(w, req)
	})
	body := `{"a": "` + strings.Repeat("x", arm.MaxRequestBytes) + `"}`
	for _, length := range []int64{int64(len(body)), -1} {
		req := newRequest(t, http.MethodPut, endpoint+widgetID+version, body)
		req.ContentLength = length
		if got := decodeEcho(t, send(t, r.client, req).body); got.Size != int64(len(body)) {
			t.Errorf("%d of %d bytes arrived", got.Size, len(body))
		}
	}
	if got := send(t, r.client, newRequest(t, http.MethodGet, endpoint+widgetID+version, "")); got.body != large {
		t.Errorf("%d of %d bytes came back", len(got.body), len(large))
	}
}

func TestAnUpstreamFailureIsAnARMError(t *testing.T) {
	r := behind(t, func(w http.ResponseWriter, req *http.Request) {
		if req.URL.Path == "/half" {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "{")
			return
		}
		panic(http.ErrAbortHandler)
	})
	for _, path := range []string{"/nothing", "/half"} {
		got := send(t, r.client, newRequest(t, http.MethodGet, endpoint+path+"?s=signature", ""))
		var body struct {
			Error struct{ Code, Message string }
		}
		must(t, json.Unmarshal([]byte(got.body), &body))
		if got.status != http.StatusBadGateway || body.Error.Code != "PutlessUpstreamFailed" || !strings.Contains(body.Error.Message, r.config.Upstream) {
			t.Errorf("%s: got %+v", path, got)
		}
		if shown := got.body + r.logged(); strings.Contains(shown, "signature") || !strings.Contains(shown, path) {
			t.Errorf("the path should show, and not the query: %s", shown)
		}
	}
}

func TestTheCertificateIsReloaded(t *testing.T) {
	s, dir := newScene(t), t.TempDir()
	first, err := newKeyPair(dir)
	must(t, err)
	s.config.CertFile, s.config.KeyFile = first.certFile, first.keyFile
	r := s.start()
	serves := func(pair keyPair) bool {
		through := clientOf(r.address, pair.roots, false)
		defer through.CloseIdleConnections()
		_, err := trySend(through, newRequest(t, http.MethodGet, endpoint+group+version, ""))
		return err == nil
	}
	if !serves(first) {
		t.Fatal("the first certificate is not served")
	}
	must(t, os.WriteFile(first.keyFile, []byte("half a key"), 0o600))
	await(t, "the broken key to be logged", func() bool { return strings.Contains(s.logged(), "Cannot reload the certificate") })
	if !serves(first) {
		t.Fatal("a broken key has put the first certificate out of service")
	}
	second, err := newKeyPair(dir)
	must(t, err)
	await(t, "the second certificate", func() bool { return serves(second) })
}
