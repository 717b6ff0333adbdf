package fingerprint_test

import (
	"fmt"
	"log"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/rules"
)

func Example() {
	mask, err := fingerprint.NewMask(new(rules.Set), []byte(`{"location": "westus2"}`))
	if err != nil {
		log.Fatal(err)
	}
	changes, err := mask.Diff(
		[]byte(`{"etag": "1", "location": "westus2", "properties": {"size": 1, "tier": "Hot"}}`),
		[]byte(`{"etag": "2", "location": "West US 2", "properties": {"tier": "Cool", "size": 1.0}}`),
	)
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range changes {
		fmt.Println(change.Path, change.Old, "to", change.New)
	}
	// Output: /properties/tier Hot to Cool
}
