package proxy

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/arm/armwire"
	"github.com/putless/putless/pkg/intercept"
	"github.com/putless/putless/pkg/internal/httpbody"
)

var errUnreadableRequest = errors.New("the request's body could not be read to its end")

// forwarder takes every request to the one upstream, by way of the interceptor.
type forwarder struct {
	upstream    origin
	transport   http.RoundTripper
	interceptor func() *intercept.Interceptor
	log         *slog.Logger
}

func newTransport(roots *x509.CertPool) *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSClientConfig:     &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		// Azure's load balancers drop idle connections without a word.
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 10 * time.Second, PingTimeout: 5 * time.Second, MaxReceiveBufferPerStream: streamWindow},
		IdleConnTimeout:     90 * time.Second,
		MaxIdleConnsPerHost: 64,
	}
}

func (f *forwarder) handler() http.Handler {
	relay := &httputil.ReverseProxy{
		Rewrite:      f.rewrite,
		Transport:    f,
		ErrorHandler: f.fail,
		ErrorLog:     slog.NewLogLogger(f.log.Handler(), slog.LevelWarn),
		BufferPool:   &copyBuffers{},
	}
	bodies := newBudget()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			writeError(w, http.StatusMethodNotAllowed, "PutlessNoTunnel", "putless cannot be used as HTTPS_PROXY. Set the client's ARM endpoint to its address instead.")
			return
		}
		w.Header()["Content-Type"] = nil // or the server would guess one where ARM sent none
		ctx, release := bodies.open(r.Context())
		defer release()
		relay.ServeHTTP(w, r.WithContext(ctx))
	})
}

// rewrite takes the path and the query from the caller, and nothing else of its URL.
func (f *forwarder) rewrite(r *httputil.ProxyRequest) {
	// The query of r.Out has been cleaned, which would break a polling URL's signature.
	in := r.In.URL
	r.Out.URL = &url.URL{Scheme: "https", Host: string(f.upstream), Path: in.Path, RawPath: in.RawPath, RawQuery: in.RawQuery, ForceQuery: in.ForceQuery}
	// Left to itself, the transport asks for gzip and unpacks it, so that bodies can be read.
	for _, name := range []string{"Accept-Encoding", "Connection", "Upgrade"} {
		r.Out.Header.Del(name)
	}
}

// RoundTrip takes a request whose URL names the upstream, and whose Host is still the caller's name for us.
func (f *forwarder) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, out := req.Context(), req.WithContext(req.Context())
	out.Host = ""
	call := intercept.Call{
		Request: out,
		Forward: func() (*http.Response, error) { return f.send(out) },
		Send: func(body []byte, conditions http.Header) (*http.Response, error) {
			return f.send(withBody(out, body, conditions))
		},
		Get: func(target *url.URL) (*http.Response, error) {
			return f.send((&http.Request{Method: http.MethodGet, URL: target, Header: headerForRead(out.Header)}).WithContext(ctx))
		},
	}
	if out.Method == http.MethodPut {
		var err error
		if call.Body, err = holdBody(out); err != nil {
			return nil, fmt.Errorf("%w: %w", errUnreadableRequest, err)
		}
	}
	resp, err := f.interceptor().Do(call)
	if err != nil {
		return nil, err
	}
	if err := f.upstream.redirectLinks(out.Method, resp, callerHost(req)); err != nil {
		resp.Body.Close()
		return nil, err
	}
	return resp, nil
}

// send is the only way out. A transport follows no redirect, so a token goes to the upstream alone.
func (f *forwarder) send(req *http.Request) (*http.Response, error) {
	target := *req.URL
	target.Scheme, target.Host = "https", string(f.upstream)
	// net/url spells a path anew if it holds a character that should have been escaped, and so unescapes any %2F in it.
	if raw := target.RawPath; raw != "" && raw != target.EscapedPath() && !strings.HasPrefix(raw, "//") && !strings.Contains(raw, " ") {
		target.Opaque = raw
	}
	out := req.WithContext(req.Context())
	out.URL = &target
	resp, err := f.transport.RoundTrip(out)
	if err != nil {
		return nil, err
	}
	if resp.Body, err = accountOf(req.Context()).charge(req.Context(), resp.Body, resp.ContentLength); err != nil {
		return nil, errors.Join(err, resp.Body.Close())
	}
	return resp, nil
}

// holdBody returns the body of a request, and leaves it to be sent. One that ARM would refuse for its size is nil, and streams through.
func holdBody(req *http.Request) ([]byte, error) {
	if req.Body == nil {
		return []byte{}, nil
	}
	if err := accountOf(req.Context()).admit(req.Context(), req.ContentLength); err != nil {
		return nil, err
	}
	body, whole, err := httpbody.Hold(&req.Body, req.ContentLength, arm.MaxRequestBytes)
	if !whole {
		return nil, err
	}
	// This lets the transport try again on a connection that turns out to be closed.
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	return body, nil
}

// withBody returns a copy of a request with another body and these conditions.
func withBody(req *http.Request, body []byte, conditions http.Header) *http.Request {
	out := req.Clone(req.Context())
	out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	out.Body, out.ContentLength, out.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	out.Header.Del("Content-MD5")
	maps.Copy(out.Header, conditions)
	return out
}

// headerForRead returns the caller's header, credentials and all, less what belongs to its body and its conditions.
func headerForRead(header http.Header) http.Header {
	read := make(http.Header, len(header))
	for name, values := range header {
		if !strings.HasPrefix(name, "Content-") && !intercept.IsCondition(name) && name != "Expect" {
			read[name] = values
		}
	}
	return read
}

func callerHost(req *http.Request) string {
	if local, ok := req.Context().Value(http.LocalAddrContextKey).(net.Addr); ok && req.Host == "" {
		return local.String()
	}
	return req.Host
}

func (f *forwarder) fail(w http.ResponseWriter, r *http.Request, err error) {
	cause := armwire.HideQueries(err.Error(), r.URL.RawQuery)
	if errors.Is(err, errUnreadableRequest) {
		writeError(w, http.StatusBadRequest, "PutlessUnreadableRequest", "putless sent nothing to ARM: "+cause)
		return
	}
	if r.Context().Err() == nil {
		f.log.Error("No answer from the upstream", "method", r.Method, "path", r.URL.Path, "error", cause)
	}
	writeError(w, http.StatusBadGateway, "PutlessUpstreamFailed",
		fmt.Sprintf("putless got no complete answer from https://%s, which may have carried out the request: %s", f.upstream, cause))
}

// writeError answers in ARM's shape, which is the one that callers can show.
func writeError(w http.ResponseWriter, status int, code, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Ms-Error-Code", code)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]map[string]string{"error": {"code": code, "message": message}}) // The caller may be gone.
}

const copyBufferBytes = 32 << 10

// copyBuffers spares each response an allocation that is larger than most bodies.
type copyBuffers struct{ pool sync.Pool }

func (b *copyBuffers) Get() []byte {
	if buffer, ok := b.pool.Get().(*[copyBufferBytes]byte); ok {
		return buffer[:]
	}
	return make([]byte, copyBufferBytes)
}

func (b *copyBuffers) Put(buffer []byte) { b.pool.Put((*[copyBufferBytes]byte)(buffer)) }
