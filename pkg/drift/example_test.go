package drift_test

import (
	"crypto/rand"
	"fmt"
	"log"
	"time"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/rules"
)

func Example() {
	secret := make([]byte, fingerprint.KeySize)
	rand.Read(secret)
	key, err := fingerprint.NewKey(secret)
	if err != nil {
		log.Fatal(err)
	}
	request, err := drift.NewRequest(key, new(rules.Set), drift.Desired{
		ID: "/subscriptions/s/resourceGroups/shop", APIVersion: "2024-03-01", Body: []byte(`{"tags": {"team": "a"}}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	record, err := request.Baseline([]byte(`{"etag": "1", "tags": {"team": "a"}}`))
	if err != nil {
		log.Fatal(err)
	}

	for _, live := range []string{`{"etag": "2", "tags": {"team": "a"}}`, `{"etag": "3", "tags": {"team": "b"}}`} {
		decision, err := drift.Decide(drift.Input{
			Request: request, Record: record, Now: time.Now(),
			Observed: drift.Observation{Outcome: drift.Found, Body: []byte(live)},
		})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(decision.Action, decision.Reason, decision.Paths)
	}
	// Output:
	// skip Unchanged []
	// put Drift [/tags/team]
}
