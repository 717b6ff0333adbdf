package adapter

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/reconciler"
)

func dbSecret() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: named("db"), Data: map[string][]byte{
		"password": []byte(`canary"<`), "user": []byte("admin"), "binary": []byte("canary\xff"),
	}}
}

func (b *bench) wantBody(t *testing.T, obj *v1alpha1.ARMResource, want string) reconciler.Desired {
	t.Helper()
	desired, err := b.Desire(t.Context(), obj)
	must(t, err)
	if string(desired.Body) != want {
		t.Fatalf("body = %s, want %s", desired.Body, want)
	}
	return desired
}

func TestDesireFillsTheBodyAndKeepsTheRest(t *testing.T) {
	b := newBench(t, dbSecret(), resource(t, "rg", "", ready), &corev1.ConfigMap{ObjectMeta: named("db"), Data: map[string]string{"password": "plain"}})
	obj := resource(t, "x", `syncPeriod: never, rules: {ignore: [/z]}, valuesFrom: [
		{path: /a/b~1c, secretKeyRef: {name: db, key: password}},
		{path: /list/0/id, resourceRef: {name: rg, path: /id}},
		{path: /text, configMapKeyRef: {name: db, key: password}}]`)
	obj.Spec.Body.Raw = []byte(`{"big":9007199254740993,"list":[{}],"none":null}`)

	got := b.wantBody(t, obj, `{"a":{"b/c":"canary\"<"},"big":9007199254740993,"list":[{"id":"`+groupID+`"}],"none":null,"text":"plain"}`)
	want := reconciler.Desired{
		Body: got.Body, Rules: []byte(`{"ignore":["/z"]}`), SyncPeriod: reconciler.Never,
		Secrets: []reconciler.Secret{{Path: "/a/b~1c", Value: `canary"<`}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDesireNamesTheFieldAndTheCause(t *testing.T) {
	const password = "secretKeyRef: {name: db, key: password}"
	for values, want := range map[string]string{
		"{path: /a, secretKeyRef: {name: none, key: k}}":               `spec.valuesFrom[0]: Secret "none" does not exist`,
		"{path: /a, configMapKeyRef: {name: db, key: k}}":              `spec.valuesFrom[0]: ConfigMap "db" does not exist`,
		"{path: /a, secretKeyRef: {name: db, key: k}}":                 `has no key "k"`,
		"{path: /a, secretKeyRef: {name: db, key: binary}}":            "is not UTF-8",
		"{path: /a, resourceRef: {name: none, path: /id}}":             `spec.valuesFrom[0].resourceRef: ARMResource "none" does not exist`,
		"{path: /a, resourceRef: {name: updating, path: /id}}":         "is not Ready",
		"{path: /text/a, " + password + "}":                            "neither an object nor an array at /text",
		"{path: /list/1, " + password + "}":                            `no element "1"`,
		"{path: /list/00, " + password + "}":                           `no element "00"`,
		"{path: /absent/0, " + password + "}":                          "nothing at /absent",
		"{path: /a/b, " + password + "}, {path: /a, " + password + "}": "spec.valuesFrom[0].path lies inside spec.valuesFrom[1].path",
	} {
		t.Run(want, func(t *testing.T) {
			b := newBench(t, dbSecret(), resource(t, "updating", "", ready, edited))
			_, err := b.Desire(t.Context(), resource(t, "x", "body: {text: t, list: [1]}, valuesFrom: ["+values+"]"))
			wantError(t, err, want)
			if strings.Contains(err.Error(), "canary") {
				t.Errorf("the error holds the secret: %v", err)
			}
		})
	}
}

func TestASecretIsReadOncePerVersion(t *testing.T) {
	secret := dbSecret()
	b := newBench(t, secret)
	obj := resource(t, "x", "valuesFrom: [{path: /a, secretKeyRef: {name: db, key: user}}]")
	b.wantBody(t, obj, `{"a":"admin"}`)
	b.wantBody(t, obj, `{"a":"admin"}`)
	if kept := b.memoryOf(obj).inputs[armresource.DataRef{Kind: armresource.Secret, Name: "db"}].data; b.reads != 1 || len(kept) != 1 {
		t.Errorf("%d reads and %d keys kept, want 1 and 1", b.reads, len(kept))
	}

	secret.Data["user"] = []byte("root")
	must(t, b.cluster.Update(t.Context(), secret))
	b.wantBody(t, obj, `{"a":"root"}`)

	obj.Spec.ValuesFrom[0].SecretKeyRef.Key = "password"
	edited(obj)
	b.wantBody(t, obj, `{"a":"canary\"<"}`)

	must(t, b.cluster.Delete(t.Context(), secret))
	_, err := b.Desire(t.Context(), obj)
	wantError(t, err, "does not exist")
}

func TestAResourceRefFollowsTheSyncsOfItsSource(t *testing.T) {
	source, obj := resource(t, "ip", "", ready), resource(t, "x", "valuesFrom: [{path: /a, resourceRef: {name: ip, path: /properties/ips}}]")
	b := newBench(t, source, obj)
	b.live = `{"properties":{"IPs":[1]}}`
	b.wantBody(t, obj, `{"a":[1]}`)
	must(t, b.Export(t.Context(), source, liveOf(b.live, nil)))
	b.wantBody(t, obj, `{"a":[1]}`)

	must(t, b.Export(t.Context(), source, liveOf(`{"properties":{"ips":[2]}}`, nil)))
	b.wantBody(t, obj, `{"a":[2]}`)
	if b.gets != 1 || len(b.woken) != 1 || b.woken[0] != "x" {
		t.Errorf("%d GETs and woke %v, want 1 GET and x woken once", b.gets, b.woken)
	}

	must(t, b.Export(t.Context(), source, liveOf(`{}`, nil)))
	_, err := b.Desire(t.Context(), obj)
	wantError(t, err, "no value at /properties/ips")
}

func TestASecretThatIsPlacedByNameStaysASecret(t *testing.T) {
	const env = "body: {env: [{name: MODE, value: prod}, {name: DB}]}, valuesFrom: [{path: /env/%s/value, secretKeyRef: {name: db, key: user}}]"
	source := resource(t, "app", fmt.Sprintf(env, "name=DB"), ready)
	b := newBench(t, dbSecret(), source)
	got := b.wantBody(t, source, `{"env":[{"name":"MODE","value":"prod"},{"name":"DB","value":"admin"}]}`)
	if diff := cmp.Diff([]reconciler.Secret{{Path: "/env/1/value", Value: "admin"}}, got.Secrets); diff != "" {
		t.Error(diff)
	}
	for path, want := range map[v1alpha1.Pointer]bool{"/env/1/value": true, "/env/name=db/value": true, "/env/slot=a/value": true, "/env/name=MODE/value": false} {
		ref := armresource.ValueReference(0, &v1alpha1.ValueFrom{ResourceRef: &v1alpha1.ResourceRef{Name: "app", Path: path}})
		if secret, err := b.isSecret(t.Context(), resource(t, "reader", ""), ref, visited{}); err != nil || secret != want {
			t.Errorf("%s is a secret: %t (%v), want %t", path, secret, err, want)
		}
	}

	_, err := b.Desire(t.Context(), resource(t, "shifted", fmt.Sprintf(env, "0")))
	wantError(t, err, "spec.valuesFrom[0].path would replace the value that spec.body has at /env/0/value")
}
