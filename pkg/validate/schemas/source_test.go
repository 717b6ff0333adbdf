package schemas_test

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/putless/putless/pkg/validate/schemas"
)

var table = schemas.Type{Name: "microsoft.network/ROUTETABLES", APIVersion: "2024-05-01"}

func load(t *testing.T, location string, opts schemas.Options, of schemas.Type) error {
	t.Helper()
	source, err := schemas.Open(location, opts)
	if err != nil {
		t.Fatal(err)
	}
	found := source.Load(t.Context(), []schemas.Type{of})[of]
	if (found.Resource == nil) == (found.Err == nil) {
		t.Fatalf("got %+v", found)
	}
	return found.Err
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestASchemaIsDownloadedOnce(t *testing.T) {
	var requests atomic.Int32
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.StripPrefix("/generated", http.FileServer(http.Dir("../testdata/schemas"))).ServeHTTP(w, r)
	})
	cache := t.TempDir()
	if err := load(t, url, schemas.Options{CacheDir: cache}, table); err == nil || !strings.Contains(err.Error(), "has not been downloaded") || requests.Load() > 0 {
		t.Errorf("without leave to download: %v, after %d requests", err, requests.Load())
	}
	if err := load(t, url, schemas.Options{CacheDir: cache, Download: true}, table); err != nil {
		t.Fatal(err)
	}
	before := requests.Load()
	for _, download := range []bool{true, false} {
		if err := load(t, url+"/", schemas.Options{CacheDir: cache, Download: download}, table); err != nil || requests.Load() != before {
			t.Errorf("from the cache: %v, after %d more requests", err, requests.Load()-before)
		}
	}

	err := filepath.WalkDir(cache, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return os.Truncate(path, 100)
	})
	if err = errors.Join(err, load(t, url, schemas.Options{CacheDir: cache, Download: true}, table)); err != nil || requests.Load() == before {
		t.Errorf("a damaged copy was not fetched again: %v", err)
	}
}

func TestASchemaThatCannotBeHadIsNeverUnknown(t *testing.T) {
	for name, c := range map[string]struct {
		status     int
		body, want string
	}{
		"not there":         {404, "", "is missing from"},
		"a failing server":  {503, "", "cannot be fetched"},
		"a page to sign in": {200, "<html>", "is damaged"},
		"cut short":         {200, `[{"$type": "StringType"}`, "is damaged"},
		"empty":             {200, `[]`, "is damaged"},
		"a broken $ref":     {200, `[{"$type": "ArrayType", "itemType": {"$ref": "#/7"}}]`, "is damaged"},
		"no $ref":           {200, `[{"$type": "ObjectType", "properties": {"a": {}}}]`, "is damaged"},
		"no body":           {200, `[{"$type": "ResourceType", "body": {"$ref": "#/0"}}]`, "is damaged"},
	} {
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			_, _ = w.Write([]byte(c.body))
		})
		err := load(t, strings.Replace(url, "//", "//user:hunter2@", 1)+"?sig=hunter2", schemas.Options{CacheDir: t.TempDir(), Download: true}, table)
		if err == nil || errors.Is(err, schemas.ErrUnknown) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
