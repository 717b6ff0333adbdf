package namespaces

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/putless/putless/pkg/engine/goal"
)

// Watch keeps the cache current until ctx ends. It returns at once, and nothing waits for its first list:
// a watch that is forbidden is tried again quietly, and starts to work when the role allows it.
func (c *Cache) Watch(ctx context.Context, config *rest.Config) error {
	api, err := metadata.NewForConfig(config)
	if err != nil {
		return err
	}
	namespaces := api.Resource(corev1.SchemeGroupVersion.WithResource("namespaces"))
	informer := cache.NewSharedInformer(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, opts metav1.ListOptions) (runtime.Object, error) {
			return namespaces.List(ctx, opts)
		},
		WatchFuncWithContext: func(ctx context.Context, opts metav1.ListOptions) (watch.Interface, error) {
			watcher, err := namespaces.Watch(ctx, opts)
			c.watching.Store(err == nil)
			return watcher, err
		},
	}, &metav1.PartialObjectMetadata{}, 0)

	_, err = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(obj any) { c.note(ctx, obj.(*metav1.PartialObjectMetadata)) },
		UpdateFunc: func(_, obj any) { c.note(ctx, obj.(*metav1.PartialObjectMetadata)) },
		DeleteFunc: func(obj any) {
			if name, err := cache.DeletionHandlingObjectToName(obj); err == nil {
				c.forget(name.Name)
			}
		},
	})
	onError := func(ctx context.Context, reflector *cache.Reflector, err error) {
		c.watching.Store(false)
		if !apierrors.IsForbidden(err) {
			cache.DefaultWatchErrorHandler(ctx, reflector, err)
		}
	}
	if err := errors.Join(err, informer.SetTransform(slim), informer.SetWatchErrorHandlerWithContext(onError)); err != nil {
		return err
	}
	go informer.RunWithContext(ctx)
	return nil
}

func slim(cached any) (any, error) {
	if namespace, ok := cached.(*metav1.PartialObjectMetadata); ok {
		namespace.ObjectMeta = metav1.ObjectMeta{
			Name: namespace.Name, ResourceVersion: namespace.ResourceVersion, Annotations: goal.Relevant(namespace.Annotations),
		}
	}
	return cached, nil
}
