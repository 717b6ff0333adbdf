package operator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/operator/armresource"
)

func TestTheCacheKeepsNoCopyOfASecret(t *testing.T) {
	meta := armresource.Secret.Metadata()
	meta.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: "canary"}
	obj := &v1alpha1.ARMResource{}
	obj.Annotations = map[string]string{"putless.dev/record": "r"}
	for _, cached := range []client.Object{meta, obj} {
		_, err := slim(cached)
		must(t, err)
	}
	if len(meta.Annotations) != 0 || len(obj.Annotations) != 1 {
		t.Errorf("annotations of the Secret: %v, of the ARMResource: %v", meta.Annotations, obj.Annotations)
	}
}

func TestTheCacheDropsKubectlsCopyUnlessAnnotationsAreShortOfRoom(t *testing.T) {
	for padding, wantKept := range map[int]bool{0: false, fewAnnotationBytes: true} {
		obj := &v1alpha1.ARMResource{}
		obj.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: "{}", "padding": strings.Repeat("x", padding)}
		_, err := slim(obj)
		must(t, err)
		if _, kept := obj.Annotations[corev1.LastAppliedConfigAnnotation]; kept != wantKept {
			t.Errorf("beside %d bytes of annotations, kept is %t", padding, kept)
		}
	}
}

// pagedSource serves objects as the API server does, which ignores the limit at version 0.
type pagedSource struct {
	objects, served int
	failFrom        int
}

func (s *pagedSource) list(_ context.Context, opts metav1.ListOptions) (runtime.Object, error) {
	from, _ := strconv.Atoi(opts.Continue)
	if s.failFrom > 0 && from >= s.failFrom {
		return nil, errors.New("the connection was lost")
	}
	page := &v1alpha1.ARMResourceList{ListMeta: metav1.ListMeta{ResourceVersion: "7"}}
	s.served = s.objects
	if to := from + int(opts.Limit); opts.ResourceVersion != "0" && opts.Limit > 0 && to < s.objects {
		s.served, page.Continue = to, strconv.Itoa(to)
	}
	for n := from; n < s.served; n++ {
		page.Items = append(page.Items, v1alpha1.ARMResource{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(n)}})
	}
	return page, nil
}

func TestAListIsTransformedPageByPage(t *testing.T) {
	for _, size := range []int{0, 1, listPageSize, 2*listPageSize + 1} {
		source, seen := &pagedSource{objects: size}, []runtime.Object{}
		list, err := inPages(&toolscache.ListWatch{ListWithContextFunc: source.list}, func(obj any) (any, error) {
			if waiting := source.served - len(seen); waiting > listPageSize {
				t.Fatalf("%d objects are held untransformed", waiting)
			}
			seen = append(seen, obj.(runtime.Object).DeepCopyObject())
			return seen[len(seen)-1], nil
		}).ListWithContext(t.Context(), metav1.ListOptions{ResourceVersion: "0", Limit: 500})
		must(t, err)
		items, err := meta.ExtractList(list)
		must(t, err)
		position, err := meta.ListAccessor(list)
		must(t, err)
		if len(items) != size || !slices.Equal(items, seen) || position.GetResourceVersion() != "7" || position.GetContinue() != "" {
			t.Errorf("of %d objects, %d were transformed and %d listed, at %+v", size, len(seen), len(items), position)
		}
	}
}

// To the cache, an object that a list lacks has been deleted.
func TestAListThatBreaksOffIsAnError(t *testing.T) {
	source := &pagedSource{objects: 2 * listPageSize, failFrom: listPageSize}
	_, err := inPages(&toolscache.ListWatch{ListWithContextFunc: source.list}, slim).ListWithContext(t.Context(), metav1.ListOptions{})
	wantError(t, err, "the connection was lost")
}
