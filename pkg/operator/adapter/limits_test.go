package adapter

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

const megabyte = 1_000_000

// list joins so many items of YAML, in each of which # stands for its number.
func list(count int, item string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", fmt.Sprint(i))
	}
	return "[" + strings.Join(items, ",") + "]"
}

func largeSecrets(count int) (secrets []client.Object) {
	for i := range count {
		secrets = append(secrets, &corev1.Secret{ObjectMeta: named(fmt.Sprint("s", i)), Data: map[string][]byte{
			"large": []byte(strings.Repeat("a", megabyte)), "small": []byte("b"),
		}})
	}
	return secrets
}

func TestTooMuchIsRefusedBeforeTheBodyIsBuilt(t *testing.T) {
	const ofSource = "resourceRef: {name: source, path: /properties}"
	text, dense := `"`+strings.Repeat("a", 3*megabyte)+`"`, "["+strings.Repeat("0,", 200_000)+"0]"
	for name, tc := range map[string]struct{ spec, source, want string }{
		"one Secret many times": {
			spec: "valuesFrom: " + list(256, "{path: /a#, secretKeyRef: {name: s0, key: large}}"),
			want: "spec.valuesFrom[4]: with this value the body is larger than the limit of 4 MiB",
		},
		"one resource many times": {
			spec: "valuesFrom: " + list(256, "{path: /a#, "+ofSource+"}"), source: text,
			want: "spec.valuesFrom[1]: with this value the body is larger than the limit of 4 MiB",
		},
		"many small values": {
			spec: "valuesFrom: " + list(256, "{path: /a#, "+ofSource+"}"), source: dense,
			want: "spec.valuesFrom[1]: with this value the body has more than the limit of 250000 values",
		},
		"many values below a long path": {
			spec: "valuesFrom: [{path: /" + strings.Repeat("a", 1000) + ", " + ofSource + "}]", source: dense,
			want: "spec.valuesFrom[0]: with this value the body has values whose paths add up to more than the limit of 32 MiB",
		},
		"many results": {
			spec: "inputs: [{name: a, " + ofSource + "}], valuesFrom: " + list(256, "{path: /a#, expression: inputs.a}"), source: `"` + strings.Repeat("a", 250_000) + `"`,
			want: "spec.valuesFrom[16]: with this value the body is larger",
		},
		"many inputs": {
			spec: "inputs: " + list(64, "{name: i#, "+ofSource+"}") + ", valuesFrom: " + list(64, "{path: /a#, expression: has(inputs.i#)}"), source: text,
			want: "spec.inputs[5]: with this input, what the expressions read is larger than the limit of 16 MiB",
		},
		"keys that are kept for later": {
			spec: "inputs: " + list(10, "{name: i#, secretKeyRef: {name: s#, key: large}}") + ", valuesFrom: " + list(10, "{path: /a#, secretKeyRef: {name: s#, key: small}}"),
			want: `spec.valuesFrom[8]: with Secret "s8", the keys that this object reads are larger than the limit of 8 MiB`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, append(largeSecrets(10), resource(t, "source", "", ready))...)
			b.live = `{"properties": ` + tc.source + `}`
			_, err := b.Desire(t.Context(), resource(t, "x", tc.spec))
			wantError(t, err, tc.want)
		})
	}
}

func TestABodyOfExactlyTheLimitIsBuilt(t *testing.T) {
	b := newBench(t, largeSecrets(1)...)
	obj := resource(t, "x", "valuesFrom: "+list(4, "{path: /a#, secretKeyRef: {name: s0, key: large}}"))
	const frame = len(`{"a0":"","a1":"","a2":"","a3":"","z":""}`)
	obj.Spec.Body.Raw = []byte(`{"z":"` + strings.Repeat("z", 4<<20-4*megabyte-frame) + `"}`)
	if desired, err := b.Desire(t.Context(), obj); err != nil || len(desired.Body) != 4<<20 {
		t.Errorf("got %d bytes and %v", len(desired.Body), err)
	}
}

func TestObjectsShareOneCopyOfASecret(t *testing.T) {
	b := newBench(t, largeSecrets(1)...)
	copies := map[*byte]bool{}
	for _, name := range []string{"x", "y"} {
		desired, err := b.Desire(t.Context(), resource(t, name, "valuesFrom: "+list(2, "{path: /a#, secretKeyRef: {name: s0, key: large}}")))
		must(t, err)
		for _, secret := range desired.Secrets {
			copies[unsafe.StringData(secret.Value)] = true
		}
	}
	if len(copies) != 1 {
		t.Errorf("there are %d copies", len(copies))
	}
}

func TestExportsShareALimit(t *testing.T) {
	b := newBench(t)
	obj := resource(t, "x", "exports: "+list(64, "{secretName: s#, key: k, path: /text}"))
	err := b.Export(t.Context(), obj, liveOf(`{"text": "`+strings.Repeat("a", megabyte)+`"}`, nil))
	if wantError(t, err, "spec.exports[8]: with this value the exports are larger than the limit of 8 MiB"); b.writes > 0 {
		t.Errorf("%d exports were written", b.writes)
	}
}

func TestAWaitingChildDoesNotCompileItsParentsExpressions(t *testing.T) {
	parent := resource(t, "parent", "valuesFrom: "+list(256, `{path: /a#, expression: "[#`+strings.Repeat(",1", 900)+`]"}`))
	b, child := newBench(t), resource(t, "child", "parent: {name: parent}")
	b.cache = holding{b.cluster, parent}
	wait := func() {
		runtime.GC() // No program outlives this.
		_, err := b.Locate(t.Context(), child)
		wantError(t, err, `"parent" is not Ready`)
	}
	// To compile even one of them takes tens of thousands of allocations.
	if allocations := testing.AllocsPerRun(1, wait); allocations > 5000 {
		t.Errorf("waiting again took %.0f allocations", allocations)
	}
}

// holding gives out one object as the operator's cache does, without a copy.
type holding struct {
	client.Reader
	obj *v1alpha1.ARMResource
}

func (h holding) Get(ctx context.Context, key client.ObjectKey, into client.Object, opts ...client.GetOption) error {
	if obj, ok := into.(*v1alpha1.ARMResource); ok && key.Name == h.obj.Name {
		*obj = *h.obj
		return nil
	}
	return h.Reader.Get(ctx, key, into, opts...)
}
