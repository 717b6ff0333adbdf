package engine_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/rules"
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

func orExit[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	secret := make([]byte, fingerprint.KeySize)
	rand.Read(secret)
	key := orExit(fingerprint.NewKey(secret))
	azure := armtest.New(armtest.Options{})
	target := engine.Target{
		Client:     orExit(arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: azure.URL(), Transport: azure})),
		ID:         orExit(arm.ParseID("/subscriptions/" + armtest.Subscription + "/resourceGroups/shop")),
		APIVersion: "2024-03-01",
		Holder:     &object{},
	}
	goal := engine.Goal{Request: orExit(drift.NewRequest(key, rules.Builtin().For(target.ID.Type(), target.APIVersion), drift.Desired{
		ID: target.ID.String(), APIVersion: target.APIVersion, Body: []byte(`{"location": "westeurope"}`),
	}))}

	e := &engine.Engine{Key: key, Store: state.NewStore(key, true)}
	for range 2 {
		result := e.Sync(context.Background(), target, goal)
		fmt.Println(result.Decision.Reason, "with PUTs so far:", azure.Counts().Puts)
	}
	// Output:
	// Recorded with PUTs so far: 1
	// Unchanged with PUTs so far: 1
}
