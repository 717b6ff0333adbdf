package armpolicy_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/putless/putless/pkg/armpolicy"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/rules"
)

func TestCarry(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "rules.yaml"), []byte("- {type: "+widgetType+", preserve: [/tags/owner]}"), 0o600); err != nil {
		t.Fatal(err)
	}
	catalog, err := rules.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	for name, perCall := range map[string]bool{"per retry": false, "per call": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, perCall, armpolicy.Options{Carry: true, Rules: catalog})
			want := func(owner, value string) {
				t.Helper()
				if gotOwner, got := w.azure.Value(widget, "/tags/owner"), w.azure.Value(widget, password); gotOwner != owner || got != value {
					t.Fatalf("Azure has the owner %q and the password %q, want %q and %q", gotOwner, got, owner, value)
				}
			}
			w.sync(widget, "first", 1)
			w.azure.Inject(armtest.Fault{Method: http.MethodPut, Before: func() {
				if err := w.azure.Edit(widget, `{"tags": {"owner": "finance"}}`); err != nil {
					t.Error(err)
				}
			}})
			w.sync(widget, "second", 2)
			w.sync(widget, "second", 0)
			want("finance", "second")

			// Generated clients spell the header as they like, and azcore adds that of a context after all policies.
			w.send(http.MethodPut, widget+"?api-version="+apiVersion, `{"properties": {"password": "third"}, "location": "westus2"}`, http.Header{"if-match": {"*"}})
			want("finance", "third")
			w.check(w.put(policy.WithHTTPHeader(w.Context(), http.Header{"If-Match": {"*"}}), widget, "fourth"))
			want("finance", "fourth")
			w.sync(widget, "fourth", 1)

			w.azure.Inject(armtest.Fault{Method: http.MethodGet, Status: http.StatusForbidden, Count: armtest.Forever})
			w.options.Retry.MaxRetries = -1
			if err := w.put(w.Context(), widget, "fifth"); statusOf(err) != http.StatusServiceUnavailable {
				t.Errorf("with no read, got %v, want a 503", err)
			}
			want("finance", "fourth")
		})
	}
}
