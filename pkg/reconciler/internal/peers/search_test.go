package peers

import (
	"errors"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/ownership"
)

func TestNothingIsGivenToAnObjectThatHasGone(t *testing.T) {
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	cached := &v1alpha1.ARMResource{ObjectMeta: metav1.ObjectMeta{Name: "other", UID: "cached"}}
	newer, deleted := cached.DeepCopy(), cached.DeepCopy()
	newer.UID = "newer"
	deleted.Finalizers, deleted.DeletionTimestamp = []string{"example.com/hold"}, new(metav1.Now())
	for name, test := range map[string]struct {
		inCluster []client.Object
		want      error
	}{
		"there":         {[]client.Object{cached.DeepCopy()}, nil},
		"gone":          {nil, ErrCacheBehind},
		"made again":    {[]client.Object{newer}, ErrCacheBehind},
		"being deleted": {[]client.Object{deleted}, ErrCacheBehind},
	} {
		api := fake.NewClientBuilder().WithScheme(scheme).WithObjects(test.inCluster...).Build()
		peer := Peer{Object: &ownership.Object{UID: "cached"}, Cached: cached, Of: &Kind{Empty: &v1alpha1.ARMResource{}, Family: &Family{apiReader: api}}}
		if _, err := peer.ReadAfresh(t.Context()); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
	}
}
