package operator

import (
	"context"
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/state"
)

const (
	listPageSize = 200
	// fewAnnotationBytes leave room for any record and snapshot. An object with more is cached with all of its
	// annotations, since the store goes by their size when it decides whether a snapshot fits.
	fewAnnotationBytes = 64 << 10
)

// cacheOptions takes a transform that can be applied twice.
func cacheOptions(cfg *Config, transform toolscache.TransformFunc) cache.Options {
	return cache.Options{
		DefaultNamespaces: targetNamespaces(cfg),
		DefaultTransform:  transform,
		// A cached read of a whole Secret must fail, rather than start to cache them all.
		ReaderFailOnMissingInformer: true,
		NewInformer: func(source toolscache.ListerWatcher, kind runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
			return toolscache.NewSharedIndexInformer(inPages(toolscache.ToListerWatcherWithContext(source), transform), kind, resync, indexers)
		},
	}
}

// inPages transforms a list page by page. Where the API server cannot stream a list, an informer would
// otherwise read it in one reply and hold all of it untransformed, which takes several times the memory of the cache.
func inPages(source toolscache.ListerWatcherWithContext, transform toolscache.TransformFunc) *toolscache.ListWatch {
	pages := pager.New(func(ctx context.Context, opts metav1.ListOptions) (runtime.Object, error) {
		page, err := source.ListWithContext(ctx, opts)
		if err != nil {
			return nil, err
		}
		return transformed(page, transform)
	})
	return &toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, opts metav1.ListOptions) (runtime.Object, error) {
			// The API server ignores the limit at version 0. The latest version is never older than the one asked for.
			opts.ResourceVersion, opts.ResourceVersionMatch, opts.Limit = "", "", listPageSize
			list, _, err := pages.List(ctx, opts)
			return list, err
		},
		WatchFuncWithContext: source.WatchWithContext,
	}
}

func transformed(page runtime.Object, transform toolscache.TransformFunc) (runtime.Object, error) {
	position, err := meta.ListAccessor(page)
	if err != nil {
		return nil, err
	}
	list := &metainternalversion.List{ListMeta: metav1.ListMeta{ResourceVersion: position.GetResourceVersion(), Continue: position.GetContinue()}}
	return list, meta.EachListItemWithAlloc(page, func(item runtime.Object) error {
		kept, err := transform(item)
		if err == nil {
			list.Items = append(list.Items, kept.(runtime.Object))
		}
		return err
	})
}

// slim is the cache's transform. What it drops stays on the server, since a cached object is only ever written by a patch of what changed.
func slim(cached any) (any, error) {
	if obj, ok := cached.(client.Object); ok {
		obj.SetManagedFields(nil)
	}
	switch obj := cached.(type) {
	case *metav1.PartialObjectMetadata:
		obj.Annotations, obj.Labels = nil, nil // kubectl apply keeps a copy of a Secret's data in an annotation.
	case *v1alpha1.ARMResource:
		if annotation.Size(obj.Annotations) <= fewAnnotationBytes {
			delete(obj.Annotations, corev1.LastAppliedConfigAnnotation)
		}
		shareStrings(obj)
	}
	return cached, nil
}

// shareStrings lets the objects of a list hold one copy of the text that most of them have in common, and each one copy of its ID.
func shareStrings(obj *v1alpha1.ARMResource) {
	share := func(texts ...*string) {
		for _, text := range texts {
			*text = unique.Make(*text).Value()
		}
	}
	share(&obj.APIVersion, &obj.Kind, &obj.Namespace, &obj.Spec.Type, &obj.Spec.APIVersion)
	obj.Status.ID = textutil.Within(obj.Annotations[state.RecordAnnotation], obj.Status.ID)
	if parent := obj.Spec.Parent; parent != nil {
		share(&parent.ID)
	}
	for name, value := range obj.Annotations {
		share(&name)
		obj.Annotations[name] = value // This replaces the key's text too.
	}
	for i := range obj.Finalizers {
		share(&obj.Finalizers[i])
	}
	for i := range obj.Status.Conditions {
		condition := &obj.Status.Conditions[i]
		share(&condition.Type, (*string)(&condition.Status), &condition.Reason, &condition.Message)
	}
}
