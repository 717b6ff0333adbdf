package slots

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/kube/metadata"
)

const (
	fieldOwner = client.FieldOwner("putless")
	// maxAttempts is how often a patch is tried when it conflicts with writes to other parts of the object.
	maxAttempts = 10
)

// Object stores records on a caller's object, whose record annotations are always the newest that it has seen.
// It also moves the object's resourceVersion along, unless somebody else has written the object since it was read.
type Object struct {
	client client.Client

	mu  *sync.Mutex
	obj client.Object
	// version is the resourceVersion that those annotations were last read from.
	version string
	// settings are the annotations that steer a write, as of that version. They and the generation may be newer than the caller's.
	settings   map[string]string
	generation int64
}

// On returns an Object that touches obj only under the lock.
func On(c client.Client, obj client.Object, lock *sync.Mutex) *Object {
	return &Object{client: c, obj: obj, mu: lock}
}

func isSetting(name string) bool {
	return strings.HasPrefix(name, "putless.dev/") && !holdsRecord(name) || name == annotation.ASOPolicy
}

// Refresh reads the records from the API server.
func (o *Object) Refresh(ctx context.Context) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.refresh(ctx)
}

// Outdated reports whether the API server has shown a later spec than the caller's, or a deletion that the caller does not know of.
func (o *Object) Outdated() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.generation > o.obj.GetGeneration()
}

// Unverified returns the object's records as state.Unverified does.
func (o *Object) Unverified() (records []drift.Record) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, record := range all(o.obj.GetAnnotations()) {
		records = append(records, record)
	}
	return records
}

// Remove takes the records of the chosen IDs off the object.
func (o *Object) Remove(ctx context.Context, chosen func(id string) bool) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if err := o.refresh(ctx); err != nil {
		return client.IgnoreNotFound(err)
	}
	return o.write(ctx, func(annotations map[string]string) (map[string]*string, error) {
		changes := map[string]*string{}
		for slot, record := range all(annotations) {
			if chosen(record.ID) {
				maps.Copy(changes, slot.changes(nil))
			}
		}
		return changes, nil
	})
}

// write applies the changes that plan returns, and plans again if the object has changed meanwhile.
func (o *Object) write(ctx context.Context, plan func(annotations map[string]string) (map[string]*string, error)) error {
	for attempt := 1; ; attempt++ {
		changes, err := plan(o.obj.GetAnnotations())
		if err != nil || len(changes) == 0 {
			return err
		}
		if o.version != "" {
			from := o.version
			if err = o.patch(ctx, metadata.Patch{ResourceVersion: from, Annotations: changes}); err == nil && o.obj.GetResourceVersion() == from {
				o.obj.SetResourceVersion(o.version)
			}
			if !apierrors.IsConflict(err) || attempt == maxAttempts {
				return err
			}
		}
		if err := o.refresh(ctx); err != nil {
			return err
		}
	}
}

// refresh reads the object with a patch that changes nothing, since a Get may be answered by a stale cache.
func (o *Object) refresh(ctx context.Context) error {
	return o.patch(ctx, metadata.Patch{}, client.DryRunAll)
}

// patch gives the object only the records from the reply: the caller may have changes that it has not saved.
func (o *Object) patch(ctx context.Context, patch metadata.Patch, opts ...client.PatchOption) error {
	reply, err := patch.Send(ctx, o.client, o.obj, append(opts, fieldOwner)...)
	if err != nil {
		return fmt.Errorf("patching %s: %w", client.ObjectKeyFromObject(o.obj), err)
	}
	annotations := Without(o.obj.GetAnnotations())
	o.settings = map[string]string{}
	for name, value := range reply.GetAnnotations() {
		if holdsRecord(name) {
			annotations[name] = value
		} else if isSetting(name) {
			o.settings[name] = value
		}
	}
	if !maps.Equal(annotations, o.obj.GetAnnotations()) {
		o.obj.SetAnnotations(annotations)
	}
	o.version, o.generation = reply.GetResourceVersion(), reply.GetGeneration()
	return nil
}
