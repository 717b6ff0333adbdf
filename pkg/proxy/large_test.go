package proxy_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// Over one HTTP/2 connection, the bodies of the calls that wait for memory must not shut out those of the admitted ones.
func TestLargeCallsBeyondTheBudgetAllGetThrough(t *testing.T) {
	t.Parallel()
	s, body := newBareScene(t), `{"location": "`+strings.Repeat("x", 1<<20)+`"}`
	upstream := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // The caller reports what fails.
		fmt.Fprint(w, body)
	}))
	t.Cleanup(upstream.Close)
	s.useUpstream(upstream.URL, upstream.Client())
	r := s.start()
	r.do(http.MethodGet, widgetID, "")

	var callers sync.WaitGroup
	for i := range 30 {
		callers.Go(func() {
			// A condition spares the test the work of a check.
			req := newRequest(t, http.MethodPut, fmt.Sprint(endpoint, widgetID, i, version), body)
			req.Header.Set("If-Match", "*")
			if got, err := trySend(r.client, req); err != nil || got.status != http.StatusOK {
				t.Errorf("got %d, %v", got.status, err)
			}
		})
	}
	callers.Wait()
}
