package operator

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
)

const hostExport = "exports: [{secretName: conn, key: host, path: /host}]"

func markedSecret(mark string) *corev1.Secret {
	secret := &corev1.Secret{ObjectMeta: named("conn")}
	secret.Annotations = map[string]string{exportMark: mark}
	return secret
}

func TestMarkOfAnotherTargetOrObjectIsRefused(t *testing.T) {
	obj, elsewhere := resource(t, "x", hostExport), resource(t, "x", hostExport)
	elsewhere.Namespace = "other"
	for _, mark := range []string{
		markFor(obj, arm.ID{}, dataRef{secretKind, "original"}),
		markFor(resource(t, "y", hostExport), arm.ID{}, dataRef{secretKind, "conn"}),
		markFor(elsewhere, arm.ID{}, dataRef{secretKind, "conn"}),
	} {
		wantError(t, newBench(t, obj.DeepCopy(), markedSecret(mark)).Export(t.Context(), obj, liveOf(accountBody, nil)), "does not belong")
	}
}

// kubectl delete --cascade=orphan strips the owner reference, which wakes the object, perhaps before the cache shows its deletion.
func TestOrphanedTargetIsNotTakenBackByAStaleObject(t *testing.T) {
	cached := resource(t, "x", hostExport)
	secret := markedSecret(markFor(cached, arm.ID{}, dataRef{secretKind, "conn"}))
	for name, c := range map[string]struct {
		objects []client.Object
		writes  int
	}{
		"staying":       {[]client.Object{cached.DeepCopy(), secret.DeepCopy()}, 1},
		"being deleted": {[]client.Object{resource(t, "x", hostExport, deleting), secret.DeepCopy()}, 0},
		"gone":          {[]client.Object{secret.DeepCopy()}, 0},
	} {
		b := newBench(t, c.objects...)
		if err := b.Export(t.Context(), cached, liveOf(accountBody, nil)); b.writes != c.writes || (err == nil) != (c.writes > 0) {
			t.Errorf("%s: %d writes and the error %v, want %d writes", name, b.writes, err, c.writes)
		}
	}
}
