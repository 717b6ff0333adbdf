package e2e_test

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/state"
	"github.com/putless/putless/pkg/testenv"
)

func TestAnObjectNearEtcdsLimitIsRepaired(t *testing.T) {
	// The noise makes a snapshot of nearly 32 KiB. The padding adds next to nothing to that.
	var noise strings.Builder
	for noise.Len() < 33_000 {
		noise.WriteString(rand.Text())
	}
	env := testenv.NewAlone(t)
	env.Start()
	env.Create("large", fmt.Sprintf(inGroup+`
type: Microsoft.Example/widgets
apiVersion: "2024-01-01"
body: {location: westus2, tags: {team: shop}, properties: {noise: %s, padding: %s}}`, &noise, strings.Repeat("x", 1_510_000)))
	id := env.AwaitReady("large")

	env.Edit(id, `{"tags": {"team": "other"}}`)
	env.ExpectRest("large", 2)
	if snapshot := env.Get("large").Annotations[state.SnapshotAnnotation]; snapshot != "" {
		t.Errorf("the object carries a snapshot of %d bytes", len(snapshot))
	}
}
