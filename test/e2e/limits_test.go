package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/armtest"
)

// manyValues takes an object past a limit that earlier releases did not have. Each object counts as five values.
var manyValues = `spec: {body: {properties: {list: [` + strings.Repeat("{},", 50_000) + `0]}}}`

func TestAnObjectPastALimitLosesNothing(t *testing.T) {
	s := restingScene(t, "cosmos", cosmosSpec+cosmosExports)
	s.Patch("cosmos", manyValues)
	s.AwaitCondition("cosmos", "Stalled", "spec.body has more than the limit of 250000 values")
	s.exportedKeys()

	s.Patch("cosmos", `spec: {body: {properties: null}}`)
	s.AwaitReady("cosmos")
	s.AwaitSyncs(cosmosID, 3)

	s.Patch("cosmos", fmt.Sprintf(`metadata: {annotations: {putless.dev/rules: "{noDelete: true, ignore: %s}"}}`, strings.Repeat("/a", 8193)))
	s.AwaitCondition("cosmos", "Stalled", "limit of 8192 path segments")
	s.Delete("cosmos")
	s.AwaitEmpty()
	if counts := s.Azure.CountsFor(cosmosID); counts.Puts != 1 || counts.Deletes != 0 {
		t.Errorf("Azure has had %+v", counts)
	}
}

// Only the request could tell that the resource which is there after the first DELETE is someone else's.
func TestAnObjectPastALimitSendsNoSecondDelete(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	s.Patch("profile", manyValues)
	s.AwaitCondition("profile", "Stalled", "limit of 250000 values")
	s.Azure.Inject(armtest.Fault{Method: http.MethodDelete, ID: profileID, Status: http.StatusGatewayTimeout, Applied: true, After: func() {
		if err := s.Azure.Put(profileID, `{"location": "global", "tags": {"team": "other"}}`); err != nil {
			t.Error(err)
		}
	}})
	s.Delete("profile")
	s.AwaitSyncs(profileID, 3)
	s.AwaitCondition("profile", "Stalled", "limit of 250000 values")
	wantValue(t, s.Env, profileID, "/tags/team", "other")
	if deletes := s.Azure.CountsFor(profileID).Deletes; deletes != 1 {
		t.Errorf("%d DELETEs were sent", deletes)
	}

	s.must(s.Azure.Delete(profileID))
	s.AwaitEmpty()
}
