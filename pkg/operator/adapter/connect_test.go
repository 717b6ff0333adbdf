package adapter

import (
	"errors"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/reconciler"
)

const someGUID = "aaaaaaaa-0000-0000-0000-000000000001"

func credentialSecret() *corev1.Secret {
	id := []byte(someGUID)
	return &corev1.Secret{ObjectMeta: named(namespaceCredential), Data: map[string][]byte{
		"AZURE_SUBSCRIPTION_ID": id, "AZURE_TENANT_ID": id, "AZURE_CLIENT_ID": id, "AZURE_CLIENT_SECRET": []byte("secret"),
	}}
}

func TestACredentialIsSharedAndDroppedWithItsLastUser(t *testing.T) {
	secret, one, two := credentialSecret(), resource(t, "one", "", ready), resource(t, "two", "", ready)
	b := newBench(t, secret)
	first, _, err := b.credentialOf(t.Context(), one)
	must(t, err)
	secret.Labels = map[string]string{"only": "metadata"}
	must(t, b.cluster.Update(t.Context(), secret))
	if second, _, err := b.credentialOf(t.Context(), two); err != nil || first == nil || second != first {
		t.Fatalf("got %p and %p, %v, want one credential", first, second, err)
	}
	b.Forget(client.ObjectKeyFromObject(one))
	if len(b.tenants.bySecret) != 1 {
		t.Error("a credential in use was dropped")
	}
	b.Forget(client.ObjectKeyFromObject(two))
	if len(b.tenants.bySecret)+len(b.tenants.byUser) != 0 {
		t.Error("an unused credential was kept")
	}
}

func TestANewObjectFindsASecretThatTheCacheLacks(t *testing.T) {
	obj := resource(t, "x", "")
	b := newBench(t, credentialSecret(), obj)
	b.cache = fake.NewClientBuilder().WithScheme(testScheme(t)).Build()
	if address, err := b.Locate(t.Context(), obj); err != nil || address.ID.Subscription() != someGUID {
		t.Errorf("got %s, %v, want the Secret's subscription", address.ID, err)
	}
}

func TestABrokenSecretPinsOnlyTheObjectBeingSynced(t *testing.T) {
	const withID = "parent: {id: " + groupID + "}"
	for name, tc := range map[string]struct {
		spec              string
		uncached, inspect bool
		want              string
	}{
		"waiting for a parent":      {spec: "parent: {name: none}", want: "Secret/aso-credential"},
		"uncached, with no parent":  {uncached: true, want: "Secret/aso-credential"},
		"uncached, with a parent":   {spec: withID, uncached: true, want: "Secret/aso-credential"},
		"inspected by putless diff": {inspect: true},
	} {
		t.Run(name, func(t *testing.T) {
			obj, source := resource(t, "x", tc.spec), resource(t, "source", "", ready)
			b := newBench(t, &corev1.Secret{ObjectMeta: named(namespaceCredential)}, obj, source)
			if tc.uncached {
				b.cache = fake.NewClientBuilder().WithScheme(testScheme(t)).Build()
			}
			if tc.inspect {
				b.tenants = nil
			}
			if address, err := b.Locate(t.Context(), obj); err == nil {
				must(t, b.Prepare(t.Context(), obj, address.ID))
				if _, err := b.Connect(t.Context(), obj, address.ID); err == nil && !tc.inspect {
					t.Error("connected with an empty Secret")
				}
			}
			_, _ = b.readSource(t.Context(), source, sourceReads{}) // Only its writes matter.

			must(t, b.cluster.Get(t.Context(), client.ObjectKeyFromObject(obj), obj))
			must(t, b.cluster.Get(t.Context(), client.ObjectKeyFromObject(source), source))
			if got := obj.Annotations[pinAnnotation]; got != tc.want || b.isPinned(source) {
				t.Errorf("the pin is %q, want %q, and the source's is %q", got, tc.want, source.Annotations[pinAnnotation])
			}
		})
	}
}

func TestConnectWritesNothingAndUsesNoSecretThatIsNotPinned(t *testing.T) {
	obj := resource(t, "x", "", ready)
	b := newBench(t, credentialSecret(), obj)
	_, err := b.Connect(t.Context(), obj, b.subscription)
	must(t, b.cluster.Get(t.Context(), client.ObjectKeyFromObject(obj), obj))
	if !errors.Is(err, reconciler.Paced(time.Second)) || len(obj.Annotations) > 0 {
		t.Errorf("got the error %v, and the annotations %v", err, obj.Annotations)
	}
}

func TestAStrippedPinStillHolds(t *testing.T) {
	b := newBench(t, resource(t, "x", "", ready))
	obj := resource(t, "x", "")
	must(t, b.cluster.Get(t.Context(), client.ObjectKeyFromObject(obj), obj))
	must(t, b.pin(t.Context(), obj, namespaceCredential))
	obj.Annotations = nil
	_, _, err := b.credentialOf(t.Context(), obj)
	wantError(t, err, "has had a credential in a Secret")
}

func TestAResourceRefWaitsForQuota(t *testing.T) {
	b := newBench(t, resource(t, "rg", "", ready))
	now := time.Now()
	own, err := arm.NewClient(armtest.Credential{}, arm.Options{Transport: b, Pacer: arm.NewPacer(arm.PacerOptions{Now: func() time.Time { return now }})})
	must(t, err)
	b.own, b.live = own, `{"name": "rg"}`
	id, err := arm.ParseID(groupID)
	must(t, err)
	for range 1000 {
		own.Admit(id, arm.Reads, arm.Immediate)
	}

	referrer := resource(t, "x", "valuesFrom: [{path: /a, resourceRef: {name: rg, path: /name}}]")
	_, err = b.Desire(t.Context(), referrer)
	wantError(t, err, "waiting for ARM's quota")
	now = now.Add(time.Hour)
	if _, err := b.Desire(t.Context(), referrer); err != nil || b.gets != 1 {
		t.Errorf("got %v after %d GETs, want one GET, once there is quota", err, b.gets)
	}
}
