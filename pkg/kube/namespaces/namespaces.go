// Package namespaces reads the annotations that objects inherit from their Namespace.
//
// It does not use the manager's cache, which never syncs under a role that may not list Namespaces,
// and whose selectors and transforms are its owner's.
// It is not part of the library that the manual describes, and may change in any release.
package namespaces

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/internal/annotation"
)

// unwatchedFor is how long an answer is used while no watch keeps it current.
const unwatchedFor = time.Minute

// Get asks the API server for a Namespace's metadata. The reader's scheme need not know the kind.
func Get(ctx context.Context, api client.Reader, name string) (*metav1.PartialObjectMetadata, error) {
	namespace := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}}
	if err := api.Get(ctx, client.ObjectKey{Name: name}, namespace); err != nil {
		return namespace, fmt.Errorf("reading the Namespace %q: %w", name, err)
	}
	return namespace, nil
}

// Cache keeps the annotations of Namespaces. It is safe for concurrent use.
type Cache struct {
	// API must not be cached.
	API client.Reader
	// Changed is called when the annotations of a Namespace turn out to differ from those last known.
	Changed func(ctx context.Context, name string)

	watching atomic.Bool
	warning  sync.Once

	mu     sync.Mutex
	byName map[string]entry
}

type entry struct {
	annotations     map[string]string
	resourceVersion string
	seen            time.Time
}

// Annotations costs no request for a Namespace that is known.
func (c *Cache) Annotations(ctx context.Context, name string) (map[string]string, error) {
	c.mu.Lock()
	known, ok := c.byName[name]
	c.mu.Unlock()
	if ok && (c.watching.Load() || time.Since(known.seen) < unwatchedFor) {
		return known.annotations, nil
	}
	return Lenient(c.Fresh(ctx, name))
}

// ErrForbidden comes with the annotations that were last known, which may be none.
var ErrForbidden = errors.New("the operator's account may not read Namespaces")

// Lenient makes do with the annotations that come with ErrForbidden.
func Lenient(annotations map[string]string, err error) (map[string]string, error) {
	if errors.Is(err, ErrForbidden) {
		err = nil
	}
	return annotations, err
}

// Fresh asks the API server.
func (c *Cache) Fresh(ctx context.Context, name string) (map[string]string, error) {
	if name == "" {
		return nil, nil // A cluster-scoped object inherits nothing.
	}
	namespace, err := Get(ctx, c.API, name)
	if apierrors.IsForbidden(err) {
		c.warning.Do(func() {
			log.FromContext(ctx).Error(err, "Syncs ignore the annotations of Namespaces, such as "+annotation.Policy+
				", and deletions wait. Allow the operator's account to get, list and watch namespaces")
		})
		namespace.Name = name
		return c.note(ctx, namespace), ErrForbidden
	} else if err != nil {
		return nil, err
	}
	return c.note(ctx, namespace), nil
}

// note keeps the newer of the Namespace and what is known, and returns those annotations. One with no version was not read.
func (c *Cache) note(ctx context.Context, namespace *metav1.PartialObjectMetadata) map[string]string {
	c.mu.Lock()
	before, known := c.byName[namespace.Name]
	after := entry{goal.Relevant(namespace.Annotations), namespace.ResourceVersion, time.Now()}
	if order, err := resourceversion.CompareResourceVersion(after.resourceVersion, before.resourceVersion); after.resourceVersion == "" || err == nil && order < 0 {
		after.annotations, after.resourceVersion = before.annotations, before.resourceVersion
	}
	if c.byName == nil {
		c.byName = map[string]entry{}
	}
	c.byName[namespace.Name] = after
	c.mu.Unlock()

	if known && !maps.Equal(before.annotations, after.annotations) {
		c.Changed(ctx, namespace.Name)
	}
	return after.annotations
}

func (c *Cache) forget(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.byName, name)
}
