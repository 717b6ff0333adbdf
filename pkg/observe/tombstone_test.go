package observe

import (
	"net/http"
	"testing"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/rules"
)

func TestABodyThatSaysDeleted(t *testing.T) {
	set := rules.Builtin().For("Microsoft.Storage/storageAccounts/blobServices/containers/immutabilityPolicies", "2023-05-01")
	for body, want := range map[string]drift.Outcome{
		`{"id": "` + subnet + `", "properties": {"state": "Deleted"}}`:  drift.Missing,
		`{"Properties": {"State": "deleted"}}`:                          drift.Missing,
		`{"id": "` + subnet + `", "properties": {"state": "Unlocked"}}`: drift.Found,
		`{"id": "` + network + `", "properties": {"state": "Deleted"}}`: drift.Unavailable,
		`{"id": "` + subnet + `", "properties": {}}`:                    drift.Found,
	} {
		client, id := answer{http.StatusOK, body}.client(t)
		if got := Get(t.Context(), client, id, "2023-05-01", set); got.Outcome != want || (got.Err == nil) != (want == drift.Found) {
			t.Errorf("%s: got %v and %v, want %v", body, got.Outcome, got.Err, want)
		}
	}
}
