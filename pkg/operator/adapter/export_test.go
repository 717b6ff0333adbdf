package adapter

import (
	"context"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/reconciler"
)

const (
	accountBody    = `{"host":"h","port":5432}`
	accountExports = `exports: [
		{configMapName: info, key: port, path: /port},
		{secretName: conn, key: host, path: /host},
		{secretName: conn, key: first, path: /keys/0, action: listKeys},
		{secretName: conn, key: second, path: /keys/1, action: listkeys}]`
)

func liveOf(body string, list func() string) reconciler.Live {
	return reconciler.Live{
		Get:  func(context.Context) ([]byte, error) { return []byte(body), nil },
		List: func(context.Context, string) ([]byte, error) { return []byte(list()), nil },
	}
}

// held returns the data of ref as text, or nil if ref does not exist.
func held(t *testing.T, c client.Client, ref armresource.DataRef) map[string]string {
	t.Helper()
	obj := ref.Object("default")
	if err := c.Get(t.Context(), client.ObjectKeyFromObject(obj), obj); err != nil {
		must(t, client.IgnoreNotFound(err))
		return nil
	}
	data := map[string]string{}
	for key, value := range armresource.DataOf(obj) {
		data[key] = string(value)
	}
	return data
}

func TestExportsFollowAzureAndTheSpec(t *testing.T) {
	b, obj := newBench(t), resource(t, "x", accountExports)
	conn, info := armresource.DataRef{Kind: armresource.Secret, Name: "conn"}, armresource.DataRef{Kind: armresource.ConfigMap, Name: "info"}
	keys, posts := `{"keys":["a","b"]}`, 0
	sync := func(step string, reads, writes int, wantConn, wantInfo map[string]string) {
		t.Helper()
		b.reads, b.writes, posts = 0, 0, 0
		must(t, b.Export(t.Context(), obj, liveOf(accountBody, func() string { posts++; return keys })))
		if b.reads != reads || b.writes != writes || posts != 1 {
			t.Errorf("%s: %d reads, %d writes, %d POSTs, want %d, %d, 1", step, b.reads, b.writes, posts, reads, writes)
		}
		if diff := cmp.Diff(wantConn, held(t, b.cluster, conn)) + cmp.Diff(wantInfo, held(t, b.cluster, info)); diff != "" {
			t.Errorf("%s: %s", step, diff)
		}
	}
	wantConn, wantInfo := map[string]string{"host": "h", "first": "a", "second": "b"}, map[string]string{"port": "5432"}
	sync("create", 2, 2, wantConn, wantInfo)
	sync("at rest", 0, 0, wantConn, wantInfo)

	b.Forget(client.ObjectKeyFromObject(obj))
	sync("restart", 2, 0, wantConn, wantInfo)

	keys, wantConn["first"] = `{"keys":["c","b"]}`, "c"
	sync("rotation", 1, 1, wantConn, wantInfo)

	obj.Spec.Exports = obj.Spec.Exports[1:3]
	delete(wantConn, "second")
	sync("dropped from the spec", 2, 1, wantConn, nil) // The second read tells the dropped target from a user's copy.
}

func TestExportsAreAllOrNothing(t *testing.T) {
	for name, tc := range map[string]struct {
		keys, want string
		objects    []client.Object
	}{
		"empty reply": {keys: "", want: "spec.exports[2]: the reply to listKeys has no value at /keys/0"},
		"missing":     {keys: `{"keys":["a"]}`, want: "no value at /keys/1"},
		"empty":       {keys: `{"keys":["a",""]}`, want: "no value at /keys/1"},
		"not JSON":    {keys: `<html>`, want: "is not JSON"},
		"another's":   {keys: `{"keys":["a","b"]}`, want: `Secret "conn" exists and does not belong`, objects: []client.Object{&corev1.Secret{ObjectMeta: named("conn")}}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, tc.objects...)
			wantError(t, b.Export(t.Context(), resource(t, "x", accountExports), liveOf(accountBody, func() string { return tc.keys })), tc.want)
			if b.writes != 0 {
				t.Errorf("%d writes, want none", b.writes)
			}
		})
	}
}

// One goroutine handles the events of all Secrets, so it must not wait for a write.
func TestTheWatchGoesOnWhileAnExportIsWritten(t *testing.T) {
	for name, tc := range map[string]struct {
		edited bool
		reply  error
		wakes  int
	}{
		"our own write":       {},
		"and then another's":  {edited: true, wakes: 1},
		"whose reply is lost": {reply: errors.New("timed out"), wakes: 1},
	} {
		t.Run(name, func(t *testing.T) {
			obj := resource(t, "x", "exports: [{secretName: conn, key: host, path: /host}]")
			b := newBench(t, obj)
			b.api = interceptor.NewClient(b.api.(client.WithWatch), interceptor.Funcs{
				Create: func(ctx context.Context, c client.WithWatch, secret client.Object, _ ...client.CreateOption) error {
					must(t, c.Create(ctx, secret))
					// The queue is nil, since the watch has no cause to use it yet.
					b.onDataChange(armresource.Secret).Create(ctx, event.CreateEvent{Object: secret}, nil)
					if tc.edited {
						edited := secret.DeepCopyObject().(client.Object)
						must(t, c.Update(ctx, edited))
						b.onDataChange(armresource.Secret).Update(ctx, event.UpdateEvent{ObjectOld: secret, ObjectNew: edited}, nil)
					}
					return tc.reply
				},
			})
			if err := b.Export(t.Context(), obj, liveOf(accountBody, nil)); !errors.Is(err, tc.reply) || len(b.woken) != tc.wakes {
				t.Errorf("got %v and woke %q, want %v and %d", err, b.woken, tc.reply, tc.wakes)
			}
		})
	}
}

func TestAnothersTargetServesOnlyIfItHasTheLabelsToo(t *testing.T) {
	b := newBench(t, &corev1.ConfigMap{ObjectMeta: named("info"), Data: map[string]string{"host": "h"}})
	obj := resource(t, "x", "exports: [{configMapName: info, key: host, path: /host, metadata: {labels: {team: shop}}}]")
	wantError(t, b.Export(t.Context(), obj, liveOf(accountBody, nil)), "does not belong to this object")
}
