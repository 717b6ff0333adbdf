package compat_test

import (
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"testing"
)

// recordedAzure answers with the recorded bodies until they are deleted, so that a change to the emulator does not look like drift.
type recordedAzure struct {
	*httptest.Server
	mu       sync.Mutex
	edited   bool
	requests map[string]int
}

func startRecordedAzure(t *testing.T, all *stored) *recordedAzure {
	a := &recordedAzure{requests: map[string]int{}}
	a.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		defer a.mu.Unlock()
		id := strings.ToLower(r.URL.Path)
		a.requests[r.Method+id]++
		w.Header().Set("Content-Type", "application/json")
		body := string(all.Bodies[id])
		switch group, isList := strings.CutSuffix(id, "/resources"); {
		case r.Method == http.MethodDelete:
			body = ""
		case a.isDeleted(id):
			w.WriteHeader(http.StatusNotFound)
			body = `{"error": {"code": "ResourceNotFound", "message": "It was deleted."}}`
		case isList:
			body = a.list(all, group)
		case a.edited:
			body = edits.Replace(body)
		}
		_, _ = w.Write([]byte(body))
	}))
	t.Cleanup(a.Close)
	return a
}

// isDeleted reports whether the resource or one of its ancestors has had a DELETE.
func (a *recordedAzure) isDeleted(id string) bool {
	return id != "/" && (a.requests[http.MethodDelete+id] > 0 || a.isDeleted(path.Dir(id)))
}

// list returns the top-level resources of a group.
func (a *recordedAzure) list(all *stored, group string) string {
	var members []string
	for id, body := range all.Bodies {
		if rest, ok := strings.CutPrefix(id, group+"/providers/"); ok && strings.Count(rest, "/") == 2 && !a.isDeleted(id) {
			members = append(members, string(body))
		}
	}
	return `{"value": [` + strings.Join(members, ",") + `]}`
}

func (a *recordedAzure) edit() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.edited = true
}

func (a *recordedAzure) count(method, id string) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.requests[method+strings.ToLower(id)]
}

func (a *recordedAzure) writes(id string) int {
	return a.count(http.MethodPut, id) + a.count(http.MethodPatch, id) + a.count(http.MethodDelete, id)
}
