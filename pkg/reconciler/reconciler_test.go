package reconciler

import (
	"errors"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

func TestFetchAsksTheAPIServerOnlyForOurOwnWrite(t *testing.T) {
	scheme, key := runtime.NewScheme(), types.NamespacedName{Name: "disk"}
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	holding := func(uid types.UID, version string) client.Client {
		obj := &v1alpha1.ARMResource{ObjectMeta: metav1.ObjectMeta{Name: key.Name, UID: uid, ResourceVersion: version}}
		return fake.NewClientBuilder().WithScheme(scheme).WithObjects(obj).Build()
	}
	for name, c := range map[string]struct {
		lastWrite, want string
		inCluster       types.UID
		err             error
	}{
		"the cache has our last write":   {lastWrite: "5", inCluster: "first", want: "5"},
		"it lacks that":                  {lastWrite: "6", inCluster: "first", want: "9"},
		"the object has been made again": {lastWrite: "6", inCluster: "second", want: "9", err: errNotCached},
	} {
		r := &reconciler[*v1alpha1.ARMResource]{kind: &v1alpha1.ARMResource{}, client: holding("first", "5"), core: &core{apiReader: holding(c.inCluster, "9")}}
		r.memories.add(key, "first").resourceVersion = c.lastWrite
		if obj, _, err := r.fetch(t.Context(), key); !errors.Is(err, c.err) || obj.ResourceVersion != c.want {
			t.Errorf("%s: got version %s and %v", name, obj.ResourceVersion, err)
		}
	}
}
