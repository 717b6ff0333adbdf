package state_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/state"
)

// object stands in for a Kubernetes object that nobody else writes.
type object struct{ annotations map[string]string }

func (o *object) Owner() string                  { return "uid" }
func (o *object) Annotations() map[string]string { return o.annotations }

func (o *object) Annotate(_ context.Context, annotations map[string]string, _ bool) error {
	o.annotations = annotations
	return nil
}

func Example() {
	secret := make([]byte, fingerprint.KeySize)
	rand.Read(secret)
	key, err := fingerprint.NewKey(secret)
	if err != nil {
		log.Fatal(err)
	}
	holder := &object{}
	if _, err := state.NewStore(key, true).Save(context.Background(), holder, drift.Record{ID: "/subscriptions/s/resourceGroups/shop"}); err != nil {
		log.Fatal(err)
	}

	restarted := state.NewStore(key, true).Load(holder)
	fmt.Println(restarted.Source, restarted.Record.ID)
	_, err = state.Read(key, "the uid of a copy", holder.Annotations())
	fmt.Println(err)
	// Output:
	// annotation /subscriptions/s/resourceGroups/shop
	// the record was edited, copied from another object or made under another key
}
